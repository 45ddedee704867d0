"""The Anthropic Messages API, and other servers that speak it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any

import httpx2

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json
from autoresearch.core.lazy_imports import lazily
from autoresearch.models import prices
from autoresearch.models.backend import CallFailed, Reply, Request
from autoresearch.models.backends import messages_format, thinking
from autoresearch.models.backends.model_backend import CannotBatch, ModelBackend, Unserved
from autoresearch.models.backends.model_server import Server, is_wrong_address

with lazily("anthropic"):  # it has some 3,500 modules, and we use a few hundred
    import anthropic
    from anthropic.types import Message, ModelInfo

    SPEND_LIMITS = (anthropic.EnforcedSpendLimitReachedError, anthropic.ContractSpendLimitReachedError)

NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
LONGEST_START = 120  # seconds
SLOWEST_TOKENS_A_SECOND = 20
LOOK_UP_SECONDS, LONGEST_UPLOAD = 20, 600
NO_BATCHES = (403, 404, 405, 501)
CLOCKS_DIFFER = 900  # seconds, at most, with the time that sending a batch takes
OTHER_KIND = "For a server that is OpenAI-compatible, set OPENAI_BASE_URL instead, and use --model openai:{}."
NOT_A_MESSAGE = "the server's answer is not a message. Check ANTHROPIC_BASE_URL."


class MessagesBackend(ModelBackend):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self.name = model.removeprefix("anthropic:")
        self.warms = "claude" in self.name
        self.batches = MessageBatches(self)
        self.server = Server("anthropic")
        self._entry: ModelInfo | None = None

    @cached_property
    def client(self) -> anthropic.AsyncAnthropic:
        # With a key always given, the SDK never falls back on a login that it finds on the machine.
        login: Any = {self.server.key_name.removeprefix("anthropic_"): self.server.key or "none"}
        with lazily("anthropic"):
            client = anthropic.AsyncAnthropic(**login, base_url=self.server.url, max_retries=0)
            _ = client.messages.batches, client.models  # each loads more of the SDK at its first use
        return client

    @property
    def identity(self) -> str:
        return f"{self.name} {self.server.address}"

    def list_price(self) -> prices.Price:
        if not self.server.is_official and self.server.runs_models_here and not self.name.endswith("cloud"):
            return prices.FREE
        return prices.listed(self.name) or prices.dearest()

    def thinking_room(self, role: str) -> int:
        return thinking.room(role) if thinking.claude_thinks(self.name) else 0

    def body(self, request: Request) -> Json:
        entry = self._entry.to_dict(warnings=False) if self._entry else {}
        takes_effort = thinking.claude_thinks(self.name)
        with suppress(LookupError, TypeError):
            takes_effort &= entry["capabilities"]["effort"]["supported"]  # pyright: ignore[reportIndexIssue]
        effort = thinking.effort(request.role) if takes_effort and request.max_tokens else None
        body = messages_format.body(request, self.name, effort)
        limit = entry.get("max_tokens")
        return body | {"max_tokens": min(request.max_tokens, limit)} if limit and isinstance(limit, int) else body

    async def check(self, model: str) -> None:
        if not self.server.key and self.server.is_official:
            raise self.server.missing_key(model)
        if re.search(r"/v1(/messages)?$", self.server.url):
            raise AutoresearchError(
                f"ANTHROPIC_BASE_URL must not end in /v1, which is added to it. Set it to "
                f"{self.server.address.rpartition('/v1')[0]}. {OTHER_KIND.format(self.name)}"
            )
        if gone := await self._why_gone():
            raise AutoresearchError(str(self.server.failure(model, 404, gone)))

    async def check_batches(self) -> None:
        """A server that has them refuses an empty one as invalid."""
        try:
            if not self.server.is_official:
                await self.create_batch([], NO_BATCHES, LOOK_UP_SECONDS)
        except (CallFailed, RunStopped) as error:
            if isinstance(error, CannotBatch):
                raise

    async def create_batch(self, entries: Any, refusals: tuple[int, ...], seconds: float) -> str:
        with self.failures(tolerated=refusals, as_kind=CannotBatch):
            batch = await self.client.messages.batches.create(
                requests=entries, timeout=httpx2.Timeout(seconds, connect=20)
            )
        if getattr(batch, "type", None) != "message_batch":
            raise CannotBatch("the answer is no batch")
        return batch.id

    async def successor(self) -> str | None:
        line = re.match(r"claude-([a-z]+)-", self.name)
        if not line or (not self.server.key and self.server.is_official) or not await self._why_gone():
            return None
        return (await self.current_models()).get(line[1])

    async def current_models(self) -> dict[str, str]:
        """The newest active model of each line, as the catalogue has them. Empty for a server that has none."""
        newest: dict[str, str] = {}
        with suppress(anthropic.APIError, ValueError, TypeError, AttributeError):
            page = await self.client.models.list(limit=1000, timeout=LOOK_UP_SECONDS)
            for entry in page.data:  # the newest come first
                if entry.line and entry.lifecycle == "active":
                    newest.setdefault(entry.line, entry.id)
        return newest

    async def _why_gone(self) -> str | None:
        """What the catalogue says against this model, if anything."""
        try:
            entry = self._entry or await self.client.models.retrieve(self.name, timeout=LOOK_UP_SECONDS)
            self._entry = entry if isinstance(entry, ModelInfo) else None
            if self._entry and entry.lifecycle == "retired":
                return "the catalogue lists it as retired"
            if self._entry and entry.lifecycle == "deprecated":  # open only to earlier users. Counting is free
                messages: Any = [{"role": "user", "content": "."}]
                await self.client.messages.count_tokens(model=self.name, messages=messages, timeout=LOOK_UP_SECONDS)
        except anthropic.APIStatusError as error:
            if error.status_code == 401:
                raise AutoresearchError(str(self.failure(error))) from None
            # Other servers may have no catalogue: only an error of the API's own kind that names the model counts.
            named = re.search("not_found_error|permission_error", str(error.body)) and self.name in _said(error)
            return _said(error) if named and "/v1/" not in _said(error) else None
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.UnsupportedProtocol):
                raise self.server.unreachable() from None
        except ValueError:
            pass  # a body that is no JSON says nothing about the model
        return None

    async def send(self, request: Request, seed: int) -> Reply:
        async with self.server.answering(LONGEST_START + request.max_tokens / SLOWEST_TOKENS_A_SECOND):
            with self.failures(tolerated=() if request.max_tokens else (400,)):  # not every server can warm a cache
                timeout = httpx2.Timeout(None, connect=20)
                try:
                    message = await self.client.messages.create(**self.body(request), timeout=timeout)
                except anthropic.APIStatusError as error:
                    if refusal := self.server.refusal(error.status_code, _detail(error).get("code"), _said(error)):
                        return self.counted(request, refusal)
                    raise
        fields = message.to_dict(mode="json", warnings=False) if isinstance(message, Message) else {}
        if "choices" in fields:
            raise self._wrong_kind()
        if not (reply := messages_format.reply(fields)):
            raise CallFailed(NOT_A_MESSAGE, maybe_billed=True)
        self.server.check_whole_prompt(request, reply)
        return self.counted(request, reply)

    async def close(self) -> None:
        if "client" in vars(self):
            await self.client.close()

    @contextmanager
    def failures(self, tolerated: tuple[int, ...] = (), as_kind: type[CallFailed] = CallFailed) -> Iterator[None]:
        """Turn the SDK's errors into ours. A status that is `tolerated` does not stop the run."""
        try:
            yield
        except anthropic.APIStatusError as error:
            if error.status_code in tolerated:
                raise as_kind(f"{error.status_code}: {self.server.cleaned(_said(error))}") from None
            raise self.failure(error) from None
        except anthropic.APIConnectionError as error:
            raise CallFailed(error.message, maybe_billed=not isinstance(error.__cause__, NEVER_SENT)) from None
        except ValueError, httpx2.HTTPError:
            raise CallFailed(NOT_A_MESSAGE, maybe_billed=True) from None

    def failure(self, error: anthropic.APIStatusError) -> Exception:
        said = _said(error)
        if is_wrong_address(error.status_code, said, self.name):
            return self._wrong_kind()
        retry_after = None
        with suppress(KeyError, ValueError):
            retry_after = max(0.0, float(error.response.headers["retry-after"]))
        status = 402 if isinstance(error, SPEND_LIMITS) else error.status_code
        return self.server.failure(self.model, status, said, retry_after)

    def _wrong_kind(self) -> RunStopped:
        return RunStopped(
            f"{self.server.address} does not speak the Messages API. Check ANTHROPIC_BASE_URL. "
            + OTHER_KIND.format(self.name)
        )


def _detail(error: anthropic.APIStatusError) -> Json:
    body: Any = error.body
    detail = body.get("error") if isinstance(body, dict) else None
    return detail if isinstance(detail, dict) else {}


def _said(error: anthropic.APIStatusError) -> str:
    return str(_detail(error).get("message") or error.message)


class MessageBatches:
    def __init__(self, backend: MessagesBackend) -> None:
        self._backend = backend

    async def submit(self, requests: dict[str, Request]) -> str:
        entries = [{"custom_id": name, "params": self._backend.body(each)} for name, each in requests.items()]
        return await self._backend.create_batch(entries, (*NO_BATCHES, 400, 413), LONGEST_UPLOAD)

    async def results(self, batch: str) -> dict[str, Reply | CallFailed] | None:
        batches = self._backend.client.messages.batches
        with self._backend.failures(tolerated=(404,), as_kind=CannotBatch):
            if getattr(await batches.retrieve(batch), "processing_status", None) != "ended":
                return None
            lines = [line.to_dict(mode="json", warnings=False) async for line in await batches.results(batch)]
        return dict(map(self._outcome, lines))

    async def cancel(self, batch: str) -> None:
        with suppress(CannotBatch), self._backend.failures(tolerated=(400, 404, 409), as_kind=CannotBatch):
            await self._backend.client.messages.batches.cancel(batch, timeout=LOOK_UP_SECONDS)

    async def alike(self, size: int, sent_at: float) -> list[str]:
        found = []
        with self._backend.failures(tolerated=(*NO_BATCHES, 400), as_kind=CannotBatch):
            try:
                async for batch in self._backend.client.messages.batches.list(limit=1000):  # the newest come first
                    later = batch.created_at.timestamp() - sent_at
                    if later < -CLOCKS_DIFFER:
                        break
                    if later <= CLOCKS_DIFFER and sum(count or 0 for _, count in batch.request_counts) == size:
                        found.append(batch.id)
            except AttributeError, TypeError:
                raise CannotBatch("the answer is no list of batches") from None
        return found

    def _outcome(self, line: Json) -> tuple[str, Reply | CallFailed]:
        name, result = line["custom_id"], line["result"]
        if result["type"] in ("expired", "canceled"):
            return name, Unserved(f"its batch was {result['type']}.", retry_after=0)
        if result["type"] != "succeeded":
            return name, CallFailed(f"{self._backend.server.cleaned(result.get('error'))}.", retry_after=0)
        if not (reply := messages_format.reply(result["message"])):
            return name, CallFailed(NOT_A_MESSAGE, maybe_billed=True, retry_after=0)
        return name, reply
