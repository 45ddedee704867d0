"""What the workspace should hold, and where it does not. Looking for that is most of an experiment's overhead."""

import os
from collections import defaultdict
from collections.abc import Iterable, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autoresearch.metric.workspace.inventory import FOLDER, Inventory, Stamp, differences, entries_of, opened, stamp_of


class _Listing(NamedTuple):
    files: list[str]
    inner: list[str]
    fingerprint: int


class Expected:
    def __init__(self, root: Path, stamps: Inventory) -> None:
        self._root = root
        self._folders: defaultdict[str, Inventory] = defaultdict(dict)
        self._in_order: dict[str, _Listing] = {}
        """The folders that were last found as expected. While its fingerprint stays, one need not be listed again."""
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
        strays, folders = set[str](), [""]
        for folder in folders:
            known = self._in_order.get(folder)
            if not known or not self._is_unchanged(folder, known):
                known, unlike = self._compare(folder)
                strays |= unlike
            folders += known.inner
        return strays.union(*(self._folders[folder] for folder in self._folders.keys() - folders))

    def _is_unchanged(self, folder: str, known: _Listing) -> bool:
        with suppress(OSError), opened(f"{self._root}/{folder}") as descriptor:
            times = [os.lstat(name, dir_fd=descriptor).st_ctime_ns for name in known.files]
            return known.fingerprint == _fingerprint(os.fstat(descriptor), times)
        return False

    def _compare(self, folder: str) -> tuple[_Listing, set[str]]:
        own = (self._root / folder).stat()
        entries = entries_of(self._root, folder, self._skip, ours=True)
        files = {path.rpartition("/")[2]: stamp[-1] for path, stamp in entries.items() if stamp}
        inner = [path for path, stamp in entries.items() if stamp == FOLDER]
        listing = _Listing(list(files), inner, _fingerprint(own, files.values()))
        if not (unlike := differences(entries, self._folders.get(folder, {}))):
            self._in_order[folder] = listing
        return listing, unlike


def _fingerprint(folder: os.stat_result, times: Iterable[int]) -> int:
    """Any write moves a file's time of change, and any new or lost name moves its folder's."""
    return hash((folder.st_ino, folder.st_ctime_ns, *times))


def _folder_of(path: str) -> str:
    return path.rpartition("/")[0]
