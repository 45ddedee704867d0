"""Calls made outside a run. No journal holds their bill, so an error has to carry it."""

import hashlib
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from pathlib import Path

from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import keep_out_of_git
from autoresearch.models import batch_file
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, open_caller
from autoresearch.models.ledger import Ledger

MAY_DIFFER = {"skill", "max_cost", "max_calls", "concurrency", "lang"}
"""Between a command and its repetition. The skill is compared as a path."""
RESULTS_LAST = 29 * 86_400  # seconds, at the service


@asynccontextmanager
async def billed_caller(options: CallOptions, backend: Backend | None = None) -> AsyncIterator[Caller]:
    ledger = Ledger(options.max_cost, options.max_calls)
    with _kept_for_a_repetition(ledger, options) if options.batch else nullcontext():
        async with open_caller(options, backend, ledger) as caller:
            try:
                yield caller
            except Exception as error:
                if ledger.bill > 0:
                    error.add_note(f"Spent until then: ${ledger.bill:.4f}.")
                raise


@contextmanager
def _kept_for_a_repetition(ledger: Ledger, options: CallOptions) -> Iterator[None]:
    """Keep the ledger on disk until its batches are collected, so that the same command goes on after a kill."""
    home = batch_file.outside_runs()
    home.mkdir(0o700, parents=True, exist_ok=True)
    keep_out_of_git(home, "*")
    for each in home.glob("*/"):
        with suppress(OSError):
            if time.time() - each.stat().st_mtime > RESULTS_LAST:
                shutil.rmtree(each)
    skill = Path(getattr(options, "skill", None) or "all").absolute()
    command = ascii([skill, options.model_dump(mode="json", exclude=MAY_DIFFER)])
    folder = home / f"{skill.name}-{hashlib.sha256(command.encode()).hexdigest()[:12]}"
    folder.mkdir(exist_ok=True)
    with batch_file.taken(folder) as ours:
        if not ours:
            raise AutoresearchError("The same command is already waiting for its batches. Wait for it, or end it.")
        ledger.keep_in(folder / "calls.jsonl")
        try:
            yield
        finally:
            if not batch_file.open_batches(folder):
                shutil.rmtree(folder)
