"""Changes to a skill's files, and the only way in which those files are written: all of them, or none."""

import difflib
import glob
import json
import re
import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from autoresearch.config.skill_places import in_plugin_cache
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, check_writable, inside, read_text, write_text
from autoresearch.core.text import plain
from autoresearch.skill_loader import MAIN, Skill, is_part_of_skill

UNDER_WAY = "runs/writing.json"
"""In evals/, for as long as a write of several files lasts."""


class Change(NamedTuple):
    """A file's whole text. None stands for no file."""

    before: str | None
    after: str


Changes = dict[str, Change]
"""By the file's path in the skill's folder."""


def stored_changes(stored: Any, source: Path) -> Changes:
    """From the form that JSON gives them."""
    try:
        changes = {name: Change(*texts) for name, texts in stored.items()}
        for name, change in changes.items():
            (name + (change.before or "") + change.after).encode()
    except AttributeError, TypeError, ValueError:
        raise AutoresearchError(f"{source} is damaged. Restore it, or remove it.") from None
    return changes


def read_json(skill: Skill, path: Path) -> Any:
    try:
        return json.loads(read_text(inside(skill.folder, path)))
    except ValueError, RecursionError:
        raise AutoresearchError(f"{path} is damaged. Restore it, or remove it.") from None


def diff(before: str, after: str, name: str = MAIN) -> str:
    old, new = (re.findall(r".*\n", plain(text).removesuffix("\n") + "\n") for text in (before, after))
    return "".join(difflib.unified_diff(old, new, f"{name} (before)", f"{name} (after)", n=2))


def diff_of(changes: Changes) -> str:
    return "".join(diff(before or "", after, name) for name, (before, after) in changes.items())


def path_of(skill: Skill, name: str) -> Path:
    """Where a file of the skill really is. The name comes from a run's folder, which anyone may have made."""
    if name == MAIN:
        return skill.path.resolve()
    root = path = skill.folder.resolve()
    if "\0" not in name:
        for part in PurePosixPath(name).parts:
            # A snapshot names its files in composed letters, and the disk may not.
            entries = path.iterdir() if path.is_dir() and not (path / part).exists() else ()
            path = next((entry for entry in entries if plain(entry.name) == part), path / part)
        path = path.resolve()
    if root not in path.parents or not is_part_of_skill(path.relative_to(root).parts):
        raise AutoresearchError(f"{name!r} is not one of the files in {skill.folder} that an edit may change.")
    return path


def live_text(skill: Skill, name: str) -> str | None:
    path = path_of(skill, name)
    return read_text(path, encoding="utf-8") if path.exists() else None


def check_changeable(skill: Skill, changes: Changes) -> None:
    for path in (skill.folder, *(path_of(skill, name) for name in changes)):
        if in_plugin_cache(path):
            raise AutoresearchError(
                f"{path} is in a plugin's cache, which the next update replaces. Work on a copy, or on its source."
            )
        if path.is_file():
            check_writable(path, "")


def is_current(skill: Skill, changes: Changes) -> bool:
    """Whether each file still reads as before its change."""
    paths = {name: path_of(skill, name) for name in changes}
    found = {name: path.read_bytes() if path.is_file() else None for name, path in paths.items()}
    return found == {name: None if before is None else before.encode() for name, (before, _) in changes.items()}


def is_written(skill: Skill, changes: Changes) -> bool:
    """Whether each file reads as after its change."""
    return is_current(skill, {name: Change(after, after) for name, (_, after) in changes.items()})


def keep_copies(skill: Skill, stem: Path, texts: Mapping[str, str | None]) -> None:
    """SKILL.md goes to STEM.md and any other file below STEM/. A copy that is there already is never replaced."""
    for name, text in texts.items():
        source = path_of(skill, name)
        copy = inside(skill.evals, stem.with_suffix(".md") if name == MAIN else inside(stem, stem / name))
        if text is not None and not copy.exists():
            copy.parent.mkdir(parents=True, exist_ok=True)
            write_text(copy, text, stat.S_IMODE(source.stat().st_mode) & 0o666 | PRIVATE)


def write_together(skill: Skill, changes: Changes, command: str) -> None:
    """After a failure every file is as it was. After a kill, `take_back_unfinished` makes it so."""
    record = inside(skill.evals, skill.evals / UNDER_WAY)
    if len(changes) > 1:
        write_text(record, json.dumps({"command": command, "changes": changes}), PRIVATE)
    try:
        for name, change in changes.items():
            _put(skill, name, change.after)
    except BaseException:
        take_back_unfinished(skill)
        raise
    record.unlink(missing_ok=True)


def has_unfinished_write(skill: Skill) -> bool:
    return (skill.evals / UNDER_WAY).exists()


def take_back_unfinished(skill: Skill) -> tuple[str, Changes]:
    """Put back what a write that was cut short had written. Returns that write's command, and what is changed now."""
    if not has_unfinished_write(skill):
        return "", {}
    path = skill.evals / UNDER_WAY
    record = read_json(skill, path)
    changes = stored_changes(record.get("changes") if isinstance(record, dict) else None, path)
    check_changeable(skill, changes)
    back = {
        name: Change(after, before)
        for name, (before, after) in changes.items()
        if before is not None and live_text(skill, name) == after
    }
    for name, change in back.items():
        _put(skill, name, change.after)
    for file in (path_of(skill, name) for name in changes):
        for draft in file.parent.glob(f".{glob.escape(file.name)}.{'[0-9a-f]' * 8}.tmp"):  # left by `write_text`
            draft.unlink()
    path.unlink()
    return str(record.get("command")), back


def _put(skill: Skill, name: str, text: str) -> None:
    path = path_of(skill, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text)
