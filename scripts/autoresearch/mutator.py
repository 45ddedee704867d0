"""Ask a model for one-change edits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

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


class Need(NamedTuple):
    """An item, or a theme, that needs an edit."""

    id: str
    fail_rate: float
    feedback: list[str]


class Example(NamedTuple):
    input: str
    output: str


@dataclass(frozen=True)
class Brief:
    """What the mutator is shown."""

    body: str
    files: dict[str, str]
    editable: Sequence[str]
    items: list[Item]
    criteria: dict[str, list[str]]
    """The inputs' own, by theme."""
    needs: list[Need]
    examples: list[Example]
    tried: list[Tried]
    lang: str


async def ask_for_edits(caller: Caller, model: str, place: str, brief: Brief) -> list[Edit]:
    """At most one edit for each of the brief's needs."""
    system, prompt = render("mutator_system.j2", brief=brief), render("mutator.j2", brief=brief)
    request = Request("mutate", model, (system,), prompt, MAX_TOKENS, schema_of(Edits), cached=1)
    reply = await caller.ask(place, request, lambda reply: parse_json(reply, Edits))
    return reply.edits[: len(brief.needs)]
