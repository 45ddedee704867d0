"""What the workspace should hold, and where it does not. That is asked after every command, so it must be quick."""

import os
from collections import defaultdict
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autoresearch.metric.workspace.alarms import Alarms
from autoresearch.metric.workspace.inventory import FOLDER, Inventory, Stamp, differences, entries_of, opened, stamp_of


class _Listing(NamedTuple):
    files: list[str]
    inner: list[str]
    own: tuple[int, int]
    """The folder's number and time of change, which any new or lost name moves."""
    times: list[int]
    """Of change, which any write to a file moves."""


class Expected:
    def __init__(self, root: Path, stamps: Inventory, alarms: Alarms) -> None:
        self._root = root
        self._alarms = alarms
        self._folders: defaultdict[str, Inventory] = defaultdict(dict)
        self._in_order: dict[str, _Listing] = {}
        """The folders that were last found as expected. While its times stay, one need not be listed again."""
        self._skip: Set[str] = set()
        for path, stamp in stamps.items():
            self._folders[_folder_of(path)][path] = stamp

    def get(self, path: str) -> Stamp | None:
        return self._folders.get(_folder_of(path), {}).get(path)

    def whole(self) -> Inventory:
        return {path: stamp for entries in self._folders.values() for path, stamp in entries.items()}

    def accept(self, path: str) -> None:
        """As it now is, present or not."""
        self._in_order.pop(folder := _folder_of(path), None)
        if (stamp := stamp_of(self._root / path)) is None:
            self._folders[folder].pop(path, None)
        else:
            self._folders[folder][path] = stamp

    def strays(self, skip: Set[str]) -> set[str]:
        if skip != self._skip:
            self._skip, self._in_order = skip, {}
        strays, folders, silent = set[str](), [""], self._alarms.silent()
        for folder in folders:
            known = self._in_order.get(folder)
            if not known or not self._is_unchanged(folder, known, folder in silent):
                known, unlike = self._compare(folder)
                strays |= unlike
            folders += known.inner
        return strays.union(*(self._folders[folder] for folder in self._folders.keys() - folders))

    def _is_unchanged(self, folder: str, known: _Listing, is_silent: bool) -> bool:
        place = f"{self._root}/{folder}"
        with suppress(OSError):
            if _own(place) != known.own:
                return False
            if is_silent:
                return True
            self._alarms.set(folder)
            with opened(place) as descriptor:
                return known.times == [os.lstat(name, dir_fd=descriptor).st_ctime_ns for name in known.files]
        return False

    def _compare(self, folder: str) -> tuple[_Listing, set[str]]:
        self._in_order.pop(folder, None)
        self._alarms.set(folder)
        own = _own(f"{self._root}/{folder}")
        entries = entries_of(self._root, folder, self._skip, ours=True)
        files = {path.rpartition("/")[2]: stamp[-1] for path, stamp in entries.items() if stamp}
        inner = [path for path, stamp in entries.items() if stamp == FOLDER]
        listing = _Listing(list(files), inner, own, list(files.values()))
        if not (unlike := differences(entries, self._folders.get(folder, {}))):
            self._in_order[folder] = listing
        return listing, unlike


def _own(folder: str) -> tuple[int, int]:
    facts = os.lstat(folder)
    return facts.st_ino, facts.st_ctime_ns


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]
