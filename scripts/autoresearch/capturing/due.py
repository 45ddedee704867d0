"""When real use calls for a run."""

import time
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from autoresearch.capturing import records
from autoresearch.capturing.inputs_file import ListedInput
from autoresearch.config import settings
from autoresearch.config.rules import Mode, Rules
from autoresearch.core import processes
from autoresearch.core.files import run_folders, state_dir
from autoresearch.suite.captured import lacks_material

RUNNING_MODES = ("propose", "apply")
PAUSE_HOURS = 1
"""How soon a run that met a limit is tried again, if the cooldown is no shorter."""


def new_inputs(folder: Path, entries: list[ListedInput]) -> int:
    """How many that can be run on were captured since the skill's last run began."""
    last_run = max((run.name for run in run_folders(folder / "evals")), default="")
    return sum(not lacks_material(entry.text) for entry in entries if entry.captured and entry.captured > last_run)


def is_due(mode: Mode, record: records.Record, new: int, rules: Rules, now: float) -> bool:
    if mode not in RUNNING_MODES:
        return False
    hours = (now - record.get("attempted", 0)) / 3600
    if record.get("paused"):
        return hours >= min(rules.auto_cooldown, PAUSE_HOURS)
    has_work = record.get("goes_on", False) or new >= min(rules.auto_after, rules.capture_limit)
    return has_work and hours >= rules.auto_cooldown


def start_if_due(folder: Path, mode: Mode, entries: list[ListedInput], rules: Rules) -> None:
    if mode in RUNNING_MODES and is_due(mode, records.of(folder), new_inputs(folder, entries), rules, time.time()):
        start_worker()


def worker_turn() -> AbstractContextManager[None]:
    """There is one worker at a time. It looks for due skills again after each run, and once more as it leaves."""
    return records.locked(state_dir() / "worker", wait=False)


def start_worker() -> None:
    with suppress(BlockingIOError):
        with worker_turn():
            pass
        processes.start_detached(["auto", "work"], withheld=settings.overriding_variables())
