"""What the mutator is shown. It is made from the search's own samples, so never from a held-back input."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autoresearch.edits import Edit
from autoresearch.evals.checklist import Item
from autoresearch.evaluator import Sample
from autoresearch.judge import Verdict

FAILING_OUTPUTS = 2


@dataclass(frozen=True)
class Target:
    """An item, or a theme of per-input items, that needs an edit. `failures` are newest first."""

    id: str
    fail_rate: float
    failures: list[tuple[Sample, Verdict]]


@dataclass(frozen=True)
class Tried:
    edit: Edit
    decision: str
    reason: str


@dataclass(frozen=True)
class Brief:
    body: str
    items: list[Item]
    targets: list[Target]
    tried: list[Tried]
    lang: str
    showable: Collection[str] = ()
    """The ids of the inputs to take examples from, where one of them fails."""

    @property
    def examples(self) -> list[Sample]:
        """A few outputs that between them fail as many of the targets as can be."""
        candidates = []
        for target in self.targets:
            failing = [sample for sample, _ in target.failures]
            candidates += ([sample for sample in failing if sample.input.id in self.showable] or failing)[:3]
        preferred = [sample for sample in candidates if sample.input.id in self.showable]
        uncovered, chosen = {target.id for target in self.targets if target.failures}, []
        while uncovered and len(chosen) < FAILING_OUTPUTS:
            fitting = [sample for sample in preferred if uncovered & _failed(sample)] or candidates
            chosen.append(max(fitting, key=lambda sample: len(uncovered & _failed(sample))))
            uncovered -= _failed(chosen[-1])
        return chosen


def _failed(sample: Sample) -> set[str]:
    return {verdict.item.group for verdict in sample.verdicts if not verdict.passed}


def target(group: str, fail_rate: float, samples: Sequence[Sample]) -> Target:
    failures = [(s, v) for s in reversed(samples) for v in s.verdicts if v.item.group == group and not v.passed]
    return Target(group, fail_rate, failures)
