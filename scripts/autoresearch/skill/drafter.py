"""Ask a model for a skill's checklist and inputs."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count as numbers
from pathlib import Path
from typing import Any

from autoresearch.config.options import InitOptions
from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import clip, language_of, one_line, plain
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill import draft_replies as replies
from autoresearch.skill.execute.choice import executor_for
from autoresearch.skill.propose.input_writer import InputWriter
from autoresearch.skill.requirements import require_instructions
from autoresearch.skill_loader import Version
from autoresearch.suite import CHECKLIST, INPUTS, yaml_file
from autoresearch.suite.checklist import Checklist, Item
from autoresearch.suite.discovery import TestFiles
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

FILES_TOKENS = 400
NO_TESTS = Suite(items=[], inputs=[])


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


def lacking(tests: TestFiles) -> list[str]:
    """The files to draft. Drafted inputs would take the place of another tool's cases, so those count as inputs."""
    return [name for name, has in ((CHECKLIST, tests.checklist), (INPUTS, tests.inputs + tests.cases)) if not has]


class Drafter:
    """Of a skill that is run as an agent, inputs can have files, and items can check files and tools."""

    def __init__(self, version: Version, options: InitOptions, caller: Caller, suite: Suite = NO_TESTS) -> None:
        skill = self._skill = version.skill
        require_instructions(skill, options.lang or "en")
        self._options = options
        self._caller = caller
        self.size = SMALL if caller.backend(options.model_mutate).small else USUAL
        self.acts = executor_for(version, suite, options, caller).acts
        # The saved language is that of reports. Tests are in the skill's own, unless this command names another.
        self._asked_lang = options.lang if "lang" in options.given else None
        self.lang = self._asked_lang or language_of(skill.description + skill.body)

    async def write(self, folder: Path, names: Sequence[str]) -> dict[str, Path]:
        """Draft these files into the folder. One that has appeared there meanwhile is left alone, and left out."""

        async def write_one(name: str) -> bool:
            return self.save(folder / name, await {CHECKLIST: self._checklist, INPUTS: self._inputs}[name]())

        written = await together(map(write_one, names))
        return {name: folder / name for name, done in zip(names, written, strict=True) if done}

    def save(self, path: Path, values: Json) -> bool:
        return yaml_file.create(path, say(self.lang, "drafted_by", model=one_line(self._options.model_mutate)), values)

    async def ask_for_inputs(self, template: str, count: int, **shown: Any) -> list[Input]:
        shape = replies.DraftedAgentInputs if self.acts else replies.DraftedInputs

        def parse(reply: Reply) -> list[Input]:
            return replies.as_inputs(parse_json(reply, shape).inputs)

        tokens = self.size.input_tokens + self.acts * FILES_TOKENS
        return await self._ask(template, shape, count, tokens, parse, **shown)

    async def _checklist(self) -> Json:
        shape = replies.DraftedAgentChecklist if self.acts else replies.DraftedChecklist

        def parse(reply: Reply) -> list[Item]:
            return replies.as_items(parse_json(reply, shape).checklist[: self.size.items])

        items = await self._ask("draft_checklist", shape, self.size.items, self.size.item_tokens, parse)
        checklist = Checklist(name=self._skill.name, model_written=True, items=items)
        return checklist.model_dump(exclude_defaults=True, exclude_none=True)

    async def _inputs(self) -> Json:
        """The first call sees the skill itself. The input writer makes up any that are still wanted."""
        options = self._options
        inputs = await self.ask_for_inputs("draft_inputs", min(options.input_count, self.size.inputs))
        inputs = inputs[: options.input_count]
        writer = InputWriter(self._caller, options.model_mutate, self._skill, inputs, random.Random(options.seed))
        inputs += await writer.write("init/more", inputs, options.input_count - len(inputs))
        return replies.as_file(inputs, (f"draft-{n}" for n in numbers(1)))

    async def _ask[T](
        self,
        template: str,
        shape: type[ReplyModel],
        count: int,
        tokens_each: int,
        parse: Callable[[Reply], list[T]],
        **shown: Any,
    ) -> list[T]:
        def not_empty(reply: Reply) -> list[T]:
            if not (entries := parse(reply)):
                raise BadReply("the draft was empty. If this goes on, choose a more able model.")
            return entries

        small = self.size is SMALL
        # Only Korean can be told from the text. For any other language the model goes by the skill.
        language = {"ko": "Korean", "en": self._asked_lang and "English"}[self.lang]
        shown |= {"skill": clip(plain(self._skill.text), self.size.skill_characters), "language": language}
        prompt = render(f"skill/{template}.j2", count=count, small=small, acts=self.acts, **shown)
        schema = _with_length(schema_of(shape), count) if small else schema_of(shape)
        request = Request("draft", self._options.model_mutate, (), prompt, (count + 1) * tokens_each, schema)
        return await self._caller.ask(f"init/{template}", request, not_empty)


def _with_length(schema: Json, count: int) -> Json:
    """A small model does not know when to end a list. The Messages API refuses such bounds, and does not need them."""
    lists = {name: each | {"minItems": count, "maxItems": count} for name, each in schema["properties"].items()}
    return schema | {"properties": lists}
