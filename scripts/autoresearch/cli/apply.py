"""`autoresearch apply` and `autoresearch undo`."""

from pathlib import Path

from autoresearch.core.text import printable
from autoresearch.skill import applying
from autoresearch.skill_loader import load_skill


def apply(skill: str, *, run: str | None = None, skills_dir: Path | None = None) -> None:
    """Write a saved proposal to SKILL.md.

    Args:
        skill: The skill's name, or the path of its folder.
        run: The run whose proposal to take. By default the newest that has one.
        skills_dir: Where skills are.
    """
    before = load_skill(skill, skills_dir)
    folder = applying.apply_proposal(before, run)
    print(printable(applying.diff(before.text, load_skill(skill, skills_dir).text)))
    print(f"{before.path} has the proposal of run {folder.name}. `autoresearch undo` takes it back.")


def undo(
    skill: str, *, run: str | None = None, original: bool = False, force: bool = False, skills_dir: Path | None = None
) -> None:
    """Go back one run, to before a named run, or to the original.

    Args:
        skill: The skill's name, or the path of its folder.
        run: Go back to the text as it stood before this run.
        original: Go back to evals/backup-original.md.
        force: Go back even if that takes out an edit made by hand since.
        skills_dir: Where skills are.
    """
    before = load_skill(skill, skills_dir)
    copy = applying.undo(before, run, original, force)
    print(printable(applying.diff(before.text, load_skill(skill, skills_dir).text)))
    print(f"{before.path} is restored. The text that it had is in {copy}.")
