"""The way to a model: which replies are used, and which are asked for again."""

import asyncio
import hashlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import Any, cast

from autoresearch.config.options.layers import ROLES, CallOptions
from autoresearch.core.errors import RunStopped
from autoresearch.core.phrases import say
from autoresearch.models.backend import Backend, BadReply, CallFailed, Refusal, Reply, Request
from autoresearch.models.backends.model_backend import ModelBackend
from autoresearch.models.ledger import Ledger
from autoresearch.models.prices import Price
from autoresearch.models.replies import readable
from autoresearch.models.sender import ATTEMPTS, Send, Sender, failed

PAID_ATTEMPTS = 4  # of a request whose replies cannot be used, until asking again has been seen to help
MOST_ROOM = 32_000  # output tokens


async def together[T](calls: Iterable[Awaitable[T]]) -> list[T]:
    """Results in the order given. If one fails the others still end, so that what was bought is recorded."""
    results = await asyncio.gather(*calls, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return cast(list[T], results)


class Caller:
    def __init__(self, options: CallOptions, backend: Backend | None = None, ledger: Ledger | None = None) -> None:
        self.ledger = ledger or Ledger(options.max_cost, options.max_calls)
        self.lang: str = options.lang or "en"
        self.tell: Callable[[str], None] = logging.getLogger("autoresearch").warning
        """Gets the lines that the user should see, such as the wait for a batch."""
        self.swapped: dict[str, str] = {}
        """By option, the models that `check` has put in the place of retired defaults."""
        self._options = options
        self._sender = Sender(options, backend, self.ledger, self._tell)
        self._successors: dict[str, str] = {}
        self._room: dict[tuple[str, str], int] = {}  # by model and role, once thinking has used up a reply
        self._longest_recovery: dict[tuple[str, str], int] = {}  # unusable replies before a usable one

    def backend(self, model: str) -> ModelBackend:
        return self._sender.backend(self.current(model))

    def current(self, model: str) -> str:
        """The model that answers to this name: itself, unless it is a retired default."""
        return self._successors.get(model, model)

    def identity(self, model: str) -> str:
        return self.backend(model).identity

    def batched(self, model: str, role: str) -> bool:
        """Whether such calls are meant for batches. Each step of a search then takes an hour, whatever its size."""
        return self._sender.batcher(self.current(model), role) is not None

    def hours_in_batches(self, model: str, role: str) -> float:
        """For how much longer such calls wait for batches. 0 if they are now sent at once."""
        batcher = self._sender.batcher(self.current(model), role)
        return self.ledger.night.hours_left if batcher and batcher.takes_calls else 0

    def price(self, model: str, role: str | None = None) -> Price:
        price = self.backend(model).price
        return price.in_batch if role and self.batched(model, role) else price

    def greatest_cost(self, request: Request) -> float:
        return self._sender.greatest_cost(self._roomy(replace(request, model=self.current(request.model))))

    async def check(self, models: Iterable[str]) -> None:
        """Refuse models that cannot be called. A retired default, unlike a model that was named, gets a successor."""
        names = list(dict.fromkeys(models))
        roles = {role: getattr(self._options, role) for role in ROLES if hasattr(self._options, role)}
        named = {model for role, model in roles.items() if role in self._options.model_fields_set}
        for model in (model for model in names if model in set(roles.values()) - named):
            if successor := await self.backend(model).successor():
                self._successors[model] = successor
                self.swapped |= {role: successor for role in roles if roles[role] == model}
                self._tell("model_swapped", old=model, new=successor)
        await together(self._sender.check(self.current(model)) for model in names)

    async def close(self) -> None:
        await self._sender.close()

    async def ask[T](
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
        request = replace(request, model=self.current(request.model))
        key, use = _key(place, request), (request.model, request.role)
        await self._sender.collect_open_batches()
        stored = self.ledger.replay(key)
        seen = bought = unusable = 0
        while True:
            if not (reply := next(stored, None)):
                stored, bought = iter(()), bought + 1
                # A second try does not wait for a batch: it would hold up all the others.
                reply = await self._sender.send(place, key, self._roomy(request), send, most_cost, at_once=seen > 0)
            seen += 1
            answered = self.ledger.answered(key)
            starved = not send and self._make_room(request, reply, answered[seen - 1].most.output)
            if starved and seen == 1 and not request.schema:
                continue
            try:
                result = parse(readable(reply))
            except BadReply as error:
                if reply.refusal and (bought or seen == len(answered)):
                    raise Refusal(request, reply.refusal) from None
                unusable += not starved
                if bought >= min(ATTEMPTS, PAID_ATTEMPTS + 2 * self._longest_recovery.get(use, 0)):
                    raise RunStopped(failed(place, request, bought, error), reason="bad_reply") from None
            else:
                self._longest_recovery[use] = max(unusable, self._longest_recovery.get(use, 0))
                return result

    async def warm(self, place: str, request: Request) -> None:
        """Write the request's prefix to the cache. Requests sent together would each pay for writing it."""
        if not self.backend(request.model).warms:
            return
        hour_cache = self.batched(request.model, request.role) and not request.cache_turns
        prefix = replace(request, role="warm", prompt=".", max_tokens=0, system=request.system[: request.cached])
        prefix = replace(prefix, model=self.current(request.model))
        key = _key(place, prefix)
        if self.ledger.has(key):
            list(self.ledger.replay(key))
            return
        with suppress(CallFailed):
            await self._sender.send_once(key, replace(prefix, hour_cache=hour_cache))

    def _roomy(self, request: Request) -> Request:
        wanted = request.max_tokens + self.backend(request.model).thinking_room(request.role)
        return replace(request, max_tokens=max(wanted, self._room.get((request.model, request.role), 0)))

    def _make_room(self, request: Request, reply: Reply, had: int) -> bool:
        """If thinking left no room for the answer, such requests get more from now on. A small model only rambled."""
        backend = self.backend(request.model)
        if reply.stop != "max_tokens" or backend.small:
            return False
        unseen = len(readable(reply).text.encode()) < request.max_tokens <= reply.usage.output
        may_be_a_call = request.tools and not backend.thinking_room(request.role)
        if not request.schema and (may_be_a_call or not unseen):
            return False
        use = request.model, request.role
        self._room[use] = max(self._room.get(use, 0), min(4 * max(had, 1000), MOST_ROOM))
        return True

    def _tell(self, key: str, **values: Any) -> None:
        self.tell(say(self.lang, key, **values))


def _key(place: str, request: Request) -> str:
    return f"{place}/{request.role}#{hashlib.sha256(request.content()).hexdigest()[:12]}"


@asynccontextmanager
async def open_caller(
    options: CallOptions, backend: Backend | None = None, ledger: Ledger | None = None
) -> AsyncIterator[Caller]:
    caller = Caller(options, backend, ledger)
    try:
        yield caller
    finally:
        await caller.close()
