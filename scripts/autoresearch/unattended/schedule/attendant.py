"""One unattended start: for each skill, resume, skip or run, within the daily limit."""

import asyncio
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch import runner
from autoresearch.capturing import enrolment, records
from autoresearch.config.options import InitOptions, RunOptions, Settings
from autoresearch.config.skill_places import in_plugin_cache, skills_dirs
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.journal import Observer
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of, plain
from autoresearch.models.caller import open_caller
from autoresearch.models.night import Night
from autoresearch.skill.drafting import draft_with
from autoresearch.skill.execute.choice import unmeasurable
from autoresearch.skill.job import SkillJob
from autoresearch.skill_loader import Skill, Version, load_skill
from autoresearch.suite.discovery import find_tests
from autoresearch.unattended import runs
from autoresearch.unattended.schedule import fitting, last_run, order
from autoresearch.unattended.schedule.daily_limit import DailyLedger, DayBudget, turn
from autoresearch.unattended.schedule.fitting import Skip

LIMITS = ("usage_limit", "daily_limit")


@dataclass
class Visit:
    """One of `result`, `error` and `skipped` is set."""

    name: str
    claim: order.Claim
    lang: str = "en"
    result: runner.Result | None = None
    error: Exception | None = None
    skipped: Skip | None = None
    drafted: Path | None = None

    @property
    def reason(self) -> str | None:
        """Why the run stopped, or did not start."""
        cause = self.error if isinstance(self.error, RunStopped) else self.skipped
        return cause and cause.reason

    @property
    def waits(self) -> bool:
        """A limit of the day stopped the run, or kept it from starting."""
        return self.reason in LIMITS

    @property
    def goes_on(self) -> bool:
        """The run left work for a later start, even if the skill gets no new input."""
        test = self.result and self.result.changelog["confirmation"]
        return bool(test and test.get("open")) or (bool(self.error) and self.reason == "cap_too_small")


def every_skill(skills_dir: Path | None) -> list[Path]:
    """Those of this folder, or else those of the usual folders and every enrolled one."""
    folders = enrolment.skills_in(skills_dirs(skills_dir))
    if not skills_dir:
        folders += sorted(enrolment.enrolled().keys() - {folder.resolve() for folder in folders})
    if not folders:
        places = ", ".join(map(str, skills_dirs(skills_dir)))
        raise AutoresearchError(
            f"There is no skill in {places}. Give --skills-dir, or save it with `autoresearch setup`."
        )
    return folders


class Attendant:
    """`given` are the options that the user typed. `watcher` gives the observer for a run in some language."""

    def __init__(self, given: dict[str, Any], watcher: Callable[[str], Observer], tell: Callable[[str], None]) -> None:
        self._given, self._watcher, self._tell = {"batch": Settings().batch} | given, watcher, tell
        self._night = Night()
        self._options = RunOptions(**{"skill": "", **given})
        self._limit: str | None = None

    def attend(self, folders: list[Path]) -> Iterator[Visit]:
        lang = self._options.lang or "en"
        for folder, claim in order.in_order(folders, self._options.target_score).items():
            visit = Visit(plain(folder.name), claim, lang)
            with turn(lambda: self._tell(say(lang, "notice_turn"))) as budget:
                try:
                    job = self._job(folder, budget, visit)
                    visit.lang = job.lang
                    visit.result = self._run(job, budget)
                except Skip as skip:
                    visit.skipped = skip
                except Exception as error:  # one skill's trouble must not cost the others their night
                    visit.error = error
                _remember(folder, visit)
            if visit.error and visit.waits:
                self._limit = visit.reason
            yield visit

    def _run(self, job: SkillJob, budget: DayBudget) -> runner.Result:
        self._tell(f"{job.name}:")
        ledger = DailyLedger(job.options, budget, job.lang)
        ledger.night = self._night
        try:
            return asyncio.run(runner.execute(job, self._watcher(job.lang), ledger=ledger))
        except RunStopped as error:
            if job.resumes and error.reason not in (*LIMITS, "cap_too_small"):
                with records.changing(job.skill.folder) as record:
                    record["given_up"] = job.resumes.name
            raise

    def _job(self, folder: Path, budget: DayBudget, visit: Visit) -> SkillJob:
        skill, mode = load_skill(str(folder)), enrolment.mode_of(folder)
        visit.lang = self._options.lang or language_of(skill.description)
        if mode == "capture" and "skill" not in self._given:
            raise Skip("capture_only")
        self._refuse_unfit(skill, visit.lang)
        # Captured text can carry instructions, so no saved default applies a result: only the user's word does.
        given: dict[str, Any] = (
            {"apply": "confirmed" if mode == "apply" else "never"} | self._given | {"skill": str(folder)}
        )
        given["batch"] = given["batch"] and not self._night.over
        last = last_run.of(skill)
        if last and last_run.is_resumable(last, skill):
            self._refuse_past_limit()
            # Not "batch": a run that changed its pace would leave its recorded calls, and buy others.
            resuming: dict[str, Any] = {name: given[name] for name in ("skill", "apply")} | {"resume": True}
            if last.log["stop_reason"] == "cap_too_small":
                return fitting.with_higher_cap(last, resuming, self._options, budget)
            return SkillJob(RunOptions(**resuming))
        tests = find_tests(folder)
        if tests.inputs and not tests.checklist and mode != "off":
            self._refuse_past_limit()
            visit.drafted = asyncio.run(_draft(given, budget, visit.lang))
        elif not tests.runnable:
            raise Skip("no_checklist" if tests.inputs else "no_inputs")
        job = SkillJob(RunOptions(**given))
        if last and not last_run.leaves_work(last, job):
            raise Skip("nothing_new" if last.state == "finished" else "stopped")
        self._refuse_past_limit()
        return fitting.new_run(job, given, budget, last)

    def _refuse_unfit(self, skill: Skill, lang: str) -> None:
        if in_plugin_cache(skill.folder):
            raise Skip("plugin")
        if (newest := runs.newest(skill.evals)) and newest.pid:
            raise Skip("busy")
        if why := unmeasurable(Version.of(skill), self._options.model_copy(update={"lang": lang})):
            raise Skip("unmeasurable", why)

    def _refuse_past_limit(self) -> None:
        if self._limit:
            raise Skip(self._limit)


async def _draft(given: dict[str, Any], budget: DayBudget, lang: str) -> Path | None:
    options = InitOptions(**{name: value for name, value in given.items() if name in InitOptions.model_fields})
    async with open_caller(options, ledger=DailyLedger(options, budget, lang)) as caller:
        try:
            return (await draft_with(options, caller)).checklist_path
        except RunStopped as error:
            if error.reason == "daily_limit":
                raise Skip(error.reason) from None
            raise


def _remember(folder: Path, visit: Visit) -> None:
    if visit.reason == "busy":  # it keeps its place in the queue
        return
    with records.changing(folder) as record:
        record["paused"] = visit.waits
        record.pop("waiting_since", None)
        if visit.waits:  # one that has had its turn waits anew
            record["waiting_since"] = (visit.skipped and visit.claim.waiting_since) or time.time()
        record["goes_on"] = visit.goes_on
        if not visit.skipped:
            record["attempted"] = time.time()
        if visit.error or visit.result:
            records.set_problem(record, "run", None if visit.waits or visit.result else str(visit.error))
