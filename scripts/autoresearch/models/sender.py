"""Send a request under the ledger, at once or in a batch, and again until the server answers."""

import asyncio
import hashlib
import random
from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from dataclasses import replace

from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import RunStopped
from autoresearch.models import batch_file
from autoresearch.models.backend import Backend, CallFailed, Reply, Request, TooLong
from autoresearch.models.backends.model_backend import GivenBackend, ModelBackend, Unserved
from autoresearch.models.backends.registry import backend_for
from autoresearch.models.batching import Batcher
from autoresearch.models.ledger import Ledger

Send = Callable[[Request, int], Awaitable[Reply]]
ATTEMPTS = 12
LONGEST_WAIT = 300
UNBATCHED_ROLES = ("mutate", "read", "write", "sort", "draft", "user", "warm", "privacy")
"""These calls are few, and all others wait for them: a batch would add an hour to save cents."""


def _backoff(failures: int) -> float:
    return random.uniform(0, min(30, 2**failures / 4))


def failed(place: str, request: Request, times: int, error: CallFailed) -> str:
    return f"{request.model} failed {times} times at {place}. The last time: {error}"


class Sender:
    def __init__(self, options: CallOptions, given: Backend | None, ledger: Ledger, tell: Callable[..., None]) -> None:
        self._options, self._given, self._ledger, self._tell = options, given, ledger, tell
        self._backends: dict[str, ModelBackend] = {}
        self._batchers: dict[str, Batcher] = {}
        self._slots = asyncio.Semaphore(options.concurrency)
        self._own_slots: dict[str, AbstractAsyncContextManager[None]] = {}
        self._collecting = asyncio.Lock()
        self._collected = False
        self._told: set[tuple[str, str]] = set()
        self._stopped: RunStopped | None = None

    def backend(self, model: str) -> ModelBackend:
        if model not in self._backends:
            backend = self._backends[model] = GivenBackend(model, self._given) if self._given else backend_for(model)
            limit = backend.most_in_flight
            self._own_slots[model] = asyncio.Semaphore(limit) if limit else nullcontext()
            if backend.batches:
                self._batchers[model] = Batcher(backend, backend.batches, self._ledger, self._tell)
        return self._backends[model]

    def batcher(self, model: str, role: str) -> Batcher | None:
        """Where such calls go, while it takes calls."""
        if not self._options.batch or role in UNBATCHED_ROLES or not self.backend(model).batches:
            return None
        return self._batchers[model] if self._batchers[model].offered else None

    async def check(self, model: str) -> None:
        await self.backend(model).check(model)
        if batcher := self.batcher(model, "execute"):
            await batcher.check()

    def greatest_cost(self, request: Request) -> float:
        backend, batched = self.backend(request.model), bool(self._batcher_for(request))
        price = backend.price.in_batch if batched else backend.price
        return price.of(backend.most(request), batched or request.hour_cache)

    async def collect_open_batches(self) -> None:
        """Once, before anything is replayed or sent: take up the batches that an earlier process left."""
        if self._collected or not self._ledger.folder:
            return
        async with self._collecting:
            if self._stopped:
                raise self._stopped
            for batch in [] if self._collected else batch_file.open_batches(self._ledger.folder):
                if self.backend(batch.model).batches:
                    await self._stopping(self._batchers[batch.model].collect(batch))
            self._collected = True

    async def send(
        self, place: str, key: str, request: Request, send: Send | None, most_cost: float | None, at_once: bool
    ) -> Reply:
        failures = 0
        while True:
            batcher = None if at_once or send else self._batcher_for(request)
            try:
                if batcher and batcher.takes_calls:
                    return await self._stopping(self._send_in_batch(batcher, key, request))
                self._say_why_not_batched(request)
                return await self.send_once(key, request, send, most_cost)
            except CallFailed as error:
                failures += 1
                if failures == ATTEMPTS:
                    self._stopped = RunStopped(failed(place, request, failures, error))
                    raise self._stopped from None
                at_once = at_once or not isinstance(error, Unserved)
                wait = _backoff(failures) if error.retry_after is None else min(error.retry_after, LONGEST_WAIT)
                await asyncio.sleep(wait)

    async def send_once(
        self, key: str, request: Request, send: Send | None = None, most_cost: float | None = None
    ) -> Reply:
        backend, ledger = self.backend(request.model), self._ledger
        async with self._own_slots[request.model], self._slots:
            if self._stopped:
                raise self._stopped
            most = backend.most(request)
            cost = most_cost or backend.price.of(most, request.hour_cache)
            call = await ledger.reserve(key, request.model, cost, most)
            seed = hashlib.sha256(f"{self._options.seed}/{key}/{call.attempt}".encode(errors="replace")).digest()
            try:
                reply = await self._stopping((send or backend.send)(request, int.from_bytes(seed[:4])))
                ledger.settle(call, backend.price.of(reply.usage, request.hour_cache), reply)
                return reply
            except (CallFailed, RunStopped) as error:
                if not getattr(error, "maybe_billed", False):
                    ledger.settle(call, 0, error=str(error))
                raise
            finally:
                ledger.release(call)

    async def close(self) -> None:
        await asyncio.gather(*(batcher.close() for batcher in self._batchers.values()))
        for backend in self._backends.values():
            await backend.close()

    def _batcher_for(self, request: Request) -> Batcher | None:
        """A conversation is not batched: each of its turns would take an hour."""
        return None if request.turns or request.cache_turns else self.batcher(request.model, request.role)

    async def _send_in_batch(self, batcher: Batcher, key: str, request: Request) -> Reply:
        if self._stopped:
            raise self._stopped
        most = self.backend(request.model).most(request)
        call = await self._ledger.reserve(key, request.model, self.greatest_cost(request), most)
        try:
            return await batcher.send(call, replace(request, hour_cache=True))
        finally:
            self._ledger.release(call)

    async def _stopping[T](self, work: Awaitable[T]) -> T:
        """An error that stops the run also keeps further calls from being sent."""
        try:
            return await work
        except TooLong:
            raise
        except RunStopped as error:
            self._stopped = error
            raise

    def _say_why_not_batched(self, request: Request) -> None:
        if not self._options.batch:
            return
        if not self.backend(request.model).batches:
            reason = "batch_unsupported"
        elif request.cache_turns:
            reason = "batch_not_for_agents"
        elif not hasattr(self._options, "model_execute"):
            reason = "batch_not_for_single_calls"
        elif self._batcher_for(request) and self._ledger.night.over:
            reason = "batch_night_over"
        else:
            return
        if (reason, request.model) not in self._told:
            self._told.add((reason, request.model))
            self._tell(reason, model=request.model)
