"""Which skill gets the day's money first: the one with most to gain, unless another has been kept waiting."""

import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autoresearch.capturing import records
from autoresearch.config.options import RunOptions
from autoresearch.config.skill_places import lasting_path
from autoresearch.core.errors import AutoresearchError
from autoresearch.library import shelf
from autoresearch.skill_loader import load_skill
from autoresearch.unattended.schedule import last_run

USUAL_SCORE = 0.7
"""Taken for a skill that has not been measured."""
LEAST_ROOM = 0.01
DAY = 24 * 3600


class Claim(NamedTuple):
    """What speaks for giving a skill its turn."""

    uses: int = 0
    score: float | None = None
    waiting_since: float | None = None
    """When a limit first kept it from its turn."""

    def rank(self, target: float, now: float) -> tuple[bool, float]:
        """Lowest first. The wait counts squared, and so in the end outgrows any other skill's count of uses."""
        room = max(LEAST_ROOM, target - (USUAL_SCORE if self.score is None else self.score))
        days = round((now - self.waiting_since) / DAY) if self.waiting_since else 0
        return self.waiting_since is None, -(1 + self.uses) * room * (1 + max(0, days)) ** 2


def in_order(folders: list[Path], target: float | None = None) -> dict[Path, Claim]:
    known, now = records.load(), time.time()
    target = RunOptions(skill="").target_score if target is None else target
    claims = {folder: _claim(folder, known.get(str(lasting_path(folder)), {})) for folder in folders}
    return dict(sorted(claims.items(), key=lambda entry: entry[1].rank(target, now)))


def _claim(folder: Path, record: records.Record) -> Claim:
    since = record.get("waiting_since", record.get("attempted", time.time())) if record.get("paused") else None
    return Claim(record.get("uses", 0), _score(folder), since)


def _score(folder: Path) -> float | None:
    """From the last run, or else from the table of `eval --all`."""
    with suppress(AutoresearchError, OSError):  # its turn will name the fault
        skill = load_skill(str(folder))
        if (run := last_run.of(skill)) and (score := last_run.score(run, skill)) is not None:
            return score
        return measured.score if (measured := shelf.last_measurement(skill)) else None
    return None
