"""The verdicts that a person gave in place of the judge's, in a plain file beside the checklist."""

import subprocess
from collections.abc import Iterable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import yaml
from filelock import FileLock
from pydantic import BaseModel, ConfigDict, RootModel, model_validator

from autoresearch.config.skill_places import writable_evals
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import PRIVATE, inside, keep_out_of_git, line_end, read_text, state_dir, write_text
from autoresearch.core.text import plain
from autoresearch.skill.score.work import work_of
from autoresearch.skill_executor import Output
from autoresearch.suite import MAX_FILE_BYTES, yaml_file, yaml_tree
from autoresearch.suite.checklist import STRICT, Filled
from autoresearch.suite.validation import Invalid, Text

FILE = "corrections.yaml"
LOCAL_FILE = "corrections.local.yaml"
"""Takes new corrections once git tracks the other file, since they hold inputs and outputs."""
HEADING = "# Your verdicts, in place of the judge's. Add, change or remove entries as you like.\n"


class Correction(BaseModel):
    model_config = STRICT

    item: Filled
    passed: bool
    note: Text = ""
    input: Text = ""
    output: Text
    work: Text = ""
    """An agent's actions and files, as the judge is shown them."""
    question: Text = ""
    """How the item was worded then."""
    judge: bool | None = None
    """The judge's verdict then."""
    sample: Text = ""

    @property
    def subject(self) -> tuple[str, str, str]:
        """What was judged. An output that an agent's work came with is known by its sample."""
        return self.input, self.output, self.work and (self.sample or self.work)

    def is_on(self, input_text: str, answer: str, sample_id: str) -> bool:
        """One without an input is on this answer to any input."""
        same = self.output == plain(answer).strip() and self.input in ("", plain(input_text).strip())
        return same and (not self.work or self.sample == sample_id)


class CorrectionsFile(RootModel[list[Correction]]):
    model_config = ConfigDict(defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _a_list(cls, values: Any) -> Any:
        if values and not isinstance(values, list):
            raise Invalid("the file must be a list. Start each correction with `- item:`, with no key above them")
        return values or []


def load(skill_folder: Path) -> list[Correction]:
    """Oldest first. Of two on the same item and output, the later one counts."""
    paths = [path for path in _paths(skill_folder) if path.exists()]
    found = [each for path in paths for each in yaml_file.load(path, CorrectionsFile).root]
    return list({(each.item, each.subject): each for each in found}.values())


def add(skill_folder: Path, sample_json: Json, input_text: str, item_id: str, passed: bool, note: str = "") -> Path:
    """Record the right verdict on one item of `Sample.as_json()`. The file's other lines stay as they are."""
    verdict = next((each for each in sample_json["items"] if each["id"] == item_id), None)
    if verdict is None:
        raise AutoresearchError(f"This output has no verdict on '{item_id}'. Choose one of its items.")
    if verdict.get("by") in ("check", "empty"):
        raise AutoresearchError(f"'{item_id}' was scored by a rule, not by the judge. Change it in the checklist.")
    parts = {field.name: sample_json[field.name] for field in fields(Output) if field.name in sample_json}
    correction = Correction(
        item=item_id,
        passed=passed,
        note=note,
        input=input_text,
        output=sample_json["output"],
        work=work_of(Output.from_json(parts | {"answer": ""})),
        question=verdict.get("question", ""),
        judge=None if verdict.get("by") == "user" else verdict["passed"],
        sample=sample_json.get("sample_id", ""),
    )
    shared, local = _paths(skill_folder)
    path = local if local.exists() or _tracked(shared) else shared
    path.parent.mkdir(parents=True, exist_ok=True)
    state_dir().mkdir(parents=True, exist_ok=True, mode=0o700)
    with FileLock(state_dir() / "corrections.lock"):
        load(skill_folder)  # names the line at fault, if the file is damaged
        text = _with_entry(read_text(path, encoding="utf-8") if path.exists() else HEADING, correction, path)
        keep_out_of_git(path.parent, f"/{path.name}")
        write_text(path, text, PRIVATE)
    return path


def find(corrections: Sequence[Correction], sample_json: Json, input_text: str, item_id: str) -> Correction | None:
    """The one that counts for this item of `Sample.as_json()`."""
    about = input_text, sample_json["output"], sample_json.get("sample_id", "")
    return next((each for each in reversed(corrections) if each.item == item_id and each.is_on(*about)), None)


def agreement(corrections: Iterable[Correction]) -> list[Json]:
    """For each item: on how many `corrections` the judge's verdict is known, and with how many it `agreed`."""
    rows: dict[str, Json] = {}
    for each in (each for each in corrections if each.judge is not None):
        row = rows.setdefault(each.item, {"id": each.item, "corrections": 0, "agreed": 0})
        row["corrections"] += 1
        row["agreed"] += each.judge == each.passed
    return list(rows.values())


def _paths(skill_folder: Path) -> list[Path]:
    evals = writable_evals(skill_folder)
    return [inside(evals, evals / name) for name in (FILE, LOCAL_FILE)]


def _tracked(path: Path) -> bool:
    command = ["git", "-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", path.name]
    try:
        return subprocess.run(command, cwd=path.parent, capture_output=True, check=False).returncode == 0
    except FileNotFoundError:
        return False


def _with_entry(text: str, correction: Correction, path: Path) -> str:
    listed = yaml_tree.parse(text)
    if listed and listed.is_list and listed.event.flow_style:
        raise AutoresearchError(f"{path} has its list in brackets. Write it with `- ` before each correction.")
    indent, end = " " * (listed.event.start_mark.column if listed and listed.is_list else 0), line_end(text)
    entry = yaml.safe_dump([correction.model_dump(exclude_defaults=True)], allow_unicode=True, sort_keys=False)
    start = text if text.endswith("\n") or not text else text + end
    longer = start + "".join(indent + line + end for line in entry.removesuffix("\n").split("\n"))
    if len(longer.encode()) > MAX_FILE_BYTES:
        raise AutoresearchError(f"{path} is full. Remove its oldest corrections.")
    return longer
