"""The checklist evaluator: run versions of a skill on inputs, and score what comes out."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

from autoresearch.evals.inputs import Input
from autoresearch.evals.suite import Suite
from autoresearch.judge import Verdict, judge
from autoresearch.models.base import Json, Request
from autoresearch.models.caller import Caller, together
from autoresearch.options.skill import SkillOptions
from autoresearch.skill_executor import Executor, Output
from autoresearch.skill_loader import Skill


@dataclass(frozen=True)
class Sample:
    """One output of one version on one input, with its verdicts."""

    input: Input
    output: Output
    verdicts: list[Verdict]

    @cached_property
    def score(self) -> float:
        passed = sum(verdict.item.weight for verdict in self.verdicts if verdict.passed)
        return passed / sum(verdict.item.weight for verdict in self.verdicts)

    def as_json(self) -> Json:
        verdicts = [
            {"id": v.item.id, "group": v.item.group, "question": v.item.question}
            | {"passed": v.passed, "feedback": v.feedback}
            for v in self.verdicts
        ]
        return {"score": self.score, "output": self.output.text, "cut_off": self.output.cut_off, "items": verdicts}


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


class Evaluator:
    def __init__(self, skill: Skill, suite: Suite, options: SkillOptions, caller: Caller) -> None:
        self.suite = suite
        self.executor = Executor(skill, options, caller)
        self.outputs = 0
        self.cut_off = 0
        self._options = options
        self._caller = caller
        self._drawn = 0.0

    @property
    def sample_cost(self) -> float:
        """What one sample has taken from the budget, on average."""
        return self._drawn / max(1, self.outputs)

    async def measure(self, place: str, trials: Sequence[tuple[str, Input]]) -> list[Sample]:
        """A fresh sample for each pair of a skill's body and an input, in the order given."""
        before = self._caller.ledger.drawn
        requests = [self.executor.request(body, entry.text) for body, entry in trials]
        await self.executor.warm(place, requests)
        samples = await together(
            self._sample(f"{place}/{index}/{entry.id}", request, entry)
            for index, (request, (_, entry)) in enumerate(zip(requests, trials, strict=True))
        )
        self._drawn += self._caller.ledger.drawn - before
        self.outputs += len(samples)
        self.cut_off += sum(sample.output.cut_off for sample in samples)
        return samples

    async def _sample(self, place: str, request: Request, entry: Input) -> Sample:
        output = await self.executor.run(place, request)
        items = self.suite.items_of(entry)
        verdicts = await judge(self._caller, self._options.model_judge, place, items, entry.text, output)
        return Sample(entry, output, verdicts)
