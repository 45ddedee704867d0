"""The way to a model: retry, then ledger and budget, then a back end."""

import asyncio
import hashlib
import json
import random
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from importlib import import_module
from typing import TypeVar, cast

from autoresearch.config.options import Settings
from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import RunStopped
from autoresearch.models.backend import Backend, BadReply, CallFailed, Reply, Request, Usage
from autoresearch.models.ledger import Ledger
from autoresearch.models.prices import Price, price_of

T = TypeVar("T")
ATTEMPTS = 12
LONGEST_WAIT = 300
HIDDEN_PROMPT_TOKENS = 1000  # what the service adds to describe tools or a schema
BACKENDS = {
    "local:": ("local", "LocalBackend"),
    "claude-code:": ("claude_code", "ClaudeCodeBackend"),
    "": ("messages_api", "MessagesBackend"),
}


def _backoff(failures: int) -> float:
    return random.uniform(0, min(30, 2**failures / 4))


def _wait(error: CallFailed, failures: int) -> float:
    if isinstance(error, BadReply):
        return 0
    return _backoff(failures) if error.retry_after is None else min(error.retry_after, LONGEST_WAIT)


async def together(calls: Iterable[Awaitable[T]]) -> list[T]:
    """Results in the order given. If one fails the others still end, so that what was bought is recorded."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[T], results)


class Caller:
    def __init__(self, options: CallOptions, backend: Backend | None = None, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger(options.max_cost, options.max_calls)
        self._seed = options.seed
        self._prices = Settings().prices
        self._given = backend
        self._backends: dict[str, Backend] = {}
        self._slots = asyncio.Semaphore(options.concurrency)
        self._stopped: RunStopped | None = None

    def backend(self, model: str) -> Backend:
        if self._given:
            return self._given
        prefix = next(prefix for prefix in BACKENDS if model.startswith(prefix))
        if prefix not in self._backends:
            module, name = BACKENDS[prefix]
            self._backends[prefix] = getattr(import_module(f"autoresearch.models.backends.{module}"), name)()
        return self._backends[prefix]

    def price(self, model: str, prompt_tokens: int = 0) -> Price:
        return price_of(model, self._prices, prompt_tokens)

    async def check(self, models: Iterable[str]) -> None:
        await together(self.backend(model).check(model) for model in dict.fromkeys(models))

    async def close(self) -> None:
        for backend in self._backends.values():
            await backend.close()

    async def ask(self, place: str, request: Request, parse: Callable[[Reply], T]) -> T:
        """Get a usable reply, or stop the run. `parse` raises `BadReply` for one that is worth asking for again.

        `place` names the call's place in the run. The same request at the same place is never bought twice.
        """
        key, most = _identify(place, request)
        for reply in self.ledger.replay(key):
            with suppress(BadReply):
                return parse(reply)
        failures = 0
        while True:
            try:
                return parse(await self._send(key, request, most))
            except CallFailed as error:
                failures += 1
                if failures == ATTEMPTS:
                    message = f"{request.model} failed {ATTEMPTS} times at {place}. The last time: {error}"
                    self._stopped = RunStopped(message)
                    raise self._stopped from None
                await asyncio.sleep(_wait(error, failures))

    async def warm(self, place: str, request: Request) -> None:
        """Write the request's prefix to the cache. Requests sent together would each pay for writing it."""
        request = replace(request, role="warm", prompt=".", max_tokens=0, system=request.system[: request.cached])
        key, most = _identify(place, request)
        if self.ledger.has(key):
            list(self.ledger.replay(key))
            return
        with suppress(CallFailed):
            await self._send(key, request, most)

    def greatest_cost(self, request: Request) -> float:
        return self._cost(request.model, _identify("", request)[1])

    async def _send(self, key: str, request: Request, most: Usage) -> Reply:
        async with self._slots:
            if self._stopped:
                raise self._stopped
            call = await self.ledger.reserve(key, request.model, self._cost(request.model, most), most)
            seed = hashlib.sha256(f"{self._seed}/{key}/{call.attempt}".encode()).digest()
            try:
                reply = await self.backend(request.model).send(request, int.from_bytes(seed[:4]))
                self.ledger.settle(call, self._cost(request.model, reply.usage), reply)
                return reply
            except CallFailed as error:
                if not error.maybe_billed:
                    self.ledger.settle(call, 0, error=str(error))
                raise
            except RunStopped as error:
                self._stopped = error
                self.ledger.settle(call, 0, error=str(error))
                raise
            finally:
                self.ledger.release(call)

    def _cost(self, model: str, usage: Usage) -> float:
        return self.price(model, usage.input + usage.cache_write + usage.cache_read).of(usage)


def _identify(place: str, request: Request) -> tuple[str, Usage]:
    """The call's key, and the most tokens that it can use: a token is never shorter than a byte."""
    content = json.dumps(vars(request), ensure_ascii=False).encode("utf-8", "backslashreplace")
    prompt = len(content) + HIDDEN_PROMPT_TOKENS * bool(request.tools or request.schema)
    wrapped = request.model.startswith("claude-code:")  # it adds a prompt of its own, and caches everything
    prompt += HIDDEN_PROMPT_TOKENS * wrapped
    most = Usage(0, request.max_tokens, prompt) if request.cached or wrapped else Usage(prompt, request.max_tokens)
    return f"{place}/{request.role}#{hashlib.sha256(content).hexdigest()[:12]}", most


@asynccontextmanager
async def open_caller(
    options: CallOptions, backend: Backend | None = None, ledger: Ledger | None = None
) -> AsyncIterator[Caller]:
    caller = Caller(options, backend, ledger)
    try:
        yield caller
    finally:
        await caller.close()
