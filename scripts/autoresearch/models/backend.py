"""What a back end is asked, and what it answers."""

import json
from dataclasses import dataclass, field
from typing import Protocol

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json

ALWAYS_IN_KEY = ("role", "model", "system", "prompt", "max_tokens", "schema", "cached", "tools", "turns")
IN_KEY_WHEN_SET = ("cache_turns",)


@dataclass(frozen=True)
class Request:
    """One call to a model.

    The parts of `system`, joined with nothing between them, are the system prompt. The first `cached` of them each
    end a prefix that other requests share. `tools` and `turns` (what follows the first user message) have the shape
    of the Messages API, and are sent only to a back end that `has_tools`. `cache_turns` says that another turn may
    follow, which shares all of this request.
    """

    role: str
    model: str
    system: tuple[str, ...]
    prompt: str
    max_tokens: int
    schema: Json | None = None
    cached: int = 0
    tools: tuple[Json, ...] = ()
    turns: tuple[Json, ...] = ()
    cache_turns: bool = False
    hour_cache: bool = False
    """Cache for an hour instead of five minutes. The caller sets it, for batches."""

    def content(self) -> bytes:
        """What the ledger knows it by. A new field counts only when it is set, so that stored replies stay found."""
        names = [*ALWAYS_IN_KEY, *(name for name in IN_KEY_WHEN_SET if getattr(self, name))]
        text = json.dumps({name: getattr(self, name) for name in names}, ensure_ascii=False)
        return text.encode("utf-8", "backslashreplace")


@dataclass(frozen=True)
class Usage:
    """Tokens of one call. `input` leaves out the cached ones, as the Messages API does."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0

    @property
    def prompt(self) -> int:
        return self.input + self.cache_write + self.cache_read


@dataclass(frozen=True)
class Reply:
    """`stop` is a stop reason of the Messages API. `content` has its blocks, when the model asks for a tool."""

    text: str
    usage: Usage
    stop: str = "end_turn"
    content: list[Json] = field(default_factory=list)
    refusal: str | None = None
    """Why the service refused the request. Set whenever `stop` is "refusal"."""

    def __post_init__(self) -> None:
        if self.stop == "refusal" and not self.refusal:
            object.__setattr__(self, "refusal", "no reason given")


class CallFailed(Exception):
    """A call that is worth sending again. One that is not raises `RunStopped`.

    `maybe_billed` says that the request may have been served although no usable answer came back.
    """

    def __init__(self, message: str, *, maybe_billed: bool = False, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.maybe_billed = maybe_billed
        self.retry_after = retry_after


class BadReply(CallFailed):
    """A reply that was paid for and cannot be used."""


class Refusal(RunStopped):
    """The service refused this request, and would again. Other requests go on, if whoever asked catches this."""

    def __init__(self, request: Request, refusal: str) -> None:
        super().__init__(
            f"{request.model} refused a request to {request.role} ({refusal}). "
            "Reword what it was shown, or choose another model."
        )
        self.refusal = refusal


class TooLong(RunStopped):
    """The prompt does not fit the model. Other requests go on, if whoever asked catches this."""


class Backend(Protocol):
    """A way to reach models, which never retries. A program can pass its own; ours are `ModelBackend`s."""

    has_tools: bool
    """It honours `Request.tools`."""

    small: bool
    """Its models need short prompts that ask for one thing."""

    async def check(self, model: str) -> None:
        """Raise `AutoresearchError` if it can be known, without spending, that this model cannot be called."""
        ...

    async def send(self, request: Request, seed: int) -> Reply:
        """Answer one request. `seed` differs from call to call, for back ends that can sample repeatably."""
        ...

    async def close(self) -> None: ...
