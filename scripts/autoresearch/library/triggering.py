"""Measure, or tune, the descriptions of one skill or of all, under one cap."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from autoresearch import runner
from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.config.skill_places import all_skills, in_plugin_cache, skills_dirs
from autoresearch.core.errors import AutoresearchError, BudgetExhausted, RunStopped
from autoresearch.core.events import Json
from autoresearch.core.files import run_folders
from autoresearch.core.journal import Observer
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of
from autoresearch.models.backend import Backend, Refusal
from autoresearch.models.ledger import Ledger
from autoresearch.models.spending import billed_caller
from autoresearch.skill.trigger.checker import Checker, Triggering, confused_pairs
from autoresearch.skill.trigger.listing import Entry, Listing, listed_entry, skills_around
from autoresearch.skill.trigger.trigger_job import TriggerJob
from autoresearch.skill_loader import load_skill

MOST_EACH_WAY = 50
OF_ONE_SKILL = ("baseline", "bad_reply")
"""Reasons for a stop that need not meet the next skill."""
Tell = Callable[[str], None]


@dataclass
class TriggerReport:
    listing: Listing
    lang: str
    checked: list[Triggering] = field(default_factory=list)
    """The worst first. Of a skill that was then tuned, it is the measurement before."""
    tuned: dict[str, runner.Result] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)
    """The cap ran out before these."""
    in_plugins: list[str] = field(default_factory=list)
    """They need tuning, but lie in a plugin's cache."""
    failed: dict[str, str] = field(default_factory=dict)
    spent: float = 0.0
    calls: int = 0

    @property
    def summary(self) -> Json:
        """What `--json` prints. `recall` and `false_rate` are over all requests."""
        hits = [hit for each in self.checked for hit in each.hits]
        false_hits = [hit for each in self.checked for hit in each.false_hits]
        runs = {name: result.summary for name, result in self.tuned.items()}
        return {
            "recall": fmean(hits) if hits else None,
            "false_rate": fmean(false_hits) if false_hits else None,
            "skills": [each.summary | {"run": runs.get(each.name)} for each in self.checked],
            "confused": [pair._asdict() for pair in confused_pairs(self.checked)],
            "do_not_fit": sorted(self.listing.name_only),
            "cut_short": self.listing.cut_short,
            "list": {"characters": self.listing.full_size, "limit": self.listing.limit},
            "waiting": self.waiting,
            "in_plugins": self.in_plugins,
            "failed": self.failed,
            "spent": round(self.spent, 6),
        }


def tune_description(
    options: TriggerOptions, *, observer: Observer | None = None, backend: Backend | None = None
) -> runner.Result:
    """Improve the description of `options.skill`. `observer` gets each journal event."""
    return asyncio.run(runner.execute(TriggerJob(options), observer, backend))


def check_triggers(
    options: TriggerOptions, *, tell: Tell = lambda line: None, backend: Backend | None = None
) -> TriggerReport:
    """Measure `options.skill`, or every skill if that is empty. `tell` gets the likely cost first."""
    return asyncio.run(_check(options, tell, backend))


def tune_all(
    report: TriggerReport,
    options: TriggerOptions,
    observer_for: Callable[[str], Observer | None] = lambda lang: None,
    backend: Backend | None = None,
) -> None:
    """Tune the skills of the report that miss the target, with what is left of the cap, and add the runs to it.

    `observer_for` gives the observer of each run, from the run's language.
    """
    entries = {entry.name: entry for entry in report.listing.entries}
    weak = [entries[each.name] for each in report.checked if each.misses(options.target_score)]
    report.in_plugins = [entry.name for entry in weak if in_plugin_cache(entry.folder)]
    # Fewest runs first, so that one which no edit helps does not use up the cap every time.
    for entry in sorted((each for each in weak if each.name not in report.in_plugins), key=_earlier_runs):
        dollars, calls = options.max_cost - report.spent, options.max_calls and options.max_calls - report.calls
        if report.waiting or dollars <= 0 or calls == 0:
            report.waiting.append(entry.name)
            continue
        own = options.model_copy(update={"skill": str(entry.folder), "max_cost": dollars, "max_calls": calls})
        ledger = Ledger(dollars, calls)
        try:
            job = TriggerJob(own)
            report.tuned[entry.name] = asyncio.run(runner.execute(job, observer_for(job.lang), backend, ledger))
        except AutoresearchError as error:
            _note_failure(report, entry.name, error)
        finally:
            report.spent, report.calls = report.spent + ledger.bill, report.calls + ledger.count


async def _check(options: TriggerOptions, tell: Tell, backend: Backend | None) -> TriggerReport:
    listing, entries, unreadable = _listed(options)
    lang = options.lang or language_of(" ".join(entry.text for entry in entries))
    report = TriggerReport(listing, lang, failed=unreadable)
    async with billed_caller(options, backend) as caller:
        caller.lang, caller.tell = lang, tell
        await caller.check([options.model_execute, options.model_mutate])
        checker = Checker(caller, listing, options.model_execute, options.model_mutate, MOST_EACH_WAY)
        counts = {"count": len(entries), "listed": len(listing.entries)}
        dollars = sum(map(checker.likely_cost, entries))
        tell(say(report.lang, "trigger_checking", dollars=dollars, cap=options.max_cost, **counts))
        for entry in entries:
            if report.waiting:
                report.waiting.append(entry.name)
                continue
            try:
                report.checked.append(await checker.check(entry))
            except AutoresearchError as error:
                if options.skill:
                    raise
                _note_failure(report, entry.name, error)
        report.spent, report.calls = caller.ledger.bill, caller.ledger.count
    report.checked.sort(key=lambda each: each.score)
    return report


def _listed(options: TriggerOptions) -> tuple[Listing, list[Entry], dict[str, str]]:
    """The list, the skills on it to measure, and why others could not be read."""
    if options.skill:
        skill = load_skill(options.skill, options.skills_dir)
        listing = Listing.of(skills_around([skill.folder], options.skills_dir), options.list_characters)
        return listing, [listed_entry(listing, skill)], {}
    skills, unreadable = all_skills(options.skills_dir), {}
    listing = Listing.of(skills, options.list_characters)
    if not listing.entries:
        places = ", ".join(map(str, skills_dirs(options.skills_dir)))
        raise AutoresearchError(f"There is no skill that a model may choose in {places}. Give --skills-dir.")
    for found in (each for each in skills if not listing.find(each.folder)):
        try:
            load_skill(str(found.folder))
        except AutoresearchError as error:
            unreadable[found.name] = str(error)
    return listing, sorted(listing.entries, key=lambda entry: -entry.uses), unreadable


def _earlier_runs(entry: Entry) -> int:
    return len(run_folders(entry.folder / "evals"))


def _note_failure(report: TriggerReport, name: str, error: AutoresearchError) -> None:
    """A fault of one skill does not keep the others from their turn. One of the model would meet them all."""
    if isinstance(error, BudgetExhausted) or error.reason == "cap_too_small":
        report.waiting.append(name)
    elif isinstance(error, RunStopped) and not isinstance(error, Refusal) and error.reason not in OF_ONE_SKILL:
        raise error
    else:
        report.failed[name] = str(error)
