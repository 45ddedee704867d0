"""What an agent, or a command that is not confined, leaves at a path that code spells out."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import filterfalse
from pathlib import Path

from autoresearch.metric.outside import scratch
from autoresearch.metric.outside.access import ROOT
from autoresearch.metric.outside.home_view import SHARED_BY_PROGRAMS
from autoresearch.metric.outside.named_places import expanded
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.inventory import is_data, is_file, remove, scan
from autoresearch.metric.workspace.rescue import copy_aside
from autoresearch.metric.workspace.worktree import Workspace

TEMPORARY = ("/tmp", "/var/tmp", "/dev/shm")
CHANGING_BY_THEMSELVES = ("/proc", "/sys", "/run", "/var/log")


def is_written(path: str, workspace: Workspace) -> bool:
    """Outside the workspace, since it was made. The path may be the start of a name, as in f"/tmp/memo-{key}"."""
    place, experiment = expanded(path), workspace.experiment
    if any(map(place.is_relative_to, (*CHANGING_BY_THEMSELVES, experiment.base, experiment.checkout))):
        return False
    with suppress(OSError):
        found = place.iterdir() if path in TEMPORARY else place.parent.glob(f"{place.name}*")
        others = (each for each in found if not each.name.startswith(scratch.PREFIX) and is_data(each))
        others = (each for each in others if not experiment.checkout.is_relative_to(each))
        return any(each.stat().st_ctime_ns > workspace.made_at for each in others)
    return False


def written_along(names: set[str], tops: Iterable[Path], workspace: Workspace) -> list[str]:
    """What has been written since the workspace was made, at a path of these names in a hidden folder or in `tops`."""
    home = Path.home()
    shared = {
        *(home / folder for folder in SHARED_BY_PROGRAMS),
        *workspace.root.parents,
        *workspace.experiment.home.parents,
    }
    places = [*(home / name for name in names if name.startswith(".")), *(top / name for top in tops for name in names)]
    written = []
    for place in places:
        with suppress(OSError):  # it is not there
            facts = place.lstat()
            places += (place / name for name in names if stat.S_ISDIR(facts.st_mode))
            if facts.st_ctime_ns > workspace.made_at and place not in shared:
                written.append(str(place))
    return written


class Leftovers:
    """Code that reads /tmp/cache if it is there must not find one that an experiment made."""

    def __init__(self, experiment: Experiment, voice: Voice) -> None:
        self._experiment = experiment
        self._voice = voice
        self.named: set[Path] = set()
        self._made: set[Path] = set()
        self._told: set[Path] = set()

    def look_for(self, named: Iterable[Path]) -> None:
        self.named = set(filter(is_temporary, named))

    @contextmanager
    def noted(self) -> Iterator[None]:
        """While a command runs."""
        absent = list(filterfalse(os.path.lexists, self.named))
        try:
            yield
        finally:
            self._made.update(filter(is_data, absent))

    def clear(self) -> None:
        made, self._made = sorted(self._made), set()
        for path in filter(os.path.lexists, made):
            with suppress(PermissionError):  # then it is another user's
                self.set_aside(path)
                remove(path)

    def set_aside(self, path: Path) -> None:
        """Keep a copy of what is about to go, since the user may have run the same code meanwhile."""
        files = (name for name, stamp in scan(ROOT, str(path.relative_to(ROOT))).items() if is_file(stamp))
        folder = copy_aside(self._experiment, ROOT, files)
        if path.parent not in self._told:
            self._voice.note("metric_leftover_set_aside", files=path, folder=folder.parent)
        self._told.add(path.parent)


def is_temporary(path: Path) -> bool:
    """In a temporary folder, and not that folder itself, which all programs share."""
    return any(path.parent.is_relative_to(name) for top in TEMPORARY for name in (top, os.path.realpath(top)))
