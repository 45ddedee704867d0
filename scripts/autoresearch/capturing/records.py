"""What is remembered between processes: a skill's uses, its last unattended start, and problems that nobody saw."""

import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from autoresearch.config.skill_places import lasting_path
from autoresearch.core import processes
from autoresearch.core.files import state_dir, write_text

Record = dict[str, Any]
SHOWN_FOR_DAYS = 7


@contextmanager
def locked(folder: Path, wait: bool = True) -> Iterator[None]:
    """Take turns on a folder. Without `wait`, raises `BlockingIOError` if it is someone else's turn.

    Importing filelock would use up 40 of the hook's 100 ms.
    """
    processes.refuse_windows("Capture")
    import fcntl  # Windows has none, and attended runs import this module there too

    folder.mkdir(parents=True, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(handle, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        yield
    finally:
        os.close(handle)


def load() -> dict[str, Record]:
    """Records by subject: a skill's lasting path, or the name of something else that can fail."""
    with suppress(FileNotFoundError, ValueError):
        return json.loads(_path().read_bytes())
    return {}


def of(folder: Path) -> Record:
    return load().get(str(lasting_path(folder)), {})


@contextmanager
def changing(subject: Path | str) -> Iterator[Record]:
    with locked(state_dir()):
        records = load()
        yield records.setdefault(str(lasting_path(subject) if isinstance(subject, Path) else subject), {})
        write_text(_path(), json.dumps({key: record for key, record in records.items() if record}, indent=1))


def set_problem(record: Record, kind: str, message: str | None) -> None:
    """Leave a problem for `status` to show, or clear the last one of its kind."""
    problems = record.pop("problems", {}) | {kind: message and {"text": message, "time": time.time()}}
    if standing := {name: problem for name, problem in problems.items() if problem}:
        record["problems"] = standing


def problems() -> list[str]:
    """The recent ones that still stand, each with its subject."""
    since = time.time() - SHOWN_FOR_DAYS * 24 * 3600
    every = ((name, each) for name, record in load().items() for each in record.get("problems", {}).values())
    return [f"{Path(name).name}: {each['text']}" for name, each in every if each["time"] > since]


def _path() -> Path:
    return state_dir() / "usage.json"
