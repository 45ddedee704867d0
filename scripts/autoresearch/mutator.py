"""Ask a model for one-change edits."""

from dataclasses import dataclass

from autoresearch.core.templating import render
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill_loader import MAIN
from autoresearch.suite.checklist import Item

MAX_TOKENS = 8000  # a model that thinks does so within this limit


class Edit(ReplyModel):
    target_item: str
    mutation_type: str
    description: str
    old_text: str
    new_text: str
    file: str = MAIN


class Edits(ReplyModel):
    edits: list[Edit]


@dataclass(frozen=True)
class Tried:
    edit: Edit
    decision: str
    reason: str


@dataclass(frozen=True)
class Brief:
    """What the mutator is shown."""

    body: str
    items: list[Item]
    targets: list[tuple[str, float, list[str]]]
    """For each item that needs an edit: its id, how often it fails, and the judge's feedback."""
    examples: list[tuple[str, str]]
    """Inputs, and the outputs that failed on them."""
    tried: list[Tried]
    lang: str


async def ask_for_edits(caller: Caller, model: str, place: str, brief: Brief) -> list[Edit]:
    """At most one edit for each of the brief's targets."""
    system, prompt = render("mutator_system.j2", brief=brief), render("mutator.j2", brief=brief)
    request = Request("mutate", model, (system,), prompt, MAX_TOKENS, schema_of(Edits), cached=1)
    reply = await caller.ask(place, request, lambda reply: parse_json(reply, Edits))
    return reply.edits[: len(brief.targets)]
