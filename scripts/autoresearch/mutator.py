"""Ask a model for one-change edits."""

from dataclasses import replace

from autoresearch import mutator_small
from autoresearch.brief import Brief
from autoresearch.edits import Edit
from autoresearch.models.base import Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import Shape, parse_json, schema_of
from autoresearch.templating import render

MAX_TOKENS = 8000  # a model that thinks does so within this limit
SPLIT_FROM = 4


class Edits(Shape):
    edits: list[Edit]


def request_for(model: str, brief: Brief) -> Request:
    system = render("mutator_system.j2", brief=brief)
    prompt = render("mutator.j2", brief=brief)
    return Request("mutate", model, (system,), prompt, MAX_TOKENS, schema_of(Edits), cached=1)


async def propose(caller: Caller, model: str, place: str, brief: Brief) -> list[Edit]:
    """At most one edit for each of the brief's targets."""
    if caller.backend(model).small:
        return await mutator_small.propose(caller, model, place, brief)
    reply = await caller.ask(place, request_for(model, brief), lambda reply: parse_json(reply, Edits))
    return reply.edits[: len(brief.targets)]


async def propose_apart(caller: Caller, model: str, place: str, brief: Brief) -> list[Edit]:
    """The same in half the time, if there are many targets: two calls at once write half of the edits each."""
    count = 2 if len(brief.targets) >= SPLIT_FROM else 1
    briefs = [replace(brief, targets=brief.targets[n::count]) for n in range(count)]
    replies = await together(propose(caller, model, f"{place}/{n}", each) for n, each in enumerate(briefs))
    return [edit for edits in replies for edit in edits]
