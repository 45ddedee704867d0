"""The one process that starts automatic runs. A capture starts it, and it ends when no skill is due."""

import os
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autoresearch.capture import read_inputs
from autoresearch.capturing import due, enrolment, records
from autoresearch.config import rules
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended.schedule import order

POLL_SECONDS = 60
INTERRUPTED = 130
Chance = tuple[Path, str]
"""A skill and its newest input. Each gets one attempt, so a run that cannot start is not tried in a loop."""


def work() -> None:
    tried: set[Chance] = set()
    with suppress(BlockingIOError):
        # A capture that found the turn taken started no worker, so look again after giving it up.
        while _due(tried):
            with due.worker_turn(), processes.announcing("worker"):
                while chances := _due(tried):
                    if not rules.within_hours(rules.load(), datetime.now()):
                        time.sleep(POLL_SECONDS)
                        continue
                    tried.add(chances[0])
                    if _run(chances[0][0]) == INTERRUPTED:
                        return


def _due(tried: set[Chance]) -> list[Chance]:
    saved, modes, chances = rules.load(), enrolment.enrolled(), []
    for folder in order.in_order(list(modes)):
        with suppress(AutoresearchError):  # its captures fail too, which `status` shows
            entries = read_inputs(folder)
            if due.is_due(modes[folder], records.of(folder), due.new_inputs(folder, entries), saved, time.time()):
                chances.append((folder, max((entry.captured or "" for entry in entries), default="")))
    return [chance for chance in chances if chance not in tried]


def _run(folder: Path) -> int:
    with records.changing(folder) as record:
        record["attempted"] = time.time()
    log = processes.open_log(processes.home_log(folder / "evals"))
    try:
        command = [*processes.command(), "run", str(folder), "--unattended"]
        return subprocess.run(command, stdout=log, stderr=log).returncode
    finally:
        os.close(log)
