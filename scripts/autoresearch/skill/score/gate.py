"""`--fail-if-worse`: tell a loss from chance, by running the inputs on which two versions differ again."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil

from autoresearch.skill.score.sampler import Sample
from autoresearch.skill.score.scorecard import Comparison
from autoresearch.stats.intervals import chance_of_loss
from autoresearch.suite.inputs import Input

Pair = tuple[Sample, Sample]
"""The skill's sample, and the other version's."""
Draw = Callable[[Sequence[tuple[Input, int]]], Awaitable[list[Pair]]]
"""Gives the nth pair on each input."""

MORE_LOOKS = 3
PAIRS_A_LOOK = 8  # at least
LEVEL, REQUIRED_LEVEL = 0.015, 0.005  # at each look
HOPELESS = 0.2  # a loss that chance explains this well is not pursued


class Gate:
    def __init__(self, pairs: Sequence[Pair], repeats: int, draw: Draw) -> None:
        """`pairs` has `repeats` pairs for each input."""
        self._pairs = pairs
        self._repeats = repeats
        self._draw = draw
        self._extra: dict[tuple[str, int], Pair] = {}

    async def settle(self, comparison: Comparison) -> Comparison:
        required = dict.fromkeys(v.item.group for own, _ in self._pairs for v in own.verdicts if v.item.required)
        broken = [group for group in required if await self._fell(partial(_pass_rate, group), REQUIRED_LEVEL)]
        worse = comparison.verdict == "worse" or await self._fell(lambda sample: sample.score, LEVEL)
        verdict = "worse" if worse else comparison.verdict
        return replace(comparison, verdict=verdict, required_worse=broken, extra_pairs=len(self._extra))

    async def _fell(self, measure: Callable[[Sample], float], level: float) -> bool:
        """Inputs are run again whichever way they differed, so that choosing them favours neither version."""

        def difference(pair: Pair) -> float:
            return round(measure(pair[0]) - measure(pair[1]), 9) if all(each.verdicts for each in pair) else 0

        differences = list(map(difference, self._pairs))
        inputs = {own.input.id: own.input for own, other in self._pairs if difference((own, other))}.values()
        for look in range(MORE_LOOKS + 1):
            chance = chance_of_loss(differences) if round(sum(differences), 6) < 0 else 1.0
            if chance <= level:
                return True
            if look == MORE_LOOKS or chance == 1 or (look and chance > HOPELESS):
                break
            each = ceil(PAIRS_A_LOOK / len(inputs))
            start = self._repeats + look * each
            differences += map(difference, await self._more([(e, start + n) for n in range(each) for e in inputs]))
        return False

    async def _more(self, wanted: Sequence[tuple[Input, int]]) -> list[Pair]:
        new = [(entry, nth) for entry, nth in wanted if (entry.id, nth) not in self._extra]
        if new:
            self._extra |= zip([(entry.id, nth) for entry, nth in new], await self._draw(new), strict=True)
        return [self._extra[entry.id, nth] for entry, nth in wanted]


def _pass_rate(group: str, sample: Sample) -> float:
    passes = [verdict.passed for verdict in sample.verdicts if verdict.item.group == group and verdict.item.required]
    return sum(passes) / max(1, len(passes))
