"""Telling a benchmark's gain from its noise. Every value here is signed so that more is better."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal

from autoresearch.stats import t_quantile

Runs = Sequence[float]
Ruling = Literal["better", "simpler", "worse", "no_gain"]

AGREEING_RUNS = 3
BASELINE_RUNS = 5
FEWEST_PAIRS = 3
MOST_PAIRS = 10
FINAL_PAIRS = 6
EXACT_PAIRS = 2
"""Enough while no two runs of one version have ever differed."""
SURE = 0.999
"""Of one test. A change is tested after each pair, and a run has some twenty changes."""
REMEMBERED_GROUPS = 8
NOTICEABLE = 6
"""Standard deviations that noise does not explain."""


@dataclass(frozen=True)
class Noise:
    """What repeats have shown. A group holds runs of one version; the last group is of the accepted code."""

    groups: tuple[tuple[float, ...], ...]

    @classmethod
    def of(cls, groups: Sequence[Runs]) -> Noise:
        return cls(tuple(map(tuple, groups)))

    @property
    def level(self) -> float:
        return mean(self.groups[-1])

    @property
    def freedom(self) -> int:
        return sum(len(group) - 1 for group in self.groups)

    @property
    def deviation(self) -> float:
        squares = sum((value - mean(group)) ** 2 for group in self.groups for value in group)
        return math.sqrt(squares / self.freedom) if squares else 0.0

    def plus(self, *groups: Runs) -> Noise:
        return Noise((*self.groups, *map(tuple, groups))[-REMEMBERED_GROUPS:])


@dataclass(frozen=True)
class Difference:
    gain: float
    error: float
    freedom: int

    def margin(self, sureness: float) -> float:
        """How far the true gain may lie to one side."""
        return t_quantile(self.freedom, sureness) * self.error if self.error else 0.0


def mean(runs: Runs) -> float:
    """Exact for runs that agree, so that rounding never passes for noise."""
    return runs[0] if _agree(runs) else fmean(runs)


def _agree(runs: Runs) -> bool:
    return len(set(runs)) == 1


def difference(old: Runs, new: Runs, known: Noise | None = None) -> Difference:
    noise = (known or Noise(())).plus(new, old)
    return Difference(mean(new) - mean(old), noise.deviation * math.sqrt(1 / len(old) + 1 / len(new)), noise.freedom)


def enough_for_baseline(runs: Runs) -> bool:
    return len(runs) >= (AGREEING_RUNS if _agree(runs) else BASELINE_RUNS)


def enough_for_report(noise: Noise, old: Runs, new: Runs) -> bool:
    return len(new) >= EXACT_PAIRS and (len(new) >= FINAL_PAIRS or not noise.plus(new, old).deviation)


def screen(noise: Noise, value: float, min_delta: float, less_code: bool) -> Ruling | None:
    """The verdict after a change's first run, or None if it takes interleaved runs to tell.

    One run never wins a keep: runs that are rounded can agree by chance, and so hide their noise.
    """
    gain, deviation = value - noise.level, noise.deviation
    promising = gain > max(deviation / 2, min_delta - deviation) or (less_code and gain >= -2 * deviation)
    return None if promising else _loss(gain, 2 * deviation)


def confirm(noise: Noise, old: Runs, new: Runs, min_delta: float, less_code: bool) -> Ruling | None:
    """The verdict after some interleaved pairs, or None if it takes another.

    The first run has no part in this: it was picked for looking good.
    """
    if len(new) < EXACT_PAIRS:
        return None
    found = difference(old, new, noise)
    deviation = noise.plus(new, old).deviation
    if len(new) >= FEWEST_PAIRS or not deviation:
        if found.gain > max(min_delta, found.margin(SURE)):
            return "better"
        if less_code and found.gain - found.margin(0.9) >= -deviation:
            return "simpler"
    hopeful = found.gain > (-deviation if less_code else max(found.error / 2, min_delta - found.error))
    return None if hopeful and len(new) < MOST_PAIRS else _loss(found.gain, 2 * found.error)


def warms_up(noise: Noise, first: float, old: Runs, new: Runs) -> bool:
    """Whether most of a gain came only after the change's first run, as when it fills a cache that lasts."""
    later = mean(new) - first
    return later > max(NOTICEABLE * noise.plus(new, old).deviation, (mean(new) - mean(old)) / 2)


def _loss(gain: float, slack: float) -> Ruling:
    return "worse" if gain < -slack else "no_gain"


def after(noise: Noise, old: Runs, new: Runs, kept: bool) -> Noise:
    """What is known once a change is decided.

    Noise often shrinks with the metric, so a keep starts afresh, unless its runs agree and so say nothing of noise.
    """
    if kept:
        return noise.plus(old, new) if _agree(new) else Noise((tuple(new),))
    return noise.plus(new, old) if old else noise
