"""Read replies: the answer without the thinking, and JSON of a known shape."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from autoresearch.core.events import Json
from autoresearch.models.backend import BadReply, Reply

THINKING = re.compile(r"\A\s*<think>.*?(</think>\s*|\Z)", re.DOTALL)
OBJECT_START = re.compile(r'\{\s*["}]')
SURROGATE = re.compile("[\ud800-\udfff]")


class ReplyModel(BaseModel):
    """The form of a reply. The service refuses bounds and lengths in a schema, so check those after parsing."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)


@cache
def schema_of(shape: type[ReplyModel]) -> Json:
    return shape.model_json_schema()


def readable(reply: Reply) -> Reply:
    """Without the thinking that open models write before the answer, and with text that can be stored and sent."""
    return replace(reply, text=THINKING.sub("", _encodable(reply.text or "")), content=_encodable(reply.content))


def _encodable(value: Any) -> Any:
    if isinstance(value, dict):
        return {_encodable(key): _encodable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_encodable(each) for each in value]
    return SURROGATE.sub("\ufffd", value) if isinstance(value, str) else value


def _objects(text: str) -> Iterator[str]:
    """The JSON objects in a text. A server that ignores the schema lets its model write around them."""
    end = 0
    while start := OBJECT_START.search(text, end):
        try:
            value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
            yield json.dumps(_encodable(value))
        except json.JSONDecodeError as error:
            end = max(error.pos, start.end())
        except RecursionError, ValueError:
            return


def parse_json[S: ReplyModel](reply: Reply, shape: type[S]) -> S:
    """The reply's last object with a key of this shape. Any before it are drafts."""
    if reply.stop != "end_turn":
        raise BadReply(f"the reply ended with '{reply.stop}'.")
    fitting = [text for text in _objects(reply.text) if json.loads(text).keys() & shape.model_fields.keys()]
    try:
        return shape.model_validate_json(fitting[-1] if fitting else reply.text)
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"]))
        raise BadReply(
            f"the reply is not the JSON that was asked for ({where or 'reply'}: {problem['msg']}). "
            "If this goes on, choose a more able model."
        ) from None


def one_text(key: str, pattern: str) -> Json:
    """The schema of a reply that is one text, for a small model that is held to the pattern as it writes."""
    properties = {key: {"type": "string", "pattern": f"^{pattern}$"}}
    return {"type": "object", "properties": properties, "required": [key], "additionalProperties": False}


def text_of(reply: Reply) -> str:
    """The text of such a reply. Empty for one that rambled on: among several drafts it is not worth asking again."""
    with suppress(IndexError, TypeError):
        return "".join(json.loads([*_objects(reply.text)][-1]).values()) if reply.stop == "end_turn" else ""
    return ""
