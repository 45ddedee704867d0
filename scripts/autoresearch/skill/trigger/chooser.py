"""Ask the model which skill it would use for a request: one short call, on a cached list."""

from dataclasses import dataclass, replace
from functools import cached_property

from autoresearch.core.templating import render
from autoresearch.core.text import clip, plain
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json
from autoresearch.skill.trigger.listing import Listing

NONE = "none"
ROOM, ROOM_TO_THINK = 200, 4000  # output tokens
OWN_ANSWER_CHARACTERS = 200
"""A model that has written this much without calling the tool is serving the request itself."""
REQUEST_CHARACTERS = 2000
SKILL_TOOL = {
    "name": "Skill",
    "description": "Load one of the listed skills, and follow its instructions.",
    "input_schema": {
        "type": "object",
        "properties": {"skill": {"type": "string", "description": "Its name, as listed."}, "args": {"type": "string"}},
        "required": ["skill"],
    },
}


class Named(ReplyModel):
    skill: str


@dataclass(frozen=True)
class Chooser:
    """A model that has no tools, or is too small to use one reliably, names its choice in JSON instead."""

    caller: Caller
    model: str
    listing: Listing

    def request(self, text: str) -> Request:
        return replace(self._blank, prompt=clip(text, REQUEST_CHARACTERS))

    async def warm(self, place: str) -> None:
        await self.caller.warm(place, self._blank)

    async def choose(self, place: str, text: str) -> list[str]:
        """The skills that the model invoked. A failed call is sent again or raises; it never gives an empty list."""
        request = self.request(text)
        if request.schema:
            return await self.caller.ask(place, request, self._named)
        chosen = await self.caller.ask(place, request, _invoked_unless_cut_off)
        if chosen is None:
            return await self.caller.ask(place, replace(request, max_tokens=ROOM_TO_THINK), _invoked)
        return chosen

    @cached_property
    def _blank(self) -> Request:
        backend = self.caller.backend(self.model)
        has_tool = backend.has_tools and not backend.small
        system = render("skill/trigger/chooser.j2", has_tool=has_tool, none=NONE, listing=self.listing.text)
        request = Request("trigger", self.model, (system,), "", ROOM, cached=1)
        if has_tool:
            return replace(request, tools=(SKILL_TOOL,))
        skill = {"type": "string", "enum": [*(entry.name for entry in self.listing.entries), NONE]}
        schema = {"type": "object", "properties": {"skill": skill}, "required": ["skill"]}
        return replace(request, schema=schema | {"additionalProperties": False})

    def _named(self, reply: Reply) -> list[str]:
        name = _as_listed(parse_json(reply, Named).skill)
        if name != NONE and all(entry.name != name for entry in self.listing.entries):
            raise BadReply("the reply names no skill on the list.")
        return [] if name == NONE else [name]


def _invoked_unless_cut_off(reply: Reply) -> list[str] | None:
    return None if reply.stop == "max_tokens" and len(reply.text) < OWN_ANSWER_CHARACTERS else _invoked(reply)


def _invoked(reply: Reply) -> list[str]:
    if reply.stop == "tool_use":
        calls = [block for block in reply.content if block["type"] == "tool_use"]
        names = [call["input"].get("skill") for call in calls if call["name"] == SKILL_TOOL["name"]]
        if not names or not all(name and isinstance(name, str) for name in names):
            raise BadReply("the reply calls a tool, but names no skill.")
        return [name for name in map(_as_listed, names) if name != NONE]
    least = {"end_turn": 1, "stop_sequence": 1, "max_tokens": OWN_ANSWER_CHARACTERS}.get(reply.stop)
    if least is None or len(reply.text.strip()) < least:
        raise BadReply(f"the reply ended with '{reply.stop}' before the model had chosen.")
    return []


def _as_listed(name: str) -> str:
    return plain(name).strip().removeprefix("/")
