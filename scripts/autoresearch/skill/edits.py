"""A version of a skill with edits in it."""

from collections.abc import Sequence

from autoresearch.core.patches import Patch, Refused, apply, locate
from autoresearch.core.text import plain
from autoresearch.mutator import Edit
from autoresearch.skill_loader import Version


def place(version: Version, edit: Edit) -> Patch:
    """Raises `Refused`."""
    if plain(edit.old_text).split() == plain(edit.new_text).split():
        raise Refused("no_change")
    return locate(edit.file, version.text(edit.file), edit.old_text if edit.old_text.strip() else "", edit.new_text)


def edited(version: Version, patches: Sequence[Patch]) -> Version:
    for file in dict.fromkeys(patch.file for patch in patches):
        version = version.with_text(file, apply(version.text(file), [p for p in patches if p.file == file]))
    return version
