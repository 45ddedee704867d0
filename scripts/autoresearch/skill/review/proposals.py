"""A run's saved proposal, and what has become of it."""

import json
import shlex
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autoresearch import changelog
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Event, Json
from autoresearch.core.files import PRIVATE, inside, run_folders, write_text
from autoresearch.core.journal import find_run, journal_path, read_events
from autoresearch.core.review_events import Applied, Undone
from autoresearch.skill.review.changes import Change, Changes, is_current, read_json, stored_changes
from autoresearch.skill.review.facts import listed
from autoresearch.skill_loader import MAIN, Skill, Version, read_skill_file

BEFORE, PROPOSAL, OTHER_FILES = "before.md", "proposal.md", "proposal-files.json"


def saved(skill: Skill, path: Path) -> str:
    return read_skill_file(inside(skill.folder, path))


def changes_between(before: Version, after: Version) -> Changes:
    changes = {MAIN: Change(before.skill.text, after.skill.text)} if before.skill.text != after.skill.text else {}
    changed = [name for name, file in after.files.items() if file != before.files[name]]
    return changes | {name: Change(before.text(name), after.text(name)) for name in changed}


def save_proposal(run_folder: Path, before: Version, after: Version) -> Path:
    """Returns the path of the proposed SKILL.md, which is written last: a proposal that has it is whole."""
    others = {name: change for name, change in changes_between(before, after).items() if name != MAIN}
    if others:
        write_text(run_folder / OTHER_FILES, json.dumps(others, ensure_ascii=False, indent=1), PRIVATE)
    else:
        (run_folder / OTHER_FILES).unlink(missing_ok=True)
    write_text(run_folder / BEFORE, before.skill.text)
    write_text(run_folder / PROPOSAL, after.skill.text)
    return run_folder / PROPOSAL


class Write(NamedTuple):
    """One applying of a proposal, or of a part of it. Ids are timestamps, as those of runs are."""

    id: str
    folder: Path
    changes: Changes
    edits: list[int] | None
    """As in `Applied`."""


@dataclass(frozen=True)
class Proposal:
    skill: Skill
    folder: Path
    """The run's."""

    @cached_property
    def events(self) -> list[Event]:
        return read_events(inside(self.skill.evals, journal_path(self.folder)).parent)

    @cached_property
    def log(self) -> changelog.Changelog:
        return changelog.build(self.events)

    @cached_property
    def texts(self) -> Changes:
        """Of the whole proposal, as it was tested. SKILL.md is there even if only other files change."""
        main = Change(*(saved(self.skill, self.folder / name) for name in (BEFORE, PROPOSAL)))
        path = self.folder / OTHER_FILES
        return {MAIN: main} | (stored_changes(read_json(self.skill, path), path) if path.exists() else {})

    @property
    def changes(self) -> Changes:
        return {name: change for name, change in self.texts.items() if change.before != change.after}

    @cached_property
    def edits(self) -> dict[int, Json]:
        """The kept rounds, by number."""
        return {entry["round_num"]: entry for entry in self.log["rounds"] if entry["decision"] == "kept"}

    @property
    def rejected(self) -> list[int]:
        return self.log.get("rejected_edits", [])

    @cached_property
    def writes(self) -> list[Write]:
        """Those that have not been undone, oldest first."""
        writes: list[Write] = []
        for event in self.events:
            if isinstance(event, Undone):
                writes = writes[:-1]
            elif isinstance(event, Applied) and event.write:
                changes = stored_changes(event.write.get("changes"), journal_path(self.folder))
                writes.append(Write(str(event.write.get("id")), self.folder, changes, event.applied_edits))
            elif isinstance(event, Applied) and not writes:
                writes.append(Write(self.folder.name, self.folder, self.changes, None))
        return writes

    @property
    def applied(self) -> list[int]:
        """The rounds whose edits were written, and have been taken back neither by `undo` nor by other means."""
        if not self.writes or is_current(self.skill, self.changes):
            return []
        return list(self.edits) if self.writes[-1].edits is None else self.writes[-1].edits

    @property
    def command(self) -> str:
        return command_for("apply", self.skill, "--run", self.folder.name)

    def check_numbers(self, numbers: list[int]) -> None:
        if unknown := [number for number in numbers if number not in self.edits]:
            raise AutoresearchError(
                f"The proposal of run {self.folder.name} has no edit {listed(unknown)}. "
                f"Its edits are {listed(self.edits)}, by their rounds in `autoresearch report`."
            )


def proposals_of(skill: Skill) -> list[Proposal]:
    """Oldest first."""
    return [Proposal(skill, folder) for folder in run_folders(skill.evals) if (folder / PROPOSAL).exists()]


def find_proposal(skill: Skill, run_id: str | None = None) -> Proposal:
    """That of this run, or the newest."""
    folder = find_run(skill.evals, run_id) if run_id else None
    found = [each for each in proposals_of(skill) if folder in (None, each.folder)]
    if not found:
        whose = f"Run {run_id}" if run_id else skill.name
        raise AutoresearchError(f"{whose} has no saved proposal. `autoresearch run` makes one.")
    return found[-1]


def command_for(verb: str, skill: Skill, *options: str) -> str:
    return shlex.join(["autoresearch", verb, str(skill.folder), *options])
