"""Where nothing may be mounted, the system still keeps a command from writing to the checkout and to what surrounds it.

Linux does so with Landlock, and macOS with Seatbelt. Neither needs a program to be installed, or a privilege.
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from autoresearch.metric.workspace import landlock

type Start = Callable[..., subprocess.Popen[Any]]
"""It takes the arguments of Popen."""


class Fence:
    """It lets everything through where it is not wanted, or does not work."""

    def __init__(self, wanted: bool) -> None:
        self.active = wanted and _works()
        self.places: list[Path] = []

    def starter(self) -> AbstractContextManager[Start]:
        return _confined(self.places) if self.active and self.places else nullcontext(subprocess.Popen)


@contextmanager
def _confined(places: Sequence[Path]) -> Iterator[Start]:
    if sys.platform == "darwin":
        yield lambda command, **how: subprocess.Popen([*_seatbelt(places), *command], **how)
        return
    # Landlock holds for good, but only for the thread that asks for it.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(landlock.restrict_thread, _beside(places)).result()
        yield lambda command, **how: thread.submit(subprocess.Popen, command, **how).result()


def _seatbelt(places: Sequence[Path]) -> list[str]:
    """Paths go in as parameters, so that none is read as a rule."""
    rules = "".join(f'(deny file-write* (subpath (param "P{number}")))' for number in range(len(places)))
    parameters = (word for number, place in enumerate(places) for word in ("-D", f"P{number}={place}"))
    return ["/usr/bin/sandbox-exec", *parameters, "-p", f"(version 1)(allow default){rules}"]


def _beside(places: Sequence[Path]) -> Iterator[Path]:
    """Landlock can only allow, and a folder only with all that is in it. So no folder above a place is allowed."""
    above = {parent for place in places for parent in place.parents}
    for folder in above:
        if not any(map(folder.is_relative_to, places)):
            with suppress(OSError):
                yield from set(folder.iterdir()).difference(above, places)


def _works() -> bool:
    with tempfile.TemporaryDirectory() as name, suppress(OSError):
        closed, free = (Path(name).resolve() / each for each in ("closed", "free"))
        closed.mkdir()
        free.mkdir()
        with _confined([closed]) as start:
            start(["bash", "-c", ": > closed/file; : > free/file"], cwd=name, stderr=subprocess.DEVNULL).wait()
        return (free / "file").exists() and not (closed / "file").exists()
    return False
