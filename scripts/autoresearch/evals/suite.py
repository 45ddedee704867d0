"""What a skill is measured on: shared items, and inputs that may have items of their own."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel, model_validator

from autoresearch.errors import AutoresearchError
from autoresearch.evals import yaml_file
from autoresearch.evals.checklist import STRICT, Checklist, Item, load_checklist
from autoresearch.evals.inputs import Input, InputsFile, load_inputs
from autoresearch.files import inside
from autoresearch.options.skill import SkillOptions
from autoresearch.templating import language_of

CHECKLIST, INPUTS, CASES = "checklist.yaml", "test-inputs.yaml", "evals.json"
HOLD_BACK_FROM = 8
LEAST_FOR_SEARCH = 4


def same_text(text: str) -> str:
    """Texts that differ only in case or spacing are one input."""
    return " ".join(text.casefold().split())


class Suite(BaseModel):
    model_config = STRICT

    items: list[Item]
    inputs: list[Input]

    @model_validator(mode="after")
    def _every_input_has_a_score(self) -> Self:
        shared = {item.id for item in self.items}
        for entry in self.inputs:
            if not any(item.weight for item in self.items_of(entry)):
                raise AutoresearchError(f"Nothing scores the input '{entry.id}'. Give it items, or give a checklist.")
            if clash := shared & {item.id for item in entry.items}:
                raise AutoresearchError(f"The input '{entry.id}' reuses the checklist's id '{min(clash)}'. Rename it.")
        return self

    def items_of(self, entry: Input) -> list[Item]:
        return self.items + entry.items

    @cached_property
    def all_items(self) -> list[Item]:
        return self.items + [item for entry in self.inputs for item in entry.items]

    @property
    def lang(self) -> str:
        return language_of(" ".join(item.question for item in self.all_items))

    @property
    def needs_judge(self) -> bool:
        return any(item.check is None for item in self.all_items)

    def split(self) -> tuple[list[Input], list[Input]]:
        """Inputs for the search, and those held back. A hash of the text decides, so that later runs agree."""
        distinct = {same_text(entry.text): entry for entry in self.inputs}
        if len(distinct) < HOLD_BACK_FROM:
            return self.inputs, []
        hashes = {text: int(hashlib.sha256(entry.text.encode()).hexdigest(), 16) for text, entry in distinct.items()}
        held = [text for text in sorted(distinct, key=hashes.__getitem__) if hashes[text] % 4 == 0]
        held = held[: len(distinct) - LEAST_FOR_SEARCH]
        back = set(held)
        return [entry for entry in self.inputs if same_text(entry.text) not in back], [distinct[text] for text in held]


def load_suite(
    folder: Path, options: SkillOptions, checklist: Checklist | None = None, inputs: Sequence[Input] | None = None
) -> Suite:
    """From what is given, else from the files that the options name, else from the skill's evals/."""
    if checklist is None:
        checklist = load_checklist(options.checklist or _default(folder, "checklist.yaml", "--checklist"))
    if inputs is not None or options.test_input is not None:
        given = list(inputs) if inputs is not None else [{"id": "test-input", "text": options.test_input}]
        inputs = yaml_file.validate(Path("The inputs given"), InputsFile, {"inputs": given}, {}).inputs
    else:
        flags = "--test-input or --test-inputs-file"
        inputs = load_inputs(options.test_inputs_file or _default(folder, "test-inputs.yaml", flags))
    return Suite(items=checklist.items, inputs=inputs)


def _default(folder: Path, name: str, flags: str) -> Path:
    path = inside(folder, folder / "evals" / name)
    if not path.exists():
        raise AutoresearchError(f"{path} does not exist. Draft it with `autoresearch init`, or give {flags}.")
    return path
