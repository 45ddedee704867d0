"""What a fresh worktree lacks: the checkout's untracked and ignored files, such as data and environments."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.pi.session import Session
from autoresearch.metric.workspace.backups import copy
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.scope import Scope

COPY_LIMIT = 50_000_000


class Supplies:
    """Small things are copied, so that nothing done in the worktree reaches the user's files. Large ones are linked."""

    def __init__(self, experiment: Experiment, scope: Scope, note: Callable[[str], None]) -> None:
        self._experiment = experiment
        self._note = note
        git = Git.around(experiment.checkout)
        others = git.names("ls-files", "--others", "--directory", "--no-empty-directory")
        submodules = [line.split("\t")[1] + "/" for line in git.names("ls-files", "--stage") if line[:6] == "160000"]
        self._absent = [path.rstrip("/") for path in [*others, *submodules] if not scope.ignores(path)]

    @property
    def missing(self) -> list[str]:
        return [path for path in self._absent if not self._target(path).is_symlink()]

    def bring_session(self) -> None:
        """The user's brief, scripts and hooks, committed or not. The log is not among them: this is a new history."""
        experiment = self._experiment
        theirs = Session(experiment.checkout / experiment.prefix)
        experiment.session.folder.mkdir(parents=True, exist_ok=True)
        for path in [*theirs.rules(), theirs.path("brief"), theirs.path("ideas"), *theirs.path("hooks").glob("*")]:
            if path.is_file():
                copy(path.resolve(), experiment.root / path.relative_to(experiment.checkout))

    def link(self, names: Iterable[str]) -> None:
        for name in names:
            path = os.path.normpath(Path(self._experiment.prefix) / name)
            if path.startswith(("/", "../")) or not (self._experiment.checkout / path).exists():
                raise AutoresearchError(f"--link: there is no {name} in the checkout. Give a relative path.")
            self._bring(path, link=True)

    def bring_environments(self) -> None:
        for path in self.missing:
            if Path(path).name == "node_modules" or (self._experiment.checkout / path / "pyvenv.cfg").is_file():
                self._bring(path, link=True)

    def bring_named(self, text: str) -> bool:
        """Bring what a command or an error message names. False if it names nothing that is missing."""
        names = set(re.findall(r"[\w.-]+", text))

        def is_named(path: Path) -> bool:
            module = path.name.split(".")[0] if path.suffix in (".py", ".so") else path.name
            return bool({path.name, module} & names) or (" " in path.name and path.name in text)

        named = [path for path in self.missing if is_named(Path(path))]
        for path in named:
            self._bring(path, link=_is_large(self._experiment.checkout / path))
        return bool(named)

    def _target(self, path: str) -> Path:
        return self._experiment.root / path

    def _bring(self, path: str, link: bool) -> None:
        source, target = self._experiment.checkout / path, self._target(path)
        self._absent = [other for other in self._absent if other != path]
        if target.is_dir() and not target.is_symlink():
            # Git has part of this folder, or an empty place for a submodule.
            for name in sorted(set(os.listdir(source)) - {".git"}):  # noqa: PTH208
                self._bring(f"{path}/{name}", link)
        elif not os.path.lexists(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            if link or source.is_symlink():
                target.symlink_to(source)
            elif source.is_dir():
                shutil.copytree(source, target, symlinks=True)
            else:
                copy(source, target)
            self._note(f"{'Linked' if link else 'Copied'} {path} from your checkout.")


def _is_large(path: Path) -> bool:
    size = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        size += max(file.lstat().st_size, 4096)
        if size > COPY_LIMIT:
            return True
    return False
