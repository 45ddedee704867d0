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

    def look_for(self, named: Iterable[Path]) -> None:
        self._named = {path for path in named if any(map(path.parent.is_relative_to, TEMPORARY))}

    @contextmanager
    def noted(self) -> Iterator[None]:
        """While a command runs."""
        absent = [path for path in self._named if not os.path.lexists(path)]
        try:
            yield
        finally:
            self._made.update(filter(is_data, absent))

    def clear(self) -> None:
        """They are set aside, since the user may have run the same code meanwhile."""
        made, self._made = sorted(self._made), set()
        for path in filter(os.path.lexists, made):
            folder = rescue_folder(self._workspace.experiment)
            with suppress(PermissionError):  # then it is another user's
                shutil.move(path, folder)
                self._voice.note("metric_leftover_set_aside", files=path, folder=folder)
