"""The inputs that a skill is run on."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import data, plain
from autoresearch.suite import PRIVATE_INPUTS, case_files
from autoresearch.suite.attachments import Attachment, Fixtures, WorkspacePath, as_text, refuse_clashes
from autoresearch.suite.captured import CAPTURED, is_as_captured, lacks_material
from autoresearch.suite.case_files import MAX_INPUTS, TOO_MANY, CaseFile
from autoresearch.suite.cases import MAX_INPUT_CHARACTERS, Case, as_input, with_criteria_and_files
from autoresearch.suite.checklist import MAX_ITEMS, STRICT, Filled, Item, refuse_repeated_ids
from autoresearch.suite.checks import Glob
from autoresearch.suite.notes import LeftOut, Notes, note
from autoresearch.suite.ownership import Family
from autoresearch.suite.validation import Invalid, Text, misspelt, refuse_misspelt, validate

MAX_ATTACHED_BYTES = 200_000_000
"""Of all the inputs of a file together. Each run saves them."""
KEYS, LIKENESS = ("id", "text", "items", "files", "protected", "model_written", "chosen_for_failing"), 0.75
"""A key that is this much like one of these is taken for a slip."""


class Input(BaseModel):
    """Keys that are none of these, such as a person's own notes, are passed over."""

    model_config = STRICT | {"extra": "ignore"}

    id: Filled
    text: Filled
    items: list[Item] = Field(default=[], max_length=MAX_ITEMS)
    """Scored for this input only, beside the checklist's."""
    files: dict[WorkspacePath, Attachment] = {}
    """What the workspace starts with."""
    executable: list[WorkspacePath] = []
    """Which of the files can be run."""
    protected: list[Glob] = []
    """Files whose changes no check's command sees, besides the tests among them. `!` before a glob exempts some."""
    setup: str | None = None
    """A Bash script that prepares the workspace, in the sandbox, once the files are there."""
    needs_tools: bool = False
    """Its criteria are about files or actions, so one exchange of text cannot meet them."""
    user: Text | None = None
    """What a simulated user knows and wants, should the skill ask."""
    model_written: bool = False
    chosen_for_failing: bool = False
    """It was added because the skill failed on it, so a second try does better by luck alone. Never held back."""

    @model_validator(mode="before")
    @classmethod
    def _no_misspelt_key(cls, values: Any) -> Any:
        if isinstance(values, dict):
            refuse_misspelt(values, KEYS, LIKENESS)
        return values

    @model_validator(mode="after")
    def _within_limits(self) -> Self:
        if len(self.text) > MAX_INPUT_CHARACTERS:
            raise Invalid(f"the input is over {MAX_INPUT_CHARACTERS:,} characters long. Shorten it", "text")
        refuse_repeated_ids([item.id for item in self.items], "items")
        refuse_clashes(self.files)
        return self

    @property
    def files_fit_in_text(self) -> bool:
        """Whether `with_files_as_text` shows every file."""
        return self._file_texts().keys() == self.files.keys()

    def with_files_as_text(self) -> Input:
        """For a model with no workspace: the files follow the text. A binary or long one is only named."""
        if not self.files:
            return self
        texts = self._file_texts()
        parts = [
            f"{name}:\n{data(texts[name], 'file')}" if name in texts else f"{name}: {len(content):,} bytes, not shown"
            for name, content in self.files.items()
        ]
        return self.model_copy(update={"text": "\n\n".join([self.text, *parts]), "files": {}})

    def _file_texts(self) -> dict[str, str]:
        texts, room = {}, MAX_INPUT_CHARACTERS - len(self.text)
        for name, content in self.files.items():
            text = as_text(content) if len(content) <= 4 * room else None
            if text is not None and len(text) <= room:
                texts[name] = plain(text.removeprefix("\ufeff"))
                room -= len(text)
        return texts


def check_together(source: str, inputs: Sequence[Input]) -> None:
    try:
        if len(inputs) > MAX_INPUTS:
            raise Invalid(TOO_MANY)
        if sum(len(content) for entry in inputs for content in entry.files.values()) > MAX_ATTACHED_BYTES:
            raise Invalid(f"the inputs' files add up to over {MAX_ATTACHED_BYTES // 10**6} MB. Use smaller ones")
        refuse_repeated_ids([entry.id for entry in inputs], "inputs")
    except Invalid as error:
        raise AutoresearchError(f"{source}: {error}.") from None


class Reader:
    """Reads files of inputs for one skill, and keeps what there is to say of them."""

    def __init__(self, folder: Path) -> None:
        self.notes = Notes()
        self.fixtures: set[Path] = set()
        """The real paths of the files that cases named."""
        self._folder, self._family = folder, Family(folder)

    def cases(self, path: Path, chosen: bool = False) -> tuple[CaseFile, Fixtures]:
        """The file with only this skill's cases. If the user has `chosen` it, also those that name no skill."""
        real, root = (path if chosen else self._family.unlinked(path)).resolve(), self._family.root
        shared = not real.is_relative_to(self._folder.resolve())
        in_plugin = shared and root is not None and real.is_relative_to(root)
        fixtures = Fixtures(path, self._folder, root if in_plugin else path.parent if shared else None)
        file = case_files.read(path, fixtures)
        if not in_plugin or file.layout:
            return file, fixtures
        ours, owners = [], [*file.owners, real.parent.name if real.parent != root else ""]
        for case in file.cases:
            owned = self._family.owns(case, owners)
            if owned or owned is None and chosen:
                ours.append(case)
            elif owned is None:
                self.notes.add(note("no_owner"), path.name, file.unit, case.which, left_out=True)
        return file._replace(cases=ours, remarks=file.remarks if ours else []), fixtures

    def read(self, path: Path, chosen: bool = False) -> list[Input]:
        file, fixtures = self.cases(path, chosen)
        inputs: dict[str, Input] = {}
        for remark in file.remarks:
            self.notes.add(remark, path.name)
        for index, case in enumerate(file.cases):
            where = f"{path}, {file.unit} {case.which}"
            try:
                if file.layout:
                    lines, at = file.layout
                    entry = validate(path, Input, _as_typed(case, f"input-{index + 1}", fixtures), lines, (*at, index))
                else:
                    entry = validate(where, Input, as_input(case, f"input-{index + 1}", fixtures), {})
                if path.name == PRIVATE_INPUTS:  # the id is what keeps an input private, whatever it was changed to
                    entry = entry.model_copy(update={"id": CAPTURED + entry.id.removeprefix(CAPTURED)})
                if inputs.setdefault(entry.id, entry) is not entry:
                    why = f", as all ids here are read with '{CAPTURED}' in front" * (path.name == PRIVATE_INPUTS)
                    raise Invalid(f"the id '{entry.id}' is used twice{why}. Give each its own")
            except LeftOut as left_out:
                self.notes.add(left_out.why, path.name, file.unit, case.which, left_out=True)
                continue
            except Invalid as error:
                raise AutoresearchError(f"{where}: {error}.") from None
            for remark in case.remarks:
                self.notes.add(remark, path.name, file.unit, case.which)
        self.fixtures |= fixtures.read.keys()
        return list(inputs.values())

    def read_chosen(self, path: Path) -> list[Input]:
        """Of a file that the user names. It is an error if every case is left out."""
        if inputs := self.read(path, chosen=True):
            return inputs
        raise self.notes.error(f"{path} has no input that can be run. Add one.")


def _as_typed(case: Case, default_id: str, fixtures: Fixtures) -> Any:
    """An input of our own YAML may be bare text, or lack an id."""
    values = case.keyed
    if not values:
        return case.values
    key = next(iter(values))
    if len(values) == 1 and not re.fullmatch("[a-z_]+", key):
        raise Invalid(f"YAML takes '{key[:40]}:' for a key. Put quotes around text that has a colon in it")
    name, text = str(values.get("id")), str(values.get("text"))
    if values.keys() == {"id", "text"} and is_as_captured(name, text) and lacks_material(text):
        raise LeftOut("no_material")
    # A misspelt key goes on to `Input`, which refuses it at its own line.
    own = {key: value for key, value in values.items() if key in Input.model_fields or misspelt(key, KEYS, LIKENESS)}
    return with_criteria_and_files(case, {"id": default_id} | own, fixtures)


def load_inputs(path: Path, folder: Path | None = None) -> list[Input]:
    """The inputs of one file. The files that they name lie beside it, or in `folder`, the skill's."""
    return Reader(folder or path.parent).read_chosen(path)
