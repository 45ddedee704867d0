"""The entries of a JSON or JSON Lines file. Numbers are read as text, so an id such as 1.10 stays as it was typed."""

import json
from itertools import islice
from pathlib import Path
from typing import Any

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text
from autoresearch.suite import MAX_FILE_BYTES

LIST_KEYS = ("evals", "inputs", "cases", "test_cases", "tests", "prompts", "test_prompts", "scenarios")


def read(path: Path) -> Any:
    return _parse(path, read_text(path, MAX_FILE_BYTES), 1, "Mend it; if it has one input a line, name it .jsonl")


def list_in(path: Path, values: Any) -> tuple[list[Any], dict[str, Any]]:
    """The list of cases, which stands alone or under one of `LIST_KEYS`, and the file's other keys."""
    others = {}
    if isinstance(values, dict):
        others = values
        values = others.pop(next((key for key in LIST_KEYS if key in others), ""), None)
    if not isinstance(values, list):
        raise AutoresearchError(f'{path} has no list of cases. Write it as {{"evals": [{{"prompt": "…"}}]}}.')
    return values, others


def read_lines(path: Path, most: int) -> dict[int, Any]:
    """Entries by their line."""
    lines = enumerate(read_text(path, MAX_FILE_BYTES).split("\n"), 1)
    filled = ((number, line) for number, line in lines if line.strip())
    remedy = "Put one whole JSON object on each line"
    return {number: _parse(path, line, number, remedy) for number, line in islice(filled, most)}


def _parse(path: Path, text: str, first_line: int, remedy: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str, strict=False)
    except json.JSONDecodeError as error:
        line = first_line + error.lineno - 1
        raise AutoresearchError(f"{path}, line {line}: not valid JSON ({error.msg}). {remedy}.") from None
    except RecursionError:
        raise AutoresearchError(f"{path}, line {first_line}: nested too deep. Flatten it.") from None
