"""A test case as other tools write it (evals.json, a JSON line, a row of a table), put in the terms of an input."""

import os
import re
import unicodedata
from pathlib import Path
from typing import Any

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text
from autoresearch.core.templating import say
from autoresearch.core.text import data, language_of
from autoresearch.suite.validation import Invalid, LeftOut, refuse_misspelt

TEXT_KEYS = ("text", "prompt", "input", "query", "task", "question", "message")
CRITERIA_KEYS = ("assertions", "expectations", "criteria")
PROSE_KEYS = ("expected_output", "expected_behavior", "expected")
MAX_INPUT_CHARACTERS = 200_000
# A paragraph of "Should…" sentences is a list. Judged whole, one impossible sentence would fail all the others.
NEXT_DEMAND = re.compile(r"(?<=[.!?])\s+(?=Should |Must )")


def as_input(case: Any, default_id: str, folder: Path) -> dict[str, Any]:
    """Attached files are looked for in `folder`, the skill's."""
    case = {"text": case} if isinstance(case, str) else case
    text = next((case[key] for key in TEXT_KEYS if case.get(key)), None) if isinstance(case, dict) else None
    if not isinstance(text, str) or not text.strip():
        raise Invalid("there is no text to run the skill on. Give it as 'prompt' or 'text'")
    if str(case.get("should_trigger")).lower() == "false":
        raise LeftOut("the skill is not meant to be used for it")
    name = str(case.get("id") or default_id).strip()
    attached = [_attached(file, folder) for file in _listed(case, "files")]
    text = "\n\n".join([text, *attached])
    if attached and len(text) > MAX_INPUT_CHARACTERS:
        raise LeftOut(f"with its files it is over {MAX_INPUT_CHARACTERS:,} characters long")
    own = {key: case[key] for key in ("items", "model_written") if case.get(key)}
    entry = {"id": name, "text": text, "items": _items(case, name)} | own
    if not entry["items"]:
        refuse_misspelt(case, CRITERIA_KEYS + PROSE_KEYS, 0.88)
    return entry


def _listed(case: dict[str, Any], key: str) -> list[Any]:
    """A list, or a cell's lines."""
    value = case.get(key) or []
    entries = value.splitlines() if isinstance(value, str) else value if isinstance(value, list) else [value]
    return [entry for entry in entries if not isinstance(entry, str) or entry.strip()]


def _items(case: dict[str, Any], name: str) -> list[dict[str, str]]:
    criteria = [entry for key in CRITERIA_KEYS for entry in _listed(case, key)]
    questions = [_question(entry) for entry in criteria] or _from_prose(case)
    ids = [str(entry.get("id", "")) if isinstance(entry, dict) else "" for entry in criteria]
    if len(set(ids) - {""}) < len(questions):
        ids = [str(number) for number in range(1, len(questions) + 1)]
    # The case's id goes first, which keeps these apart from the checklist's ids.
    return [
        {"id": f"{name}.{own.removeprefix(f'{name}.')}", "question": question}
        for own, question in zip(ids, questions, strict=True)
    ]


def _question(criterion: Any) -> str:
    if isinstance(criterion, dict):
        criterion = next((criterion[key] for key in ("text", "description", "name") if criterion.get(key)), None)
    if not isinstance(criterion, str):
        raise Invalid("a criterion has no words for the judge. Give it as a string, or as an object with 'text'")
    return criterion


def _from_prose(case: dict[str, Any]) -> list[str]:
    """These fields describe a good answer. They are not the exact one."""
    parts = []
    for value in filter(None, map(case.get, PROSE_KEYS)):
        parts += map(_question, value) if isinstance(value, list) else NEXT_DEMAND.split(_question(value))
    return [say(language_of(part), "fits_description", text=part.strip()) for part in parts if part.strip()]


def _attached(name: Any, folder: Path) -> str:
    if not isinstance(name, str):
        raise Invalid("'files' must list paths in the skill's folder. Give each as a string")
    spellings = [name.strip(), *(unicodedata.normalize(form, name.strip()) for form in ("NFC", "NFD"))]
    places = [start / spelling for start in (folder, folder / "evals") for spelling in spellings]
    found = next(filter(os.path.lexists, places), None)
    path = found and Path(os.path.realpath(found))
    if path and not path.is_relative_to(folder.resolve()):
        raise Invalid(f"the file {name} leads outside {folder}. Put the file itself there, not a link to it")
    if not path or not path.is_file():
        raise LeftOut(f"{name} is not a file in the skill's folder")
    try:
        text = read_text(path, 4 * MAX_INPUT_CHARACTERS)
    except AutoresearchError:
        text = None
    if text is None or "\0" in text or text.startswith("%PDF"):
        raise LeftOut(f"{name} is too large, or is not UTF-8 text")
    return f"{name}:\n{data(text, 'file')}"
