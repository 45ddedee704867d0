"""What unattended runs have spent today. Each call is written down before it is sent, so a kill forgets nothing."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from autoresearch.core.files import append_line, read_lines, state_dir


class Spend(NamedTuple):
    dollars: float
    calls: int


def spent(day: date) -> Spend:
    lines = read_lines(_path(day))
    return Spend(sum(line["dollars"] for line in lines), sum(line["calls"] for line in lines))


def charge(day: date, amount: Spend) -> None:
    path = _path(day)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        for old in sorted(path.parent.iterdir())[:-7]:
            old.unlink()
    append_line(path, amount._asdict())


def _path(day: date) -> Path:
    return state_dir() / "daily" / f"{day}.jsonl"
