"""One unattended start: for each skill, resume, skip or run, within the daily limit."""

import asyncio
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch import runner
from autoresearch.capturing import enrolment, records
from autoresearch.config.options import InitOptions, RunOptions
from autoresearch.config.skill_places import skills_dirs
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.journal import Observer
from autoresearch.core.text import language_of, plain
from autoresearch.models.backends.claude_code import PREFIX as SUBSCRIPTION
from autoresearch.models.caller import Caller, open_caller
from autoresearch.skill import applying
from autoresearch.skill.drafting import draft_with
from autoresearch.skill.job import SkillJob, as_saved, saved_suite
from autoresearch.skill_loader import Skill, load_skill
from autoresearch.suite import CASES, CHECKLIST, INPUTS
from autoresearch.unattended import runs
from autoresearch.unattended.schedule.daily_limit import Allowance, DailyLedger, turn

LIMITS = ("usage_limit", "daily_limit")


@dataclass
class Visit:
    """One of `result`, `error` and `skipped` is set."""

    name: str
    lang: str = "en"
    result: runner.Result | None = None
    error: Exception | None = None
    skipped: str | None = None
    drafted: Path | None = None

    @property
    def limit(self) -> str | None:
        """The limit that stopped the run, or kept it from starting."""
        reason = self.error.reason if isinstance(self.error, RunStopped) else self.skipped
        return reason if reason in LIMITS else None


class Skip(Exception):
    """Its argument is the reason, a key of core/words/unattended.yaml after `skip_`."""


def every_skill(skills_dir: Path | None) -> list[Path]:
    """Those of this folder, or else those of the usual folders and every enrolled one. In the order to take them."""
    folders = enrolment.skills_in(skills_dirs(skills_dir))
    if not skills_dir:
        folders += sorted(enrolment.enrolled().keys() - {folder.resolve() for folder in folders})
    if not folders:
        places = ", ".join(map(str, skills_dirs(skills_dir)))
        raise AutoresearchError(
            f"There is no skill in {places}. Give --skills-dir, or save it with `autoresearch setup`."
        )
    return records.in_order(folders)


class Attendant:
    """`given` are the options that the user typed. `tell` gets a line for whoever watches."""

    def __init__(self, given: dict[str, Any], observer: Observer, tell: Callable[[str], None]) -> None:
        self._given, self._observer, self._tell = given, observer, tell
        self._limit: str | None = None

    def attend(self, folders: list[Path]) -> Iterator[Visit]:
        for folder in folders:
            visit = Visit(plain(folder.name))
            with turn(lambda: self._tell("Waiting for another unattended run to end.")) as allowance:
                try:
                    job = self._job(folder, allowance, visit)
                    visit.lang = job.lang
                    visit.result = self._run(job, allowance)
                except Skip as skip:
                    visit.skipped = skip.args[0]
                except Exception as error:  # one skill's trouble must not cost the others their night
                    visit.error = error
                _remember(folder, visit)
            if visit.error and visit.limit:
                self._limit = visit.limit
            yield visit

    def _run(self, job: SkillJob, allowance: Allowance) -> runner.Result:
        self._tell(f"{job.name}:")
        try:
            return asyncio.run(runner.execute(job, self._observer, ledger=DailyLedger(job.options, allowance)))
        except RunStopped as error:
            if job.resumes and error.reason not in LIMITS:
                with records.changing(job.skill.folder) as record:
                    record["given_up"] = job.resumes.name
            raise

    def _job(self, folder: Path, allowance: Allowance, visit: Visit) -> SkillJob:
        skill, mode = load_skill(str(folder)), enrolment.mode_of(folder)
        visit.lang = language_of(skill.description)
        if mode == "capture" and "skill" not in self._given:
            raise Skip("capture_only")
        # Captured text can carry instructions, so no saved default applies a result: only the user's word does.
        given: dict[str, Any] = (
            {"apply": "confirmed" if mode == "apply" else "never"} | self._given | {"skill": str(folder)}
        )
        last = runs.newest(skill.evals)
        if last and last.pid:
            raise Skip("busy")
        if last and _resumable(skill, last):
            self._refuse_past_limit()
            return SkillJob(RunOptions(skill=str(folder), apply=given["apply"], resume=True))
        has = {name: (skill.evals / name).exists() for name in (CHECKLIST, INPUTS, CASES)}
        if not has[INPUTS] and not has[CASES]:
            raise Skip("no_inputs")
        if has[INPUTS] and not has[CHECKLIST] and mode != "off":
            self._refuse_past_limit()
            visit.drafted = asyncio.run(_draft(given, allowance))
        elif not has[CHECKLIST] and not has[CASES]:
            raise Skip("no_checklist")
        job = SkillJob(RunOptions(**given))
        if last and not _has_news(job, last.folder):
            raise Skip("nothing_new" if last.state == "finished" else "stopped")
        self._refuse_past_limit()
        return _fitted(job, given, allowance)

    def _refuse_past_limit(self) -> None:
        if self._limit:
            raise Skip(self._limit)


def _resumable(skill: Skill, run: runs.RunView) -> bool:
    """Not one that the user stopped, that failed again when resumed, or whose SKILL.md has been edited since."""
    if not run.resumable or run.log["stop_reason"] == "interrupted":
        return False
    return records.of(skill.folder).get("given_up") != run.folder.name and _knows(run.folder, skill)


def _knows(run: Path, skill: Skill) -> bool:
    paths = (run / name for name in (applying.BEFORE, applying.PROPOSAL))
    return any(path.exists() and applying.saved(skill, path) == skill.text for path in paths)


def _has_news(job: SkillJob, run: Path) -> bool:
    """A new input, a changed checklist, or a SKILL.md that is neither what the run began with nor what it made."""
    then, now = saved_suite(run), as_saved(job.assignment.suite)

    def inputs(suite: dict[str, Any]) -> set[str]:
        return {json.dumps([entry["text"], entry.get("items")]) for entry in suite["inputs"]}

    return now["items"] != then["items"] or not inputs(now) <= inputs(then) or not _knows(run, job.skill)


def _fitted(job: SkillJob, given: dict[str, Any], allowance: Allowance) -> SkillJob:
    """The job under a cap that today can pay for, so that its search leaves enough for the confirmation."""

    def capped(dollars: float, calls: int) -> SkillJob:
        caps: dict[str, Any] = {"max_cost": min(job.options.max_cost, dollars)}
        if any(model.startswith(SUBSCRIPTION) for model in job.models):
            caps["max_calls"] = min(job.options.max_calls or calls, calls)
        fitted = SkillJob(RunOptions(**given | caps))
        fitted.check(Caller(fitted.options))
        return fitted

    try:
        return capped(*allowance.left)
    except AutoresearchError:
        try:
            capped(*allowance.limit)
        except AutoresearchError as error:  # no day would do, so waiting for tomorrow is no remedy
            error.add_note("The settings daily_cost and daily_calls cap an unattended run too.")
            raise error from None
        raise Skip("daily_limit") from None


async def _draft(given: dict[str, Any], allowance: Allowance) -> Path | None:
    options = InitOptions(**{name: value for name, value in given.items() if name in InitOptions.model_fields})
    async with open_caller(options, ledger=DailyLedger(options, allowance)) as caller:
        try:
            return (await draft_with(options, caller)).checklist_path
        except RunStopped as error:
            if error.reason == "daily_limit":
                raise Skip(error.reason) from None
            raise


def _remember(folder: Path, visit: Visit) -> None:
    with records.changing(folder) as record:
        record["paused"] = bool(visit.limit)
        if not visit.skipped:
            record["attempted"] = time.time()
        if visit.error or visit.result:
            records.set_problem(record, "run", None if visit.limit or visit.result else str(visit.error))
