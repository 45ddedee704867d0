"""Without bubblewrap, the system still keeps a command from writing to the checkout and to what surrounds it.

Linux does so with Landlock, and macOS with Seatbelt. Neither needs a program to be installed, or a privilege.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autoresearch.metric.workspace import landlock
from autoresearch.metric.workspace.leftovers import TEMPORARY

type Start = Callable[..., subprocess.Popen[bytes]]
"""It takes the arguments of Popen."""


class Fence:
    """It lets everything through where it is not wanted, or does not work."""

    def __init__(self, wanted: bool) -> None:
        self.active = wanted and _works()
        self.places: list[Path] = []
        self._temporary: set[Path] = set()

    def close_off(self, checkouts: list[Path], surroundings: list[Path]) -> None:
        self.places = [*checkouts, *surroundings]
        home = Path.home().resolve()
        above = _above(checkouts) - _above([*surroundings, home]) - {home}
        self._temporary = {folder for folder in above if any(map(folder.is_relative_to, TEMPORARY))}

    @contextmanager
    def starter(self, proposed: bool) -> Iterator[Start]:
        """`proposed` says that the command may run a model's code.

        The user's own programs count on making files in a temporary folder, also where a checkout lies in it.
        """
        if self.active and self.places:
            with _confined(self.places, () if proposed else self._temporary) as start:
                yield start
        else:
            yield subprocess.Popen


@contextmanager
def _confined(places: Sequence[Path], growing: Iterable[Path] = ()) -> Iterator[Start]:
    if sys.platform == "darwin":
        yield lambda command, **how: subprocess.Popen([*_seatbelt(places), *command], **how)
        return
    # Landlock holds for good, but only for the thread that asks for it.
    with ThreadPoolExecutor(1) as thread:
        allowed = dict.fromkeys(_beside(places), landlock.CHANGE) | dict.fromkeys(growing, landlock.ADD)
        thread.submit(landlock.restrict_thread, allowed).result()

        def start(command: list[str], **how: Any) -> subprocess.Popen[Any]:
            return thread.submit(lambda: subprocess.Popen(command, **how)).result()

        yield start


def _seatbelt(places: Sequence[Path]) -> list[str]:
    """Paths go in as parameters, so that none is read as a rule."""
    rules = "".join(f'(deny file-write* (subpath (param "P{number}")))' for number in range(len(places)))
    parameters = (word for number, place in enumerate(places) for word in ("-D", f"P{number}={place}"))
    return ["/usr/bin/sandbox-exec", *parameters, "-p", f"(version 1)(allow default){rules}"]


def _beside(places: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, and a folder only with all that is in it. So no folder above a place is allowed."""
    closed = {*_above(places), *places}
    for folder in _above(places):
        if not any(map(folder.is_relative_to, places)):
            with suppress(OSError):
                yield from (entry for entry in folder.iterdir() if entry not in closed)


def _above(places: Iterable[Path]) -> set[Path]:
    return {parent for place in places for parent in place.parents}


def _works() -> bool:
    with tempfile.TemporaryDirectory() as name, suppress(OSError):
        closed, free = (Path(name).resolve() / each for each in ("closed", "free"))
        closed.mkdir()
        free.mkdir()
        with _confined([closed]) as start:
            start(["bash", "-c", ": > closed/file; : > free/file"], cwd=name, stderr=subprocess.DEVNULL).wait()
        return (free / "file").exists() and not (closed / "file").exists()
    return False
