"""Between the Messages API's blocks and a chat template whose model writes `<tool_call>{…}</tool_call>`."""

import json
import os
from contextlib import suppress
from pathlib import Path

from autoresearch.core.events import Json
from autoresearch.models.backend import Request

CALL_START, CALL_END = "<tool_call>", "</tool_call>"


def has_tool_calls(name: str) -> bool:
    """Whether the model's template asks for calls as JSON in those tags. Only the template is downloaded."""
    from huggingface_hub import hf_hub_download

    folder = Path(os.path.expanduser(name))  # noqa: PTH111 (Path's raises on an unknown user)
    for file in ("chat_template.jinja", "tokenizer_config.json"):
        with suppress(Exception):  # `check` says why a model cannot be had
            text = Path(folder / file if folder.is_dir() else hf_hub_download(name, file)).read_text("utf-8")
            template = str(json.loads(text)["chat_template"]) if file.endswith(".json") else text
            return CALL_START in template and "<function=" not in template
    return False


def messages(request: Request) -> list[Json]:
    """Every message is plain text, since some templates drop calls that are given as data."""
    found: list[Json] = [{"role": "user", "content": request.prompt}]
    for turn in request.turns:
        content = turn["content"]
        blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
        results = [block for block in blocks if block["type"] == "tool_result"]
        found += [{"role": "tool", "content": _text(block.get("content", ""))} for block in results]
        if (text := _text(blocks)) or not results:
            found.append({"role": turn["role"], "content": text})
    return found


def _text(content: str | list[Json]) -> str:
    if isinstance(content, str):
        return content
    calls = [{"name": block["name"], "arguments": block["input"]} for block in content if block["type"] == "tool_use"]
    texts = [block["text"] for block in content if block["type"] == "text"]
    return "\n".join(texts + [f"{CALL_START}\n{json.dumps(call, ensure_ascii=False)}\n{CALL_END}" for call in calls])


def functions(request: Request) -> list[Json]:
    return [
        {"name": tool["name"], "description": tool.get("description", ""), "parameters": tool["input_schema"]}
        for tool in request.tools
    ]


def call_schema(request: Request) -> Json:
    """What may follow `CALL_START`: one of the tools' names, and arguments of that tool."""
    return {
        "anyOf": [
            {
                "type": "object",
                "properties": {"name": {"const": tool["name"]}, "arguments": tool["input_schema"]},
                "required": ["name", "arguments"],
                "additionalProperties": False,
            }
            for tool in request.tools
        ]
    }


def blocks(said: str, call: str, request: Request) -> list[Json]:
    """The content of a reply that ends in a call."""
    asked = json.loads(call)
    use = {"type": "tool_use", "id": f"call_{len(request.turns)}", "name": asked["name"], "input": asked["arguments"]}
    return [{"type": "text", "text": said}, use] if said else [use]
