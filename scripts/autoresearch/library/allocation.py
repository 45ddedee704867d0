"""Where more samples are bought: only where they could change what the table says."""

from collections.abc import Mapping
from math import ceil
from typing import NamedTuple

FIRST_INPUTS = 5
"""Every skill is run on this many inputs, and so is the model without it."""
MORE_INPUTS = 4
RANKING_PASSES = 3
WORST_SHARE = 1 / 8
"""The part of a library that the table should name rightly as its worst: 5 of 40."""
RANKING_SHARE, GAIN_SHARE = 1 / 5, 1 / 4
"""The most of the skills that one pass buys more samples for."""
LIKELY_OUTPUTS = 2 * FIRST_INPUTS + MORE_INPUTS * (RANKING_PASSES * RANKING_SHARE + 2 * GAIN_SHARE)
"""A skill, on average, if every pass finds enough that is open."""


class Interval(NamedTuple):
    value: float
    low: float
    high: float

    def distance(self, line: float) -> float:
        """From the value to the line, in units of the interval on that side. Below 1, the line lies inside."""
        reach = self.high - self.value if line > self.value else self.value - self.low
        return abs(line - self.value) / max(reach, 1e-9)


def worst_line(scores: list[float], target: float) -> float:
    """The score that parts the worst skills from the others. One that meets its target is never among the worst."""
    ordered, worst = [*sorted(scores), 1.0], ceil(len(scores) * WORST_SHARE)
    return min(target, (ordered[worst - 1] + ordered[worst]) / 2)


def open_ranks[K](scores: Mapping[K, Interval], line: float, skills: int) -> list[K]:
    """Those that may lie on either side of the line, the nearest first."""
    undecided = [key for key, score in scores.items() if score.distance(line) < 1]
    return sorted(undecided, key=lambda key: scores[key].distance(line))[: ceil(skills * RANKING_SHARE)]


def open_gains[K](gains: Mapping[K, Interval], skills: int) -> list[K]:
    """Those that may help or harm, the likeliest to be settled first. A few samples cannot settle a gain of about 0."""
    undecided = [key for key, gain in gains.items() if 0 < gain.distance(0) < 1]
    return sorted(undecided, key=lambda key: -gains[key].distance(0))[: ceil(skills * GAIN_SHARE)]
