"""Requests for which a skill should, or should not, be chosen, from the files that other tools keep them in."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import plain
from autoresearch.suite import yaml_file
from autoresearch.suite.cases import TEXT_KEYS, TRIGGER_KEYS, trigger_label
from autoresearch.suite.discovery import own_files
from autoresearch.suite.formats import json_file
from autoresearch.suite.inputs import Reader
from autoresearch.suite.ownership import Family, shared_root

NAMES = ("*trigger*.json", "*trigger*.yaml", "eval[-_]queries.json", "eval[-_]set.json")
REQUEST_KEYS = ("q", "request", *TEXT_KEYS)
LABEL_KEYS = (*TRIGGER_KEYS, "expect", "expected", "trigger", "type")
MAX_DEPTH = 4


class Request(NamedTuple):
    text: str
    should_trigger: bool


def files(folder: Path) -> list[Path]:
    """In the skill's evals/, beside its SKILL.md, or under its name in its plugin's evals/. Not a tool's results."""
    root, own = shared_root(folder), folder.resolve().name
    places = [folder / "evals", folder, *([root / "evals" / own] if root else [])]
    found = {path for place in places for name in NAMES for path in place.glob(name) if "result" not in path.name}
    found |= {root / "evals" / "triggers" / f"{own}.json"} if root else set()
    return sorted(path for path in found if path.is_file())


def load(folder: Path) -> list[Request]:
    """Each request once. A test case counts too, if it says whether the skill should be chosen."""
    found, family = [], Family(folder)
    for path in map(family.unlinked, files(folder)):
        values = json_file.read(path) if path.suffix == ".json" else yaml_file.read(path, {})
        found += _requests(values, None, MAX_DEPTH)
    for path in own_files(folder).cases:
        with suppress(AutoresearchError):  # not a file of cases: `eval` says what is wrong with it
            cases = Reader(folder).cases(path)[0].cases
            found += [(case.text, case.should_trigger) for case in cases if case.text]
        if path.suffix == ".json" and path.is_relative_to(folder):  # it may have a list of requests beside its cases
            found += _requests(json_file.read(family.unlinked(path)), None, MAX_DEPTH)
    requests: dict[str, bool] = {}
    for text, label in found:
        if label is not None and text.strip():
            requests.setdefault(plain(text).strip(), label)
    return [Request(text, label) for text, label in requests.items()]


def _requests(value: Any, label: bool | None, depth: int) -> Iterator[tuple[str, bool | None]]:
    """A request has a label of its own, or stands in a list whose key is one, such as `should_not_trigger`."""
    if isinstance(value, str):
        yield value, label
    elif isinstance(value, list) and depth:
        for entry in value:
            yield from _requests(entry, label, depth - 1)
    elif isinstance(value, dict) and depth:
        if text := next((value[key] for key in REQUEST_KEYS if isinstance(value.get(key), str)), None):
            # The `expected` of a test case is its answer, and a "no" there says nothing about the skill.
            labels = (trigger_label(value[key]) for key in LABEL_KEYS if _is_label(key, value.get(key)))
            yield text, next((each for each in labels if each is not None), label)
        else:
            for key, below in value.items():
                if not isinstance(below, str):
                    yield from _requests(below, trigger_label(key), depth - 1)


def _is_label(key: str, value: Any) -> bool:
    return value is not None and (
        "trigger" in f"{key}{value}".lower() or key in TRIGGER_KEYS or isinstance(value, bool)
    )
