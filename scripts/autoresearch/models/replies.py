"""Replies that must be JSON of a known shape."""

import json
from contextlib import suppress
from functools import cache
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from autoresearch.core.events import Json
from autoresearch.models.backend import BadReply, Reply


class ReplyModel(BaseModel):
    """The form of a reply. The service refuses bounds and lengths in a schema, so check those after parsing."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)


S = TypeVar("S", bound=ReplyModel)


@cache
def schema_of(shape: type[ReplyModel]) -> Json:
    return shape.model_json_schema()


def parse_json(reply: Reply, shape: type[S]) -> S:
    if reply.stop != "end_turn":
        raise BadReply(f"the reply ended with '{reply.stop}'.")
    # A server that ignores the schema lets its model put a code fence or a sentence around the object.
    text = reply.text[reply.text.find("{") : reply.text.rfind("}") + 1]
    try:
        return shape.model_validate_json(text)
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
    with suppress(ValueError):
        return "".join(json.loads(reply.text).values()) if reply.stop == "end_turn" else ""
    return ""
