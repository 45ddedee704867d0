"""One run at a time in a skill's evals/ or an experiment's folder. The system frees the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside, keep_out_of_git


@contextmanager
def lock_home(home: Path) -> Iterator[None]:
    runs = inside(home, home / "runs")
    runs.mkdir(parents=True, exist_ok=True)
    lock = FileLock(inside(home, runs / ".lock"))
    try:
        lock.acquire(timeout=0.3)
    except Timeout:
        raise AutoresearchError(
            f"Another run is at work in {home}. Wait for it, or end it with `autoresearch stop`."
        ) from None
    try:
        runs.chmod(0o700)
        keep_out_of_git(runs, "*")
        yield
    finally:
        lock.release()
