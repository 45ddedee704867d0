"""A run on a skill: its checks, its snapshot, and the handing over of its result."""

import json
import secrets
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from autoresearch.config.options import RunOptions
from autoresearch.config.options.layers import flag
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Attached, Json, Started
from autoresearch.core.files import check_writable, read_text, write_text
from autoresearch.core.journal import Journal, first, last, read_events, run_folders, unfinished_run
from autoresearch.core.protocol import Search
from autoresearch.core.review_events import Applied
from autoresearch.core.skill_events import Confirmation, SkillPlanned, SkillResult
from autoresearch.core.text import plain
from autoresearch.models.caller import Caller
from autoresearch.skill import applying, forecast
from autoresearch.skill.guards import size_limit
from autoresearch.skill.search.lab import Assignment, open_lab
from autoresearch.skill.search.simple import SimpleSearch
from autoresearch.skill_loader import Skill, Version, load_skill, replace_skill
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, load_suite

SUITE, FILES = "suite.json", "files.zip"
FREE_ON_RESUME = {"skill", "skills_dir", "resume", "concurrency", "apply", "max_cost", "max_calls"}


class SkillJob:
    kind = "skill"
    replays = True

    def __init__(
        self, options: RunOptions, checklist: Checklist | None = None, inputs: Sequence[Input] | None = None
    ) -> None:
        self.skill = live = load_skill(options.skill, options.skills_dir)
        self.resumes = unfinished_run(live.evals) if options.resume else None
        if options.resume and not self.resumes:
            raise AutoresearchError(f"{live.name} has no unfinished run. Leave out --resume to start one.")
        if self.resumes:
            self.assignment = _resumed(live, self.resumes, options, checklist, inputs)
        else:
            self.assignment = _new(live, load_suite(live.folder, options, checklist, inputs), options)
        self.options = self.assignment.options
        self.name, self.lang = live.name, self.assignment.lang
        self.temporary = self.options.dry_run
        self.models = list(forecast.models(self.assignment.suite, self.options).values())
        if self.options.apply != "never" and not self.temporary:
            check_writable(live.path)

    @cached_property
    def home(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="autoresearch-")) if self.temporary else self.skill.evals

    def check(self, caller: Caller) -> None:
        forecast.check_cap(self.assignment.original, self.assignment.suite, self.options, caller)

    def begin(self, folder: Path) -> SkillPlanned:
        assignment = self.assignment
        if not self.temporary:
            applying.back_up(assignment.original.skill)
        write_text(folder / applying.BEFORE, assignment.original.skill.text)
        write_text(folder / SUITE, json.dumps(as_saved(assignment.suite), ensure_ascii=False))
        assignment.original.save(folder / FILES)
        return SkillPlanned(size_limit=assignment.size_limit, earlier_attempts=assignment.earlier_attempts)

    async def search(self, journal: Journal, caller: Caller) -> Search[Any, Any, Any]:
        from autoresearch.skill.search.pooled import PooledSearch  # nothing before this point needs NumPy

        for line in forecast.describe(self.assignment.original, self.assignment.suite, self.options, caller):
            journal.note(line)
        lab = await open_lab(self.assignment, journal, caller)
        return PooledSearch(lab) if self.options.strategy == "pooled" else SimpleSearch(lab)

    def conclude(self, search: Any, journal: Journal) -> SkillResult:
        before = self.assignment.original.skill
        after = search.best.skill.text
        confirmation = tested.confirmation if (tested := last(journal.events, Confirmation)) else {}
        confirmed = confirmation.get("outcome") == "confirmed"
        proposal = journal.folder / applying.PROPOSAL if after != before.text else None
        if proposal:
            write_text(proposal, after)
        if self.temporary or not proposal:
            outcome = "dry_run" if self.temporary else "no_change"
        elif self.options.apply == "always" or (self.options.apply == "confirmed" and confirmed):
            outcome = self._apply(journal, after)
        else:
            outcome = "proposed"
        apply = shlex.join(["autoresearch", "apply", str(before.folder), "--run", journal.folder.name])
        facts: Json = {"outcome": outcome, "applied": outcome == "applied", "proposal": proposal and str(proposal)}
        interval = [confirmation["low"], confirmation["high"]] if "low" in confirmation else None
        return SkillResult(
            **facts,
            diff=applying.diff(before.text, after),
            next_command=apply if outcome == "proposed" else None,
            summary=facts | {"confirmed": confirmed, "gain": confirmation.get("gain"), "interval": interval},
        )

    def _apply(self, journal: Journal, text: str) -> str:
        path = self.skill.path
        # The text is already there if the run was killed between writing it and recording that.
        if not replace_skill(path, self.assignment.original.skill.text, text) and self.skill.text != text:
            return "changed_meanwhile"
        journal.emit(Applied())
        return "applied"


def _new(skill: Skill, suite: Suite, options: RunOptions) -> Assignment:
    if not skill.body.strip():
        raise AutoresearchError(f"{skill.path} has no instructions to improve. Write a first draft in it.")
    if options.seed is None:
        options = options.model_copy(update={"seed": secrets.randbits(32)})
    lang = options.lang or suite.lang
    return Assignment(Version.of(skill), suite, options, lang, _size_limit(skill), sum(_attempts(skill, suite)))


def _size_limit(skill: Skill) -> int:
    """Set by the original. A skill that a person has since grown past it sets a new one, which later runs keep."""
    backup = skill.evals / applying.BACKUP
    limits = [size_limit(applying.saved(skill, backup) if backup.exists() else skill.text)]
    limits += [first(read_events(folder), SkillPlanned).size_limit for folder in run_folders(skill.evals)[-1:]]
    return max(limits) if len(plain(skill.text)) <= max(limits) else size_limit(skill.text)


def _attempts(skill: Skill, suite: Suite) -> Iterator[bool]:
    """For each earlier run on this text and checklist, whether it tested a result. They share the test's level."""
    items = as_saved(suite)["items"]
    for folder in run_folders(skill.evals):
        if applying.saved(skill, folder / applying.BEFORE) == skill.text and saved_suite(folder)["items"] == items:
            yield any(isinstance(each, Confirmation) and each.confirmation["pairs"] for each in read_events(folder))


def as_saved(suite: Suite) -> Json:
    """A suite in the form that a run keeps it in, and that `saved_suite` gives back."""
    return suite.model_dump(mode="json", exclude_defaults=True)


def saved_suite(folder: Path) -> Json:
    return json.loads(read_text(folder / SUITE))


def _resumed(
    live: Skill, folder: Path, given: RunOptions, checklist: Checklist | None, inputs: Sequence[Input] | None
) -> Assignment:
    events = read_events(folder)
    start, planned = first(events, Started), first(events, SkillPlanned)
    stored = (last(events, Attached) or start).options
    asked = given.model_dump(mode="json", include=set(given.given))
    for name in sorted(asked.keys() - FREE_ON_RESUME):
        if asked[name] != stored.get(name):
            raise AutoresearchError(
                f"Run {folder.name} was started with another {flag(name)}. "
                "Leave that option out to resume it, or leave out --resume to start anew."
            )
    options = RunOptions(**stored | asked)
    snapshot = saved_suite(folder)
    own = [item for entry in snapshot["inputs"] for item in entry.get("items", [])]
    if any(item.get("check") == "function" for item in snapshot["items"] + own):
        suite = load_suite(live.folder, options, checklist, inputs) if checklist or inputs else None
        if not suite or as_saved(suite) != snapshot:
            raise AutoresearchError("This run has Python checks. Resume it by `optimize`, with the same checklist.")
    else:
        suite = Suite.model_validate(snapshot)
    skill = Skill.of(live.folder, applying.saved(live, folder / applying.BEFORE))
    original = Version.load(skill, folder / FILES) if (folder / FILES).exists() else Version.of(skill)
    return Assignment(original, suite, options, start.lang, planned.size_limit, planned.earlier_attempts)
