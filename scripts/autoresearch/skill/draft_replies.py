"""The forms in which a model drafts items and inputs, and how they become real ones."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from pydantic import ValidationError

from autoresearch.core.events import Json
from autoresearch.core.text import one_line, plain
from autoresearch.models.replies import ReplyModel
from autoresearch.skill.propose.input_writer import WrittenFile
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import same_text

TextRule = Literal[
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


class DraftedItem(ReplyModel):
    question: str
    id: str
    important: bool
    rule: TextRule
    values: list[str]

    def check(self) -> Json:
        values = self.values or (["true"] if self.rule == "is_json" else [])
        return {self.rule: values[0] if len(values) == 1 else values}


class DraftedAgentItem(DraftedItem):
    rule: Literal[TextRule, "file_exists", "tool_used"]  # pyright: ignore[reportIncompatibleVariableOverride]
    file: str = ""

    def check(self) -> Json:
        on_a_file = self.file and self.rule not in ("file_exists", "tool_used")
        return super().check() | ({"file": self.file} if on_a_file else {})


class DraftedChecklist(ReplyModel):
    checklist: list[DraftedItem]


class DraftedAgentChecklist(ReplyModel):
    checklist: list[DraftedAgentItem]


class DraftedInput(ReplyModel):
    text: str

    def fields(self) -> Json:
        return {"text": self.text}


class DraftedAgentInput(DraftedInput):
    files: list[WrittenFile] = []
    user: str = ""

    def fields(self) -> Json:
        files = {file.path: file.content for file in self.files}
        return {"text": self.text, "files": files, "user": self.user or None}


class DraftedInputs(ReplyModel):
    inputs: list[DraftedInput]


class DraftedAgentInputs(ReplyModel):
    inputs: list[DraftedAgentInput]


def as_items(drafted: Iterable[DraftedItem]) -> list[Item]:
    items: dict[str, Item] = {}
    for each in {same_text(each.question): each for each in drafted if each.question.strip()}.values():
        name = re.sub(r"\W+", "_", plain(each.id).lower()).strip("_")[:40] or "item"
        while name in items:
            name += f"_{len(items) + 1}"
        items[name] = Item(id=name, question=one_line(each.question), weight=1 + each.important, check=_check(each))
    return list(items.values())


def _check(drafted: DraftedItem) -> Check | None:
    """A rule that is not valid leaves its question to the judge."""
    with suppress(ValidationError):
        return Check.model_validate(drafted.check())
    return None


def as_inputs(drafted: Iterable[DraftedInput]) -> list[Input]:
    """Without repeats, and without those that are empty, too long, or have a file outside the workspace."""
    inputs: dict[str, Input] = {}
    for each in drafted:
        with suppress(ValidationError):
            inputs[same_text(each.text)] = Input(id="drafted", model_written=True, **each.fields())
    return list(inputs.values())


def as_file(inputs: Iterable[Input], ids: Iterable[str]) -> Json:
    """What a file of these inputs holds."""
    entries = (entry.model_dump(mode="json", exclude_defaults=True) for entry in inputs)
    return {"inputs": [entry | {"id": name} for entry, name in zip(entries, ids, strict=False)]}
