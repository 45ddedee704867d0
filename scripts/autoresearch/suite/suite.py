"""What a skill is measured on: shared items, and inputs that may have items of their own."""

import hashlib
import math
import shlex
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import language_of, plain
from autoresearch.suite import CHECKLIST, INPUTS, trigger_requests
from autoresearch.suite.captured import CAPTURED
from autoresearch.suite.checklist import STRICT, Checklist, Item, load_checklist
from autoresearch.suite.discovery import TestFiles, has_cases, own_files
from autoresearch.suite.formats import plugin_eval
from autoresearch.suite.inputs import Input, Reader, check_together
from autoresearch.suite.notes import Notes, note
from autoresearch.suite.ownership import Family
from autoresearch.suite.validation import validate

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
    unscored: list[str] = []
    """The names of checks in those files that nothing here can score."""
    sources: list[Path] = Field(default=[], exclude=True)
    """The real paths of the test files and fixtures, which the skill under test must not see. Not saved with a run."""
    unsaved: list[str] = Field(default=[], exclude=True)
    """The ids of inputs that a run wrote for itself, and that are in none of the user's files."""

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

    def must_check(self, entry: Input) -> bool:
        """Whether a result is run on this input before it is applied: it is saved, and has a required item."""
        return entry.id not in self.unsaved and any(item.required for item in self.items_of(entry))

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
    """From what is given, else from the files that the options name, else from the skill's own tests."""
    found, reader = own_files(folder), Reader(folder)
    if checklist is None and (path := options.checklist or found.checklist):
        checklist = load_checklist(options.checklist or Family(folder).unlinked(path))
    if checklist and checklist.model_written:
        reader.notes.add(note("model_written"))
    if inputs is not None or options.test_input is not None:
        given = inputs if inputs is not None else [{"id": "test-input", "text": options.test_input}]
        inputs = [_given(entry, number) for number, entry in enumerate(given, 1)]
        if not inputs:
            raise AutoresearchError("The inputs given: there are no inputs. Give at least one.")
    elif options.test_inputs_file:
        inputs = reader.read_chosen(options.test_inputs_file)
    else:
        inputs = _own_inputs(folder, found, checklist is not None, reader)
    check_together(f"The inputs of {folder.name}", inputs)
    if checklist is None:
        inputs = _with_own_items(folder, inputs, reader.notes)
    if not inputs:
        lack = "has no input that can be run" if found.inputs else "does not exist"
        remedy = "Add one" if found.inputs else f"Draft it with `{_init(folder)}`"
        message = f"{folder / 'evals' / INPUTS} {lack}. {remedy}, or give --test-input or --test-inputs-file."
        raise reader.notes.error(message)
    files = [options.checklist, options.test_inputs_file, *found.cases, *trigger_requests.files(folder)]
    items = checklist.items if checklist else []
    notes = reader.notes.lines(options.lang or Suite(items=items, inputs=list(inputs)).lang)
    sources = _sources(folder, [path for path in files if path], reader.fixtures)
    return Suite(items=items, inputs=list(inputs), notes=notes, unscored=reader.notes.unscored(), sources=sources)


def _given(entry: Any, number: int) -> Input:
    entry = {"text": entry} if isinstance(entry, str) else entry
    entry = {"id": f"input-{number}"} | entry if isinstance(entry, dict) else entry
    return validate("The inputs given", Input, entry, {})


def _own_inputs(folder: Path, found: TestFiles, has_checklist: bool, reader: Reader) -> list[Input]:
    """A checklist with inputs written for it takes the place of other tools' cases. The other inputs only add."""
    by_file = {path: reader.read(path) for path in found.inputs}
    written = [entry for path in by_file if path.name == INPUTS for entry in by_file[path]]
    replaced = has_checklist and not all(entry.id.startswith(CAPTURED) for entry in written)
    used, cases = f"{CHECKLIST}, {INPUTS}" if replaced else None, []
    for path in found.cases:
        if not used:
            cases = _cases_in(folder, path, reader)
            used = _named(folder, path) if cases else None
        elif has_cases(folder, path):
            reader.notes.add(note("not_used", file=_named(folder, path), used=used))
    return cases + [entry for inputs in by_file.values() for entry in inputs]


def _cases_in(folder: Path, path: Path, reader: Reader) -> list[Input]:
    """A file above the skill's folder may be another program's altogether, so its faults stop nothing."""
    try:
        return reader.read(path)
    except AutoresearchError as error:
        if path.is_relative_to(folder):
            raise
        reader.notes.add(note("broken", error=str(error)))
        return []


def _named(folder: Path, path: Path) -> Path:
    return path.relative_to(folder) if path.is_relative_to(folder) else path


def _with_own_items(folder: Path, inputs: Sequence[Input], notes: Notes) -> list[Input]:
    scored = [entry for entry in inputs if any(item.weight for item in entry.items)]
    if not scored:
        raise notes.error(
            f"{folder / 'evals' / CHECKLIST} does not exist, and no input has criteria of its own. "
            f"Draft it with `{_init(folder)}`, or give --checklist."
        )
    if len(scored) < len(inputs):
        notes.add(note("no_criteria", count=len(inputs) - len(scored), all=len(inputs), command=_init(folder)))
    return scored


def _sources(folder: Path, tests: list[Path], fixtures: set[Path]) -> list[Path]:
    """A case may attach one of the skill's own templates or scripts. Those that SKILL.md points to stay with it."""
    root = folder.resolve()
    files = {path.resolve() for test in tests for path in (_case_files(test) if test.is_dir() else [test])}
    attached = [path for path in fixtures if path.is_relative_to(root) and path != root / "SKILL.md"]
    text = plain((folder / "SKILL.md").read_text("utf-8", "replace")) if attached else ""

    def is_pointed_to(path: Path) -> bool:
        top, *below = path.relative_to(root).parts
        return top != "evals" and plain(top + "/" * bool(below)) in text

    return sorted(files | fixtures - {path for path in attached if is_pointed_to(path)} - {root / "SKILL.md"})


def _case_files(folder: Path) -> list[Path]:
    return [path for case in plugin_eval.case_folders(folder) for path in case.rglob("*") if path.is_file()]


def _init(folder: Path) -> str:
    return shlex.join(["autoresearch", "init", str(folder)])
