"""A run on a skill's description: its checks, its snapshot, and the parts that its search works with."""

import hashlib
import json
import random
import secrets
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json, Started
from autoresearch.core.files import PRIVATE, check_writable, read_text, write_text
from autoresearch.core.journal import Journal, first, last, read_events, started_here
from autoresearch.core.phrases import say
from autoresearch.core.skill_events import Baseline, Confirmation, Prepared, SkillPlanned, SkillResult
from autoresearch.core.text import language_of
from autoresearch.judge import Judge
from autoresearch.models.caller import Caller
from autoresearch.mutator import Edit
from autoresearch.skill import applying, description, run_folder
from autoresearch.skill.personal_details import PersonalDetails
from autoresearch.skill.requirements import require_instructions, require_lasting_folder
from autoresearch.skill.score.privacy import PrivacyReader
from autoresearch.skill.score.sampler import Sampler
from autoresearch.skill.search.budget import Budget, Caps
from autoresearch.skill.search.evidence import earlier_evidence, fingerprint, with_earlier
from autoresearch.skill.search.testbed import Testbed
from autoresearch.skill.trigger.describer import Describer
from autoresearch.skill.trigger.description_guards import DescriptionGuards
from autoresearch.skill.trigger.description_search import DescriptionSearch, Parts
from autoresearch.skill.trigger.listing import Entry, Listing, listed_entry, skills_around
from autoresearch.skill.trigger.request_writer import RequestWriter
from autoresearch.skill.trigger.sampling import (
    ChoiceExecutor,
    UnseenRequests,
    as_input,
    items_for,
    rates,
    should_trigger,
)
from autoresearch.skill.trigger.user_requests import captured_by, known_requests
from autoresearch.skill_loader import Skill, Version, load_skill
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, same_text

PART, LISTING = "description", "listing.json"
EACH_WAY, EACH_WAY_SMALL = 14, 8
"""The search's requests that should trigger the skill, and as many that should not."""
NEAR_MISSES, NEAR_MISSES_SMALL = 32, 12
MOST_PAIRS = 72


@dataclass(frozen=True)
class Start:
    """All that decides a run. A resumed run gets it from the snapshot, not from today's files."""

    original: Version
    options: TriggerOptions
    lang: str
    listing: Listing
    own: Entry
    known: list[Input]
    captured: list[str]
    """The private ones among the known requests."""
    carried: list[Edit]
    rejected: list[Edit]

    @property
    def size_limit(self) -> int:
        """While the list has room for every description, an edit must not push one out."""
        room, size = self.listing.limit - self.listing.full_size, len(description.read(self.original.skill.head))
        return description.MOST_CHARACTERS if room < 0 else min(description.MOST_CHARACTERS, size + room)


class TriggerJob:
    kind = "skill"
    replays = True
    temporary = False

    def __init__(self, options: TriggerOptions) -> None:
        self.skill = live = load_skill(options.skill, options.skills_dir)
        require_lasting_folder(live, options.lang or "en")
        self.resumes = run_folder.run_to_resume(live, PART) if options.resume else None
        self._start = _resumed(live, self.resumes, options) if self.resumes else _new(live, options)
        self.options, self.name, self.lang = self._start.options, live.name, self._start.lang
        self.models = [self.options.model_execute, self.options.model_mutate]
        if self.options.apply != "never":
            check_writable(live.path)
        self._last_cap = self.resumes and run_folder.saved_options(self.resumes).get("max_cost")
        self._foreign = bool(self.resumes and not started_here(self.resumes))

    @cached_property
    def home(self) -> Path:
        return self.skill.evals

    def check(self, caller: Caller) -> None:
        """What a choice costs is known only after the baseline, where a cap that is too small stops the run."""

    def begin(self, folder: Path) -> SkillPlanned:
        start = self._start
        applying.back_up(start.original.skill)
        run_folder.save_start(folder, start.original, Suite(items=[], inputs=start.known))
        entries = [vars(entry) | {"folder": ""} for entry in start.listing.entries]
        saved = {"own": start.own.name, "entries": entries, "captured": start.captured}
        write_text(folder / LISTING, json.dumps(saved), PRIVATE)
        earlier = earlier_evidence(self.home, _subject(start.original), folder.name)
        return SkillPlanned(
            size_limit=start.size_limit,
            earlier_attempts=earlier.proposals if earlier else 0,
            part=PART,
            carried_edits=[edit.model_dump() for edit in start.carried],
            rejected_before=[edit.model_dump() for edit in start.rejected],
        )

    async def search(self, journal: Journal, caller: Caller) -> DescriptionSearch:
        start, options = self._start, self.options
        caps = self._caps(journal, caller)
        self._announce(journal)
        # Ahead of all others in use, so that the list has room for the description that is being tuned.
        own = replace(start.own, uses=1 + max(entry.uses for entry in start.listing.entries))
        self._executor = executor = ChoiceExecutor(caller, options.model_execute, start.listing.with_entry(own), own)
        neighbours, items = start.listing.neighbours(start.own), items_for(own.name, self.lang)
        known = [entry.text for entry in start.known]
        writer = RequestWriter(caller, options.model_mutate, own.name, start.original.skill.body, neighbours, known)
        small = caller.backend(options.model_execute).small
        each_way = EACH_WAY_SMALL if small else EACH_WAY
        inputs, held_back = _split(start.known, each_way)
        lacking = (each_way - sum(should_trigger(entry) == label for entry in inputs) for label in (True, False))
        written = [as_input(request, items) for request in await writer.write("requests", *lacking)]
        inputs += written
        if not inputs:
            raise RunStopped(say(self.lang, "trigger_too_few_requests"), "baseline")
        shown = [item.model_dump(include={"id", "question", "weight", "required"}) for item in items.values()]
        counts = {"search": len(inputs), "held_back": len(held_back)}
        journal.emit(Prepared(items=shown, input_counts=counts, not_measurable=[], captured_inputs=len(start.captured)))

        suite = Suite(items=[], inputs=inputs, unsaved=[entry.id for entry in written])
        sampler = Sampler(suite, executor, Judge(caller, ""), caller.ledger)
        rng, subject = random.Random(options.seed), _subject(start.original)
        unseen = partial(UnseenRequests, writer, items, rng)
        privacy = PrivacyReader(caller, options.model_mutate, start.captured)
        headroom = executor.dearest_call(start.original, inputs[0]) + privacy.dearest_call
        bed = Testbed(
            original=start.original,
            subject=subject,
            earlier=earlier_evidence(self.home, subject, journal.folder.name),
            inputs=inputs,
            held_back=held_back,
            sampler=sampler,
            writer=unseen(1 / 2),
            reader=None,
            privacy=privacy,
            budget=Budget(caller.ledger, sampler, headroom, True, caps),
            journal=journal,
            lang=self.lang,
            rng=rng,
            most_pairs=MOST_PAIRS,
        )
        describer = Describer(caller, options.model_mutate, own.name, neighbours, start.size_limit, self.lang)
        texts = [entry.text for entry in inputs]
        details = PersonalDetails(start.captured, [start.original.skill.text])
        guards = DescriptionGuards(start.original, start.size_limit, texts, rejected=start.rejected, details=details)
        near_misses = NEAR_MISSES_SMALL if small else NEAR_MISSES
        return DescriptionSearch(Parts(bed, describer, guards, unseen, near_misses, start.carried), options)

    def conclude(self, search: DescriptionSearch, journal: Journal) -> SkillResult:
        original = self._start.original
        if pushed_out := self._executor.listing(search.best).name_only - self._executor.listing(original).name_only:
            journal.note(say(self.lang, "trigger_pushes_out", names=", ".join(sorted(pushed_out))))
        result = run_folder.hand_over(journal, self.skill, original, search.best, self.options.apply)
        before, after = _rates(journal, search)
        now = after if result.applied else before
        if None not in now.values():
            journal.note(say(self.lang, "trigger_rates", **now))
        return replace(result, summary=result.summary | now | {"before": before, "after": after})

    def _announce(self, journal: Journal) -> None:
        start, options = self._start, self.options
        about = {"others": len(start.listing.entries) - 1, "known": len(start.known), "model": options.model_execute}
        journal.note(say(self.lang, "trigger_plan", name=start.own.name, cap=options.max_cost, **about))
        if start.own.name in start.listing.name_only:
            journal.note(say(self.lang, "trigger_tuned_as_shown", limit=start.listing.limit))

    def _caps(self, journal: Journal, caller: Caller) -> Caps:
        if self._foreign:
            journal.note(say(self.lang, "run_not_yours"))
        caps = Caps() if self._foreign else Caps.load(journal.folder)
        caps = caps.after(caller.ledger.bill, self._last_cap, self.options.max_cost)
        if self.resumes:
            caps.save(journal.folder)
        return caps


def _rates(journal: Journal, search: DescriptionSearch) -> tuple[Json, Json]:
    """Of the original and of the result: on unseen requests, or else of the original on the search's own."""
    test = last(journal.events, Confirmation)
    pairs = test.confirmation.get("inputs", []) if test else []
    before = [pair["before"] for pair in pairs] or first(journal.events, Baseline).baseline["inputs"]
    return rates(before), rates([pair["after"] for pair in pairs] + [each.as_json() for each in search.near_misses])


def _subject(original: Version) -> str:
    """Evidence on a description holds while the frontmatter stays, whatever happens to the body."""
    return fingerprint(PART, original.skill.head)


def _split(known: list[Input], each_way: int) -> tuple[list[Input], list[Input]]:
    """For the search, and held back. A hash of the text decides, so that later runs agree."""
    free = [entry for entry in known if hashlib.sha256(same_text(entry.text).encode()).digest()[0] % 2]
    kinds = ([entry for entry in free if should_trigger(entry) == label] for label in (True, False))
    return [entry for kind in kinds for entry in kind[:each_way]], [entry for entry in known if entry not in free]


def _new(skill: Skill, options: TriggerOptions) -> Start:
    lang = options.lang or language_of(skill.text)
    require_instructions(skill, lang)
    if not description.can_be_changed(skill.head):
        raise AutoresearchError(say(lang, "trigger_unchangeable", path=skill.path))
    applying.check_whole(skill)
    if options.seed is None:
        options = options.model_copy(update={"seed": secrets.randbits(32)})
    listing = Listing.of(skills_around([skill.folder], options.skills_dir), options.list_characters)
    own = listed_entry(listing, skill, lang)
    items = items_for(own.name, lang)
    known = [as_input(request, items) for request in known_requests(own, listing.neighbours(own))]
    original = Version(skill)
    rejected = [edit for edit in applying.rejected_edits(skill) if edit.file == description.FILE]
    earlier = earlier_evidence(skill.evals, _subject(original))
    goes_on = earlier and earlier.open and options.apply != "always"
    carried = earlier.edits if earlier and goes_on and not any(edit in rejected for edit in earlier.edits) else []
    captured = with_earlier(captured_by([own, *listing.neighbours(own)]), earlier if carried else None)
    return Start(original, options, lang, listing, own, known, captured, carried, rejected)


def _resumed(live: Skill, run: Path, given: TriggerOptions) -> Start:
    events, options = read_events(run), run_folder.resumed_options(run, given)
    planned, saved = first(events, SkillPlanned), json.loads(read_text(run / LISTING))
    listing = Listing([Entry(**entry | {"folder": Path()}) for entry in saved["entries"]], options.list_characters)
    own = next(entry for entry in listing.entries if entry.name == saved["own"])
    known = Suite.model_validate(run_folder.saved_suite(run)).inputs
    carried, rejected = ([Edit(**each) for each in edits] for edits in (planned.carried_edits, planned.rejected_before))
    lang, original = first(events, Started).lang, run_folder.saved_original(live, run)
    # An older snapshot does not say which requests were captured, so any may have been.
    captured = saved.get("captured", [entry.text for entry in known])
    return Start(original, options, lang, listing, own, known, captured, carried, rejected)
