"""The checklist sampler: run versions of a skill on inputs, and score what comes out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.events import Json
from autoresearch.judge import Judge, Verdict
from autoresearch.models.caller import Caller, together
from autoresearch.models.ledger import Ledger
from autoresearch.skill.execute.choice import executor_for
from autoresearch.skill_executor import Executor, Output
from autoresearch.skill_loader import Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite


@dataclass(frozen=True)
class Sample:
    """One output of one version on one input, with its verdicts."""

    input: Input
    output: Output
    verdicts: list[Verdict]
    """None for an item that does not apply to the input, and none at all if the judge refused."""
    id: str = ""
    judge_refusal: str | None = None
    """Why the judge would not read the output. Such a sample has no score."""

    @cached_property
    def score(self) -> float:
        passed = sum(verdict.item.weight for verdict in self.verdicts if verdict.passed)
        return passed / sum(verdict.item.weight for verdict in self.verdicts)

    def as_json(self) -> Json:
        verdicts = [
            {"id": v.item.id, "group": v.item.group, "question": v.item.question}
            | {"passed": v.passed, "feedback": v.feedback, "by": v.by}
            for v in self.verdicts
        ]
        output = self.output.as_json()
        about = {"sample_id": self.id, "score": self.score if self.verdicts else None, "output": output.pop("answer")}
        return about | output | {"items": verdicts, "judge_refusal": self.judge_refusal}


def mean_score(samples: Iterable[Sample]) -> float:
    return fmean(sample.score for sample in samples)


def by_item(samples: Iterable[Sample]) -> list[Json]:
    """Each item's (or theme's) pass rate, with the feedback on one failure."""
    groups: dict[str, list[Verdict]] = {}
    for verdict in (verdict for sample in samples for verdict in sample.verdicts):
        groups.setdefault(verdict.item.group, []).append(verdict)
    return [
        {
            "id": group,
            "score": sum(verdict.passed for verdict in verdicts) / len(verdicts),
            "feedback": next((verdict.feedback for verdict in verdicts if not verdict.passed), "OK"),
        }
        for group, verdicts in groups.items()
    ]


def by_input(samples: Iterable[Sample]) -> list[Json]:
    groups: dict[str, list[Sample]] = {}
    for sample in samples:
        groups.setdefault(sample.input.id, []).append(sample)
    return [{"id": name, "score": mean_score(group)} for name, group in groups.items()]


class Sampler:
    def __init__(self, suite: Suite, executor: Executor, judge: Judge, ledger: Ledger) -> None:
        self.suite = suite
        self.executor = executor
        self.judge = judge
        self.outputs = 0
        self.cut_off = 0
        self.agreement: list[Json] = []
        self._ledger = ledger
        self._cost = 0.0

    @property
    def sample_cost(self) -> float:
        """What one sample has taken from the budget, on average."""
        return self._cost / max(1, self.outputs)

    async def measure(self, place: str, runs: Sequence[tuple[Version, Input]]) -> list[Sample]:
        """A fresh sample for each pair of a version and an input, in the order given."""
        before = self._ledger.budget_used
        await self.executor.prepare(place, runs)
        samples = await together(
            self._sample(f"{place}/{index}/{entry.id}", version, entry) for index, (version, entry) in enumerate(runs)
        )
        self._cost += self._ledger.budget_used - before
        self.outputs += len(samples)
        self.cut_off += sum(sample.output.cut_off for sample in samples)
        return samples

    async def _sample(self, place: str, version: Version, entry: Input) -> Sample:
        output = await self.executor.run(place, version, entry)
        return Sample(entry, output, await self.judge.verdicts(place, self.suite.items_of(entry), entry, output))


def sampler_for(original: Version, suite: Suite, options: SkillOptions, caller: Caller) -> Sampler:
    executor = executor_for(original, suite, options, caller)
    return Sampler(suite, executor, Judge(caller, options.model_judge), caller.ledger)
