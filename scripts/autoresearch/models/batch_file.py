"""The record of a run's batches, from which a resumed run collects them. Light, for `status`."""

import time
from pathlib import Path
from typing import NamedTuple

from autoresearch.core.files import append_line, read_lines

FILE = "batches.jsonl"


class OpenBatch(NamedTuple):
    id: str
    model: str
    calls: list[tuple[str, int]]
    """The key and attempt of each, in the ledger."""
    sent_at: float

    @property
    def minutes(self) -> int:
        return int(time.time() - self.sent_at) // 60


def open_batches(run_folder: Path) -> list[OpenBatch]:
    """Those that were sent and have not been collected."""
    lines = read_lines(run_folder / FILE)
    collected = {line["collected"] for line in lines if "collected" in line}
    return [OpenBatch(**line) for line in lines if "id" in line and line["id"] not in collected]


def record_sent(run_folder: Path, batch: OpenBatch) -> None:
    append_line(run_folder / FILE, batch._asdict())


def record_collected(run_folder: Path, batch: OpenBatch) -> None:
    append_line(run_folder / FILE, {"collected": batch.id})
