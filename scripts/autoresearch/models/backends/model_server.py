"""What all servers of models have in common: an address and its key, failures, slowness and cut prompts."""

import asyncio
import json
import os
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cached_property
from typing import ClassVar
from urllib.parse import urlsplit

import httpx2

from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.text import one_line
from autoresearch.models.backend import CallFailed, Reply, Request, TooLong, Usage

LOOPBACK = re.compile(r"localhost|127(\.\d+){3}|::1|0\.0\.0\.0")
INFERENCE_SERVERS = ("llamacpp", "library", "vllm", "sglang", "organization_owner")
"""The `owned_by` of models served by llama.cpp, Ollama, vLLM, SGLang and LM Studio."""
LEAST_TOKEN = re.compile(r"[\u3040-\u9fff가-힣]{1,2}|[^\w\s]*[^\W\d\u3040-\u9fff가-힣]+|\d{1,3}|[^\w\s]+")
"""A piece of text that takes about one token in the best tokenizers, and more in others."""
FILTERED = re.compile(r"content[ _]?(filter|policy|management policy)|(input|prompt) was flagged", re.IGNORECASE)
"""In an error's code, or at the start of its message. Further on, a message may quote the request."""
CONTEXTS = (2048, 4000, *(2**power for power in range(12, 21)))


class CutPrompt(RunStopped):
    maybe_billed = True


def is_wrong_address(status: int, said: str, model_name: str) -> bool:
    """Whether an HTTP error says that there is no such path, as against no such model."""
    return status in (404, 405, 501) and model_name not in said and "model" not in said.lower()


def _variable(setting: str) -> str:
    """Of a setting's spellings, the one that the user has set, or else the usual one."""
    spellings = settings.VARIABLES[setting]
    return next(filter(os.environ.get, spellings), spellings[0])


class Server:
    _waiting: ClassVar[dict[str, dict[asyncio.Timeout, float]]] = {}  # by address, for all of a server's models

    def __init__(self, service: str) -> None:
        self._service = settings.SERVICES[service]
        self.settings = Settings()
        values = {name: getattr(self.settings, name) for name in self._service.names}
        self._keys = {name: values[name].get_secret_value().strip() for name in self._service.keys if values[name]}
        self.url = self._service.url_in(values)
        self.is_official = self.url == self._service.default_url
        self.url_variable = _variable(self._service.url)
        # Of an API key and a token, the key is for the service itself and the token for a gateway.
        names = list(self._keys) or self._service.keys[:1]
        self.key_name = names[0 if self.is_official else -1]
        self.key = self._keys.get(self.key_name, "")
        self.key_variable = _variable(self.key_name)

    @property
    def address(self) -> str:
        """Without a password or a query that the URL may hold."""
        return re.sub(r"(?<=//)[^/]*@|\?.*", "", self.url)

    @property
    def is_on_this_machine(self) -> bool:
        with suppress(ValueError):
            return bool(LOOPBACK.fullmatch(urlsplit(self.url).hostname or ""))
        return False

    @cached_property
    def runs_models_here(self) -> bool:
        """Its address is not enough: a gateway on this machine passes calls on, at a price."""
        if self.is_on_this_machine:
            headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
            with suppress(httpx2.HTTPError, httpx2.InvalidURL, ValueError, LookupError, TypeError):
                url = f"{self.url.removesuffix('/v1')}/v1/models"
                models = httpx2.get(url, headers=headers, timeout=5, trust_env=False).json()["data"]
                return any(model["owned_by"] in INFERENCE_SERVERS for model in models)
        return False

    def missing_key(self, model: str) -> AutoresearchError:
        return AutoresearchError(
            f"{model} needs an API key. Set {self.key_variable}, or {self._service.keys[0]} in "
            f"{settings.config_path()}. Without a key, use --model claude-code:sonnet (a Claude subscription) or "
            "--model local:HUB_ID."
        )

    def unreachable(self) -> AutoresearchError:
        return AutoresearchError(f"Cannot reach {self.address}. Check the network and {self.url_variable}.")

    def cleaned(self, said: object) -> str:
        text = str(said)
        for key in filter(None, self._keys.values()):
            text = text.replace(key, "***")
        return one_line(text)[:300].rstrip(".")

    def refusal(self, status: int, code: object, said: str) -> Reply | None:
        """Some servers answer with an HTTP error where a content filter refuses one request."""
        if status in (400, 403) and FILTERED.search(f"{code} {said[:120]}"):
            return Reply("", Usage(), "refusal", refusal=self.cleaned(said))
        return None

    def failure(self, model: str, status: int, said: str, retry_after: float | None = None) -> Exception:
        """What an HTTP error means for the run."""
        said = self.cleaned(said)
        if status == 401:
            pair = f" A key goes only to the server that it was saved with, and none was saved with {self.address}."
            return RunStopped(f"The API key was refused ({said}).{pair * (not self.key)} Check {self.key_variable}.")
        if status == 404:
            return RunStopped(
                f"The model {model} is unknown or retired ({said}). Name a current one with a --model option."
            )
        if status == 402 or (status == 400 and re.search("credit|usage limit", said)):
            return RunStopped(f"The account cannot pay for more calls ({said}). Add credit or raise its spend limit.")
        text = f"The server answered {status} for {model}: {said}."
        if status == 413 or (status == 400 and re.search("too long|context (length|window|size)", said)):
            return TooLong(text)
        passing = status in (408, 409, 429) or status >= 500
        return CallFailed(text, retry_after=retry_after) if passing else RunStopped(text)

    @asynccontextmanager
    async def answering(self, seconds: float) -> AsyncIterator[None]:
        """Give up only when the server has answered nothing for that long, since some serve one request at a time."""
        waiting = self._waiting.setdefault(self.url, {})
        seconds *= 10 if self.runs_models_here else 1
        try:
            async with asyncio.timeout(None) as limit:
                waiting[limit] = seconds
                _extend(waiting)
                try:
                    yield
                finally:
                    del waiting[limit]
        except TimeoutError:
            raise CallFailed(f"no answer came in {seconds:.0f} s.", maybe_billed=True) from None
        _extend(waiting)

    def check_whole_prompt(self, request: Request, reply: Reply) -> None:
        """Stop if the server counts fewer tokens than the prompt can have had: it read only a part."""
        read = reply.usage.prompt
        if read < min(CONTEXTS) - 8 or "claude" in request.model:  # Claude refuses a prompt that is too long
            return
        texts = [*request.system, request.prompt, *map(_shown, request.turns)]
        least = sum(len(LEAST_TOKEN.findall(text)) for text in texts)
        if read < least * (1 if any(abs(read - context) <= 8 for context in CONTEXTS) else 0.7):
            raise CutPrompt(
                f"{self.address} cut the prompt short: {request.model} read {read:,} tokens of at least {least:,}. "
                "Give the server a longer context (for Ollama, set OLLAMA_CONTEXT_LENGTH and restart it)."
            )


def _extend(waiting: dict[asyncio.Timeout, float]) -> None:
    deadline = asyncio.get_running_loop().time() + max(waiting.values(), default=0)
    for limit in waiting:
        if not limit.expired():
            limit.reschedule(deadline)


def _shown(turn: dict[str, object]) -> str:
    """A turn's text and its tools' results. Servers may drop its thinking."""
    content = turn["content"]
    if not isinstance(content, list):
        return str(content)
    parts = (block.get("text") or block.get("content") or "" for block in content)
    return " ".join(part if isinstance(part, str) else json.dumps(part, ensure_ascii=False) for part in parts)
