"""Under mounts, a command finds the workspace at the checkout's path, and what it may not write is read-only.

All else stays as it is: the devices, for example.
"""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

from platformdirs.unix import Unix

from autoresearch.metric.outside.access import ROOT, Rules
from autoresearch.metric.outside.network import socket_files
from autoresearch.metric.outside.surroundings import checkouts, stands_apart
from autoresearch.metric.workspace.inventory import remove
from autoresearch.metric.workspace.supplies import is_environment
from autoresearch.metric.workspace.worktree import Workspace

Mount = tuple[str | Path, ...]
STAND_IN = [sys.executable, "-I", "-S", str(Path(__file__).with_name("mounter.py"))]


def _writable(place: Path) -> Mount:
    return ("--dev-bind-try", place, place)


def _read_only(place: Path) -> Mount:
    return ("--ro-bind-try", place, place)


def _forgetful(place: Path) -> Mount:
    """What is written there lasts as long as the command. Needs bubblewrap 0.11."""
    return ("--overlay-src", place, "--tmp-overlay", place)


def _covers_for(place: Path) -> list[Mount]:
    """A build may install into an environment. Data must refuse a write, or a check would read the older file."""
    has_packages = is_environment(place) or place.name in ("site-packages", "dist-packages")
    return [_forgetful(place), _read_only(place)] if has_packages else [_read_only(place)]


class Mounts:
    """It mounts nothing where that is not wanted, or not allowed."""

    def __init__(self, workspace: Workspace, wanted: bool) -> None:
        experiment, view = workspace.experiment, workspace.experiment.checkout_view
        self._workspace = workspace
        bubblewrap = shutil.which("bwrap")
        self._program = [bubblewrap] if bubblewrap else STAND_IN
        self._works = cache(self._try)
        self._checkout: Mount = ("--ro-bind", workspace.objects, experiment.objects_view)
        self._checkout += ("--ro-bind", experiment.checkout, view) if experiment.shared else ()
        self._checkout += ("--bind", experiment.root, experiment.checkout)
        remove(view)
        view.mkdir()
        possible = wanted and sys.platform == "linux" and not workspace.relocation.is_partial
        self.active = possible and self._works(self._checkout)
        if not self.active:
            view.rmdir()
            if experiment.shared:
                view.symlink_to(experiment.checkout)
        self._worktrees = self._over_worktrees() if self.active else ()
        self._covers: Mount = ()
        self.read_only: list[Path] = []

    def cover(self, places: list[Path]) -> list[Path]:
        """Keep commands from changing these. Returns the ones for which that cannot be done."""
        if not self.active:
            return places
        outside = [place for place in places if not place.is_relative_to(self._workspace.experiment.checkout)]
        covers = {place: next(filter(self._works, _covers_for(place)), ()) for place in outside}
        self._covers = tuple(word for mount in covers.values() for word in mount)
        self.read_only = [place for place, mount in covers.items() if mount == _read_only(place)]
        return [place for place, mount in covers.items() if not mount]

    def prefix(
        self, rules: Rules, copies: dict[Path, Path], forgets_caches: bool = False, own_network: bool = False
    ) -> list[str]:
        """What goes before a command."""
        if not self.active:
            return []
        cache = self._forgetful_cache() if forgets_caches else None
        mounts = {place: (_writable if writable else _read_only)(place) for place, writable in rules.items()}
        mounts |= {cache: _forgetful(cache)} if cache else {}
        mounts |= {place: ("--dev-bind-try", copy, place) for place, copy in copies.items() if copy.exists()}
        ruled = (word for place in sorted(mounts) for word in mounts[place])
        network = self._without_servers() if own_network else ()
        return self._command((*ruled, *self._worktrees, *self._covers, *self._checkout, *network))

    def _without_servers(self) -> Mount:
        """A socket with a file can be reached from any network, so it is covered."""
        files = (file for file in socket_files() if not file.is_relative_to(self._workspace.experiment.checkout))
        return (*(word for file in files for word in ("--ro-bind", os.devnull, file)), "--unshare-net")

    def _forgetful_cache(self) -> Path | None:
        folder = Unix().user_cache_path.resolve()
        own = folder.is_relative_to(self._workspace.experiment.checkout) or not stands_apart(folder, self._workspace)
        return folder if not own and self._works(_forgetful(folder)) else None

    def _over_worktrees(self) -> Mount:
        mounts = map(_read_only, checkouts(self._workspace))
        return tuple(word for mount in filter(self._works, mounts) for word in mount)

    def _command(self, mount: Mount) -> list[str]:
        return [*self._program, *map(str, mount), "--"]

    def _try(self, mount: Mount) -> bool:
        command = [*self._command((*_writable(ROOT), *mount)), "true"]
        return subprocess.run(command, cwd=self._workspace.root, capture_output=True).returncode == 0
