"""The Messages API's requests and replies, as JSON."""

from contextlib import suppress
from typing import Any

from autoresearch.core.events import Json
from autoresearch.models.backend import Reply, Request, Usage

CACHE_MARKS = 4  # the most that a request may have
TOKEN_FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


def body(request: Request, name: str, effort: str | None) -> Json:
    cache = {"cache_control": {"type": "ephemeral"} | ({"ttl": "1h"} if request.hour_cache else {})}
    system: list[Json] = [{"type": "text", "text": part} for part in request.system]
    for block in system[: request.cached][request.cache_turns - CACHE_MARKS :]:
        block |= cache
    messages: list[Json] = [{"role": "user", "content": request.prompt}, *request.turns]
    if request.cache_turns and (content := messages[-1]["content"]):
        *earlier, last = [{"type": "text", "text": content}] if isinstance(content, str) else content
        messages[-1] = messages[-1] | {"content": [*earlier, last | cache]}
    output = _set({"format": request.schema and {"type": "json_schema", "schema": request.schema}, "effort": effort})
    optional = _set({"system": system, "tools": list(request.tools), "output_config": output})
    return {"model": name, "max_tokens": request.max_tokens, "messages": messages} | optional


def _set(values: Json) -> Json:
    return {name: value for name, value in values.items() if value}


def reply(message: Json) -> Reply | None:
    """None if this is no message. Other servers keep loosely to the format, so no field is taken on trust."""
    if not isinstance(message.get("content"), list):
        return None
    blocks = [block for block in message["content"] if isinstance(block, dict) and _is_whole(block)]
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    stop = str(message.get("stop_reason") or "none")
    if stop in ("end_turn", "tool_use"):
        stop = "tool_use" if any(block["type"] == "tool_use" for block in blocks) else "end_turn"
    usage = Usage(*(_count(_part(message, "usage").get(field)) for field in TOKEN_FIELDS))
    details = _part(message, "stop_details") if stop == "refusal" else {}
    refusal = ": ".join(str(details[name]) for name in ("category", "explanation") if details.get(name))
    return Reply(text, usage, stop, blocks if stop == "tool_use" else [], refusal or None)


def _is_whole(block: Json) -> bool:
    needs = {"text": {"text": str}, "tool_use": {"id": str, "name": str, "input": dict}}.get(str(block.get("type")), {})
    return "type" in block and all(isinstance(block.get(name), kind) for name, kind in needs.items())


def _part(message: Json, name: str) -> Json:
    return message[name] if isinstance(message.get(name), dict) else {}


def _count(value: Any) -> int:
    with suppress(TypeError, ValueError, OverflowError):
        return max(0, int(value))
    return 0
