"""A run on a skill's instructions: its checks, and which search carries it out."""

import secrets
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autoresearch.config.options import RunOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Started
from autoresearch.core.files import check_writable
from autoresearch.core.journal import FORMAT_VERSION, Journal, first, last, read_events, started_here
from autoresearch.core.phrases import say
from autoresearch.core.protocol import Search
from autoresearch.core.skill_events import Baseline, SkillPlanned, SkillResult
from autoresearch.core.text import language_of, plain
from autoresearch.models.caller import Caller
from autoresearch.mutator import Edit
from autoresearch.skill import applying, forecast, run_folder
from autoresearch.skill.edits import editable_files
from autoresearch.skill.guards import size_limit
from autoresearch.skill.requirements import require_instructions, require_lasting_folder
from autoresearch.skill.run_folder import as_saved, saved_suite
from autoresearch.skill.search.budget import Caps
from autoresearch.skill.search.carried import CarriedSearch
from autoresearch.skill.search.evidence import earlier_evidence, subject_of
from autoresearch.skill.search.lab import Assignment, open_lab
from autoresearch.skill.search.simple import SimpleSearch
from autoresearch.skill_loader import MAIN, Skill, Version, load_skill
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, load_suite


class SkillJob:
    kind = "skill"
    replays = True

    def __init__(
        self, options: RunOptions, checklist: Checklist | None = None, inputs: Sequence[Input] | None = None
    ) -> None:
        self.skill = live = load_skill(options.skill, options.skills_dir)
        if not options.dry_run:
            require_lasting_folder(live, options.lang or language_of(live.text))
        self.resumes = run_folder.run_to_resume(live, "body") if options.resume else None
        if self.resumes:
            self.assignment = _resumed(live, self.resumes, options, checklist, inputs)
        else:
            self.assignment = _new(live, load_suite(live.folder, options, checklist, inputs), options)
        self.options = self.assignment.options
        self.name, self.lang = live.name, self.assignment.lang
        self.temporary = self.options.dry_run
        self.models = list(forecast.models(self.assignment.suite, self.options).values())
        if self.options.apply != "never" and not self.temporary:
            for name in (MAIN, *self.assignment.editable):
                check_writable(live.folder / name)
        # Resuming writes the journal anew, so what it says of the earlier course is read now.
        self._events = read_events(self.resumes) if self.resumes else []
        self._last_cap = run_folder.saved_options(self.resumes).get("max_cost") if self.resumes else None
        self._foreign = bool(self.resumes and not started_here(self.resumes))

    @cached_property
    def home(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="autoresearch-")) if self.temporary else self.skill.evals

    def check(self, caller: Caller) -> None:
        forecast.check_cap(self.assignment.original, self.assignment.suite, self.options, caller)

    def begin(self, folder: Path) -> SkillPlanned:
        assignment = self.assignment
        if not self.temporary:
            applying.back_up(assignment.original.skill)
        run_folder.save_start(folder, assignment.original, assignment.suite)
        return SkillPlanned(
            size_limit=assignment.size_limit,
            earlier_attempts=assignment.earlier.proposals if assignment.earlier else 0,
            carried_edits=[edit.model_dump() for edit in assignment.carried],
            rejected_before=[edit.model_dump() for edit in assignment.rejected],
        )

    async def search(self, journal: Journal, caller: Caller) -> Search[Any, Any, Any]:
        from autoresearch.skill.search.pooled import PooledSearch  # nothing before this point needs NumPy

        assignment = self.assignment
        for line in forecast.describe(assignment.original, assignment.suite, self.options, caller, self.lang):
            journal.note(line)
        lab = await open_lab(assignment, journal, caller, self._caps(journal, caller))
        if assignment.carried:
            return CarriedSearch(lab)
        return PooledSearch(lab) if self.options.strategy == "pooled" else SimpleSearch(lab)

    def conclude(self, search: Any, journal: Journal) -> SkillResult:
        apply = "dry_run" if self.temporary else self.options.apply
        return run_folder.hand_over(journal, self.skill, self.assignment.original, search.best, apply)

    def _caps(self, journal: Journal, caller: Caller) -> Caps:
        """Of a resumed run. The user is told here, before anything is spent, if it cannot go on as it was."""
        caps, bill, assignment = Caps.load(journal.folder), caller.ledger.bill, self.assignment
        if self._foreign:
            journal.note(say(self.lang, "run_not_yours"))
        if self._events and first(self._events, Started).format_version < FORMAT_VERSION:
            baseline, caps = last(self._events, Baseline), Caps(lost=bill)
            each = baseline and baseline.spent / len(baseline.baseline["inputs"])
            dollars = forecast.likely_cost(assignment.original, assignment.suite, self.options, caller, each)
            dollars = max(0, min(dollars, self.options.max_cost - bill))
            journal.note(say(self.lang, "run_starts_anew", spent=bill, dollars=dollars))
        elif self._foreign:
            caps = Caps()
        else:
            caps = caps.after(bill, self._last_cap, self.options.max_cost)
        if self.resumes:
            caps.save(journal.folder)
        return caps


def _new(skill: Skill, suite: Suite, options: RunOptions) -> Assignment:
    require_instructions(skill, options.lang or suite.lang)
    applying.check_whole(skill)
    if options.seed is None:
        options = options.model_copy(update={"seed": secrets.randbits(32)})
    original = Version.of(skill, suite.sources)
    earlier = earlier_evidence(skill.evals, subject_of(original, suite))
    editable, rejected = editable_files(original, options.edit), applying.rejected_edits(skill)
    assignment = Assignment(
        original, suite, options, options.lang or suite.lang, _size_limit(skill), editable, earlier, [], rejected
    )
    waits_for_proof = options.strategy == "pooled" and options.apply != "always" and not options.dry_run
    if earlier and earlier.open and waits_for_proof and assignment.guards().allow_all(earlier.edits):
        return replace(assignment, carried=earlier.edits)
    return assignment


def _size_limit(skill: Skill) -> int:
    """Set by the original. A skill that a person has since grown past it sets a new one, which later runs keep."""
    backup = skill.evals / applying.BACKUP
    limits = [size_limit(applying.saved(skill, backup) if backup.exists() else skill.text)]
    limits += [first(read_events(run), SkillPlanned).size_limit for run in run_folder.runs_on(skill, "body")[-1:]]
    return max(limits) if len(plain(skill.text)) <= max(limits) else size_limit(skill.text)


def _resumed(
    live: Skill, run: Path, given: RunOptions, checklist: Checklist | None, inputs: Sequence[Input] | None
) -> Assignment:
    events = read_events(run)
    start, planned = first(events, Started), first(events, SkillPlanned)
    options, snapshot = run_folder.resumed_options(run, given), saved_suite(run)
    if start.format_version == 1:  # it had no other executor
        options = options.model_copy(update={"executor": "chat"})
    own = [item for entry in snapshot["inputs"] for item in entry.get("items", [])]
    if any(item.get("check") == "function" for item in snapshot["items"] + own):
        suite = load_suite(live.folder, options, checklist, inputs) if checklist or inputs else None
        if not suite or as_saved(suite) != snapshot:
            raise AutoresearchError("This run has Python checks. Resume it by `optimize`, with the same checklist.")
    else:
        suite = Suite.model_validate(snapshot)
    original = run_folder.saved_original(live, run)
    earlier = earlier_evidence(live.evals, subject_of(original, suite), run.name)
    carried, rejected = ([Edit(**each) for each in edits] for edits in (planned.carried_edits, planned.rejected_before))
    editable = editable_files(original, options.edit)
    return Assignment(original, suite, options, start.lang, planned.size_limit, editable, earlier, carried, rejected)
