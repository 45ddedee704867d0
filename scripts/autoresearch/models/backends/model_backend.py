"""What the caller needs from the back end of one model, beyond sending."""

import json
import uuid
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any, Protocol

from autoresearch.config.options import Settings
from autoresearch.models import prices
from autoresearch.models.backend import Backend, CallFailed, Reply, Request, Usage
from autoresearch.models.prices import Price

HIDDEN_PROMPT_TOKENS = 1000  # what a service adds to describe tools or a schema


class Batches(Protocol):
    """Many requests at once, answered within a day at half the price."""

    async def submit(self, requests: dict[str, Request]) -> str:
        """Returns the batch's id. Raises `CannotBatch` if the server turns out to have no batches."""
        ...

    async def results(self, batch: str) -> dict[str, Reply | CallFailed] | None:
        """By the names given to `submit`. None until the batch has ended."""
        ...

    async def cancel(self, batch: str) -> None:
        """One that has ended is left as it is."""
        ...

    async def alike(self, size: int, sent_at: float) -> list[str]:
        """The ids of the account's batches of this size, from about this time."""
        ...


class CannotBatch(CallFailed):
    """The server has no batches, or no longer has this one."""


class Unserved(CallFailed):
    """A request that its batch never came to. It can join the next."""


class ModelBackend:
    """A new back end overrides `send`, and whatever else does not fit it. It is listed in `registry`."""

    has_tools = True
    small = False
    warms = False
    """Its prompt cache charges for writes, and a request for no tokens fills it."""
    most_in_flight: int | None = None
    """A limit of its own, below --concurrency."""
    batches: Batches | None = None

    def __init__(self, model: str = "") -> None:
        self.model = model

    @property
    def identity(self) -> str:
        """The same name at another server is another model."""
        return self.model

    @cached_property
    def price(self) -> Price:
        own = Settings().prices.get(self.model)
        return prices.from_setting(own) if own else self.list_price()

    def list_price(self) -> Price:
        return prices.dearest()

    def thinking_room(self, role: str) -> int:
        """Tokens to add to a request's `max_tokens`, for a model whose thinking counts toward them."""
        return 0

    def most(self, request: Request) -> Usage:
        """The most tokens that a request can use: a token is never shorter than a byte."""
        prompt = len(request.content()) + HIDDEN_PROMPT_TOKENS * bool(request.tools or request.schema)
        cached = request.cached or request.cache_turns
        return Usage(0, request.max_tokens, prompt) if cached else Usage(prompt, request.max_tokens)

    def counted(self, request: Request, reply: Reply) -> Reply:
        """With the most that it can have used in place of the tokens that a server failed to report."""
        usage = reply.usage
        if not usage.prompt:
            usage = replace(self.most(request), output=usage.output)
        written = len(json.dumps([reply.text, reply.content], ensure_ascii=False).encode(errors="replace"))
        if not usage.output and (written > 32 or not reply.usage.prompt or reply.stop == "max_tokens"):
            unseen = reply.stop == "max_tokens" or self.thinking_room(request.role)
            usage = replace(usage, output=request.max_tokens if unseen else min(written, request.max_tokens))
        return replace(reply, usage=usage)

    async def successor(self) -> str | None:
        """The current model of the same line, if this one is retired or closed to this user."""
        return None

    async def check(self, model: str) -> None:
        pass

    async def check_batches(self) -> None:
        """Raise `CannotBatch` if it can be known, without spending, that the server has none."""

    async def send(self, request: Request, seed: int) -> Reply:
        raise NotImplementedError

    async def close(self) -> None:
        pass


class GivenBackend(ModelBackend):
    """A program's own `Backend`, answering under a model's name. The program closes it."""

    def __init__(self, model: str, given: Backend) -> None:
        super().__init__(model)
        self._given: Any = given
        self.has_tools, self.small = given.has_tools, given.small
        self.warms = getattr(given, "warms", given.has_tools and not given.small and "claude" in model)
        self.batches = getattr(given, "batches", None)

    @cached_property
    def identity(self) -> str:  # pyright: ignore[reportIncompatibleMethodOverride]
        if isinstance(self._given, ModelBackend):
            return f"{self.model} {self._given.identity}"
        if not getattr(self._given, "identity", None):
            with suppress(AttributeError):
                self._given.identity = uuid.uuid4().hex  # two objects may be two models
        return f"{self.model} {getattr(self._given, 'identity', None) or uuid.uuid4().hex}"

    def list_price(self) -> Price:
        if self.model.startswith("local:"):
            return prices.FREE
        return prices.listed(self.model) or (prices.dearest() if "claude" in self.model else prices.FREE)

    async def check(self, model: str) -> None:
        await self._given.check(model)

    async def send(self, request: Request, seed: int) -> Reply:
        return await self._given.send(request, seed)
