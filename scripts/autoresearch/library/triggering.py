"""Measure, or tune, the descriptions of one skill or of all, under one cap."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean

from autoresearch import runner
from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.config.skill_places import all_skills, in_plugin_cache, skills_dirs
from autoresearch.core.errors import AutoresearchError, BudgetExhausted
from autoresearch.core.events import Json
from autoresearch.core.files import run_folders
from autoresearch.core.journal import Observer
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of
from autoresearch.library import failures, members
from autoresearch.models.backend import Backend
from autoresearch.models.ledger import Ledger
from autoresearch.models.night import Night
from autoresearch.models.spending import billed_caller
from autoresearch.skill.trigger.checker import Checker, Triggering, confused_pairs
from autoresearch.skill.trigger.listing import Entry, Listing, listed_entry, skills_around
from autoresearch.skill.trigger.trigger_job import TriggerJob
from autoresearch.skill_loader import load_skill

MOST_EACH_WAY = 50
SKILLS_TO_A_LINE = 5
"""Of progress."""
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
    hidden: dict[str, str] = field(default_factory=dict)
    """By a skill's folder, that of another of its name which Claude Code takes in its place."""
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
            "hidden": self.hidden,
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
    report: TriggerReport, options: TriggerOptions, observer: Observer | None = None, backend: Backend | None = None
) -> None:
    """Tune the skills of the report that miss the target, with what is left of the cap, and add the runs to it."""
    entries = {entry.name: entry for entry in report.listing.entries}
    weak = [entries[each.name] for each in report.checked if each.misses(options.target_score)]
    report.in_plugins = [entry.name for entry in weak if in_plugin_cache(entry.folder)]
    night = Night()
    # Fewest runs first, so that one which no edit helps does not use up the cap every time.
    for entry in sorted((each for each in weak if each.name not in report.in_plugins), key=_earlier_runs):
        dollars, calls = options.max_cost - report.spent, options.max_calls and options.max_calls - report.calls
        if report.waiting or dollars <= 0 or calls == 0:
            report.waiting.append(entry.name)
            continue
        own = {"skill": str(entry.folder), "max_cost": dollars, "max_calls": calls, "lang": report.lang}
        ledger = Ledger(dollars, calls)
        ledger.night = night
        try:
            job = TriggerJob(options.model_copy(update=own))
            report.tuned[entry.name] = asyncio.run(runner.execute(job, observer, backend, ledger))
        except AutoresearchError as error:
            _note_failure(report, entry.name, error)
        finally:
            report.spent, report.calls = report.spent + ledger.bill, report.calls + ledger.count


async def _check(options: TriggerOptions, tell: Tell, backend: Backend | None) -> TriggerReport:
    report, entries = _begun(options)
    listing, lang = report.listing, report.lang
    async with billed_caller(options, backend) as caller:
        caller.lang, caller.tell = lang, tell
        await caller.check([options.model_execute, options.model_mutate])
        checker = Checker(caller, listing, options.model_execute, options.model_mutate, MOST_EACH_WAY)
        counts = {"count": len(entries), "listed": len(listing.entries)}
        dollars = sum(map(checker.likely_cost, entries))
        tell(say(lang, "trigger_checking", dollars=dollars, cap=options.max_cost, **counts))
        for done, entry in enumerate(entries):
            if report.waiting:
                report.waiting.append(entry.name)
                continue
            if done and done % SKILLS_TO_A_LINE == 0 and caller.ledger.count:
                tell(say(lang, "trigger_checked", done=done, count=len(entries), spent=caller.ledger.bill))
            try:
                report.checked.append(await checker.check(entry))
            except AutoresearchError as error:
                if options.skill:
                    raise
                _note_failure(report, entry.name, error)
        report.spent, report.calls = caller.ledger.bill, caller.ledger.count
    report.checked.sort(key=lambda each: each.score)
    return report


def _begun(options: TriggerOptions) -> tuple[TriggerReport, list[Entry]]:
    """A report with the list and the skills that are missing from it, and the skills to measure."""
    if options.skill:
        skill = load_skill(options.skill, options.skills_dir)
        listing = Listing.of(skills_around([skill.folder], options.skills_dir), options.list_characters)
        lang = options.lang or language_of(skill.text)
        return TriggerReport(listing, lang), [listed_entry(listing, skill, lang)]
    skills = all_skills(options.skills_dir)
    listing = Listing.of(skills, options.list_characters)
    if not (entries := [entry for entry in listing.entries if not members.is_ours(entry.folder)]):
        places = ", ".join(map(str, skills_dirs(options.skills_dir)))
        raise AutoresearchError(f"There is no skill that a model may choose in {places}. Give --skills-dir.")
    report = TriggerReport(listing, options.lang or language_of(" ".join(entry.text for entry in entries)))
    for found in (each for each in skills if not listing.find(each.folder)):
        if other := listing.hiding(found):
            report.hidden[str(found.folder)] = str(other.folder)
        try:
            load_skill(str(found.folder))
        except AutoresearchError as error:
            report.failed[found.name] = str(error)
    return report, sorted(entries, key=lambda entry: -entry.uses)


def _earlier_runs(entry: Entry) -> int:
    return len(run_folders(entry.folder / "evals"))


def _note_failure(report: TriggerReport, name: str, error: AutoresearchError) -> None:
    if isinstance(error, BudgetExhausted) or error.reason == "cap_too_small":
        report.waiting.append(name)
    elif failures.stops_all(error):
        raise error
    else:
        report.failed[name] = str(error)
