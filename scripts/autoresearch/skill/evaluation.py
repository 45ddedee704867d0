"""Score a skill, and change nothing."""

import asyncio
from collections.abc import Callable, Sequence

from autoresearch.config.options import EvalOptions
from autoresearch.core.errors import BudgetExhausted
from autoresearch.judge import Judge, Verdict
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, together
from autoresearch.models.spending import billed_caller
from autoresearch.skill import forecast
from autoresearch.skill.against import other_version
from autoresearch.skill.score import scorecard
from autoresearch.skill.score.sampler import Sample, sampler_for
from autoresearch.skill.score.scorecard import Evaluation
from autoresearch.skill.score.themes import sort_criteria
from autoresearch.skill_loader import Version, load_skill
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, load_suite

BATCH_A_SLOT = 4
FORECAST_SLACK = 1.25  # the first outputs also pay for filling the cache


def evaluate(
    options: EvalOptions,
    *,
    checklist: Checklist | None = None,
    inputs: Sequence[Input] | None = None,
    backend: Backend | None = None,
    on_note: Callable[[str], None] = lambda line: None,
) -> Evaluation:
    """`checklist` and `inputs` stand in for the files. `on_note` gets each line of progress as it comes."""
    version = Version.of(load_skill(options.skill, options.skills_dir))
    suite = load_suite(version.skill.folder, options, checklist, inputs)
    other = other_version(version, options.against) if options.against else None

    async def score() -> Evaluation:
        async with billed_caller(options, backend) as caller:
            return await Scorer(options, caller, on_note).run(version, other, suite)

    return asyncio.run(score())


class Scorer:
    def __init__(self, options: EvalOptions, caller: Caller, on_note: Callable[[str], None]) -> None:
        self._options = options
        self._caller = caller
        self._tell = on_note
        self._notes: list[str] = []

    async def run(self, own: Version, other: Version | None, suite: Suite) -> Evaluation:
        options, ledger = self._options, self._caller.ledger
        versions = [own, other] if other else [own]
        await self._check(versions, suite)
        measurable, left_out = await sort_criteria(self._caller, options.model_judge, suite)
        if dropped := {entry.id for entry in suite.inputs} - {entry.id for entry in measurable.inputs}:
            self._note(f"Left out, because none of their criteria is measurable: inputs {', '.join(sorted(dropped))}.")
        samples = await self._measure(versions, measurable)
        rejudged = await self._rejudge(samples[0])
        card, *others = map(scorecard.scorecard, samples)
        return Evaluation(
            **vars(card),
            skill_name=own.skill.name,
            lang=options.lang or suite.lang,
            against=scorecard.compare(card, others[0], options.against) if options.against else None,
            min_score=options.min_score,
            passed=card.score >= (options.min_score or 0) - 1e-9,
            always_pass=scorecard.constant_items(card, 1),
            never_pass=scorecard.constant_items(card, 0),
            judge_disagrees=scorecard.disagreements([pair for output in rejudged for pair in output]),
            rejudged=len(rejudged),
            not_measurable=left_out,
            cut_off=sum(sample.output.cut_off for version in samples for sample in version),
            notes=self._notes,
            spent=round(ledger.bill, 6),
            cost=ledger.by_model(),
        )

    def _note(self, line: str) -> None:
        self._notes.append(line)
        self._tell(line)

    async def _check(self, versions: list[Version], suite: Suite) -> None:
        """Say what will be done, and refuse what cannot be, before anything is spent."""
        options, caller, skill = self._options, self._caller, versions[0].skill
        each = len(suite.inputs) * options.repeats
        least = each * sum(forecast.least_sample_cost(version, suite, options, caller) for version in versions)
        judged = sum(any(item.check is None for item in suite.items_of(entry)) for entry in suite.inputs)
        calls = (each + judged * options.repeats) * len(versions)
        forecast.refuse_small_cap(options, f"{each * len(versions)} outputs", least, calls)
        roles = {"Runs the skill": options.model_execute}
        roles |= {"Judges": options.model_judge} if suite.needs_judge else {}
        await caller.check(roles.values())
        self._tell(
            f"{skill.path}: inputs {len(suite.inputs)}, items {len(suite.all_items)}; cap ${options.max_cost:.2f}."
        )
        for line in forecast.describe_setup(versions[0], suite, roles, caller):
            self._note(line)

    async def _measure(self, versions: list[Version], suite: Suite) -> list[list[Sample]]:
        """In batches, so that a cap which will not last is found out early, while most of it is unspent."""
        options, ledger = self._options, self._caller.ledger
        inputs = suite.inputs * options.repeats
        samplers = [sampler_for(version, suite, options, self._caller) for version in versions]
        samples: list[list[Sample]] = [[] for _ in versions]
        size = BATCH_A_SLOT * options.concurrency
        for start in range(0, len(inputs), size):
            for index, (version, sampler) in enumerate(zip(versions, samplers, strict=True)):
                trials = [(version, entry) for entry in inputs[start : start + size]]
                samples[index] += await sampler.measure(f"eval/{index}/{start}", trials)
            done = len(samples[0])
            self._tell(f"Scored {done} of {len(inputs)}, for ${ledger.bill:.2f}.")
            rest = (len(inputs) - done) * sum(sampler.sample_cost for sampler in samplers)
            if rest > max(0, ledger.left) * FORECAST_SLACK:
                raise BudgetExhausted(
                    f"At this rate all the outputs would cost about ${ledger.bill + rest:.2f}, "
                    f"and the cap is ${options.max_cost:g}. Raise --max-cost, or give fewer inputs."
                )
        return samples

    async def _rejudge(self, samples: list[Sample]) -> list[list[tuple[Verdict, Verdict]]]:
        """For some outputs, spread over all, each verdict of the judge beside a second one."""

        async def again(index: int, sample: Sample) -> list[tuple[Verdict, Verdict]]:
            first = [verdict for verdict in sample.verdicts if verdict.item.check is None]
            judge, items = Judge(self._caller, self._options.model_judge), [verdict.item for verdict in first]
            second = await judge.verdicts(f"rejudge/{index}", items, sample.input, sample.output)
            return list(zip(first, second, strict=True))

        judged = [sample for sample in samples if any(verdict.item.check is None for verdict in sample.verdicts)]
        count = min(self._options.rejudge, len(judged))
        try:
            return await together(again(index, judged[index * len(judged) // count]) for index in range(count))
        except BudgetExhausted:
            self._note("The cap left no room to ask the judge twice, so its consistency was not checked.")
            return []
