"""The Anthropic Messages API, and other servers that speak it."""

from contextlib import suppress
from typing import Any

import anthropic
import httpx2
from anthropic.types import Message

from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json
from autoresearch.models.backend import CallFailed, Reply, Request, Usage

OFFICIAL_URL = "https://api.anthropic.com"
SPEND_LIMITS = (anthropic.EnforcedSpendLimitReachedError, anthropic.ContractSpendLimitReachedError)
NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)
CACHE = {"type": "ephemeral"}
CACHE_MARKS = 4  # the most that a request may have
LONGEST_START = 120  # seconds
SLOWEST_TOKENS_A_SECOND = 20


class MessagesBackend:
    has_tools = True
    small = False

    def __init__(self) -> None:
        saved = Settings()
        self._key = saved.anthropic_api_key.get_secret_value().strip() if saved.anthropic_api_key else ""
        self._url = saved.anthropic_base_url or OFFICIAL_URL
        # With a key always given, the SDK never falls back on a login that it finds on the machine.
        self._client = anthropic.AsyncAnthropic(api_key=self._key or "none", base_url=self._url, max_retries=0)

    async def check(self, model: str) -> None:
        if not self._key and self._url == OFFICIAL_URL:
            raise AutoresearchError(
                f"{model} needs an API key. Set ANTHROPIC_API_KEY, or anthropic_api_key in {settings.config_path()}. "
                "Without a key, use --model claude-code:sonnet (a Claude subscription) or --model local:HUB_ID."
            )
        try:
            await self._client.models.retrieve(model, timeout=20)
        except anthropic.APIStatusError as error:
            # Other servers may have no list of models: only a 404 of the API's own kind that names it counts.
            unknown = error.status_code == 404 and "not_found_error" in str(error.body) and model in str(error.body)
            if unknown or error.status_code == 401:
                raise AutoresearchError(self._explain(error, model)) from None
        except anthropic.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.UnsupportedProtocol):
                host = self._client.base_url.netloc.decode() or self._url
                raise AutoresearchError(f"Cannot reach {host}. Check the network and ANTHROPIC_BASE_URL.") from None
        except ValueError:
            pass  # a body that is no JSON says nothing about the model

    async def send(self, request: Request, seed: int) -> Reply:
        timeout = httpx2.Timeout(LONGEST_START + request.max_tokens / SLOWEST_TOKENS_A_SECOND, connect=20)
        try:
            message = await self._client.messages.create(**_body(request), timeout=timeout)
        except anthropic.APIStatusError as error:
            text = self._explain(error, request.model)
            passing = error.status_code in (408, 409, 429) or error.status_code >= 500
            if passing and not isinstance(error, SPEND_LIMITS):
                raise CallFailed(text, retry_after=_retry_after(error)) from None
            if request.max_tokens == 0 and error.status_code == 400:
                raise CallFailed(text) from None  # a server that cannot warm its cache may still answer
            raise RunStopped(text) from None
        except anthropic.APIConnectionError as error:
            raise CallFailed(error.message, maybe_billed=not isinstance(error.__cause__, NEVER_SENT)) from None
        except ValueError:
            message = None
        if not isinstance(message, Message) or message.usage is None or message.content is None:
            raise CallFailed("the server's answer is not a message. Check ANTHROPIC_BASE_URL.", maybe_billed=True)
        return _reply(message)

    async def close(self) -> None:
        await self._client.close()

    def _explain(self, error: anthropic.APIStatusError, model: str) -> str:
        body: Any = error.body
        detail = body.get("error") if isinstance(body, dict) else None
        said = str(detail.get("message") if isinstance(detail, dict) else error.message)
        said = (said.replace(self._key, "***") if self._key else said)[:300].rstrip(".")
        if error.status_code == 401:
            return f"The API key was refused ({said}). Check ANTHROPIC_API_KEY."
        if error.status_code == 404:
            return f"The model {model} is unknown or retired ({said}). Name a current one with a --model option."
        if error.status_code == 402 or isinstance(error, SPEND_LIMITS) or "credit" in said or "usage limit" in said:
            return f"The account cannot pay for more calls ({said}). Add credit or raise its spend limit."
        return f"The server answered {error.status_code} for {model}: {said}."


def _body(request: Request) -> Json:
    system: list[Json] = [{"type": "text", "text": part} for part in request.system]
    for block in system[: request.cached][request.cache_turns - CACHE_MARKS :]:
        block["cache_control"] = CACHE
    optional = {
        "system": system,
        "tools": list(request.tools),
        "output_config": request.schema and {"format": {"type": "json_schema", "schema": request.schema}},
    }
    messages: list[Json] = [{"role": "user", "content": request.prompt}, *request.turns]
    if request.cache_turns and (content := messages[-1]["content"]):
        *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
        messages[-1] = messages[-1] | {"content": [*earlier, last | {"cache_control": CACHE}]}
    body = {"model": request.model, "max_tokens": request.max_tokens, "messages": messages}
    return body | {name: value for name, value in optional.items() if value}


def _reply(message: Message) -> Reply:
    used = message.usage
    counts = (used.input_tokens, used.output_tokens, used.cache_creation_input_tokens, used.cache_read_input_tokens)
    text = "".join(block.text for block in message.content if block.type == "text")
    stop = message.stop_reason or "none"
    content = [block.to_dict(mode="json") for block in message.content] if stop == "tool_use" else []
    details = message.stop_details if stop == "refusal" else None
    refusal = details and ": ".join(filter(None, (details.category, details.explanation)))
    return Reply(text, Usage(*(count or 0 for count in counts)), stop, content, refusal)


def _retry_after(error: anthropic.APIStatusError) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(error.response.headers["retry-after"]))
    return None
