"""Listing a folder so that any later change shows, and changing it without ever following a link."""

import os
import shutil
import stat
import time
from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

Stamp = tuple[int, ...]
"""A file's mode, size, time of modification and time of change. No program can set the last."""
Inventory = dict[str, Stamp]
FOLDER: Stamp = ()


_file_stamp = attrgetter("st_mode", "st_size", "st_mtime_ns", "st_ctime_ns")


def stamp_of(path: Path) -> Stamp | None:
    try:
        facts = path.lstat()
    except FileNotFoundError, NotADirectoryError:
        return None
    return FOLDER if stat.S_ISDIR(facts.st_mode) else _file_stamp(facts)


def is_file(stamp: Stamp | None) -> bool:
    """An ordinary file or a link, which is what git can hold."""
    return bool(stamp and (stat.S_ISREG(stamp[0]) or stat.S_ISLNK(stamp[0])))


def is_data(path: Path) -> bool:
    """Whether it leads to a folder or an ordinary file, and not to a device or nowhere."""
    return os.path.isdir(path) or os.path.isfile(path)  # noqa: PTH112, PTH113  (they never raise)


class _Listing(NamedTuple):
    """Of one folder."""

    names: list[str]
    stamps: list[Stamp]
    entries: Inventory
    folders: list[str]


class Scanner:
    """For a folder that is scanned again and again, which is most of an experiment's overhead."""

    def __init__(self, root: Path, ours: bool = False) -> None:
        """Folders of `ours` get the usual permissions back."""
        self._root = root
        self._ours = ours
        self._listings: dict[str, _Listing] = {}

    def scan(self, top: str = "", skip: Collection[str] = ()) -> Inventory:
        """`top` and all under it, by their paths from the root."""
        found = {top: stamp} if top and (stamp := stamp_of(self._root / top)) is not None else {}
        folders = [top] if not top or found.get(top) == FOLDER else []
        skipped: defaultdict[str, set[str]] = defaultdict(set)
        for folder, _, name in (path.rpartition("/") for path in skip):
            skipped[folder].add(name)
        for folder in folders:
            # Where the user goes on working, not all may be readable, or stay.
            with suppress(*() if self._ours else (FileNotFoundError, PermissionError)):
                listing = self._listings[folder] = self._list(folder, skipped.get(folder))
                found |= listing.entries
                folders += listing.folders
        return found

    def _list(self, folder: str, skipped: set[str] | None) -> _Listing:
        place = f"{self._root}/{folder}"
        if self._ours and os.stat(place).st_mode & 0o777 != _usual_mode():  # noqa: PTH116
            with suppress(PermissionError):  # made by a container's root
                Path(place).chmod(_usual_mode())
        descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)  # so that no file's whole path is looked up
        try:
            names = os.listdir(descriptor)  # noqa: PTH208
            names = [name for name in names if name not in skipped] if skipped else names
            stamps = list(map(_file_stamp, map(partial(os.lstat, dir_fd=descriptor), names)))
        finally:
            os.close(descriptor)
        if (last := self._listings.get(folder)) and (last.names, last.stamps) == (names, stamps):
            return last
        prefix = folder and f"{folder}/"
        entries = {
            prefix + name: FOLDER if stat.S_ISDIR(stamp[0]) else stamp
            for name, stamp in zip(names, stamps, strict=True)
        }
        return _Listing(names, stamps, entries, [path for path, stamp in entries.items() if stamp == FOLDER])


def scan(root: Path, top: str = "", skip: Collection[str] = (), ours: bool = False) -> Inventory:
    return Scanner(root, ours).scan(top, skip)


@cache
def _usual_mode() -> int:
    os.umask(mask := os.umask(0o077))
    return 0o777 & ~mask


def differences(one: Inventory, other: Inventory) -> set[str]:
    return set() if one == other else {path for path, _ in one.items() ^ other.items()}


def parents(path: str) -> Iterator[str]:
    """The nearest first."""
    while path := path.rpartition("/")[0]:
        yield path


def is_under(path: str, tops: Container[str]) -> bool:
    return path in tops or any(parent in tops for parent in parents(path))


def topmost(paths: Iterable[str]) -> list[str]:
    paths = set(paths)
    return sorted(path for path in paths if not any(parent in paths for parent in parents(path)))


def remove(path: Path) -> None:
    if stamp_of(path) == FOLDER:
        scan(path, ours=True)
        shutil.rmtree(path)
    else:
        with suppress(FileNotFoundError, NotADirectoryError):
            path.unlink()


def make_folder(root: Path, folder: str) -> None:
    """A real folder under real folders. A file or a link that is in the way is removed."""
    for place in (root / step for step in reversed([folder, *parents(folder), ""])):
        if stamp_of(place) != FOLDER:
            remove(place)
            place.mkdir()


def wait_for_tick(scratch: Path) -> None:
    """File times move in steps. After this, a file that is written gets a later time than any written before."""
    scratch.touch()
    before = stamp_of(scratch)
    while stamp_of(scratch) == before:
        time.sleep(0.001)
        scratch.touch()
