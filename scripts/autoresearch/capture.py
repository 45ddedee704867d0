"""Save the inputs that a skill gets in real use, for runs to test it on."""

import os
from contextlib import suppress
from pathlib import Path

from autoresearch.capturing import due, enrolment, inputs_file, records
from autoresearch.capturing.redaction import redact
from autoresearch.config import rules, settings
from autoresearch.config.skill_places import find_named, skills_dirs
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import check_writable, inside, read_text, write_text
from autoresearch.core.processes import TRIAL
from autoresearch.core.text import plain
from autoresearch.suite import INPUTS, MAX_FILE_BYTES

MAX_CHARACTERS = 20_000
SHORTEST_SECRET = 8
ELSEWHERE = "capture"
"""The subject of a failure that belongs to no skill."""


def capture_input(skill_name: str, user_input: str, skills_dir: str | Path | None = None) -> None:
    """Add an input to the skill's evals/test-inputs.yaml, and start a run if the skill is enrolled and one is due.

    It never raises and never prints. `autoresearch status` shows what went wrong.
    """
    if os.environ.get(TRIAL):
        return
    folder = problem = None
    with suppress(Exception):
        try:
            folder = find_named(skill_name, skills_dirs(skills_dir))
            if not folder:
                raise AutoresearchError(f"No skill is called {skill_name!r:.80}. Check the name and the skills folder.")
            _capture(folder, user_input)
        except Exception as error:
            problem = str(error)
        with records.changing(folder or ELSEWHERE) as record:
            record["uses"] = record.get("uses", 0) + 1
            records.set_problem(record, "capture", problem)


def inputs_path(folder: Path) -> Path:
    return inside(folder, folder / "evals" / INPUTS)


def read_inputs(folder: Path) -> list[inputs_file.ListedInput]:
    return inputs_file.entries(_read(inputs_path(folder)))


def _read(path: Path) -> str:
    return read_text(path, MAX_FILE_BYTES, encoding="utf-8") if path.exists() else ""


def _capture(folder: Path, user_input: str) -> None:
    if not isinstance(user_input, str):
        raise AutoresearchError(f"The input is {type(user_input).__name__}, not text. Pass a str.")
    if len(user_input) > MAX_CHARACTERS:
        raise AutoresearchError(
            f"An input of over {MAX_CHARACTERS:,} characters was left out. Add it by hand if needed."
        )
    text = plain(user_input.encode("utf-8", "replace").decode()).strip()
    if not text:
        return
    saved = rules.load()
    secrets = [secret for secret in settings.secrets() if len(secret) >= SHORTEST_SECRET]
    entries = _save(inputs_path(folder).resolve(), redact(text, secrets), saved.capture_limit)
    due.start_if_due(folder, enrolment.mode_of(folder), entries, saved)


def _save(path: Path, text: str, keep: int) -> list[inputs_file.ListedInput]:
    with records.locked(path.parent):
        before = _read(path)
        try:
            after, entries = inputs_file.add(before, text, keep)
        except AutoresearchError as error:
            raise AutoresearchError(f"{path} was left as it is: {error}") from None
        if after != before:
            if path.exists():
                check_writable(path, "")
            for draft in path.parent.glob(f".{path.name}.*.tmp"):  # left by a capture that was killed
                draft.unlink()
            write_text(path, after)
    return entries
