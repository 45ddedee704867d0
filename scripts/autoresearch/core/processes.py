"""Our own processes: how to start one, and how to tell that one is alive. Light enough for the capture hook."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside, state_dir

if TYPE_CHECKING:
    import psutil

TRIAL = "AUTORESEARCH_TRIAL"
"""Set for programs that run a skill on trial, so that nothing they do is captured."""
MAX_LOG_BYTES = 5_000_000


def refuse_windows(feature: str) -> None:
    if sys.platform == "win32":
        raise AutoresearchError(f"{feature} does not work on Windows itself. Use WSL, and install autoresearch there.")


def command(script: str = "runner.py") -> list[str]:
    """By full paths, so that it works with any PATH, from any folder, installed or not."""
    return [sys.executable, str(Path(__file__).resolve().parents[1] / script)]


def open_log(path: Path) -> int:
    """A descriptor that appends to the log. One that has grown large is first set aside, over the one before."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and path.stat().st_size > MAX_LOG_BYTES:
        path.replace(path.with_suffix(".old.log"))
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)


def home_log(home: Path) -> Path:
    return inside(home, home / "autoresearch-stdout.log")


def unattended_log() -> Path:
    return state_dir() / "unattended.log"


def start_detached(arguments: list[str], withheld: Iterable[str] = ()) -> None:
    """Start a command of ours that outlives its caller. The shell ends at once, so the caller is left no child."""
    import subprocess

    log = open_log(unattended_log())
    try:
        detached = ["/bin/sh", "-c", '"$@" &', "sh", *command(), *arguments]
        env = {name: os.environ[name] for name in os.environ.keys() - set(withheld)}
        subprocess.run(
            detached, stdin=subprocess.DEVNULL, stdout=log, stderr=log, cwd="/", env=env, start_new_session=True
        )
    finally:
        os.close(log)


def holds(pid: int, path: Path) -> bool:
    """Whether that process has this file open. Unlike its mere existence, a reused process id cannot fake this."""
    import psutil

    try:
        return any(Path(file.path) == path.resolve() for file in psutil.Process(pid).open_files())
    except psutil.Error:
        return False


def survivors(ending: Iterable[psutil.Process], seconds: float) -> list[psutil.Process]:
    """Wait for these to end. psutil's own wait would take a child's exit status, and count a zombie as alive."""
    import psutil

    def alive(process: psutil.Process) -> bool:
        with suppress(psutil.Error):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        return False

    deadline = time.monotonic() + seconds
    while (ending := list(filter(alive, ending))) and time.monotonic() < deadline:
        time.sleep(0.02)
    return ending


@contextmanager
def announcing(work: str) -> Iterator[None]:
    """Let `status` and `stop` find this process, also while it has no run of its own."""
    path = state_dir() / "processes" / f"{os.getpid()} {work}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb"):
        try:
            yield
        finally:
            path.unlink(missing_ok=True)


def announced() -> dict[int, str]:
    found = {}
    for path in state_dir().glob("processes/[0-9]* *"):
        pid, work = path.name.split(" ", 1)
        if holds(int(pid), path):
            found[int(pid)] = work
        else:
            path.unlink(missing_ok=True)
    return found
