"""`--fail-if-worse`: tell a loss from chance, by running the inputs on which two versions differ again."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from functools import partial
from math import ceil
from statistics import fmean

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
LOOKS_AT_ONE_INPUT, PAIRS_ON_ONE_INPUT = 4, 4
LEVEL, REQUIRED_LEVEL, ONE_INPUT_LEVEL = 0.015, 0.005, 0.005  # at each look
HOPELESS = 0.2  # a loss that chance explains this well is not pursued


class Gate:
    def __init__(self, pairs: Sequence[Pair], repeats: int, draw: Draw) -> None:
        """`pairs` has `repeats` pairs for each input."""
        self._pairs = pairs
        self._repeats = repeats
        self._draw = draw
        self._extra: dict[tuple[str, int], Pair] = {}

    async def settle(self, comparison: Comparison) -> Comparison:
        required = dict.fromkeys(
            v.item.group for pair in self._pairs for each in pair for v in each.verdicts if v.item.required
        )
        broken = [group for group in required if await self._fell(partial(_pass_rate, group), REQUIRED_LEVEL)]
        worse = comparison.verdict == "worse" or await self._fell(_score, LEVEL)
        worse = worse or (round(sum(_differences(_score, self._pairs)), 6) < 0 and await self._one_input_fell())
        verdict = "worse" if worse else comparison.verdict
        return replace(comparison, verdict=verdict, required_worse=broken, extra_pairs=len(self._extra))

    async def _fell(self, measure: Callable[[Sample], float], level: float) -> bool:
        """Inputs are run again whichever way they differed, so that choosing them favours neither version."""
        pairs = list(self._pairs)
        inputs = {own.input.id: own.input for own, other in pairs if _difference(measure, (own, other))}.values()
        for look in range(MORE_LOOKS + 1):
            differences = _differences(measure, pairs)
            chance = chance_of_loss(differences) if round(sum(differences), 6) < 0 else 1.0
            if chance <= level:
                return True
            if look == MORE_LOOKS or chance == 1 or (look and chance > HOPELESS):
                break
            each = ceil(PAIRS_A_LOOK / len(inputs))
            start = self._repeats + look * each
            pairs += await self._more([(e, start + n) for n in range(each) for e in inputs])
        return False

    async def _one_input_fell(self) -> bool:
        """The noise of many inputs hides a loss on one. So while the total is down, the one that fell most runs alone.

        Only its new pairs count, since the earlier ones chose it.
        """
        pairs, seen = [*self._pairs, *self._extra.values()], defaultdict(list)
        for (own, _), difference in zip(pairs, _differences(_score, pairs), strict=True):
            seen[own.input.id].append(difference)
        entry = min((own.input for own, _ in pairs), key=lambda each: fmean(seen[each.id]))
        start, again = len(seen[entry.id]), seen[entry.id][self._repeats :]
        if round(sum(map(fmean, seen.values())), 6) >= 0 or (again and sum(again) >= 0):
            return False
        for look in range(1, LOOKS_AT_ONE_INPUT + 1):
            new = await self._more([(entry, start + n) for n in range(look * PAIRS_ON_ONE_INPUT)])
            chance = chance_of_loss(_differences(_score, new))
            if not ONE_INPUT_LEVEL < chance <= HOPELESS:
                return chance <= ONE_INPUT_LEVEL
        return False

    async def _more(self, wanted: Sequence[tuple[Input, int]]) -> list[Pair]:
        new = [(entry, nth) for entry, nth in wanted if (entry.id, nth) not in self._extra]
        if new:
            self._extra |= zip([(entry.id, nth) for entry, nth in new], await self._draw(new), strict=True)
        return [self._extra[entry.id, nth] for entry, nth in wanted]


def _difference(measure: Callable[[Sample], float], pair: Pair) -> float:
    """An output that the judge refused gets 0."""
    own, other = (measure(each) if each.verdicts else 0 for each in pair)
    return round(own - other, 9)


def _differences(measure: Callable[[Sample], float], pairs: Sequence[Pair]) -> list[float]:
    """A refusal of the other version's output is no gain. It can only make up for one of the skill's."""
    owed = sum(bool(other.verdicts) for own, other in pairs if not own.verdicts)
    lucky = [index for index, (own, other) in enumerate(pairs) if own.verdicts and not other.verdicts]
    return [0 if index in lucky[owed:] else _difference(measure, pair) for index, pair in enumerate(pairs)]


def _score(sample: Sample) -> float:
    return sample.score


def _pass_rate(group: str, sample: Sample) -> float:
    passes = [verdict.passed for verdict in sample.verdicts if verdict.item.group == group and verdict.item.required]
    return sum(passes) / max(1, len(passes))
