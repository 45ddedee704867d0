"""The versions of a skill that its runs hold, and the only ways in which SKILL.md is written."""

import difflib
import re
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside, new_run_id, write_text
from autoresearch.core.journal import Journal, find_run, last, read_events, run_folders
from autoresearch.core.locks import lock_home
from autoresearch.core.review_events import Applied, Undone
from autoresearch.core.text import plain
from autoresearch.skill_loader import Skill, read_skill_file, replace_skill

BACKUP, BEFORE, PROPOSAL = "backup-original.md", "before.md", "proposal.md"


def diff(before: str, after: str) -> str:
    old, new = (re.findall(r".*\n", plain(text).removesuffix("\n") + "\n") for text in (before, after))
    return "".join(difflib.unified_diff(old, new, "SKILL.md (before)", "SKILL.md (after)", n=2))


def saved(skill: Skill, path: Path) -> str:
    return read_skill_file(inside(skill.folder, path))


def back_up(skill: Skill) -> None:
    """Written once, and never replaced."""
    if not (skill.evals / BACKUP).exists():
        write_text(skill.evals / BACKUP, skill.text)


def is_applied(folder: Path) -> bool:
    return isinstance(last(read_events(folder), Applied, Undone), Applied)


def apply_proposal(skill: Skill, run_id: str | None = None) -> Path:
    """Write a run's proposal (by default the newest) to SKILL.md. Returns the run's folder."""
    with lock_home(skill.evals):
        folders = [find_run(skill.evals, run_id)] if run_id else run_folders(skill.evals)
        folder = next((each for each in reversed(folders) if (each / PROPOSAL).exists()), None)
        if folder is None:
            raise AutoresearchError(f"{skill.name} has no saved proposal. `autoresearch run` makes one.")
        proposal = saved(skill, folder / PROPOSAL)
        if skill.text != proposal:
            back_up(skill)
            if not replace_skill(skill.path, saved(skill, folder / BEFORE), proposal):
                raise AutoresearchError(
                    f"{skill.path} has changed since run {folder.name}, and applying would lose that change. "
                    f"Start a new run, or take what you want from {folder / PROPOSAL}."
                )
        Journal(folder).emit(Applied())
        return folder


def undo(skill: Skill, run_id: str | None = None, original: bool = False, force: bool = False) -> Path:
    """Go back to before the last applied run, to before a named run, or to the original.

    Returns the path of a copy of the text that was replaced.
    """
    if run_id and original:
        raise AutoresearchError("Give --run or --original, not both.")
    with lock_home(skill.evals):
        folders = run_folders(skill.evals)
        applied = [folder for folder in folders if is_applied(folder)]
        if original and (skill.evals / BACKUP).exists():
            source, undone = skill.evals / BACKUP, applied
        elif run_id or (applied and not original):
            start = find_run(skill.evals, run_id) if run_id else applied[-1]
            source, undone = start / BEFORE, [folder for folder in applied if folder >= start]
        else:
            raise AutoresearchError(f"No run has changed {skill.path}, so there is nothing to undo.")
        text = saved(skill, source)
        # Going back one run must take out only that run's edits. Going further back is asked for by name.
        sources = folders if run_id or original else undone
        ours = [text, *(saved(skill, each / PROPOSAL) for each in sources if (each / PROPOSAL).exists())]
        if skill.text not in ours and not force:
            raise AutoresearchError(
                f"{skill.path} was edited after the last run, and going back would take that edit out too. "
                "Add --force to do so; a copy is kept."
            )
        copy = skill.evals / "runs" / f"replaced-{new_run_id()}.md"
        write_text(copy, skill.text)
        if not replace_skill(skill.path, skill.text, text):
            raise AutoresearchError(f"{skill.path} changed just now. Try again.")
        for folder in undone:
            Journal(folder).emit(Undone())
        return copy
