"""Listing a folder so that any later change shows, and changing it without ever following a link."""

import os
import shutil
import stat
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

Stamp = tuple[int, ...]
"""A file's mode, size, time of modification and time of change. No program can set the last."""
Inventory = dict[str, Stamp]
FOLDER: Stamp = ()


def stamp_of(path: Path) -> Stamp | None:
    try:
        return _stamp(path.lstat())
    except FileNotFoundError, NotADirectoryError:
        return None


def _stamp(facts: os.stat_result) -> Stamp:
    mode = facts.st_mode
    return FOLDER if stat.S_ISDIR(mode) else (mode, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns)


def is_file(stamp: Stamp | None) -> bool:
    """An ordinary file or a link, which is what git can hold."""
    return bool(stamp and (stat.S_ISREG(stamp[0]) or stat.S_ISLNK(stamp[0])))


def is_data(path: Path) -> bool:
    """Whether it leads to a folder or an ordinary file, and not to a device or nowhere."""
    return os.path.isdir(path) or os.path.isfile(path)  # noqa: PTH112, PTH113  (they never raise)


def scan(root: Path, top: str = "", skip: Container[str] = (), ours: bool = False) -> Inventory:
    """`top` and all under it, by their paths from the root."""
    found = {top: stamp} if top and (stamp := stamp_of(root / top)) is not None else {}
    folders = [top] if not top or found.get(top) == FOLDER else []
    for folder in folders:
        # Where the user goes on working, not all may be readable, or stay.
        with suppress(*() if ours else (FileNotFoundError, PermissionError)):
            found |= (entries := entries_of(root, folder, skip, ours))
            folders += (path for path, stamp in entries.items() if stamp == FOLDER)
    return found


def entries_of(root: Path, folder: str, skip: Container[str], ours: bool) -> Inventory:
    """A folder of `ours` gets the usual permissions back."""
    place, prefix = f"{root}/{folder}", folder and f"{folder}/"
    if ours and os.stat(place).st_mode & 0o777 != _usual_mode():  # noqa: PTH116
        with suppress(PermissionError):  # made by a container's root
            Path(place).chmod(_usual_mode())
    with opened(place) as descriptor:
        names = (name for name in os.listdir(descriptor) if prefix + name not in skip)  # noqa: PTH208
        return {prefix + name: _stamp(os.lstat(name, dir_fd=descriptor)) for name in names}


@contextmanager
def opened(folder: str) -> Iterator[int]:
    """So that no file's whole path is looked up."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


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
