"""Measure many skills under one cap: a first look at each, then more only where the answer is open."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from pathlib import Path

from autoresearch.capturing import records
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.config.skill_places import Found, in_plugin_cache, lasting_path
from autoresearch.core.errors import AutoresearchError, BudgetExhausted
from autoresearch.core.files import run_folders
from autoresearch.core.phrases import say
from autoresearch.core.text import language_of, plain
from autoresearch.library import allocation, failures, members
from autoresearch.library.allocation import FIRST_INPUTS, MORE_INPUTS
from autoresearch.library.pricing import Pricing
from autoresearch.library.rows import LibraryEvaluation, Row, next_step
from autoresearch.library.subject import Subject
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, together
from autoresearch.models.spending import billed_caller
from autoresearch.skill.execute.choice import unmeasurable
from autoresearch.skill.review.placing import standing
from autoresearch.skill.trigger.checker import Checker
from autoresearch.skill.trigger.listing import Entry, Listing, skills_around

Tell = Callable[[str], None]


def evaluate_all(
    options: LibraryOptions, *, backend: Backend | None = None, on_note: Tell = lambda line: None
) -> LibraryEvaluation:
    """Score many skills, and change none. `on_note` gets the likely cost, and then each line of progress."""
    return asyncio.run(survey(options, backend, on_note))


async def survey(options: LibraryOptions, backend: Backend | None, tell: Tell) -> LibraryEvaluation:
    found = members.select(options)
    async with billed_caller(options, backend) as caller:
        await caller.check([options.model_execute, options.model_judge])
        return await Survey(found, options, caller, tell).run()


@dataclass(eq=False)
class Member:
    row: Row
    listed: Entry | None
    """Its place in the list from which a model chooses skills."""
    subject: Subject | None = None
    """None if it cannot be read."""

    @property
    def scorable(self) -> Subject | None:
        return None if self.row.error or self.row.unmeasurable else self.subject


class Survey:
    def __init__(self, found: list[Found], options: LibraryOptions, caller: Caller, tell: Tell) -> None:
        self._caller, self._tell = caller, tell
        room = TriggerOptions(skill="").list_characters  # the saved one, so that `trigger` measures the same list
        listing = Listing.of(skills_around([each.folder for each in found], options.skills_dir), room)
        self._checker = Checker(caller, listing, options.model_execute, writer=options.model_judge, fresh=options.fresh)
        self._lang = caller.lang = options.lang or language_of(listing.text)
        caller.tell = tell
        self._options = options.model_copy(update={"lang": self._lang})
        self._stopped: Exception | None = None
        known = records.load()
        unordered = [self._member(each, listing, known) for each in found]
        # If the cap does not last, it is the least used skills that go without.
        self._members = sorted(unordered, key=lambda member: -member.row.uses)

    async def run(self) -> LibraryEvaluation:
        likely = self._announce()
        finished = False
        try:
            await self._stage("scores", self._members, self._first_scores)
            for _ in range(allocation.RANKING_PASSES):
                await self._stage("ranks", self._open_ranks(), self._more_scores)
            await self._stage("gains", self._members, self._first_gain)
            await self._stage("triggers", self._members, self._triggering)
            await self._stage("open_gains", self._open_gains(), self._more_pairs)
            finished = not self._stopped
        finally:
            for subject in self._subjects().values():
                subject.remember(finished)
        rows = sorted(map(self._completed, self._members), key=lambda row: (row.score is None, row.score))
        ledger, stopped = self._caller.ledger, self._why_stopped()
        return LibraryEvaluation(rows, self._lang, round(likely, 2), round(ledger.bill, 6), ledger.by_model(), stopped)

    def _member(self, found: Found, listing: Listing, known: dict[str, records.Record]) -> Member:
        listed = listing.find(found.folder)
        uses = listed.uses if listed else known.get(str(lasting_path(found.folder)), {}).get("uses", 0)
        other = listing.hiding(found)
        member = Member(Row(found.name, str(found.folder), uses, hidden_by=other and str(other.folder)), listed)
        with self._noting_failure(member):
            member.subject = Subject(found, self._options, self._caller)
            member.row.characters = len(plain(member.subject.skill.text))
        return member

    def _announce(self) -> float:
        """Say the likely cost, which is returned."""
        options, pricing = self._options, Pricing(self._options, self._caller)
        likely, changed = 0.0, []
        for member in self._members:
            with self._noting_failure(member):
                changed += [member.subject] if member.subject and not member.subject.settled else []
                likely += self._checker.likely_cost(member.listed) if member.listed else 0
        likely += pricing.likely_cost(changed)
        unchanged = sum(bool(each.settled) for each in self._subjects().values())
        about = {"skills": len(self._members), "unchanged": unchanged, "tokens": pricing.output_tokens}
        self._tell(say(self._lang, "library_plan", dollars=likely, cap=options.max_cost, **about))
        if likely > options.max_cost:
            self._tell(say(self._lang, "library_plan_over_cap", dollars=ceil(likely)))
        return likely

    async def _stage(self, name: str, chosen: list[Member], work: Callable[[Member], Awaitable[None]]) -> None:
        """A few skills at a time: a skill's calls then fall within the life of its cache, and a cap cuts few short."""
        at_once = len(self._members) if self._options.batch else ceil(self._options.concurrency / 3)
        slots, before = asyncio.Semaphore(at_once), self._caller.ledger.count

        async def one(member: Member) -> None:
            async with slots:
                with self._noting_failure(member):
                    await work(member)

        await together(map(one, chosen))
        if self._caller.ledger.count > before:
            self._tell(say(self._lang, f"library_done_{name}", count=len(chosen), spent=self._caller.ledger.bill))

    @contextmanager
    def _noting_failure(self, member: Member) -> Iterator[None]:
        """One skill's trouble costs the others nothing. Past the cap, what is stored is still shown."""
        try:
            yield
        except (AutoresearchError, OSError) as error:
            if failures.stops_all(error):
                self._stopped, member.row.unfinished = self._stopped or error, True
            elif not member.row.error:
                member.row.error, member.row.model_failed = str(error), failures.is_the_models(error)

    async def _first_scores(self, member: Member) -> None:
        if subject := member.scorable:
            member.row.unmeasurable = unmeasurable(subject.version, self._options)
        if subject := member.scorable:
            await subject.sample(subject.settled.inputs if subject.settled else FIRST_INPUTS)

    async def _more_scores(self, member: Member) -> None:
        if subject := member.scorable:
            await subject.sample(len(subject.own) + MORE_INPUTS)

    async def _first_gain(self, member: Member) -> None:
        if (subject := member.scorable) and subject.own:
            await subject.sample(0, subject.settled.pairs if subject.settled else FIRST_INPUTS)

    async def _more_pairs(self, member: Member) -> None:
        if subject := member.scorable:
            await subject.sample(0, len(subject.bare) + MORE_INPUTS)

    async def _triggering(self, member: Member) -> None:
        if member.listed:
            found, row = await self._checker.check(member.listed), member.row
            row.recall, row.false_rate, row.description_fits = found.recall, found.false_rate, found.fits
            row.should_trigger, row.should_not_trigger = len(found.hits), len(found.false_hits)

    def _open_ranks(self) -> list[Member]:
        scores = {each: score for each, subject in self._subjects().items() if (score := subject.score)}
        if not scores:
            return []
        line = allocation.worst_line([score.value for score in scores.values()], self._options.target_score)
        changed = self._changed()
        more = {each: scores[each] for each, s in changed.items() if each in scores and len(s.own) < len(s.inputs)}
        return allocation.open_ranks(more, line, len(changed))

    def _open_gains(self) -> list[Member]:
        changed = self._changed()
        more = {each: gain for each, s in changed.items() if (gain := s.gain) and len(s.bare) < len(s.inputs)}
        return allocation.open_gains(more, len(changed))

    def _changed(self) -> dict[Member, Subject]:
        return {each: subject for each, subject in self._subjects().items() if not subject.settled}

    def _subjects(self) -> dict[Member, Subject]:
        return {member: member.scorable for member in self._members if member.scorable}

    def _completed(self, member: Member) -> Row:
        row, subject = member.row, member.subject
        row.in_plugin_cache = in_plugin_cache(Path(row.folder))
        if subject and subject.own:
            row.drafted = [str(path) for path in subject.drafts.values()]
            row.score, row.low, row.high = subject.score or (None, None, None)
            row.gain, row.gain_low, row.gain_high = subject.gain or (None, None, None)
            row.inputs, row.pairs = sum(bool(each.verdicts) for each in subject.own), len(subject.differences)
            samples = subject.own + subject.bare
            row.cut_off = sum(each.output.cut_off for each in samples)
            row.unanswered = sum(any(verdict.by == "empty" for verdict in each.verdicts) for each in samples)
            with self._noting_failure(member):
                runs = [] if row.in_plugin_cache else run_folders(subject.skill.evals)[-1:]
                row.confirmed_run = next((run.name for run in runs if standing(run) == "confirmed"), None)
        row.next_step = next_step(row, self._options, self._lang)
        return row

    def _why_stopped(self) -> str | None:
        if isinstance(self._stopped, BudgetExhausted):
            key = "library_capped" if self._caller.ledger.count else "library_cap_too_small"
            return say(self._lang, key, count=sum(each.row.unfinished for each in self._members))
        if self._stopped and not any(each.subject and each.subject.own for each in self._members):
            raise self._stopped
        return self._stopped and say(self._lang, "library_stopped", cause=self._stopped)
