"""Score a skill, and change nothing in its folder."""

import asyncio
from collections.abc import Callable, Sequence

from autoresearch.config.options import EvalOptions
from autoresearch.core.errors import AutoresearchError, BudgetExhausted
from autoresearch.core.phrases import say
from autoresearch.judge import Verdict
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, together
from autoresearch.models.spending import billed_caller
from autoresearch.skill import forecast
from autoresearch.skill.against import is_revision, other_version
from autoresearch.skill.execute.choice import notes_on
from autoresearch.skill.score import scorecard
from autoresearch.skill.score.gate import Gate, Pair
from autoresearch.skill.score.sampler import Sample, sampler_for
from autoresearch.skill.score.scorecard import Comparison, Evaluation, Scorecard
from autoresearch.skill_loader import Version, load_skill
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, load_suite

PART_A_SLOT = 4
FORECAST_SLACK = 1.25  # the first outputs also pay for filling the cache
Wanted = Sequence[tuple[Input, int]]
"""Inputs, each with the number of the sample that is wanted on it."""


def evaluate(
    options: EvalOptions,
    *,
    checklist: Checklist | None = None,
    inputs: Sequence[Input] | None = None,
    backend: Backend | None = None,
    on_note: Callable[[str], None] = lambda line: None,
) -> Evaluation:
    """`checklist` and `inputs` stand in for the files. `on_note` gets each line of progress as it comes."""
    skill = load_skill(options.skill, options.skills_dir)
    suite = load_suite(skill.folder, options, checklist, inputs)
    own = Version.of(skill, suite.sources)
    other = other_version(own, options.against, suite.sources) if options.against else None

    async def score() -> Evaluation:
        # By its folder, so that the batch of a killed `eval` is found however the skill is named the next time.
        same = options.model_copy(update={"skill": str(skill.folder.resolve()), "skills_dir": None})
        async with billed_caller(same, backend) as caller:
            return await Scorer(own, other, suite, options, caller, on_note).run()

    return asyncio.run(score())


class Scorer:
    def __init__(
        self,
        own: Version,
        other: Version | None,
        suite: Suite,
        options: EvalOptions,
        caller: Caller,
        on_note: Callable[[str], None],
    ) -> None:
        self._own, self._other = own, other
        self._versions = [own, other] if other else [own]
        self._options = options
        self._caller = caller
        self._sampler = sampler_for(own, suite, options, caller, fresh=options.fresh)
        self._lang = options.lang or suite.lang
        self._tell = on_note
        self._notes: list[str] = []
        caller.lang, caller.tell = self._lang, on_note

    async def run(self) -> Evaluation:
        options, ledger, sampler = self._options, self._caller.ledger, self._sampler
        await self._check()
        # A change must not be able to move the standard that it is judged by.
        await sampler.prepare(self._other if options.against and is_revision(options.against) else None)
        for line in sampler.notes:
            self._note(line)
        if options.fail_if_worse and sampler.unchecked:
            raise AutoresearchError(say(self._lang, "eval_gate_unchecked", items=", ".join(sampler.unchecked)))
        try:
            samples = await self._measure(self._wanted())
            card = scorecard.scorecard(samples[0])
            against = await self._compare(card, samples)
        except AutoresearchError as error:
            error.add_note(say(self._lang, "eval_resumes"))
            raise
        rejudged = await self._rejudge(samples[0])
        worse = options.fail_if_worse and against and (against.verdict == "worse" or against.required_worse)
        return Evaluation(
            **vars(card),
            skill_name=self._own.skill.name,
            lang=self._lang,
            against=against,
            min_score=options.min_score,
            passed=scorecard.meets(card.score, options.min_score) and not worse,
            fail_if_worse=options.fail_if_worse,
            new_skill=bool(options.against and not self._other),
            always_pass=scorecard.constant_items(card, 1),
            never_pass=scorecard.constant_items(card, 0),
            judge_disagrees=scorecard.disagreements([pair for output in rejudged for pair in output]),
            rejudged=len(rejudged),
            not_measurable=sampler.not_measurable,
            judge_agreement=sampler.agreement,
            refused=scorecard.refusals([sample for version in samples for sample in version]),
            outputs=sampler.outputs + sampler.reused,
            reused=sampler.reused,
            cut_off=sampler.cut_off,
            notes=self._notes,
            spent=round(ledger.bill, 6),
            cost=ledger.by_model(),
        )

    def _note(self, line: str) -> None:
        self._notes.append(line)
        self._tell(line)

    def _wanted(self) -> Wanted:
        return [(entry, nth) for nth in range(self._options.repeats) for entry in self._sampler.suite.inputs]

    def _to_buy(self, wanted: Wanted) -> list[list[Input]]:
        """For each of `wanted`, its input once for every version whose sample is not stored."""
        return [[e for version in self._versions if not self._sampler.is_stored((version, e), n)] for e, n in wanted]

    async def _check(self) -> None:
        """Say what will be done, and refuse what cannot be, before anything is spent."""
        options, caller, suite, lang = self._options, self._caller, self._sampler.suite, self._lang
        roles = {"execute": options.model_execute} | ({"judge": options.model_judge} if suite.needs_judge else {})
        await caller.check(roles.values())
        new = [entry for entries in self._to_buy(self._wanted()) for entry in entries]
        each = min(forecast.least_sample_cost(version, suite, options, caller) for version in self._versions)
        judged = sum(any(item.check is None for item in suite.items_of(entry)) for entry in new)
        forecast.refuse_small_cap(options, f"{len(new)} outputs", len(new) * each, len(new) + judged)
        counts = {"inputs": len(suite.inputs), "items": len(suite.all_items), "new": len(new)}
        self._tell(say(lang, "eval_plan", path=self._own.skill.path, cap=options.max_cost, **counts))
        for line in forecast.describe_setup(self._own, suite, roles, caller, lang):
            self._note(line)
        for line in notes_on(self._own, suite, options, lang, caller):
            self._note(line)

    async def _samples(self, wanted: Wanted) -> list[list[Sample]]:
        """For each version."""
        runs = [(version, entry) for version in self._versions for entry, _ in wanted]
        samples = await self._sampler.stored(runs, [nth for _ in self._versions for _, nth in wanted])
        return [samples[start : start + len(wanted)] for start in range(0, len(runs), len(wanted))]

    async def _measure(self, wanted: Wanted) -> list[list[Sample]]:
        """In parts, so that a cap which will not last is found out early, unless each part would wait for a batch."""
        options, ledger = self._options, self._caller.ledger
        samples: list[list[Sample]] = [[] for _ in self._versions]
        to_buy = list(map(len, self._to_buy(wanted)))
        size = (
            len(wanted) if self._caller.batched(options.model_execute, "execute") else PART_A_SLOT * options.concurrency
        )
        for start in range(0, len(wanted), size):
            for all_so_far, part in zip(samples, await self._samples(wanted[start : start + size]), strict=True):
                all_so_far += part
            self._tell(say(self._lang, "eval_progress", done=len(samples[0]), count=len(wanted), spent=ledger.bill))
            rest = sum(to_buy[start + size :]) * self._sampler.sample_cost
            if self._sampler.outputs >= size and rest > max(0, ledger.left) * FORECAST_SLACK:
                raise BudgetExhausted(say(self._lang, "eval_cap_short", need=ledger.bill + rest, cap=options.max_cost))
        return samples

    async def _compare(self, card: Scorecard, samples: list[list[Sample]]) -> Comparison | None:
        if not self._other:
            return None

        async def draw(wanted: Wanted) -> list[Pair]:
            self._tell(say(self._lang, "eval_looks_again", pairs=len(wanted)))
            return list(zip(*await self._samples(wanted), strict=True))

        options = self._options
        comparison = scorecard.compare(card, scorecard.scorecard(samples[1]), options.against or "")
        gate = Gate(list(zip(*samples, strict=True)), options.repeats, draw)
        return await gate.settle(comparison) if options.fail_if_worse else comparison

    async def _rejudge(self, samples: list[Sample]) -> list[list[tuple[Verdict, Verdict]]]:
        """For some outputs, spread over all, each verdict of the judge beside a second one."""
        judged = [sample for sample in samples if any(verdict.by == "judge" for verdict in sample.verdicts)]
        count = min(self._options.rejudge, len(judged))
        first = [judged[index * len(judged) // count] for index in range(count)]
        try:
            second = await together(self._sampler.judged_again(self._own, sample) for sample in first)
        except BudgetExhausted:
            self._note(say(self._lang, "eval_no_rejudge"))
            return []
        return [
            [pair for pair in zip(one.verdicts, two.verdicts, strict=True) if pair[0].by == "judge"]
            for one, two in zip(first, second, strict=True)
            if two.verdicts
        ]
