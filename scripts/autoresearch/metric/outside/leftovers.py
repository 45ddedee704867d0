"""What an agent, or a command that is not confined, leaves at a path that code spells out."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autoresearch.metric.outside import scratch
from autoresearch.metric.outside.named_places import expanded
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.inventory import is_data
from autoresearch.metric.workspace.rescue import rescue_folder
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


class Leftovers:
    """Code that reads /tmp/cache if it is there must not find one that an experiment made."""

    def __init__(self, workspace: Workspace, voice: Voice) -> None:
        self._workspace = workspace
        self._voice = voice
        self._named: set[Path] = set()
        self._made: set[Path] = set()
        self._told: set[Path] = set()

    def look_for(self, named: Iterable[Path]) -> None:
        self._named = set(filter(_is_temporary, named))

    @contextmanager
    def noted(self, opened: Iterable[Path]) -> Iterator[None]:
        """While a command runs. In a temporary folder that is `opened` to it, any new entry counts."""
        folders, experiment = list(filter(_is_temporary, opened)), self._workspace.experiment

        def entries(folder: Path) -> Iterator[Path]:
            in_use = any(
                place.is_relative_to(folder) for place in (experiment.checkout, experiment.home, experiment.base)
            )
            return folder.glob("*") if in_use else folder.rglob("*")

        def present() -> set[Path]:
            return {*filter(os.path.lexists, self._named), *(path for each in folders for path in entries(each))}

        before = present()
        try:
            yield
        finally:
            self._made.update(filter(is_data, present() - before))

    def clear(self) -> None:
        """They are set aside, since the user may have run the same code meanwhile."""
        made, self._made = sorted(self._made), set()
        for path in filter(os.path.lexists, made):
            folder = rescue_folder(self._workspace.experiment)
            with suppress(PermissionError):  # then it is another user's
                shutil.move(path, folder)
                if path in self._named or path.parent not in self._told:
                    self._voice.note("metric_leftover_set_aside", files=path, folder=folder)
                self._told.add(path.parent)


def _is_temporary(path: Path) -> bool:
    """In a temporary folder, and not that folder itself, which all programs share."""
    return any(path.parent.is_relative_to(name) for top in TEMPORARY for name in (top, os.path.realpath(top)))
