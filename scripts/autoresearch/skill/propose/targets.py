"""The items that need an edit, and the outputs that show why."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from autoresearch.judge import Verdict
from autoresearch.skill.score.sampler import Sample

FAILING_OUTPUTS = 2


@dataclass(frozen=True)
class Target:
    """An item, or a theme of per-input items, that needs an edit. `failures` are newest first."""

    id: str
    fail_rate: float
    failures: list[tuple[Sample, Verdict]]


def examples(targets: Sequence[Target], showable: Collection[str]) -> list[Sample]:
    """A few outputs that between them fail as many of the targets as can be."""
    candidates = []
    for target in targets:
        failing = [sample for sample, _ in target.failures]
        candidates += ([sample for sample in failing if sample.input.id in showable] or failing)[:3]
    preferred = [sample for sample in candidates if sample.input.id in showable]
    uncovered, chosen = {target.id for target in targets if target.failures}, []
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
