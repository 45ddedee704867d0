"""`autoresearch apply`, `autoresearch reject` and `autoresearch undo`."""

import re
from pathlib import Path

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of, printable
from autoresearch.skill import applying
from autoresearch.skill.review import summaries
from autoresearch.skill.review.changes import diff_of
from autoresearch.skill_loader import load_skill


def apply(
    skill: str, *, only: str | None = None, run: str | None = None, force: bool = False, skills_dir: Path | None = None
) -> None:
    """Write a saved proposal, or some of its edits, to the skill.

    Args:
        skill: The skill's name, or the path of its folder.
        only: The edits to take, by their rounds, such as 2,5. By default all that you have not rejected.
        run: The run whose proposal to take. By default the newest that has one.
        force: Apply it even if the run found it harmful.
        skills_dir: Where skills are.
    """
    proposal, found = applying.apply_proposal(load_skill(skill, skills_dir), run, _rounds(only), force)
    print(printable("\n".join([diff_of(found.changes), *summaries.applied(proposal.log["lang"], proposal, found)])))


def reject(skill: str, *, only: str | None = None, run: str | None = None, skills_dir: Path | None = None) -> None:
    """Turn down a saved proposal, or some of its edits. Later runs do not propose them again.

    Args:
        skill: The skill's name, or the path of its folder.
        only: The edits to turn down, by their rounds, such as 2,5. By default all that are not applied.
        run: The run whose proposal is meant. By default the newest that has one.
        skills_dir: Where skills are.
    """
    proposal, numbers = applying.reject(load_skill(skill, skills_dir), run, _rounds(only))
    print(printable("\n".join(summaries.rejected(proposal.log["lang"], proposal, numbers))))


def undo(
    skill: str, *, run: str | None = None, original: bool = False, force: bool = False, skills_dir: Path | None = None
) -> None:
    """Take back what was applied last, or go back to before a named run or to the original.

    Args:
        skill: The skill's name, or the path of its folder.
        run: Go back to the skill as it stood before this run changed it.
        original: Go back to evals/backup-original.md, and to the backups of any other files.
        force: Go back even if that takes out an edit made by hand.
        skills_dir: Where skills are.
    """
    found = load_skill(skill, skills_dir)
    restored = applying.undo(found, run, original, force)
    lang = settings.load().get("lang") or language_of(found.body)
    lines = [diff_of(restored.changes), say(lang, "review_restored", folder=found.folder)]
    lines += [say(lang, "review_copy", path=path) for path in restored.copies]
    print(printable("\n".join(lines)))


def _rounds(text: str | None) -> list[int] | None:
    if text is None:
        return None
    if not re.fullmatch(r"\s*[0-9]{1,9}(\s*,\s*[0-9]{1,9})*\s*,?\s*", text):
        raise AutoresearchError(f"--only takes the numbers of rounds, such as 2,5, and not {text!r}.")
    return sorted({int(number) for number in re.findall("[0-9]+", text)})
