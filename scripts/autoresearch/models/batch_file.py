"""The record of a command's batches, from which another process collects or cancels them. Light, for `status`."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from autoresearch.core.files import append_line, read_lines, state_dir

FILE = "batches.jsonl"


class Batch(NamedTuple):
    model: str
    calls: list[tuple[str, int]]
    """The key and attempt of each, in the ledger."""
    sent_at: float
    id: str | None = None
    """None until the server's answer has come. The server may have the batch all the same."""
    cancelled: bool = False
    collected: bool = False

    @property
    def minutes(self) -> int:
        return int(time.time() - self.sent_at) // 60


def record(folder: Path | None, batch: Batch) -> Batch:
    """A batch's last line counts."""
    if folder:
        append_line(folder / FILE, batch._asdict())
    return batch


def open_batches(folder: Path) -> list[Batch]:
    """Those that were sent and have not been collected."""
    latest = {tuple(line["calls"][0]): Batch(**line) for line in read_lines(folder / FILE)}
    return [batch for batch in latest.values() if not batch.collected]


def outside_runs() -> Path:
    """Has a folder for each command, such as `eval`, that uses batches and has no run's folder to record them in."""
    return state_dir() / "batches"


@contextmanager
def taken(folder: Path) -> Iterator[bool]:
    """Lock such a folder. Gives False if its command is still at work."""
    from filelock import FileLock, Timeout

    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0.3)
    except Timeout:
        yield False
        return
    try:
        yield True
    finally:
        lock.release()
