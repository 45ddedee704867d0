"""What a benchmark needs and git does not hold, such as data and environments. The workspace gets copies."""

import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.inventory import FOLDER, Inventory, is_data, is_file, is_under, scan, topmost
from autoresearch.metric.workspace.scope import Scope

SMALL = 50_000_000
SUBMODULE = "160000"
ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Supplies:
    """Chooses them. The choice is kept in `experiment.supplies`."""

    def __init__(self, experiment: Experiment, scope: Scope) -> None:
        self._experiment = experiment
        self._checkout = experiment.checkout
        git = Git.around(self._checkout)
        submodules = [line.split("\t")[1] for line in git.names("ls-files", "--stage") if line[:6] == SUBMODULE]
        others = (
            path.rstrip("/") for path in git.names("ls-files", "--others", "--directory") if not scope.ignores(path)
        )
        self._outside_git = [
            path for path in [*others, *submodules] if not experiment.root.is_relative_to(self._checkout / path)
        ]

    @property
    def missing(self) -> list[str]:
        present = {*self._experiment.supplies, *self._experiment.shared}
        return [path for path in self._outside_git if not is_under(path, present)]

    def add(self, paths: Iterable[str]) -> bool:
        before = self._experiment.supplies
        self._experiment.supplies = topmost([*before, *paths])
        return self._experiment.supplies != before

    def add_given(self, path: str) -> None:
        """All that git lacks of this path."""
        missing = self.missing
        self.add([path] if is_under(path, missing) else [each for each in missing if is_under(each, {path})])

    def add_environments(self) -> None:
        self.add(path for path in self.missing if is_environment(self._checkout / path))

    def add_named(self, text: str) -> bool:
        """Add what a command or an error message names. False if it names nothing that is missing."""
        names = set(re.findall(r"[\w.-]+", text))

        def is_named(path: Path) -> bool:
            module = path.name.split(".")[0] if path.suffix in (".py", ".so", ".js", ".json", ".ts") else path.name
            return bool({path.name, module} & names) or (" " in path.name and path.name in text)

        return self.add(path for path in self.missing if is_named(Path(path))) | self._link_neighbours(text)

    def add_small(self) -> bool:
        """The last resort, for a benchmark that fails without saying what it lacks."""
        return self.add(path for path in self.missing if size_of(_files_of(self._experiment, path)) <= SMALL)

    def _link_neighbours(self, text: str) -> bool:
        """A path such as ../data lies outside the checkout, and leads to the same place from the workspace."""
        base = self._experiment.base
        names = re.findall(rf"(?:\.\.|{re.escape(str(base))})/(\w[\w.-]*)", text)
        new = {name for name in names if (self._checkout.parent / name).exists() and not os.path.lexists(base / name)}
        for name in new:
            (base / name).symlink_to(self._checkout.parent / name)
        return bool(new)


def is_environment(folder: Path) -> bool:
    return folder.name == "node_modules" or any(os.path.lexists(folder / mark) for mark in ENVIRONMENT_MARKS)


def source_of(experiment: Experiment, path: str) -> Path:
    """A supply that is a link out of the checkout, as to another disk, stands for what it leads to."""
    return _followed(experiment, path) if path in experiment.supplies else experiment.checkout / path


def _followed(experiment: Experiment, top: str) -> Path:
    checkout, real = experiment.checkout, Path(os.path.realpath(experiment.checkout / top))
    holds_ours = checkout.is_relative_to(real) or experiment.root.is_relative_to(real)
    return real if is_data(real) and not holds_ours and not real.is_relative_to(checkout) else checkout / top


def _files_of(experiment: Experiment, top: str) -> Inventory:
    source = _followed(experiment, top)
    left_out = [f"{top}/.git", *(path for path in experiment.shared if is_under(path, {top}))]
    found = scan(source.parent, source.name, skip={source.name + path.removeprefix(top) for path in left_out})
    return {top + path.removeprefix(source.name): stamp for path, stamp in found.items()}


def sources(experiment: Experiment) -> Inventory:
    """Every file and folder of the supplies, as it is in the checkout. A shared path stands for all under it."""
    found: Inventory = {}
    shared = set(experiment.shared)
    for top in experiment.supplies:
        if not is_under(top, shared):
            found |= _files_of(experiment, top)
    return {path: stamp for path, stamp in found.items() if stamp == FOLDER or is_file(stamp)} | dict.fromkeys(
        shared, FOLDER
    )


def size_of(files: Inventory) -> int:
    return sum(stamp[1] for stamp in files.values() if stamp)


def check_submodules(experiment: Experiment, entries: dict[str, str], voice: Voice) -> None:
    """A submodule is copied as it stands, and the branch holds no more of it than a commit's name."""
    for path in experiment.supplies:
        mode, _, commit = entries.get(path, "").partition(" ")
        if mode != SUBMODULE or not (experiment.checkout / path / ".git").exists():
            continue
        status = Git.around(experiment.checkout / path).status(untracked=False)
        if status.changed or status.head != commit:
            raise AutoresearchError(voice.say("metric_submodule_differs", path=path, commit=commit[:7]))


def check_room(experiment: Experiment, files: Inventory, voice: Voice) -> None:
    needed, free = size_of(files), shutil.disk_usage(experiment.root).free
    if needed > free / 2:
        sizes = {"needed": needed / 1e9, "free": free / 1e9}
        raise AutoresearchError(voice.say("metric_no_room", files=listed(experiment.supplies), **sizes))
