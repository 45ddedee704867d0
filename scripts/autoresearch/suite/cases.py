"""A test case as other tools write it (evals.json, a JSON line, a row of a table), put in the terms of an input."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autoresearch.suite import criteria
from autoresearch.suite.assertions import Values
from autoresearch.suite.attachments import Fixtures, Program
from autoresearch.suite.notes import LeftOut, Note
from autoresearch.suite.validation import Invalid, refuse_misspelt

TEXT_KEYS = ("text", "prompt", "input", "query", "task", "question", "message")
ROW_KEYS = ("items", "model_written", "chosen_for_failing")
"""Keys that a row of a table or a log passes on to its input. A `user` there is more likely a name than a brief."""
TRIGGER_KEYS = ("should_trigger", "shouldTrigger", "should_activate")
TRIGGER_WORDS = {
    **dict.fromkeys(("true", "yes", "1", "trigger", "should_trigger", "should_activate", "positive"), True),
    **dict.fromkeys(("false", "no", "0", "no_trigger", "should_not_trigger", "should_not_activate", "negative"), False),
}
MAX_INPUT_CHARACTERS = 200_000


@dataclass
class Case:
    """Every format's reader gives its cases with the keys of evals.json."""

    which: str | int
    """Its line, position or name, for messages."""
    values: Any
    owners: list[str] = field(default_factory=list)
    """Texts that may name the skill that it tests, the most telling first."""
    remarks: list[Note] = field(default_factory=list)
    left_out: Note | None = None
    """Why it cannot be run, if its reader knows that already."""
    own_keys: tuple[str, ...] = (*ROW_KEYS, "user", "protected")
    """Keys that it passes on to its input as they are."""
    folder: Path | None = None
    """Where its files are, if it has a folder of its own."""

    def expects_skill(self, name: str, chosen: bool) -> None:
        """Note a check that the skill so named is chosen, or is not. A case is for the skills that it wants chosen."""
        if chosen and self.values.get("should_trigger"):
            self.owners[0] += f" {name}"
        else:
            self.owners.insert(0 if chosen else len(self.owners), name)
        self.values["should_trigger"] = chosen or self.values.get("should_trigger", False)

    @property
    def keyed(self) -> Values:
        return {"text": self.values} if isinstance(self.values, str) else mapping(self.values)

    @property
    def text(self) -> str | None:
        text = next((self.keyed[key] for key in TEXT_KEYS if self.keyed.get(key)), None)
        return text if isinstance(text, str) and text.strip() else None

    @property
    def should_trigger(self) -> bool | None:
        labels = [self.keyed[key] for key in TRIGGER_KEYS if key in self.keyed]
        labels += [kind] if (kind := str(self.keyed.get("type"))).startswith("should") else []
        return trigger_label(labels[0]) if labels else None


def mapping(value: Any) -> Values:
    return value if isinstance(value, dict) else {}


def trigger_label(value: Any) -> bool | None:
    return TRIGGER_WORDS.get(str(value).lower().replace("-", "_"))


def as_input(case: Case, default_id: str, fixtures: Fixtures) -> Values:
    """Raises `LeftOut` if the case cannot be run. Adds to its remarks."""
    values = case.keyed
    if case.should_trigger is False:
        raise LeftOut("not_for_skill")
    if case.left_out:
        raise LeftOut(case.left_out.key, **dict(case.left_out.values))
    if not case.text:
        raise Invalid("there is no text to run the skill on. Give it as 'prompt' or 'text'")
    name = str(values.get("id") or default_id).strip()
    entry = {key: values[key] for key in case.own_keys if values.get(key)}
    used = next(key for key in TEXT_KEYS if values.get(key))
    entry = with_criteria_and_files(case, entry | {"id": name, "text": case.text}, fixtures, (used, *TRIGGER_KEYS))
    if not entry["items"]:
        refuse_misspelt(values, tuple(criteria.PHRASES), 0.88)
    return entry


def with_criteria_and_files(case: Case, entry: Values, fixtures: Fixtures, read: tuple[str, ...] = ()) -> Values:
    """`entry`, with the case's criteria among its items, and its files read. A key in neither is remarked on."""
    values, own = case.keyed, entry.get("items") or []
    files = fixtures.of(values.get("files"), case.folder)
    items = criteria.items_of(values, str(entry["id"]), case.remarks)
    case.remarks += criteria.unread(values, [*entry, *read, *criteria.PHRASES, "files"])
    if programs := [name for name, content in files.items() if isinstance(content, Program)]:
        entry = entry | {"executable": [*criteria.listed(entry.get("executable")), *programs]}
    return entry | {"items": own + items if isinstance(own, list) else own, "files": files}
