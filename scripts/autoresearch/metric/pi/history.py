"""An experiment's history: pi's log, which either tool can go on with, and results.tsv beside it."""

import json
import math
import os
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from statistics import median
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from autoresearch.config.options.metric_run import Direction
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import PRIVATE, line_end, read_text, write_text
from autoresearch.core.text import one_line

COLUMNS = ("iteration", "timestamp", "commit", "metric", "delta", "guard", "status", "move", "description")
HEADER = "\t".join(COLUMNS)
STATUSES = ("keep", "discard", "crash", "checks_failed", "no-op", "blocked")
PI_STATUS = {"no-op": "discard", "blocked": "crash"}  # pi reads a status that it does not know as a keep
OPENINGS = {"checks_failed": "guard-fail: ", "metric_error": "metric-error: "}


class Segment(BaseModel):
    """The line that starts a segment, within which metrics can be compared."""

    type: Literal["config"] = "config"
    name: str = ""
    metricName: str = "metric"
    metricUnit: str = ""
    bestDirection: Direction = "lower"

    def is_like(self, other: Segment | None) -> bool:
        return bool(other and (other.metricName, other.bestDirection) == (self.metricName, self.bestDirection))


class Iteration(BaseModel):
    """One run of pi's, which is one iteration. The fields after `asi` are ours."""

    model_config = ConfigDict(extra="allow")

    run: int
    commit: str = ""
    metric: float | None = 0
    metrics: Json | None = {}
    status: str = "keep"
    description: str = ""
    timestamp: int | float | str = 0
    segment: int = 0
    confidence: float | None = None
    asi: Json | None = None
    iteration: int | None = None
    outcome: str | None = None
    reason: str = ""
    detail: str = ""
    measured: bool | None = None
    gain: float | None = None
    guard: str = "na"
    move: str = ""
    move_reason: str = ""
    files: list[str] = []
    tree: str = ""
    wall_seconds: float | None = None
    log: str = ""

    @property
    def result(self) -> str:
        """One of `STATUSES`."""
        return self.outcome or (self.status if self.status in STATUSES else "keep")

    @property
    def value(self) -> float | None:
        measured = self.status != "crash" if self.measured is None else self.measured
        return self.metric if measured and math.isfinite(self.metric or 0) else None


def is_results_file(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(200).decode("utf-8-sig", "replace").strip() == HEADER


class History:
    def __init__(self, log: Path, results: Path | None = None) -> None:
        self.log = log
        self.results = results
        self.segment: Segment | None = None
        self.entries: list[Iteration] = []
        """Those of the last segment. The first is the baseline, so that an entry's index is its iteration."""
        self.run_count = 0
        self._segment_number = 0
        for number, line in enumerate(read_text(log).split("\n") if log.exists() else [], 1):
            try:
                self._take(_record(line))
            except ValidationError as error:
                problem = error.errors()[0]
                raise AutoresearchError(
                    f"{log}, line {number}: {problem['loc'][0]}: {problem['msg']}. Mend or remove that line."
                ) from None

    @property
    def baseline(self) -> float | None:
        return self.entries[0].value if self.entries else None

    @property
    def sign(self) -> int:
        return 1 if self.segment and self.segment.bestDirection == "higher" else -1

    @property
    def used(self) -> int:
        """Iterations that count towards the limit. A blocked one says nothing of its change, and does not."""
        return sum(entry.result != "blocked" for entry in self.entries[1:])

    @property
    def kept(self) -> list[Iteration]:
        return [entry for entry in self.entries[1:] if entry.result == "keep"]

    def best(self, *more: Iteration) -> float | None:
        values = [entry.value for entry in [*self.entries, *more] if entry.result == "keep"]
        return max((value for value in values if value is not None), key=lambda v: v * self.sign, default=None)

    def confidence(self, *more: Iteration) -> float | None:
        """pi's figure: the best kept gain over the median absolute deviation of the segment's metrics."""
        values = [entry.value for entry in [*self.entries, *more] if entry.value is not None]
        best = self.best(*more)
        if len(values) < 3 or best is None or self.baseline in (None, best):
            return None
        middle = median(values)
        spread = median(abs(value - middle) for value in values)
        return abs(best - self.baseline) / spread if spread else None

    def start_segment(self, segment: Segment) -> None:
        self._add(segment.model_dump())

    def add(self, result: str, value: float | None, **fields: Any) -> None:
        entry = Iteration(
            run=self.run_count + 1,
            metric=value or 0,
            status=PI_STATUS.get(result, result),
            timestamp=int(time.time() * 1000),
            segment=self._segment_number,
            iteration=len(self.entries),
            outcome=result,
            measured=value is not None,
            **fields,
        )
        entry.confidence = self.confidence(entry)
        self._add(entry.model_dump())
        self.mend_results()

    def mend_results(self) -> None:
        """Give results.tsv the last entry's row, unless it has it. A new file gets every row."""
        if not self.results or not self.entries:
            return
        last = len(self.entries) - 1
        if not self.results.exists():
            write_text(
                self.results, "".join(f"{line}\n" for line in [HEADER, *map(self._row, range(last + 1))]), PRIVATE
            )
        elif self.entries[last].outcome:
            text, row = read_text(self.results, encoding="utf-8"), self._row(last)
            end = line_end(text)
            if row not in text:
                write_text(self.results, text + end * (not text.endswith("\n")) + row + end)

    def _row(self, iteration: int) -> str:
        entry = self.entries[iteration]
        value, when, failed = entry.value, entry.timestamp, entry.result == "checks_failed"
        cells = (
            iteration,
            _as_text(when)
            if isinstance(when, str)
            else f"{datetime.fromtimestamp(when / 1000, UTC):%Y-%m-%dT%H:%M:%SZ}",
            _as_text(entry.commit),
            "" if value is None else f"{value:.10g}",
            "" if value is None or self.baseline is None else f"{value - self.baseline:.10g}",
            "fail" if failed else _as_text(entry.guard),
            "discard" if failed else _as_text(entry.result),
            _as_text(entry.move) if iteration else "baseline",
            _as_text(OPENINGS.get(entry.result if failed else entry.reason, "") + entry.description),
        )
        return "\t".join(map(one_line, cells))

    def _add(self, record: Json) -> None:
        """The log is pi's too, so an unended last line is ended rather than dropped."""
        self.log.parent.mkdir(exist_ok=True)
        with open(self.log, "a+b", opener=lambda name, flags: os.open(name, flags, PRIVATE)) as file:
            file.seek(max(file.tell() - 1, 0))
            start = b"" if file.read(1) in (b"", b"\n") else b"\n"
            file.write(start + json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n")
        self._take(record)

    def _take(self, record: Json) -> None:
        if record.get("type") == "config":
            earlier = self.segment.model_dump(exclude={"bestDirection"}) if self.segment else {}
            self.segment = Segment.model_validate(earlier | {k: v for k, v in record.items() if v is not None})
            self._segment_number += bool(self.run_count)
            self.entries = []
        elif "run" in record:
            self.entries.append(Iteration.model_validate(record))
            self.run_count += 1


def _as_text(cell: str) -> str:
    """A quotation mark at its start would make a reader swallow the rows after it, and = + - @ start a formula."""
    cell = one_line(cell).replace('"', "'")
    return "'" * cell.startswith(("=", "+", "-", "@")) + cell


def _record(line: str) -> Json:
    """Like pi, pass over a line that is no JSON object, such as one that a crash cut short."""
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return {}
