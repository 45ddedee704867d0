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
from autoresearch.models.backend import Backend, BadReply, CallFailed, Refusal, Reply, Request, Usage
from autoresearch.models.ledger import Ledger
from autoresearch.models.prices import Price, price_of
from autoresearch.models.replies import readable

T = TypeVar("T")
Send = Callable[[Request, int], Awaitable[Reply]]
ATTEMPTS = 12
PAID_ATTEMPTS = 4  # of a request whose replies cannot be used, until asking again has been seen to help
MOST_ROOM = 32_000  # output tokens
KEY_FIELDS = ("role", "model", "system", "prompt", "max_tokens", "schema", "cached", "tools", "turns")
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
        self._room: dict[tuple[str, str], int] = {}  # by model and role, once a reply has been cut off
        self._longest_recovery: dict[tuple[str, str], int] = {}  # unusable replies before a usable one

    def backend(self, model: str) -> Backend:
        if self._given:
            return self._given
        prefix = next(prefix for prefix in BACKENDS if model.startswith(prefix))
        name = model if prefix == "local:" else prefix
        if name not in self._backends:
            module, kind = BACKENDS[prefix]
            make = getattr(import_module(f"autoresearch.models.backends.{module}"), kind)
            self._backends[name] = make(model) if prefix == "local:" else make()
        return self._backends[name]

    def price(self, model: str, prompt_tokens: int = 0) -> Price:
        return price_of(model, self._prices, prompt_tokens)

    async def check(self, models: Iterable[str]) -> None:
        await together(self.backend(model).check(model) for model in dict.fromkeys(models))

    async def close(self) -> None:
        for backend in self._backends.values():
            await backend.close()

    async def ask(
        self,
        place: str,
        request: Request,
        parse: Callable[[Reply], T],
        *,
        send: Send | None = None,
        most_cost: float | None = None,
    ) -> T:
        """Get a usable reply, or stop the run. `parse` raises `BadReply` for one that is worth asking for again.

        `place` names the call's place in the run. The same request at the same place is never bought twice. A
        refusal that `parse` does not accept raises `Refusal`. `send` takes the place of the back end's, for work of
        many requests that is recorded as one, and `most_cost` is the most that it can spend.
        """
        key, use = _identify(place, request)[0], (request.model, request.role)
        reply = None
        for reply in self.ledger.replay(key):
            with suppress(BadReply):
                return parse(readable(reply))
            self._make_room(request, reply)
        unusable = 0
        while not (reply and reply.refusal):
            roomy = replace(request, max_tokens=max(request.max_tokens, self._room.get(use, 0)))
            reply = await self._send_until_answered(place, key, roomy, send, most_cost)
            try:
                result = parse(readable(reply))
            except BadReply as error:
                unusable += 1
                self._make_room(roomy, reply)
                allowed = min(ATTEMPTS, PAID_ATTEMPTS + 2 * self._longest_recovery.get(use, 0))
                if unusable >= allowed and not reply.refusal:
                    raise self._give_up(place, request, unusable, error) from None
            else:
                if not self._room.get(use):
                    self._longest_recovery[use] = max(unusable, self._longest_recovery.get(use, 0))
                return result
        raise Refusal(request, reply.refusal)

    def _make_room(self, request: Request, reply: Reply) -> None:
        """JSON that was cut off, mostly by thinking, gets more room from now on. A small model only rambled."""
        if reply.stop == "max_tokens" and request.schema and not self.backend(request.model).small:
            use = request.model, request.role
            wanted = 4 * max(request.max_tokens, reply.usage.output, 1000)
            self._room[use] = max(self._room.get(use, 0), min(wanted, MOST_ROOM))

    async def _send_until_answered(
        self, place: str, key: str, request: Request, send: Send | None, most_cost: float | None
    ) -> Reply:
        failures = 0
        while True:
            try:
                return await self._send(key, request, _identify(place, request)[1], send, most_cost)
            except CallFailed as error:
                failures += 1
                if failures == ATTEMPTS:
                    raise self._give_up(place, request, failures, error) from None
                await asyncio.sleep(_wait(error, failures))

    def _give_up(self, place: str, request: Request, times: int, error: CallFailed) -> RunStopped:
        self._stopped = RunStopped(f"{request.model} failed {times} times at {place}. The last time: {error}")
        return self._stopped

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

    async def _send(
        self, key: str, request: Request, most: Usage, send: Send | None = None, most_cost: float | None = None
    ) -> Reply:
        async with self._slots:
            if self._stopped:
                raise self._stopped
            call = await self.ledger.reserve(key, request.model, most_cost or self._cost(request.model, most), most)
            seed = hashlib.sha256(f"{self._seed}/{key}/{call.attempt}".encode()).digest()
            try:
                reply = await (send or self.backend(request.model).send)(request, int.from_bytes(seed[:4]))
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
    fields = {name: value for name, value in vars(request).items() if value or name in KEY_FIELDS}
    content = json.dumps(fields, ensure_ascii=False).encode("utf-8", "backslashreplace")
    prompt = len(content) + HIDDEN_PROMPT_TOKENS * bool(request.tools or request.schema)
    wrapped = request.model.startswith("claude-code:")  # it adds a prompt of its own, and caches everything
    prompt += HIDDEN_PROMPT_TOKENS * wrapped
    cached = request.cached or request.cache_turns or wrapped
    most = Usage(0, request.max_tokens, prompt) if cached else Usage(prompt, request.max_tokens)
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
