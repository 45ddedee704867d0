"""Apply a run's proposal or a part of it, reject it, or go back. Whatever is refused writes nothing."""

from dataclasses import dataclass
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import new_run_id
from autoresearch.core.journal import Journal
from autoresearch.core.locks import lock_home
from autoresearch.core.phrases import say
from autoresearch.core.review_events import HARMFUL, Applied, Rejected, Undone
from autoresearch.mutator import Edit
from autoresearch.skill.review.advice import reason_against
from autoresearch.skill.review.changes import (
    Changes,
    check_changeable,
    diff_of,
    has_unfinished_write,
    is_current,
    is_written,
    keep_copies,
    take_back_unfinished,
    write_together,
)
from autoresearch.skill.review.facts import confirmation, listed
from autoresearch.skill.review.placing import Placement, placement
from autoresearch.skill.review.proposals import (
    BEFORE,
    PROPOSAL,
    Proposal,
    changes_between,
    command_for,
    find_proposal,
    proposals_of,
    save_proposal,
    saved,
)
from autoresearch.skill.review.undoing import BACKUP, way_back
from autoresearch.skill_loader import MAIN, Skill, Version

__all__ = ["BACKUP", "BEFORE", "PROPOSAL", "save_proposal", "saved"]


def version_diff(before: Version, after: Version) -> str:
    """Of every file that differs."""
    return diff_of(changes_between(before, after))


def back_up(skill: Skill) -> None:
    """Written once, and never replaced."""
    _back_up(skill, {MAIN: skill.text})


def check_whole(skill: Skill) -> None:
    """A run must not start from files that a killed command left half written."""
    if has_unfinished_write(skill):
        raise AutoresearchError(
            f"A command was killed while it wrote the files of {skill.name}. "
            f"`{command_for('undo', skill)}` puts them back, and `{command_for('apply', skill)}` writes the proposal."
        )


def write_result(run_folder: Path, skill: Skill) -> bool:
    """For a run, which holds the lock: write its saved proposal. Returns False if a file has changed meanwhile."""
    take_back_unfinished(skill)
    proposal = Proposal(skill, run_folder)
    changes = proposal.changes
    # The files are written already if the run was killed between writing them and recording that.
    if is_written(skill, changes):
        return True
    if not is_current(skill, proposal.texts):
        return False
    check_changeable(skill, changes)
    _back_up(skill, {name: change.before for name, change in changes.items()})
    write_together(skill, changes, "apply")
    return True


def apply_proposal(
    skill: Skill, run_id: str | None = None, only: list[int] | None = None, force: bool = False
) -> tuple[Proposal, Placement]:
    """Write the edits of a run's proposal (by default the newest) that fit: these, or all that are not rejected."""
    _repair(skill)
    proposal = find_proposal(skill, run_id)
    proposal.check_numbers(only or [])
    found = placement(proposal, only)
    _check_worth_applying(proposal, found)
    if found.changes and not force:
        _check_harmless(proposal)
    check_changeable(skill, found.changes)
    if not found.changes and proposal.writes:
        return proposal, found
    with lock_home(skill.evals):
        _check_current(skill, found.changes)
        _back_up(skill, {name: change.before for name, change in found.changes.items()})
        write_together(skill, found.changes, "apply")
        journal = Journal(proposal.folder)
        if set(proposal.rejected) & set(found.placed):
            rejected = sorted(set(proposal.rejected) - set(found.placed))
            journal.emit(Rejected(rejected_edits=rejected, dismissed=False, next_command=None))
        write = {"id": new_run_id(), "changes": found.changes or proposal.changes}
        journal.emit(Applied(applied_edits=None if found.as_tested else found.present, write=write))
    return proposal, found


def reject(skill: Skill, run_id: str | None = None, only: list[int] | None = None) -> tuple[Proposal, list[int]]:
    """Turn down these edits of a proposal, or all that are not applied. Returns the rounds that were turned down."""
    proposal = find_proposal(skill, run_id)
    proposal.check_numbers(only or [])
    numbers = only or sorted(proposal.edits.keys() - set(proposal.applied)) or list(proposal.edits)
    if applied := [number for number in numbers if number in proposal.applied]:
        raise AutoresearchError(
            f"Edit {listed(applied)} of run {proposal.folder.name} is applied. "
            f"`{command_for('undo', skill)}` takes it out; reject it then."
        )
    check_changeable(skill, {})
    rejected = sorted({*proposal.rejected, *numbers})
    dismissed = rejected == sorted(proposal.edits)
    command = None if dismissed else proposal.log.get("next_command")
    with lock_home(skill.evals):
        Journal(proposal.folder).emit(Rejected(rejected_edits=rejected, dismissed=dismissed, next_command=command))
    return proposal, numbers


def rejected_edits(skill: Skill) -> list[Edit]:
    """What the user has turned down, in any run."""
    fields = ("target_item", "mutation_type", "old_text", "new_text", "file")
    rounds = (each.edits[number] for each in proposals_of(skill) for number in each.rejected if number in each.edits)
    return [Edit(description=row["mutation_description"], **{name: row[name] for name in fields}) for row in rounds]


@dataclass(frozen=True)
class Restored:
    changes: Changes
    copies: list[Path]
    """Of the texts that were replaced."""


def undo(skill: Skill, run_id: str | None = None, original: bool = False, force: bool = False) -> Restored:
    """Go back to before the last applying, to before a named run, or to the original."""
    if run_id and original:
        raise AutoresearchError("Give --run or --original, not both.")
    unfinished, taken_back = _repair(skill)
    if unfinished == "apply" and not (run_id or original):
        return Restored(taken_back, [])
    way = way_back(skill, run_id, original)
    if way.edited_by_hand and not force:
        raise AutoresearchError(
            f"{skill.folder / way.edited_by_hand[0]} has been edited by hand, and going back would take that edit "
            f"out too. `{command_for('undo', skill)}` does so with --force, and keeps a copy."
        )
    check_changeable(skill, way.changes)
    with lock_home(skill.evals):
        _check_current(skill, way.changes)
        stem = skill.evals / "runs" / f"replaced-{new_run_id()}"
        keep_copies(skill, stem, {name: change.before for name, change in way.changes.items()})
        write_together(skill, way.changes, "undo")
        for write in reversed(way.writes):
            earlier = Proposal(skill, write.folder).writes[:-1]
            Journal(write.folder).emit(Undone(undone=not earlier, applied_edits=earlier[-1].edits if earlier else None))
    return Restored(way.changes, [path for path in (stem.with_suffix(".md"), stem) if path.exists()])


def _back_up(skill: Skill, texts: dict[str, str | None]) -> None:
    keep_copies(skill, (skill.evals / BACKUP).with_suffix(""), texts)


def _repair(skill: Skill) -> tuple[str, Changes]:
    if not has_unfinished_write(skill):
        return "", {}
    check_changeable(skill, {})
    with lock_home(skill.evals):
        return take_back_unfinished(skill)


def _check_current(skill: Skill, changes: Changes) -> None:
    if not is_current(skill, changes):
        raise AutoresearchError(f"A file of {skill.name} changed just now. Try again.")


def _check_harmless(proposal: Proposal) -> None:
    if (test := confirmation(proposal.log)) and test["outcome"] in HARMFUL:
        lang = proposal.log["lang"]
        raise AutoresearchError(say(lang, "review_needs_force", reason=reason_against(lang, test)))


def _check_worth_applying(proposal: Proposal, found: Placement) -> None:
    run = proposal.folder.name
    if not found.placed and not found.misfits:
        raise AutoresearchError(
            f"The proposal of run {run} was rejected. To take its edits all the same, add "
            f"--only {listed(proposal.edits)}."
        )
    if found.misfits and not found.changes:
        raise AutoresearchError(
            f"Edit {listed(found.misfits)} of run {run} does not fit: the passage that it changes is not in "
            f"{proposal.skill.name} as the run had it. Start a new run, or take what you want from "
            f"{proposal.folder / PROPOSAL}."
        )
    if not found.changes and not found.as_tested:
        raise AutoresearchError(f"{proposal.skill.name} already has edit {listed(found.placed)} of run {run}.")
