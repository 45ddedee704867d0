"""A version of a skill with edits in it."""

from collections.abc import Sequence

from pathspec import GitIgnoreSpec

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.patches import Patch, Refused, apply, locate
from autoresearch.core.text import plain
from autoresearch.mutator import Edit
from autoresearch.skill_loader import MAIN, Version
from autoresearch.suite.attachments import as_text


def place(version: Version, edit: Edit) -> Patch:
    """Raises `Refused`."""
    if plain(edit.old_text).split() == plain(edit.new_text).split():
        raise Refused("no_change")
    return locate(edit.file, version.text(edit.file), edit.old_text if edit.old_text.strip() else "", edit.new_text)


def edited(version: Version, patches: Sequence[Patch]) -> Version:
    for file in dict.fromkeys(patch.file for patch in patches):
        version = version.with_text(file, apply(version.text(file), [p for p in patches if p.file == file]))
    return version


def editable_files(version: Version, patterns: Sequence[str]) -> list[str]:
    """The text files, besides SKILL.md, that the patterns of --edit name."""
    found: dict[str, None] = {}
    for pattern in patterns:
        named = GitIgnoreSpec.from_lines([plain(pattern).removeprefix("./")]).match_files(version.files)
        texts = [str(name) for name in named if as_text(version.files[str(name)].content) is not None]
        if not texts and pattern != MAIN:
            raise AutoresearchError(
                f"--edit: no text file of {version.skill.folder} matches '{pattern}'. Give a path within it."
            )
        found |= dict.fromkeys(texts)
    return list(found)
