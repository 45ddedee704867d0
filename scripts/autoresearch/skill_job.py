"""A run on a skill: its checks, its snapshot, and the handing over of its result."""

import json
import secrets
import shlex
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from autoresearch import changelog, versions
from autoresearch.errors import AutoresearchError
from autoresearch.evals.checklist import Checklist
from autoresearch.evals.inputs import Input
from autoresearch.evals.suite import Suite, load_suite
from autoresearch.files import read_text, write_text
from autoresearch.guards import size_limit
from autoresearch.journal import read_events, run_folders, unfinished_run
from autoresearch.models.base import Json
from autoresearch.models.caller import Caller
from autoresearch.options import RunOptions
from autoresearch.options.base import flag
from autoresearch.protocol import Run, Search
from autoresearch.search import plan
from autoresearch.search.base import Task
from autoresearch.search.simple import SimpleSearch
from autoresearch.skill_loader import Skill, check_writable, load_skill, plain, replace_skill

SUITE = "suite.json"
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
            self.task = _resumed(live, self.resumes, options, checklist, inputs)
        else:
            self.task = _new(live, load_suite(live.folder, options, checklist, inputs), options)
        self.options = self.task.options
        self.name, self.lang = live.name, self.task.lang
        self.temporary = self.options.dry_run
        self.models = list(plan.models(self.task.suite, self.options).values())
        if self.options.apply != "never" and not self.temporary:
            check_writable(live.path)

    @cached_property
    def home(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="autoresearch-")) if self.temporary else self.skill.evals

    def check(self, caller: Caller) -> None:
        plan.check_cap(self.task.skill, self.task.suite, self.options, caller)

    def begin(self, folder: Path) -> Json:
        task = self.task
        if not self.temporary:
            versions.back_up(task.skill)
        write_text(folder / versions.BEFORE, task.skill.text)
        write_text(folder / SUITE, json.dumps(as_saved(task.suite), ensure_ascii=False))
        return {"size_limit": task.size_limit, "earlier_attempts": task.earlier_attempts, "confirmation": None}

    def search(self, run: Run) -> Search[Any, Any]:
        from autoresearch.search.pooled import PooledSearch  # nothing before this point needs NumPy

        self._search = (PooledSearch if self.options.strategy == "pooled" else SimpleSearch)(self.task, run)
        return self._search

    def conclude(self, run: Run) -> Json:
        before = self.task.skill
        after = before.head + self._search.body
        confirmation = changelog.build(run.journal.events)["confirmation"] or {}
        confirmed = confirmation.get("outcome") == "confirmed"
        proposal = run.folder / versions.PROPOSAL if after != before.text else None
        if proposal:
            write_text(proposal, after)
        if self.temporary or not proposal:
            outcome = "dry_run" if self.temporary else "no_change"
        elif self.options.apply == "always" or (self.options.apply == "confirmed" and confirmed):
            outcome = self._apply(run, after)
        else:
            outcome = "proposed"
        apply = shlex.join(["autoresearch", "apply", str(before.folder), "--run", run.folder.name])
        facts = {"outcome": outcome, "applied": outcome == "applied", "proposal": proposal and str(proposal)}
        interval = [confirmation["low"], confirmation["high"]] if "low" in confirmation else None
        return facts | {
            "diff": versions.diff(before.text, after),
            "next_command": apply if outcome == "proposed" else None,
            "summary": facts | {"confirmed": confirmed, "gain": confirmation.get("gain"), "interval": interval},
        }

    def _apply(self, run: Run, text: str) -> str:
        path = self.skill.path
        # The text is already there if the run was killed between writing it and recording that.
        if not replace_skill(path, self.task.skill.text, text) and self.skill.text != text:
            return "changed_meanwhile"
        run.journal.emit("applied")
        return "applied"


def _new(skill: Skill, suite: Suite, options: RunOptions) -> Task:
    if not skill.body.strip():
        raise AutoresearchError(f"{skill.path} has no instructions to improve. Write a first draft in it.")
    if options.seed is None:
        options = options.model_copy(update={"seed": secrets.randbits(32)})
    return Task(skill, suite, options, options.lang or suite.lang, _size_limit(skill), sum(_attempts(skill, suite)))


def _size_limit(skill: Skill) -> int:
    """Set by the original. A skill that a person has since grown past it sets a new one, which later runs keep."""
    backup = skill.evals / versions.BACKUP
    limits = [size_limit(versions.saved(skill, backup) if backup.exists() else skill.text)]
    limits += [read_events(folder)[0]["facts"]["size_limit"] for folder in run_folders(skill.evals)[-1:]]
    return max(limits) if len(plain(skill.text)) <= max(limits) else size_limit(skill.text)


def _attempts(skill: Skill, suite: Suite) -> Iterator[bool]:
    """For each earlier run on this text and checklist, whether it tested a result. They share one error allowance."""
    items = as_saved(suite)["items"]
    for folder in run_folders(skill.evals):
        if versions.saved(skill, folder / versions.BEFORE) == skill.text and saved_suite(folder)["items"] == items:
            yield bool((changelog.load(folder)["confirmation"] or {}).get("pairs"))


def as_saved(suite: Suite) -> Json:
    """A suite in the form that a run keeps it in, and that `saved_suite` gives back."""
    return suite.model_dump(mode="json", exclude_defaults=True)


def saved_suite(folder: Path) -> Json:
    return json.loads(read_text(folder / SUITE))


def _resumed(
    live: Skill, folder: Path, given: RunOptions, checklist: Checklist | None, inputs: Sequence[Input] | None
) -> Task:
    start = changelog.load(folder)
    asked = given.model_dump(mode="json", include=set(given.given))
    for name in sorted(asked.keys() - FREE_ON_RESUME):
        if asked[name] != start["options"].get(name):
            raise AutoresearchError(
                f"Run {folder.name} was started with another {flag(name)}. "
                "Leave that option out to resume it, or leave out --resume to start anew."
            )
    options = RunOptions(**start["options"] | asked)
    snapshot = saved_suite(folder)
    own = [item for entry in snapshot["inputs"] for item in entry.get("items", [])]
    if any(item.get("check") == "function" for item in snapshot["items"] + own):
        suite = load_suite(live.folder, options, checklist, inputs) if checklist or inputs else None
        if not suite or as_saved(suite) != snapshot:
            raise AutoresearchError("This run has Python checks. Resume it by `optimize`, with the same checklist.")
    else:
        suite = Suite.model_validate(snapshot)
    skill = Skill.of(live.folder, versions.saved(live, folder / versions.BEFORE))
    return Task(skill, suite, options, start["lang"], start["size_limit"], start["earlier_attempts"])
