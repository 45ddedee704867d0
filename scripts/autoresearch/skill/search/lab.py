"""The parts that a search on a skill works with."""

import random
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from autoresearch.config.options import RunOptions
from autoresearch.core.errors import CapTooSmall
from autoresearch.core.events import Json, Progress, SearchEnded
from autoresearch.core.journal import Journal, last
from autoresearch.core.phrases import say
from autoresearch.core.skill_events import Baseline, Outputs, Prepared, TargetCheck
from autoresearch.core.text import one_line
from autoresearch.judge import Verdict
from autoresearch.models.caller import Caller
from autoresearch.mutator import Edit
from autoresearch.skill.execute.agent_executor import AgentExecutor
from autoresearch.skill.execute.choice import unmeasurable
from autoresearch.skill.forecast import OVERHEAD, USEFUL_ROUNDS, likely_samples, models
from autoresearch.skill.guards import Guards
from autoresearch.skill.personal_details import PersonalDetails
from autoresearch.skill.propose.input_writer import InputWriter
from autoresearch.skill.propose.proposer import Proposer
from autoresearch.skill.score.blind import BlindReader
from autoresearch.skill.score.privacy import PrivacyReader
from autoresearch.skill.score.sampler import Sample, Sampler, by_input, by_item, mean_score, sampler_for
from autoresearch.skill.search.answer_reading import hidden_names
from autoresearch.skill.search.budget import Budget, Caps
from autoresearch.skill.search.confirmation import confirm
from autoresearch.skill.search.evidence import Evidence, subject_of, with_earlier
from autoresearch.skill.search.pairs import refusal_of
from autoresearch.skill.search.rounds import Rounds
from autoresearch.skill.search.testbed import Testbed
from autoresearch.skill_loader import Version
from autoresearch.suite.captured import CAPTURED
from autoresearch.suite.inputs import Input
from autoresearch.suite.notes import MOST_NAMED
from autoresearch.suite.suite import Suite

BOLDNESS_IN_BATCHES = 1.6


@dataclass(frozen=True)
class Assignment:
    """All that decides a run. A resumed run gets it from the snapshot, not from today's files."""

    original: Version
    suite: Suite
    options: RunOptions
    lang: str
    size_limit: int
    editable: list[str]
    """Files besides SKILL.md."""
    earlier: Evidence | None
    carried: list[Edit]
    """An earlier run's proposal, to be tested further in place of a search."""
    rejected: list[Edit]

    @property
    def captured(self) -> list[str]:
        """Also held-back inputs, since a written one may be modelled on them."""
        texts = [entry.text for entry in self.suite.inputs if entry.id.startswith(CAPTURED)]
        return with_earlier(texts, self.earlier if self.carried else None)

    def guards(self, inputs: Sequence[Input] = ()) -> Guards:
        """`inputs` are those that the mutator may see."""
        files = [self.original.skill.text, *map(self.original.text, self.editable)]
        details = PersonalDetails(self.captured, files + [item.question for item in self.suite.all_items])
        texts, hidden = [entry.text for entry in inputs], hidden_names(self.original, self.suite)
        return Guards(self.original, self.size_limit, texts, self.editable, self.rejected, details, hidden)


@dataclass(frozen=True, kw_only=True)
class Lab(Testbed):
    assignment: Assignment
    rounds: Rounds
    more_inputs: InputWriter
    batched: bool
    """Each measurement waits for a batch, so a run can afford only a few."""

    @property
    def _kept(self) -> list[Edit]:
        return [trial.edit for trial in self.rounds if trial.decision.status == "kept"]

    @property
    def rounds_left(self) -> int:
        options = self.assignment.options
        return (1 if options.dry_run else options.rounds) - len(self.rounds)

    def progress(self, phase: str, best: float | None, on_trial: Sequence[str] = ()) -> None:
        """Until an edit is kept, the baseline is the figure that stands."""
        best = best if self._kept else None
        self.journal.emit(Progress(phase=phase, round_num=len(self.rounds), best=best, on_trial=list(on_trial)))

    async def baseline(self, inputs: Sequence[Input]) -> list[Sample]:
        self.progress("baseline", None)
        began = time.monotonic()
        samples = await self.sampler.measure("baseline", [(self.original, entry) for entry in inputs])
        score = mean_score(samples)
        outputs = [{"id": sample.input.id, "input": sample.input.text} | sample.as_json() for sample in samples]
        baseline = {"score": score, "items": by_item(samples), "inputs": outputs}
        self.journal.emit(Baseline(baseline=baseline, initial_score=score, final_score=score))
        self.say("run_baseline", score=score, count=len(samples))
        if not self.assignment.carried:
            self._forecast((time.monotonic() - began) / ceil(len(inputs) / self.assignment.options.concurrency))
        self.rounds.share_tokens([])
        return samples

    async def measure(self, place: str, runs: Sequence[tuple[Version, Input]]) -> list[Sample]:
        """For the search. An output that the judge refuses fails every item, so that an edit which causes it loses."""
        samples = await self.sampler.measure(place, runs)
        return [sample if sample.verdicts else replace(sample, verdicts=self._all_failed(sample)) for sample in samples]

    def _all_failed(self, sample: Sample) -> list[Verdict]:
        reason = f"The judge refused to read it ({sample.judge_refusal})."
        return [Verdict(item, False, reason) for item in self.sampler.suite.items_of(sample.input)]

    def check_target(self, samples: Sequence[Sample], in_a_row: int) -> int:
        """How many times running the target has held, with these samples."""
        score = mean_score(samples)
        held = score >= self.assignment.options.target_score - 1e-9
        in_a_row = in_a_row + 1 if held else 0
        self.journal.emit(TargetCheck(score=score, held=held, in_a_row=in_a_row, inputs=by_input(samples)))
        return in_a_row

    async def confirm(self, result: Version, score: float | None, gain: float) -> None:
        """`score` and `gain` are what the search found."""
        ended = last(self.journal.events, SearchEnded)
        tried = sum(bool(trial.samples) for trial in self.rounds)
        if ended and ended.stop_reason == "cost" and not self._kept and tried < USEFUL_ROUNDS:
            raise self._cap_too_small()
        if result != self.original and self.budget.confirms:
            self.progress("confirmation", score)
            self.journal.emit(await confirm(self, result, self._kept, gain))
        samples = {sample.input.id: sample for trial in self.rounds for sample in trial.samples if refusal_of(sample)}
        refused = [{"id": name, "version": "after", "reason": refusal_of(sample)} for name, sample in samples.items()]
        self.journal.emit(Outputs(outputs=self.sampler.outputs, cut_off=self.sampler.cut_off, refused=refused))

    def _forecast(self, seconds_a_sample: float) -> None:
        options, ledger, each = self.assignment.options, self.budget.ledger, self.sampler.sample_cost
        samples = likely_samples(options, len(self.inputs), self.rounds_left)
        capped = OVERHEAD * samples * each > self.budget.left
        samples = max(0, self.budget.left) / each / OVERHEAD if capped and each else samples
        minutes = ceil(OVERHEAD * samples / options.concurrency * seconds_a_sample / 60)
        dollars = ledger.bill_replayed + OVERHEAD * samples * each
        caller, roles = self.sampler.judge.caller, models(self.sampler.suite, options).items()
        if hours := max(caller.hours_in_batches(model, role) for role, model in roles):
            self.say("batch_likely", dollars=dollars, hours=hours)
        else:
            self.say("run_likely_capped" if capped else "run_likely", dollars=dollars, minutes=max(1, minutes))

    def _cap_too_small(self) -> CapTooSmall:
        options, ledger = self.assignment.options, self.budget.ledger
        samples = OVERHEAD * likely_samples(options, len(self.inputs), min(self.rounds_left, USEFUL_ROUNDS))
        needed = (
            ledger.budget_used + max(samples * self.sampler.sample_cost, self.budget.cap / 2) + self.budget.headroom
        )
        if options.max_calls and ledger.budget_used > ledger.bill_replayed:
            return CapTooSmall(say(self.lang, "run_calls_too_few", calls=ceil(needed / ledger.least_draw)), calls=True)
        dollars = ceil(max(needed, 1.5 * self.budget.cap) * 10) / 10
        return CapTooSmall(say(self.lang, "run_cap_too_small", dollars=dollars))


def _unmeasured(assignment: Assignment, sampler: Sampler) -> str | None:
    """What an edit could break without the run seeing it."""
    suite, lang = assignment.suite, assignment.lang
    if sampler.unchecked:
        return say(lang, "run_unchecked", items=", ".join(sampler.unchecked))
    if reason := unmeasurable(assignment.original, assignment.options.model_copy(update={"lang": lang})):
        return reason
    not_run = [item.id for item in suite.all_items if item.check and item.question in sampler.not_measurable]
    if names := list(dict.fromkeys(suite.unscored + not_run)):
        return say(lang, "run_unscored", names=one_line(", ".join(names[:MOST_NAMED])))
    return None


async def open_lab(assignment: Assignment, journal: Journal, caller: Caller, caps: Caps) -> Lab:
    original, options, lang = assignment.original, assignment.options, assignment.lang
    sampler = sampler_for(original, assignment.suite, options, caller, run_folder=journal.folder)
    await sampler.prepare()
    suite, left_out = sampler.suite, sampler.not_measurable
    for line in [*sampler.notes, *(say(lang, "run_not_measurable", criterion=each) for each in left_out)]:
        journal.note(line)
    inputs, held_back = suite.split() if options.strategy == "pooled" else (suite.inputs, [])
    criteria: dict[str, dict[str, None]] = {}
    for item in suite.all_items:
        criteria.setdefault(item.group, {})[item.question] = None
    items = [
        {"id": group, "question": item.theme or item.question, "weight": item.weight, "required": item.required}
        | {"criteria": list(criteria[group])}
        for group, item in {item.group: item for item in suite.all_items}.items()
    ]
    counts = {"search": len(inputs), "held_back": len(held_back)}
    unmeasured = _unmeasured(assignment, sampler)
    if unmeasured and options.apply == "confirmed" and not options.dry_run:
        journal.note(say(lang, "run_only_proposes", reason=unmeasured))
    found: Json = {"not_measurable": left_out, "judge_agreement": sampler.agreement, "unmeasured": unmeasured}
    journal.emit(Prepared(items=items, input_counts=counts, captured_inputs=len(assignment.captured), **found))

    rng = random.Random(options.seed)
    writer = InputWriter(caller, options.model_mutate, original.skill, assignment.suite.inputs, rng, bool(suite.items))
    proposer = Proposer(caller, options.model_mutate, suite.items, inputs, lang, assignment.editable)
    # A run with only checks in code has no judge, and must not come to need that model's key.
    reading = options.model_judge if suite.needs_judge else options.model_mutate
    batched = caller.batched(options.model_execute, "execute")
    privacy = PrivacyReader(caller, reading, assignment.captured)
    headroom = sampler.executor.dearest_call(original, inputs[0]) + privacy.dearest_call
    return Lab(
        assignment=assignment,
        original=original,
        subject=subject_of(original, assignment.suite),
        earlier=assignment.earlier,
        inputs=inputs,
        held_back=held_back,
        sampler=sampler,
        writer=writer,
        more_inputs=writer,
        reader=BlindReader(caller, reading, original.skill.description),
        privacy=privacy,
        rounds=Rounds(proposer, assignment.guards(inputs)),
        budget=Budget(caller.ledger, sampler, headroom, not options.dry_run, caps, batched),
        journal=journal,
        lang=lang,
        rng=rng,
        batched=batched,
        boldness=BOLDNESS_IN_BATCHES if batched else Testbed.boldness,
        cut_off_fails=not caller.backend(options.model_execute).small,
        lacking=await sampler.executor.lacking_imports(original) if isinstance(sampler.executor, AgentExecutor) else (),
    )
