"""Listing a folder so that any later change shows, and changing it without ever following a link."""

import os
import shutil
import stat
import time
from collections.abc import Container, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import cache
from operator import attrgetter
from pathlib import Path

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


def scan(root: Path, top: str = "", skip: Container[str] = (), ours: bool = False) -> Inventory:
    """`top` and all under it, by their paths from `root`. Folders of `ours` get the usual permissions back."""
    found = {top: stamp} if top and (stamp := stamp_of(root / top)) is not None else {}
    folders = [top] if not top or found.get(top) == FOLDER else []
    for folder in folders:
        place, prefix = root / folder, folder and f"{folder}/"
        if ours and place.stat().st_mode & 0o777 != _usual_mode():
            with suppress(PermissionError):  # made by a container's root
                place.chmod(_usual_mode())
        # This loop is most of an experiment's overhead. With a descriptor, no file's whole path is looked up.
        with ExitStack() as stack:
            if not ours:  # the user goes on working there, and may not be able to read all of it
                stack.enter_context(suppress(FileNotFoundError, PermissionError))
            descriptor = os.open(place, os.O_RDONLY | os.O_DIRECTORY)
            stack.callback(os.close, descriptor)
            for name in os.listdir(descriptor):  # noqa: PTH208
                if (path := prefix + name) in skip:
                    continue
                facts = os.lstat(name, dir_fd=descriptor)
                if stat.S_ISDIR(facts.st_mode):
                    found[path] = FOLDER
                    folders.append(path)
                else:
                    found[path] = _file_stamp(facts)
    return found


@cache
def _usual_mode() -> int:
    os.umask(mask := os.umask(0o077))
    return 0o777 & ~mask


def differences(one: Inventory, other: Inventory) -> set[str]:
    return {path for path, _ in one.items() ^ other.items()}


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
