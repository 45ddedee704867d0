"""Calls that are waiting together go out as one batch, and are settled in the ledger when it ends."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from autoresearch.core.errors import RunStopped
from autoresearch.models import batch_file
from autoresearch.models.backend import CallFailed, Reply, Request
from autoresearch.models.backends.model_backend import Batches, CannotBatch, ModelBackend, Unserved
from autoresearch.models.batch_file import OpenBatch
from autoresearch.models.ledger import Call, Ledger

QUIET_SECONDS = 0.3
"""A batch goes out when no call has joined it for this long."""
LEAST_SHARING = 5
"""Warming the hour's cache costs as much as four batched requests pay to send the prefix uncached."""
MOST_BYTES = 50_000_000
FIRST_POLL, LONGEST_POLL = 0.1, 60
LONGEST_BATCH = 26 * 3600  # a batch expires after 24 hours
Outcomes = dict[str, Reply | CallFailed]


@dataclass
class _Entry:
    call: Call
    request: Request
    outcome: asyncio.Future[Reply]


def _name(call: Call) -> str:
    return hashlib.sha256(f"{call.key}/{call.attempt}".encode(errors="replace")).hexdigest()[:40]


def _requests(entries: list[_Entry]) -> dict[str, Request]:
    """By name. A prefix that only a few of them share is not cached."""
    prefixes = [entry.request.system[: entry.request.cached] for entry in entries]
    sharing = Counter(prefixes)
    return {
        _name(entry.call): entry.request if sharing[prefix] >= LEAST_SHARING else replace(entry.request, cached=0)
        for entry, prefix in zip(entries, prefixes, strict=True)
    }


class Batcher:
    """The batches of one model."""

    def __init__(self, backend: ModelBackend, batches: Batches, ledger: Ledger, tell: Callable[..., None]) -> None:
        self.works = True
        """False once the server has turned out to have no batches."""
        self._backend, self._batches, self._ledger, self._tell = backend, batches, ledger, tell
        self._waiting: list[_Entry] = []
        self._open: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._submissions: set[asyncio.Task[OpenBatch]] = set()

    async def send(self, call: Call, request: Request) -> Reply:
        """Send a reserved call with the next batch. It is settled here, unless its fate is unknown."""
        entry = _Entry(call, request, asyncio.get_running_loop().create_future())
        self._waiting.append(entry)
        if len(self._waiting) == 1:
            self._start(self._gather())
        return await entry.outcome

    async def collect(self, batch: OpenBatch) -> Outcomes:
        """Wait for a batch, also one that an earlier process sent, and settle its calls."""
        self._tell("batch_wait", model=batch.model, calls=len(batch.calls))
        self._open.add(batch.id)
        try:
            outcomes = await self._wait(batch.id)
        except RunStopped:
            self._open.remove(batch.id)  # it is left to go on, for --resume
            raise
        self._open.remove(batch.id)
        for call in (self._ledger.call(key, attempt) for key, attempt in batch.calls):
            if not call.confirmed and (outcome := outcomes.get(_name(call))):
                self._settle(call, outcome)
        if self._ledger.folder:
            batch_file.record_collected(self._ledger.folder, batch)
        return outcomes

    async def close(self) -> None:
        """Cancel what is still at work. What it has finished can be collected later."""
        for task in self._tasks:
            task.cancel()
        for entry in self._waiting:
            self._settle(entry.call, Unserved("the run stopped before it was sent."))
        if self._submissions:
            await asyncio.wait(self._submissions, timeout=10)
        for batch in list(self._open):
            with suppress(CallFailed, RunStopped):
                await self._batches.cancel(batch)

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _gather(self) -> None:
        count = 0
        while count != len(self._waiting):
            count = len(self._waiting)
            await asyncio.sleep(QUIET_SECONDS)
        parts: dict[int, list[_Entry]] = {}
        size = 0
        for entry in self._waiting:
            size += entry.call.most.prompt
            parts.setdefault(size // MOST_BYTES, []).append(entry)
        self._waiting = []
        for entries in parts.values():
            self._start(self._serve(entries))

    async def _serve(self, entries: list[_Entry]) -> None:
        outcomes: Outcomes = {}
        missing: Exception = CallFailed("its batch has no result for it.", maybe_billed=True, retry_after=0)
        # Shielded, because a batch that is accepted while the run stops must still be recorded and cancelled.
        self._submissions.add(submission := asyncio.create_task(self._submit(entries)))
        submission.add_done_callback(self._submissions.discard)
        try:
            outcomes = await self.collect(await asyncio.shield(submission))
        except Exception as error:
            missing = error
        for entry in entries:
            outcome = outcomes.get(_name(entry.call), missing)
            if entry.outcome.cancelled():
                continue
            if isinstance(outcome, Reply):
                entry.outcome.set_result(outcome)
            else:
                entry.outcome.set_exception(outcome)

    async def _submit(self, entries: list[_Entry]) -> OpenBatch:
        try:
            name = await self._batches.submit(_requests(entries))
        except (CallFailed, RunStopped) as error:
            for entry in entries:
                self._settle(entry.call, error)
            if isinstance(error, RunStopped):
                raise
            if isinstance(error, CannotBatch):
                self.works = False
                self._tell("batch_refused", model=self._backend.model, cause=error)
            # The same wait for all, so that they form one batch again.
            raise Unserved(str(error), retry_after=(error.retry_after or 5) * self.works) from None
        calls = [(entry.call.key, entry.call.attempt) for entry in entries]
        batch = OpenBatch(name, self._backend.model, calls, time.time())
        self._open.add(name)
        if self._ledger.folder:
            batch_file.record_sent(self._ledger.folder, batch)
        return batch

    async def _wait(self, batch: str) -> Outcomes:
        waited = 0.0
        while waited < LONGEST_BATCH:
            try:
                if (outcomes := await self._batches.results(batch)) is not None:
                    return outcomes
            except CannotBatch:  # the server no longer has it
                return {}
            except CallFailed:
                pass  # the batch goes on while the network is down
            pause = min(LONGEST_POLL, max(FIRST_POLL, waited / 4))
            await asyncio.sleep(pause)
            waited += pause
        raise RunStopped(f"The batch {batch} has given no results in {LONGEST_BATCH // 3600} hours. Check the network.")

    def _settle(self, call: Call, outcome: Reply | Exception) -> None:
        if isinstance(outcome, Reply):
            self._ledger.settle(call, self._backend.price.in_batch.of(outcome.usage, hour_cache=True), outcome)
        elif not (isinstance(outcome, CallFailed) and outcome.maybe_billed):
            self._ledger.settle(call, 0, error=str(outcome))
