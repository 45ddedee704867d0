"""Between our requests and replies, which have the shape of the Messages API, and pydantic-ai's parts."""

from contextlib import suppress

from pydantic_ai import messages as ai
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.tools import ToolDefinition

from autoresearch.core.events import Json
from autoresearch.models.backend import Reply, Request, Usage

AS_RECEIVED = "provider_response"
"""A block that holds a whole response. Some providers want their signed thinking back with the next turn."""
STOPS = {"length": "max_tokens", "content_filter": "refusal", "error": "error"}


def parameters(request: Request, has_schemas: bool) -> ModelRequestParameters:
    tools = [
        ToolDefinition(
            name=tool["name"], description=tool.get("description"), parameters_json_schema=tool["input_schema"]
        )
        for tool in request.tools
    ]
    if not request.schema:
        return ModelRequestParameters(function_tools=tools)
    shape = OutputObjectDefinition(request.schema, name="reply")
    mode = "native" if has_schemas else "prompted"
    return ModelRequestParameters(function_tools=tools, output_mode=mode, output_object=shape)


def history(request: Request) -> list[ai.ModelMessage]:
    system = [ai.SystemPromptPart("".join(request.system))] if request.system else []
    messages: list[ai.ModelMessage] = [ai.ModelRequest([*system, ai.UserPromptPart(request.prompt)])]
    names: dict[str, str] = {}
    for turn in request.turns:
        blocks = _blocks(turn["content"])
        names |= {block["id"]: block["name"] for block in blocks if block["type"] == "tool_use"}
        if turn["role"] == "assistant":
            messages.append(_response(blocks))
        else:
            messages.append(ai.ModelRequest([_user_part(block, names) for block in blocks]))
    return messages


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _response(blocks: list[Json]) -> ai.ModelMessage:
    parts: list[ai.ModelResponsePart] = []
    for block in blocks:
        if block["type"] == AS_RECEIVED:
            return ai.ModelMessagesTypeAdapter.validate_python(block["messages"])[0]
        if block["type"] == "text":
            parts.append(ai.TextPart(block["text"]))
        elif block["type"] == "tool_use":
            parts.append(ai.ToolCallPart(block["name"], block["input"], block["id"]))
    return ai.ModelResponse(parts)


def _user_part(block: Json, names: dict[str, str]) -> ai.ModelRequestPart:
    if block["type"] != "tool_result":
        return ai.UserPromptPart(block["text"])
    text = "".join(part.get("text", "") for part in _blocks(block.get("content", "")))
    return ai.ToolReturnPart(names[block["tool_use_id"]], text, block["tool_use_id"])


def reply(response: ai.ModelResponse) -> Reply:
    used, details = response.usage, response.provider_details or {}
    uncached = max(0, used.input_tokens - used.cache_write_tokens - used.cache_read_tokens)
    usage = Usage(uncached, used.output_tokens, used.cache_write_tokens, used.cache_read_tokens)
    text = "".join(part.content for part in response.parts if isinstance(part, ai.TextPart))
    stop = STOPS.get(response.finish_reason or "", "tool_use" if response.tool_calls else "end_turn")
    if stop == "refusal":
        reasons = (details.get(name) for name in ("refusal", "block_reason", "finish_reason"))
        return Reply(text, usage, stop, refusal=str(next(filter(None, reasons), "")))
    if stop != "tool_use":
        return Reply(text, usage, stop)
    content: list[Json] = [{"type": "text", "text": text}] if text else []
    content += map(_tool_use, response.tool_calls)
    content.append({"type": AS_RECEIVED, "messages": ai.ModelMessagesTypeAdapter.dump_python([response], mode="json")})
    return Reply(text, usage, stop, content)


def _tool_use(call: ai.ToolCallPart) -> Json:
    """Arguments that are no JSON object become none, which the tool answers with an error."""
    arguments = {}
    with suppress(ValueError, AssertionError):
        arguments = call.args_as_dict(raise_if_invalid=True)
    return {"type": "tool_use", "id": call.tool_call_id, "name": call.tool_name, "input": arguments}
