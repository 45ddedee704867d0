"""Save the inputs that a skill gets in real use, for runs to test it on."""

import os
from contextlib import suppress
from pathlib import Path

from autoresearch.capturing import due, enrolment, inputs_file, records
from autoresearch.capturing.inputs_file import ListedInput
from autoresearch.config import rules, settings
from autoresearch.config.skill_places import find_named, find_qualified, in_plugin_cache, skills_dirs, writable_evals
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import (
    PRIVATE,
    check_writable,
    inside,
    keep_out_of_git,
    literal_pattern,
    read_text,
    write_text,
)
from autoresearch.core.processes import TRIAL
from autoresearch.core.redaction import redact
from autoresearch.core.text import plain
from autoresearch.suite import INPUTS, MAX_FILE_BYTES, PRIVATE_INPUTS
from autoresearch.suite.captured import lacks_material

MAX_CHARACTERS = 20_000
SHORTEST_SECRET = 8
ELSEWHERE = "capture"
"""The subject of a failure that belongs to no skill."""


def capture_input(skill_name: str, user_input: str, skills_dir: str | Path | None = None) -> None:
    """Add an input to the skill's evals/test-inputs.yaml, and start a run if the skill is enrolled and one is due.

    That file is then ignored by git. Inside a repository, which may track it, the input goes to a file beside it.
    It never raises and never prints. `autoresearch status` shows what went wrong.
    """
    if os.environ.get(TRIAL):
        return
    folder = problem = None
    with suppress(Exception):
        try:
            folder = find_named(skill_name, skills_dirs(skills_dir)) or find_qualified(skill_name, Path.cwd())
            if not folder:
                raise AutoresearchError(f"No skill is called {skill_name!r:.80}. Check the name and the skills folder.")
            _capture(folder, user_input)
        except Exception as error:
            problem = str(error)
        with records.changing(folder or ELSEWHERE) as record:
            record["uses"] = record.get("uses", 0) + 1
            records.set_problem(record, "capture", problem)


def read_inputs(folder: Path) -> list[ListedInput]:
    """Those of test-inputs.yaml and of the private file."""
    return [entry for path in _files(folder) for entry in _entries(path)]


def captured_requests(folder: Path) -> list[str]:
    """What the skill was asked in real use, the oldest first."""
    captured = sorted((entry.captured, entry.text) for entry in read_inputs(folder) if entry.captured)
    return [text for _, text in captured if not lacks_material(text)]


def _files(folder: Path) -> tuple[Path, Path]:
    """The file that the user writes in too, and the private one."""
    evals = writable_evals(folder)
    return inside(folder, folder / "evals" / INPUTS), inside(evals, evals / PRIVATE_INPUTS)


def _read(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, encoding="utf-8") if path.exists() else ""


def _entries(path: Path) -> list[ListedInput]:
    source = _read(path)
    try:
        return inputs_file.entries(source)
    except AutoresearchError as error:
        raise AutoresearchError(f"{path}: {error}") from None


def _capture(folder: Path, user_input: str) -> None:
    if not isinstance(user_input, str):
        raise AutoresearchError(f"The input is {type(user_input).__name__}, not text. Pass a str.")
    if len(user_input) > MAX_CHARACTERS:
        raise AutoresearchError(
            f"An input of over {MAX_CHARACTERS:,} characters was left out. Add it by hand if needed."
        )
    text = plain(user_input.encode("utf-8", "replace").decode()).strip()
    if not text or lacks_material(text):
        return
    saved = rules.load()
    text = redact(text, [secret for secret in settings.secrets() if len(secret) >= SHORTEST_SECRET])
    shared, private = _files(folder)
    if private.exists() or in_plugin_cache(folder) or _in_repository(shared):
        entries = _entries(shared)
        if not inputs_file.has(entries, text):
            entries += _save(private, text, saved.capture_limit)
    else:
        entries = _save(shared.resolve(), text, saved.capture_limit)
    due.start_if_due(folder, enrolment.mode_of(folder), entries, saved)


def _in_repository(path: Path) -> bool:
    return any(os.path.lexists(folder / ".git") for folder in path.resolve().parents)


def _save(path: Path, text: str, keep: int) -> list[ListedInput]:
    with records.locked(path.parent):
        before = _read(path)
        try:
            after, entries = inputs_file.add(before, text, keep)
        except AutoresearchError as error:
            raise AutoresearchError(f"{path} was left as it is: {error}") from None
        if any(entry.captured for entry in entries):  # also where there is no repository yet
            keep_out_of_git(path.parent, literal_pattern(path.name), literal_pattern(f".{path.name}") + ".*.tmp")
        if after != before:
            if path.exists():
                check_writable(path, "")
            for draft in path.parent.glob(f".{path.name}.*.tmp"):  # left by a capture that was killed
                draft.unlink()
            write_text(path, after, PRIVATE)
        return entries
