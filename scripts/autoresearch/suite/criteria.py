"""A case's criteria, under whichever keys its author put them, as items. What is not read is named."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from autoresearch.core.phrases import say
from autoresearch.core.text import language_of
from autoresearch.suite import assertions
from autoresearch.suite.assertions import Values
from autoresearch.suite.notes import LeftOut, Note, note
from autoresearch.suite.validation import Invalid

CRITERIA_KEYS = ("assertions", "expectations", "criteria", "assert", "checks", "rubric", "success_criteria", "grader")
WANTED_KEYS = ("must", "must_have", "must_include", "must_contain", "must_mention", "should_include", "should_contain")
UNWANTED_KEYS = (
    *("must_not", "must_not_have", "must_not_include", "must_not_contain", "must_not_mention"),
    *("should_not", "should_not_include", "should_not_contain", "forbidden"),
)
PROSE_KEYS = ("expected_output", "expected_behavior", "expected_behaviour", "expected")
"""These describe a good answer. They are not the exact one."""
PHRASES = (
    dict.fromkeys(CRITERIA_KEYS)
    | dict.fromkeys(WANTED_KEYS, "suite_must_have")
    | dict.fromkeys(UNWANTED_KEYS, "suite_must_not")
    | dict.fromkeys(PROSE_KEYS, "fits_description")
)
"""Every key that holds criteria, and the phrase, if any, that makes a statement of each."""
WORDING_KEYS = ("text", "description", "check", "criterion", "criteria", "assertion", "expectation", "question")
LABEL_KEYS = {
    *("id", "name", "eval_id", "eval_name", "title", "description", "type", "kind", "category", "tags", "metadata"),
    *("note", "notes", "comment", "trap", "difficulty", "source", "version", "$schema", "skill", "skill_name"),
}
"""Keys that are for people, so that passing over them loses nothing."""
TEST_KEYS = ("graders", "scorers", "evaluators", "scenarios")
"""Keys that plainly hold tests of the output, in a form that is not read."""
# A paragraph of "Should…" sentences is a list. Judged whole, one impossible sentence would fail all the others.
NEXT_DEMAND = re.compile(r"(?<=[.!?])\s+(?=Should |Must )")
NUMBER = re.compile(r"\d{1,9}(\.\d+)?")


def items_of(case: Values, name: str, remarks: list[Note]) -> list[Values]:
    """The ids begin with the case's `name`, which keeps them apart from the checklist's."""
    if any(case.get(key) for key in CRITERIA_KEYS):
        case = case | {"expected_output": None}  # skill-creator's summary of the criteria
    items = []
    for key, given in _criteria(case, remarks):
        criterion = given if isinstance(given, dict) else {"text": given} if isinstance(given, str) else {key: given}
        try:
            items.append(_item(criterion, PHRASES[key], remarks))
        except LeftOut as left_out:
            label = criterion.get("name") or criterion.get("id") or criterion.get("type") or key
            remarks.append(note("not_scored", name=f"'{label}'", why=left_out.why))
    return numbered(items, name)


def numbered(items: list[Values], name: str) -> list[Values]:
    ids = [str(item.get("id") or "") for item in items]
    ids = [own.removeprefix(f"{name}.") for own in ids]
    if len(set(ids) - {""}) < len(items):
        ids = [str(number) for number in range(1, len(items) + 1)]
    return [item | {"id": f"{name}.{own}"} for own, item in zip(ids, items, strict=True)]


def unread(values: Values, read: Iterable[str], key: str = "keys_unread") -> list[Note]:
    """Notes that name the other keys, if there are any with a value."""
    others = sorted(name for name in values.keys() - LABEL_KEYS - set(read) if name and values[name])
    notes = [note("not_scored", name=f"'{name}'", why=note("key_unread")) for name in others if name in TEST_KEYS]
    rest = ", ".join(f"'{name}'" for name in others if name not in TEST_KEYS)
    return [*notes, note(key, keys=rest)] if rest else notes


def listed(value: Any) -> list[Any]:
    """A list, or a cell's lines."""
    entries = value.splitlines() if isinstance(value, str) else value if isinstance(value, list) else [value]
    return [entry for entry in entries if not isinstance(entry, str) or entry.strip()] if value else []


def _criteria(values: Values, remarks: list[Note]) -> Iterator[tuple[str, Any]]:
    for key in (key for key in PHRASES if values.get(key)):
        value = values[key]
        if isinstance(value, dict) and not _wording(value) and "value" not in value:  # more keys of the same kinds
            remarks += unread(value, PHRASES)
            yield from _criteria(value, remarks)
        elif isinstance(value, str) and key in PROSE_KEYS:
            yield from ((key, part) for part in NEXT_DEMAND.split(value) if part.strip())
        elif isinstance(value, bool) or key == "grader" and isinstance(value, str):
            remarks += unread({key: value}, ())
        else:
            yield from ((key, criterion) for criterion in listed(value))


def _wording(criterion: Values) -> dict[str, str]:
    return {
        key: criterion[key] for key in WORDING_KEYS if isinstance(criterion.get(key), str) and criterion[key].strip()
    }


def _item(criterion: Values, phrase: str | None, remarks: list[Note]) -> Values:
    if not criterion:
        raise Invalid("a criterion has no words for the judge. Give it as a string, or as an object with 'text'")
    own = {"id": criterion.get("id")}
    own |= {"weight": criterion["weight"]} if NUMBER.fullmatch(str(criterion.get("weight"))) else {}
    wording, kind = _wording(criterion), str(criterion.get("type"))
    text = " — ".join(dict.fromkeys(words.strip() for words in wording.values()))
    if not phrase and (item := _typed(kind, criterion.get("value"))):
        remarks += unread(criterion, [*own, *wording, "value"])
        return own | item | ({"theme": kind, "question": text or item["question"]} if "check" in item else {})
    others = criterion.keys() - LABEL_KEYS - {"weight"} - wording.keys()
    name = str(criterion.get("name") or "").strip()
    if not text and (not name or others and " " not in name):  # beside other keys, a name such as c1 is a label
        raise LeftOut("no_words", keys=", ".join(f"'{key}'" for key in criterion))
    remarks += unread(criterion, [*own, *wording])
    text = text or name
    if phrase:
        return own | {"question": say(language_of(text), phrase, text=text)}
    # Beside `not_contains` and no value, the words may be the phrase to avoid. The judge can tell.
    return own | {"question": f"{kind}: {text}" if "check" in _typed(kind, text) else text}


def _typed(kind: str, value: Any) -> Values:
    """Empty if the type, such as `quality`, is only a label."""
    with suppress(LeftOut):
        return assertions.as_item(kind, value)
    return {}
