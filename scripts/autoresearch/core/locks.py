"""One run at a time in a skill's evals/ or an experiment's folder. The system frees the lock when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside, write_text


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
        if not (runs / ".gitignore").exists():
            write_text(runs / ".gitignore", "# Runs hold inputs and model outputs.\n*\n")
        yield
    finally:
        lock.release()
