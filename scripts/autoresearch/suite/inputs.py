"""The inputs that a skill is run on."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, model_validator

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import data, plain
from autoresearch.suite import Lines, csv_file, json_file, yaml_file
from autoresearch.suite.attachments import Attachment, WorkspacePath, as_text, refuse_clashes
from autoresearch.suite.cases import MAX_INPUT_CHARACTERS, as_input
from autoresearch.suite.checklist import MAX_ITEMS, STRICT, Filled, Item, refuse_repeated_ids
from autoresearch.suite.validation import Invalid, LeftOut, Text, refuse_misspelt, validate

MAX_INPUTS = 5000
TOO_MANY = f"there are over {MAX_INPUTS:,} inputs. Keep a sample of them"
READERS: dict[str, tuple[Callable[[Path, int], dict[int, Any]], str]] = {
    ".json": (json_file.read_list, "case"),
    ".jsonl": (json_file.read_lines, "line"),
    ".ndjson": (json_file.read_lines, "line"),
    ".csv": (csv_file.read_rows, "line"),
    ".tsv": (csv_file.read_rows, "line"),
}
"""For each ending, what reads up to so many entries, and what their numbers count. Any other file is YAML."""
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


class Input(BaseModel):
    """Keys that are none of these, such as a person's own notes, are passed over."""

    model_config = STRICT | {"extra": "ignore"}

    id: Filled
    text: Filled
    items: list[Item] = Field(default=[], max_length=MAX_ITEMS)
    """Scored for this input only, beside the checklist's."""
    files: dict[WorkspacePath, Attachment] = {}
    """What the workspace starts with."""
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
            refuse_misspelt(values, tuple(cls.model_fields), 0.75)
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

    def with_files_as_text(self) -> "Input":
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


class InputsFile(BaseModel):
    model_config = STRICT | {"extra": "ignore"}

    inputs: list[Input]

    @model_validator(mode="before")
    @classmethod
    def _as_people_type_it(cls, values: Any) -> Any:
        """An input may be bare text or lack an id, and the list may stand alone."""
        entries = values.get("inputs") if isinstance(values, dict) else values
        if not entries:
            raise Invalid("there are no inputs. Add some under `inputs:`, each with an id and a text")
        if not isinstance(entries, list):
            return values
        if len(entries) > MAX_INPUTS:
            raise Invalid(TOO_MANY, "inputs")
        entries = [{"text": entry} if isinstance(entry, str) else entry for entry in entries]
        return {"inputs": [{"id": f"input-{n}"} | e if isinstance(e, dict) else e for n, e in enumerate(entries, 1)]}

    @model_validator(mode="after")
    def _usable(self) -> Self:
        refuse_repeated_ids([entry.id for entry in self.inputs], "inputs")
        return self


def load_inputs(path: Path, folder: Path | None = None, notes: list[str] | None = None) -> list[Input]:
    """Attached files must lie in `folder`, by default the file's own. `notes` gets a line for each case left out."""
    if path.suffix.lower() in SPREADSHEETS:
        raise AutoresearchError(f"{path} is a spreadsheet's own file. Save it as CSV UTF-8, and give that.")
    if path.suffix.lower() not in READERS:
        return yaml_file.load(path, InputsFile).inputs
    read, unit = READERS[path.suffix.lower()]
    cases = read(path, MAX_INPUTS + 1)
    if len(cases) > MAX_INPUTS:
        raise AutoresearchError(f"{path}: {TOO_MANY}.")
    entries, left_out = [], []
    lines: Lines = {}
    for position, (number, case) in enumerate(cases.items(), 1):
        try:
            entries.append(as_input(case, f"input-{position}", folder or path.parent))
            lines["inputs", len(entries) - 1] = number
        except LeftOut as reason:
            left_out.append(f"{path.name}, {unit} {number} is left out: {reason}.")
        except Invalid as error:
            raise AutoresearchError(f"{path}, {unit} {number}: {error}.") from None
    if not entries:
        raise AutoresearchError(" ".join([f"{path} has no input that can be run. Add one.", *left_out[:3]]))
    if notes is not None:
        notes += left_out
    return validate(path, InputsFile, entries, lines, unit).inputs
