"""`openai:`, `google:`, `ollama:`, `bedrock:` and `openrouter:` models."""

import re
import warnings
from contextlib import AsyncExitStack
from functools import cached_property
from typing import Any

import httpx2
from pydantic_ai import exceptions
from pydantic_ai.direct import model_request
from pydantic_ai.models import Model

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models import prices
from autoresearch.models.backend import CallFailed, Reply, Request
from autoresearch.models.backends import thinking
from autoresearch.models.backends.model_backend import ModelBackend
from autoresearch.models.backends.model_server import Server, is_wrong_address
from autoresearch.models.backends.providers import clients, parts

PRICE_LISTS = {"google": "google", "openrouter": "openrouter", "bedrock": "aws", "openai": "openai"}
SMALL = re.compile(r"(?<![\w.])(\d{2,3}m|[0-3](\.\d+)?b|4b)\b", re.IGNORECASE)
"""In a model's name, a size of at most 4 billion parameters."""
RIGHT_ADDRESS = {
    "openai": "that of an OpenAI-compatible server usually ends in /v1",
    "ollama": "it is Ollama's host and port",
    "openrouter": "it usually ends in /api/v1",
    "google": "it must not end in /v1 or /v1beta, since the version is added to it",
    "bedrock": "it is the endpoint's address, without /v1",
}
LONGEST_START = 120  # seconds
SLOWEST_TOKENS_A_SECOND = 20
VERSIONED = re.compile(r"/v1\w*(/openai)?$")


class ProviderBackend(ModelBackend):
    def __init__(self, model: str) -> None:
        super().__init__(model)
        self._provider, _, self._name = model.partition(":")
        self._server = Server(self._provider)
        self.small = self._provider in ("ollama", "openai") and bool(SMALL.search(self._name))
        self._opened = AsyncExitStack()
        if self._provider == "ollama":
            self._server.url = clients.ollama_url(self._server.url)
            self.most_in_flight = 2  # it serves one at a time, and a second keeps it busy

    @cached_property
    def _client(self) -> Model:
        # The library warns of each setting that a model does not take, and then leaves it out, as we want.
        warnings.filterwarnings("ignore", category=exceptions.UnsupportedSettingWarning)
        warnings.filterwarnings("ignore", category=exceptions.DeprecatedModelWarning)
        if not self._name:
            raise AutoresearchError(f"'{self.model}' names no model. Write its name after the colon.")
        try:
            return clients.CLIENTS[self._provider](self._name, self._server)
        except (exceptions.UserError, ImportError) as error:
            raise AutoresearchError(f"{self.model}: {self._server.cleaned(error)}.") from None

    @property
    def identity(self) -> str:
        return f"{self.model} {self._server.address}"

    def list_price(self) -> prices.Price:
        server = self._server
        here = server.is_on_this_machine if self._provider == "ollama" else server.runs_models_here
        if here and not self._name.endswith("cloud"):  # Ollama passes those on to its own service
            return prices.FREE
        return prices.listed(self._name, (PRICE_LISTS.get(self._provider), *prices.GATEWAYS)) or prices.dearest()

    def thinking_room(self, role: str) -> int:
        return thinking.room(role) if self._thinks else 0

    @property
    def _thinks(self) -> bool:
        if "claude" in self._name:  # before version 5, asking for an effort would switch thinking on
            return thinking.claude_thinks(self._name)
        return bool(self._client.profile.get("supports_thinking"))

    async def check(self, model: str) -> None:
        server = self._server
        if not server.key and server.is_official and self._provider not in ("ollama", "bedrock"):
            raise server.missing_key(model)
        await self._opened.enter_async_context(self._client)
        if server.is_on_this_machine or not server.is_official:
            async with httpx2.AsyncClient(timeout=20) as http:
                try:
                    await http.head(server.url)
                except httpx2.ConnectError, httpx2.UnsupportedProtocol, httpx2.InvalidURL:
                    raise server.unreachable() from None
                except httpx2.HTTPError:
                    pass  # it is there

    async def send(self, request: Request, seed: int) -> Reply:
        client = self._client
        options: Any = {"max_tokens": request.max_tokens, "max_retries": 0, "timeout": clients.LONGEST_CALL}
        if self._thinks and (effort := thinking.effort(request.role)):
            options["thinking"] = effort
        if request.cached or request.cache_turns:
            options["cache"] = {"messages": request.cache_turns}
        parameters = parts.parameters(request, client.profile.get("supports_json_schema_output", False))
        history = parts.history(request)
        async with self._server.answering(LONGEST_START + request.max_tokens / SLOWEST_TOKENS_A_SECOND):
            try:
                response = await model_request(
                    client, history, model_settings=options, model_request_parameters=parameters, instrument=False
                )
            except Exception as error:  # a reply of the wrong shape raises whatever its SDK runs into
                if refusal := self._refusal(error):
                    return self.counted(request, refusal)
                raise self._failure(error) from None
        reply = parts.reply(response)
        self._server.check_whole_prompt(request, reply)
        return self.counted(request, reply)

    async def close(self) -> None:
        await self._opened.aclose()

    def _refusal(self, error: Exception) -> Reply | None:
        if not isinstance(error, exceptions.ModelHTTPError):
            return None
        return self._server.refusal(error.status_code, error.provider_error_code, _said(error.body))

    def _failure(self, error: Exception) -> Exception:
        server = self._server
        if isinstance(error, exceptions.ModelHTTPError):
            said, status = _said(error.body), error.status_code
            # A server's complaint about the path may quote it, with the model's name in it.
            versioned = self._provider in ("google", "bedrock") and VERSIONED.search(server.url)
            if is_wrong_address(status, "" if versioned else said, self._name):
                return RunStopped(
                    f"{server.address} is not a server of the {self._provider}: kind. Check {server.url_variable}: "
                    f"{RIGHT_ADDRESS[self._provider]}. For one that speaks the Messages API, set ANTHROPIC_BASE_URL "
                    f"instead, and use --model {self._name}."
                )
            if isinstance(error, exceptions.ModelQuotaExceededError):
                status = 402
            elif isinstance(error, exceptions.ModelAuthenticationError):
                if self._provider == "bedrock":
                    return clients.bedrock_refused(self.model, server, said)
                status = 401
            return server.failure(self.model, status, said, error.retry_after)
        if isinstance(error, exceptions.UserError | exceptions.ModelRequestRejectedError):
            return RunStopped(f"{self.model}: {server.cleaned(error)}.")
        never_sent = isinstance(error, exceptions.ModelConnectionError) and error.phase in ("pool", "connect")
        return CallFailed(f"{server.cleaned(error)}.", maybe_billed=not never_sent)


def _said(body: object) -> str:
    """Providers put their message at different depths."""
    while isinstance(body, dict) and (name := next(iter(body.keys() & {"error", "Error"}), None)):
        body = body[name]
    return str(body.get("message") or body.get("Message") or body) if isinstance(body, dict) else str(body)
