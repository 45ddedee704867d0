"""Draft a checklist and inputs for a skill that has none."""

import asyncio
import os
import random
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import ValidationError

from autoresearch.config.options import InitOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.templating import render, say
from autoresearch.core.text import clip, language_of, one_line, plain
from autoresearch.models.backend import Backend, BadReply, Reply, Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.models.spending import billed_caller
from autoresearch.skill.propose.input_writer import InputWriter, WrittenInputs
from autoresearch.skill_loader import Skill, load_skill
from autoresearch.suite import CASES, CHECKLIST, INPUTS, yaml_file
from autoresearch.suite.checklist import Checklist, Item
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import same_text

T = TypeVar("T")


@dataclass(frozen=True)
class Size:
    """How much a model is shown, and asked for, in one call."""

    skill_characters: int
    items: int
    inputs: int
    item_tokens: int
    input_tokens: int


USUAL = Size(skill_characters=60_000, items=10, inputs=20, item_tokens=400, input_tokens=700)
SMALL = Size(skill_characters=800, items=4, inputs=4, item_tokens=100, input_tokens=150)


@dataclass(frozen=True)
class Draft:
    """What was written. A path is None where the skill already had that file."""

    checklist_path: Path | None
    inputs_path: Path | None
    spent: float
    """US dollars."""


class DraftedItem(ReplyModel):
    question: str
    id: str
    important: bool
    rule: Literal[
        "judge",
        "max_words",
        "min_words",
        "max_chars",
        "min_chars",
        "contains",
        "contains_any",
        "not_contains",
        "starts_with",
        "regex",
        "not_regex",
        "is_json",
    ]
    values: list[str]


class DraftedChecklist(ReplyModel):
    checklist: list[DraftedItem]


def draft(options: InitOptions, backend: Backend | None = None) -> Draft:
    """Write whichever of evals/checklist.yaml and evals/test-inputs.yaml the skill lacks. Nothing is overwritten."""

    async def with_own_caller() -> Draft:
        async with billed_caller(options, backend) as caller:
            return await draft_with(options, caller)

    return asyncio.run(with_own_caller())


async def draft_with(options: InitOptions, caller: Caller) -> Draft:
    """The same under a caller's own cap. Its ledger has the bill, also when this raises."""
    skill = load_skill(options.skill, options.skills_dir)
    present = {name for name in (CHECKLIST, INPUTS, CASES) if os.path.lexists(skill.evals / name)}
    drafter = Drafter(skill, options, caller)
    jobs = {} if CHECKLIST in present else {CHECKLIST: drafter.checklist}
    jobs |= {} if present & {INPUTS, CASES} else {INPUTS: drafter.inputs}
    if not jobs:
        return Draft(None, None, 0.0)
    if not skill.body.strip():
        raise AutoresearchError(f"{skill.path} has no instructions to draft tests for. Write them first.")
    folder = skill.evals if skill.evals.exists() else skill.folder
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise AutoresearchError(f"{folder} is not a folder that can be written to. Make it one (chmod u+w).")
    await caller.check([options.model_mutate])
    before = caller.ledger.bill

    async def save(name: str) -> Path | None:
        values = await jobs[name]()
        comment = say(drafter.lang, "drafted_by", model=one_line(options.model_mutate))
        return skill.evals / name if yaml_file.create(skill.evals / name, comment, values) else None

    paths = dict(zip(jobs, await together(map(save, jobs)), strict=True))
    return Draft(paths.get(CHECKLIST), paths.get(INPUTS), caller.ledger.bill - before)


class Drafter:
    def __init__(self, skill: Skill, options: InitOptions, caller: Caller) -> None:
        self._skill = skill
        self._options = options
        self._caller = caller
        self.lang = options.lang or language_of(skill.description + skill.body)

    async def checklist(self) -> Json:
        def parse(reply: Reply) -> list[Item]:
            return _items(parse_json(reply, DraftedChecklist).checklist[: self._size.items])

        count = self._size.items
        items = await self._ask("draft_checklist", DraftedChecklist, count, self._size.item_tokens, parse)
        checklist = Checklist(name=self._skill.name, model_written=True, items=items)
        return checklist.model_dump(exclude_defaults=True, exclude_none=True)

    async def inputs(self) -> Json:
        """The first call sees the skill itself. The input writer makes up any that are still wanted."""

        def parse(reply: Reply) -> list[Input]:
            texts = {same_text(entry.text): entry.text for entry in parse_json(reply, WrittenInputs).inputs}
            return [Input(id="first", text=text) for key, text in texts.items() if key]

        options = self._options
        count = min(options.input_count, self._size.inputs)
        inputs = await self._ask("draft_inputs", WrittenInputs, count, self._size.input_tokens, parse)
        inputs = inputs[: options.input_count]
        writer = InputWriter(self._caller, options.model_mutate, self._skill, inputs, random.Random(options.seed))
        inputs += await writer.write("init/more", inputs, options.input_count - len(inputs))
        return {
            "inputs": [{"id": f"draft-{n}", "model_written": True, "text": e.text} for n, e in enumerate(inputs, 1)]
        }

    @property
    def _size(self) -> Size:
        return SMALL if self._caller.backend(self._options.model_mutate).small else USUAL

    async def _ask(
        self, name: str, shape: type[ReplyModel], count: int, tokens_each: int, parse: Callable[[Reply], list[T]]
    ) -> list[T]:
        def not_empty(reply: Reply) -> list[T]:
            if not (entries := parse(reply)):
                raise BadReply("the draft was empty. If this goes on, choose a more able model.")
            return entries

        text = clip(plain(self._skill.text), self._size.skill_characters)
        # Only Korean can be told from the text. For any other language the model goes by the skill.
        language = {"ko": "Korean", "en": self._options.lang and "English"}[self.lang]
        prompt = render(f"skill/{name}.j2", skill=text, count=count, language=language, small=self._size is SMALL)
        schema = _with_length(schema_of(shape), count) if self._size is SMALL else schema_of(shape)
        request = Request("draft", self._options.model_mutate, (), prompt, (count + 1) * tokens_each, schema)
        return await self._caller.ask(f"init/{name}", request, not_empty)


def _with_length(schema: Json, count: int) -> Json:
    """A small model does not know when to end a list. The Messages API refuses such bounds, and does not need them."""
    lists = {name: each | {"minItems": count, "maxItems": count} for name, each in schema["properties"].items()}
    return schema | {"properties": lists}


def _items(drafted: list[DraftedItem]) -> list[Item]:
    items: dict[str, Item] = {}
    for each in {same_text(each.question): each for each in drafted if each.question.strip()}.values():
        name = re.sub(r"\W+", "_", plain(each.id).lower()).strip("_")[:40] or "item"
        while name in items:
            name += f"_{len(items) + 1}"
        items[name] = Item(id=name, question=one_line(each.question), weight=1 + each.important, check=_check(each))
    return list(items.values())


def _check(drafted: DraftedItem) -> Check | None:
    """A rule that is not valid leaves its question to the judge."""
    values = drafted.values or (["true"] if drafted.rule == "is_json" else [])
    with suppress(ValidationError):
        return Check.model_validate({drafted.rule: values[0] if len(values) == 1 else values})
    return None
