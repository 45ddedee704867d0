"""Where a skill's tests are."""

import os
from pathlib import Path
from typing import NamedTuple

from autoresearch.config import plugins
from autoresearch.config.skill_places import in_plugin_cache, writable_evals
from autoresearch.core.errors import AutoresearchError
from autoresearch.suite import CASES, CHECKLIST, HARDER, INPUTS, PRIVATE_INPUTS
from autoresearch.suite.formats import plugin_eval
from autoresearch.suite.inputs import Input, Reader
from autoresearch.suite.ownership import shared_root

OTHER_TOOLS_FILES = (CASES, "test-prompts.json", "promptfooconfig.yaml", "promptfooconfig.yml", "promptfooconfig.json")


class TestFiles(NamedTuple):
    checklist: Path | None
    inputs: list[Path]
    """Files in our own format: written by the user or by `init`, captured, or made harder."""
    cases: list[Path]
    """Other tools' files and folders that have cases for this skill. The first is the one that is used."""
    runnable: bool = False
    """There is an input, and something that scores it."""


def find_tests(folder: Path) -> TestFiles:
    """Whether a skill has tests, and where. A broken file counts, so that its error is seen and it is not replaced."""
    own, reader = own_files(folder), Reader(folder)
    read = {path: _inputs_in(folder, path, reader) for path in own.cases + own.inputs}
    cases = [path for path in own.cases if read[path] != []]
    used = [read[path] for path in cases[:1] + own.inputs]
    runnable = any(inputs is None or any(own.checklist or entry.items for entry in inputs) for inputs in used)
    return own._replace(cases=cases, runnable=runnable)


def own_files(folder: Path) -> TestFiles:
    """By their names alone, so never `runnable`. A file among `cases` may have none for this skill."""
    homes = [folder / "evals", *([writable_evals(folder)] if in_plugin_cache(folder) else [])]
    names = [INPUTS, PRIVATE_INPUTS]
    inputs = [path for home in homes for path in (*(home / name for name in names), *sorted(home.glob(HARDER)))]
    checklists = _present([home / CHECKLIST for home in homes])
    cases = _present(_case_places(folder, folder / "evals"))
    if root := shared_root(folder):
        cases += _present([root / "evals" / folder.resolve().name / CASES, *_case_places(root, root / "evals")])
    return TestFiles(checklists[0] if checklists else None, _present(inputs), cases)


def _case_places(base: Path, evals: Path) -> list[Path]:
    first, *others = [[evals / name, base / name] for name in OTHER_TOOLS_FILES]
    moved = plugins.read_json(base / plugins.MANIFEST).get("experimental")
    if isinstance(moved, dict) and isinstance(moved.get("evals"), str):
        evals = base / moved["evals"]
    folders = [evals] if evals.resolve().is_relative_to(base.resolve()) and any(plugin_eval.case_folders(evals)) else []
    return [*first, *folders, *(path for places in others for path in places)]


def _present(paths: list[Path]) -> list[Path]:
    return list(filter(os.path.lexists, paths))


def has_cases(folder: Path, path: Path) -> bool:
    return _inputs_in(folder, path, Reader(folder)) != []


def _inputs_in(folder: Path, path: Path, reader: Reader) -> list[Input] | None:
    """None for a broken file of the skill's own. One from above its folder may be another program's altogether."""
    try:
        return reader.read(path)
    except AutoresearchError:
        return None if path.is_relative_to(folder) else []
