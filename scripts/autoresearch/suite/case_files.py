"""The cases of a file in any format."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.suite import Lines, Place, criteria, yaml_file
from autoresearch.suite.attachments import Fixtures
from autoresearch.suite.cases import ROW_KEYS, Case
from autoresearch.suite.formats import csv_file, json_file, plugin_eval, promptfoo
from autoresearch.suite.notes import Note
from autoresearch.suite.validation import Invalid

MAX_INPUTS = 5000
TOO_MANY = f"there are over {MAX_INPUTS:,} inputs. Keep a sample of them"
BY_LINE = {
    ".jsonl": json_file.read_lines,
    ".ndjson": json_file.read_lines,
    ".csv": csv_file.read_rows,
    ".tsv": csv_file.read_rows,
}
SPREADSHEETS = (".xlsx", ".xls", ".ods", ".numbers")


class CaseFile(NamedTuple):
    cases: Iterable[Case]
    unit: str = "case"
    """What the cases' `which` counts: `case` or `line`."""
    remarks: list[Note] = []
    owners: list[str] = []
    """Texts that may name the skill of all its cases."""
    layout: tuple[Lines, Place] | None = None
    """For our own YAML: the line of every value, and the place of the list."""


def read(path: Path, fixtures: Fixtures) -> CaseFile:
    """A folder holds cases of `claude plugin eval`. A file with an unknown ending is YAML."""
    try:
        file = _read(path, fixtures)
        cases = list(islice(file.cases, MAX_INPUTS + 1))
        if len(cases) > MAX_INPUTS:
            raise Invalid(TOO_MANY)
    except Invalid as error:
        raise AutoresearchError(f"{path}: {error}.") from None
    return file._replace(cases=cases)


def _read(path: Path, fixtures: Fixtures) -> CaseFile:
    ending = path.suffix.lower()
    if path.name in (plugin_eval.PROMPT, plugin_eval.CASE) and path.is_file():
        return _read(path.parent, fixtures)
    if path.is_dir():
        names = {
            each: each.relative_to(path).as_posix() if each != path else path.name
            for each in plugin_eval.case_folders(path)
        }
        return CaseFile(plugin_eval.read_case(folder, name, fixtures) for folder, name in names.items())
    if ending in SPREADSHEETS:
        raise AutoresearchError(f"{path} is a spreadsheet's own file. Save it as CSV UTF-8, and give that.")
    if ending in BY_LINE:
        rows = BY_LINE[ending](path, MAX_INPUTS + 1)
        return CaseFile([Case(line, row, own_keys=ROW_KEYS) for line, row in rows.items()], "line")
    lines: Lines = {}
    values = json_file.read(path) if ending == ".json" else yaml_file.read(path, lines)
    if promptfoo.is_config(values):
        config = promptfoo.Config(path, values, fixtures)
        return CaseFile(config.cases(), remarks=config.remarks)
    return _from_json(path, values) if ending == ".json" else _from_yaml(values, lines)


def _from_json(path: Path, values: Any) -> CaseFile:
    entries, others = json_file.list_in(path, values)
    lists = {key: value for key, value in others.items() if isinstance(value, list | dict) or key in criteria.PHRASES}
    owners = [str(others.get(key, "")) for key in ("skill_name", "skill")]
    cases = (Case(position, entry) for position, entry in enumerate(entries, 1))
    return CaseFile(cases, remarks=criteria.unread(lists, ()), owners=owners)


def _from_yaml(values: Any, lines: Lines) -> CaseFile:
    entries, at = (values.get("inputs"), ("inputs",)) if isinstance(values, dict) else (values, ())
    if not entries or not isinstance(entries, list):
        raise Invalid("there are no inputs. Add some under `inputs:`, each with an id and a text")
    lists = {key: value for key, value in values.items() if not isinstance(value, str)} if at else {}
    cases = (Case(lines[(*at, index)], entry) for index, entry in enumerate(entries))
    return CaseFile(cases, "line", criteria.unread(lists, at), layout=(lines, at))
