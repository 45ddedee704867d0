"""What a skill is measured on: shared items, and inputs that may have items of their own."""

import hashlib
import math
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, model_validator

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside
from autoresearch.core.text import language_of
from autoresearch.suite import CASES, CHECKLIST, INPUTS
from autoresearch.suite.checklist import STRICT, Checklist, Item, load_checklist
from autoresearch.suite.inputs import Input, InputsFile, load_inputs
from autoresearch.suite.validation import validate

CAPTURED = "captured-"
HOLD_BACK_FROM = 4
HASHES = 2**256


def same_text(text: str) -> str:
    """Texts that differ only in case or spacing are one input."""
    return " ".join(text.casefold().split())


class Suite(BaseModel):
    model_config = STRICT

    items: list[Item]
    inputs: list[Input]
    notes: list[str] = []
    """What the user should know about how the files were read."""
    sources: list[Path] = Field(default=[], exclude=True)
    """The real paths of the test files and fixtures, which the skill under test must not see. Not saved with a run."""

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
        """Inputs for the search, and about a quarter that are held back.

        An input is held back if its hash is in the lowest quarter of all hashes, so it keeps its side as others are
        added. Only where chance gives under a fifth or over three tenths do those nearest to the line cross it.
        """
        hashes = [_hash(entry) for entry in self.inputs]
        if len(set(hashes)) < HOLD_BACK_FROM:
            return self.inputs, []
        pairs = list(zip(hashes, self.inputs, strict=True))
        free = sorted(set(hashes) - {key for key, entry in pairs if entry.chosen_for_failing})
        by_chance = sum(key < HASHES / 4 for key in free)
        count = max(math.ceil(len(free) / 5), min(by_chance, len(free) * 3 // 10))
        held, first = set(free[:count]), dict(reversed(pairs))
        return [entry for key, entry in pairs if key not in held], [first[key] for key in free[:count]]


def _hash(entry: Input) -> int:
    digest = hashlib.sha256(same_text(f"{entry.text} {entry.user or ''}").encode())
    for name in sorted(entry.files):
        digest.update(entry.files[name])
    return int(digest.hexdigest(), 16)


def load_suite(
    folder: Path, options: SkillOptions, checklist: Checklist | None = None, inputs: Sequence[Input] | None = None
) -> Suite:
    """From what is given, else from the files that the options name, else from the skill's evals/."""
    if checklist is None and (path := options.checklist or _own_file(folder, CHECKLIST)):
        checklist = load_checklist(path)
    notes = []
    if checklist and checklist.model_written:
        notes.append("The checklist is model-written. Once you have read it, remove its `model_written` line.")
    if inputs is not None or options.test_input is not None:
        given = list(inputs) if inputs is not None else [{"id": "test-input", "text": options.test_input}]
        inputs = validate("The inputs given", InputsFile, given, {}).inputs
    elif options.test_inputs_file:
        inputs = load_inputs(options.test_inputs_file, folder, notes)
    else:
        inputs = _own_inputs(folder, checklist is not None, notes)
    if checklist is None:
        inputs = _with_own_items(folder, inputs, notes)
    if not inputs:
        raise AutoresearchError(
            f"{folder / 'evals' / INPUTS} does not exist. "
            f"Draft it with `{_init(folder)}`, or give --test-input or --test-inputs-file."
        )
    sources = [path.resolve() for path in (options.checklist, options.test_inputs_file) if path]
    return Suite(items=checklist.items if checklist else [], inputs=inputs, notes=notes, sources=sources)


def _own_file(folder: Path, name: str) -> Path | None:
    path = inside(folder, folder / "evals" / name)
    return path if path.exists() or path.is_symlink() else None


def _own_inputs(folder: Path, has_checklist: bool, notes: list[str]) -> list[Input]:
    """A checklist with inputs written for it takes the place of evals.json. Captured inputs only add to it."""
    inputs_path, cases_path = _own_file(folder, INPUTS), _own_file(folder, CASES)
    inputs = load_inputs(inputs_path) if inputs_path else []
    if not cases_path:
        return inputs
    if has_checklist and not all(entry.id.startswith(CAPTURED) for entry in inputs):
        notes.append(f"{CASES} is not used beside {CHECKLIST} and {INPUTS}. To use it, name it in --test-inputs-file.")
        return inputs
    inputs = load_inputs(cases_path, folder, notes) + inputs
    return validate(f"{cases_path} and {INPUTS}", InputsFile, inputs, {}).inputs


def _with_own_items(folder: Path, inputs: Sequence[Input], notes: list[str]) -> list[Input]:
    scored = [entry for entry in inputs if entry.items]
    if not scored:
        raise AutoresearchError(
            f"{folder / 'evals' / CHECKLIST} does not exist, and no input has criteria of its own. "
            f"Draft it with `{_init(folder)}`, or give --checklist."
        )
    if len(scored) < len(inputs):
        notes.append(
            f"Left out, because they have no criteria and there is no checklist: {len(inputs) - len(scored)} of "
            f"{len(inputs)} inputs. `{_init(folder)}` drafts a checklist for all."
        )
    return scored


def _init(folder: Path) -> str:
    return shlex.join(["autoresearch", "init", str(folder)])
