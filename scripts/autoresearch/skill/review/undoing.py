"""Work out what going back would write, and whether that would take out an edit made by hand."""

from dataclasses import dataclass

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.journal import find_run
from autoresearch.skill.review.changes import Change, Changes, live_text
from autoresearch.skill.review.proposals import BEFORE, Write, proposals_of, saved
from autoresearch.skill_loader import MAIN, Skill

BACKUP = "backup-original.md"


@dataclass(frozen=True)
class WayBack:
    changes: Changes
    writes: list[Write]
    """Those that it undoes, oldest first."""
    edited_by_hand: list[str]
    """The files that would lose something that no run wrote."""


def way_back(skill: Skill, run_id: str | None, original: bool) -> WayBack:
    proposals = proposals_of(skill)
    writes = sorted((write for each in proposals for write in each.writes), key=lambda write: write.id)
    if original and (skill.evals / BACKUP).exists():
        goal = _backups(skill)
    elif run_id:
        folder = find_run(skill.evals, run_id)
        own = [write.id for write in writes if write.folder == folder]
        writes = [write for write in writes if write.id >= (own[0] if own else folder.name)]
        goal = _texts_before(writes) | ({} if own else {MAIN: saved(skill, folder / BEFORE)})
    elif writes and not original:
        writes = writes[-1:]
        goal = _texts_before(writes)
    else:
        raise AutoresearchError(f"No run has changed {skill.path}, so there is nothing to undo.")
    # Going back one step must take out only that step's edits. Going further back is asked for by name.
    ours = [each.changes for each in (writes + proposals if run_id or original else writes)]
    changes = {name: Change(live, text) for name, text in goal.items() if (live := live_text(skill, name)) != text}
    by_hand = [
        name for name, change in changes.items() if not _leads_back(change, [c[name] for c in ours if name in c])
    ]
    return WayBack(changes, writes, by_hand)


def _backups(skill: Skill) -> dict[str, str]:
    folder = (skill.evals / BACKUP).with_suffix("")
    others = {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*")) if path.is_file()}
    return {name: saved(skill, path) for name, path in ({MAIN: skill.evals / BACKUP} | others).items()}


def _texts_before(writes: list[Write]) -> dict[str, str]:
    """Each file as the first of these writes to change it found it."""
    return {name: before or "" for write in reversed(writes) for name, (before, _) in write.changes.items()}


def _leads_back(change: Change, ours: list[Change]) -> bool:
    """Whether this change only reverses changes of ours."""
    reached = {change.before}
    while more := {before for before, after in ours if after in reached} - reached:
        reached |= more
    return change.after in reached
