"""Requests for which a skill should, or should not, be chosen, from the files that other tools keep them in."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from autoresearch.core.files import inside
from autoresearch.core.text import plain
from autoresearch.suite import CASES, json_file

NAMES = ("*trigger*.json", "eval[-_]queries.json", "eval[-_]set.json")
TEXT_KEYS = ("query", "q", "prompt", "text", "input", "request", "message")
LABEL_KEYS = ("should_trigger", "shouldTrigger", "should_activate", "expect", "expected", "trigger", "expected_trigger")
YES = {"true", "yes", "1", "trigger", "should_trigger", "should_activate", "positive", "positives"}
NO = {"false", "no", "0", "no_trigger", "should_not_trigger", "should_not_activate", "negative", "negatives"}
MAX_DEPTH = 4


class Request(NamedTuple):
    text: str
    should_trigger: bool


def files(folder: Path) -> list[Path]:
    """Those in the skill's evals/ and beside its SKILL.md, but for the results that tools leave there."""
    found = [path for place in (folder / "evals", folder) for name in NAMES for path in sorted(place.glob(name))]
    return [path for path in found if path.is_file() and "result" not in path.name]


def load(folder: Path) -> list[Request]:
    """Each request once. A case of evals.json counts if it has `should_trigger`."""
    requests: dict[str, bool] = {}
    for path in [*files(folder), *(place / CASES for place in (folder / "evals", folder) if (place / CASES).is_file())]:
        for text, label in _requests(json_file.read(inside(folder, path)), None, MAX_DEPTH):
            requests.setdefault(plain(text).strip(), label)
    return [Request(text, label) for text, label in requests.items() if text]


def _requests(value: Any, label: bool | None, depth: int) -> Iterator[tuple[str, bool]]:
    """A request has a label of its own, or stands in a list whose key is one, such as `should_not_trigger`."""
    if isinstance(value, str):
        if label is not None:
            yield value, label
    elif isinstance(value, list) and depth:
        for entry in value:
            yield from _requests(entry, label, depth - 1)
    elif isinstance(value, dict) and depth:
        if text := next((value[key] for key in TEXT_KEYS if isinstance(value.get(key), str)), None):
            labels = (_label(value[key]) for key in LABEL_KEYS if key in value)
            yield from _requests(text, next((each for each in labels if each is not None), label), 0)
        else:
            for key, below in value.items():
                if not isinstance(below, str):
                    yield from _requests(below, _label(key), depth - 1)


def _label(value: Any) -> bool | None:
    word = str(value).lower().replace("-", "_")
    return True if word in YES else False if word in NO else None
