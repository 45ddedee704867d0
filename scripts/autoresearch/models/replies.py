"""Replies that must be JSON of a known shape."""

from functools import cache
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from autoresearch.models.base import BadReply, Json, Reply


class Shape(BaseModel):
    """A reply's shape. The service refuses bounds and lengths in a schema, so check those after parsing."""

    model_config = ConfigDict(json_schema_extra={"additionalProperties": False}, defer_build=True)


S = TypeVar("S", bound=Shape)


@cache
def schema_of(shape: type[Shape]) -> Json:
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
