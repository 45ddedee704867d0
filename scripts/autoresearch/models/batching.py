"""Calls that are waiting together go out as one batch, and are settled in the ledger when it ends."""

import asyncio
import hashlib
import time
from collections import Counter
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from autoresearch.core.errors import RunStopped
from autoresearch.models import batch_file
from autoresearch.models.backend import CallFailed, Reply, Request
from autoresearch.models.backends.model_backend import Batches, CannotBatch, ModelBackend, Unserved
from autoresearch.models.backends.registry import backend_for
from autoresearch.models.batch_file import Batch
from autoresearch.models.ledger import Call, Ledger

QUIET_SECONDS = 0.3
"""A batch goes out when no call has joined it for this long."""
LEAST_SHARING = 5
"""Warming the hour's cache costs as much as four batched requests pay to send the prefix uncached."""
MOST_BYTES = 50_000_000
FIRST_POLL, LONGEST_POLL = 0.1, 60
LONGEST_CANCELLING = 1  # hours
LISTED_WITHIN = 30
"""A server that has accepted a batch lists it within this many seconds."""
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


async def _cancel(batches: Batches, batch: Batch, folder: Path | None) -> Batch:
    """It stays open, since what it has finished is paid for. One with no id cannot be told from another program's."""
    if batch.cancelled or not batch.id:
        return batch
    await batches.cancel(batch.id)
    return batch_file.record(folder, batch._replace(cancelled=True))


async def cancel_left(folder: Path) -> None:
    """Cancel the batches of a process that has died."""
    for batch in batch_file.open_batches(folder):
        backend = backend_for(batch.model)
        try:
            if backend.batches:
                await _cancel(backend.batches, batch, folder)
        except CallFailed as error:
            raise RunStopped(f"The batch {batch.id} could not be cancelled ({error}). Try again.") from None
        finally:
            await backend.close()


class Batcher:
    """The batches of one model."""

    def __init__(self, backend: ModelBackend, batches: Batches, ledger: Ledger, tell: Callable[..., None]) -> None:
        self.offered = True
        """False if `check` found no batches at the server. A run plans by this, so it never changes afterwards."""
        self._backend, self._batches, self._ledger, self._tell = backend, batches, ledger, tell
        self._refused = False
        self._waiting: list[_Entry] = []
        self._open: dict[str, Batch] = {}  # by the name of its first call
        self._tasks: set[asyncio.Task[None]] = set()
        self._submissions: set[asyncio.Task[Batch]] = set()

    @property
    def takes_calls(self) -> bool:
        return not self._refused and not self._ledger.night.over

    async def check(self) -> None:
        try:
            await self._backend.check_batches()
        except CannotBatch as error:
            self.offered = False
            self._refuse(error)

    async def send(self, call: Call, request: Request) -> Reply:
        """Send a reserved call with the next batch. It is settled here, unless its fate is unknown."""
        if not self.takes_calls:  # since it began to wait for room under the cap
            self._settle(call, unserved := Unserved("no more batches are sent.", retry_after=0))
            raise unserved
        entry = _Entry(call, request, asyncio.get_running_loop().create_future())
        self._waiting.append(entry)
        if len(self._waiting) == 1:
            self._start(self._gather())
        return await entry.outcome

    async def collect(self, batch: Batch) -> Outcomes:
        """Wait for a batch, also one that an earlier process sent, and settle its calls."""
        hours = max(0, self._ledger.night.hours_left)
        self._tell("batch_wait", model=batch.model, calls=len(batch.calls), hours=hours)
        calls = [self._ledger.call(*each) for each in batch.calls]
        self._open[first := _name(calls[0])] = batch
        try:
            outcomes = await self._wait(batch, calls)
        except RunStopped:
            del self._open[first]  # it is left to go on, for --resume
            raise
        del self._open[first]
        for call in calls:
            if not call.confirmed and (outcome := outcomes.get(_name(call))):
                self._settle(call, outcome)
        batch_file.record(self._ledger.folder, batch._replace(collected=True))
        return outcomes

    async def close(self) -> None:
        """Cancel what is still at work."""
        for task in self._tasks:
            task.cancel()
        for entry in self._waiting:
            self._settle(entry.call, Unserved("the run stopped before it was sent."))
        if self._submissions:
            await asyncio.wait(self._submissions, timeout=10)
        for batch in list(self._open.values()):
            with suppress(CallFailed, RunStopped):
                await _cancel(self._batches, batch, self._ledger.folder)

    def _refuse(self, error: CannotBatch) -> None:
        self._refused = True
        self._tell("batch_refused", model=self._backend.model, cause=error)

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

    async def _submit(self, entries: list[_Entry]) -> Batch:
        """It is recorded first, so that it is looked for, and not bought again, if its id never arrives."""
        folder, calls = self._ledger.folder, [(entry.call.key, entry.call.attempt) for entry in entries]
        batch = batch_file.record(folder, Batch(self._backend.model, calls, time.time()))
        try:
            batch = batch._replace(id=await self._batches.submit(_requests(entries)))
        except (CallFailed, RunStopped) as error:
            if isinstance(error, CallFailed) and error.maybe_billed:
                return batch
            for entry in entries:
                self._settle(entry.call, error)
            batch_file.record(folder, batch._replace(collected=True))
            if isinstance(error, RunStopped):
                raise
            if isinstance(error, CannotBatch):
                self._refuse(error)
            # The same wait for all, so that they form one batch again.
            raise Unserved(str(error), retry_after=(error.retry_after or 5) * self.takes_calls) from None
        self._open[_name(entries[0].call)] = batch
        return batch_file.record(folder, batch)

    async def _wait(self, batch: Batch, calls: list[Call]) -> Outcomes:
        """At the night's end it is cancelled, and gives what it has finished."""
        night, waited = self._ledger.night, 0.0
        give_up = min(0, night.hours_left) - LONGEST_CANCELLING
        while night.hours_left > give_up:
            try:
                outcomes = await (self._batches.results(batch.id) if batch.id else self._find(batch, calls))
                if outcomes is not None:
                    return outcomes
                if night.over:
                    batch = await _cancel(self._batches, batch, self._ledger.folder)
            except CannotBatch:  # the server no longer has it
                return {}
            except CallFailed:
                pass  # the batch goes on while the network is down
            pause = min(LONGEST_POLL, max(FIRST_POLL, waited / 4))
            await asyncio.sleep(pause)
            waited += pause
        raise RunStopped(f"A batch of {len(calls)} calls has given no results in time. Check the network.")

    async def _find(self, batch: Batch, calls: list[Call]) -> Outcomes | None:
        """The results of a batch with no id. Only the names in them tell it from others of its size and age."""
        all_listed = abs(time.time() - batch.sent_at) > LISTED_WITHIN
        alike = [await self._batches.results(each) for each in await self._batches.alike(len(calls), batch.sent_at)]
        if ours := [outcomes for outcomes in alike if outcomes and _name(calls[0]) in outcomes]:
            return ours[0]
        if None in alike or not all_listed:
            return None
        lost = Unserved("its batch never reached the server.", maybe_billed=True, retry_after=0)
        return dict.fromkeys(map(_name, calls), lost)

    def _settle(self, call: Call, outcome: Reply | Exception) -> None:
        if isinstance(outcome, Reply):
            reported = outcome.usage.prompt and (outcome.usage.output or not outcome.text)
            usage = outcome.usage if reported else call.most
            self._ledger.settle(call, self._backend.price.in_batch.of(usage, hour_cache=True), outcome)
        elif not (isinstance(outcome, CallFailed) and outcome.maybe_billed):
            self._ledger.settle(call, 0, error=str(outcome))
