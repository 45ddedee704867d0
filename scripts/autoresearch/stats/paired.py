"""Whether a result beats the original, from paired runs that are looked at several times."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import sqrt
from statistics import fmean

from autoresearch.stats import t_quantile

LAST_LEVEL = 0.025
# After this many pairs: the one-sided level of the test, and the t value at or under which to give up.
LOOKS = {
    8: (0.008, -1.0),
    12: (0.006, -0.6),
    16: (0.006, -0.3),
    24: (0.006, 0.0),
    32: (0.006, 0.3),
    48: (0.007, 0.6),
    64: (0.007, 0.9),
    96: (0.008, 1.3),
    128: (LAST_LEVEL, 0.0),
}
FEWEST_TO_TEST = 5
LEAST_SPREAD = 0.1  # a few equal differences do not show that there is no noise


@dataclass(frozen=True)
class Look:
    gain: float
    low: float
    high: float
    outcome: str | None
    """None asks for more pairs."""


def share_of_levels(earlier_attempts: int) -> float:
    """The share of the test's levels that an attempt gets. Over any number of attempts, the shares add up to 2."""
    return 2 / ((earlier_attempts + 1) * (earlier_attempts + 2))


def look(differences: Sequence[float], last: bool, share: float = 1.0) -> Look:
    """The interval is the test's own: it allows for the repeated looks, and lies above 0 just when the test passes."""
    count, gain = len(differences), fmean(differences)
    if count < FEWEST_TO_TEST:
        return Look(gain, -1.0, 1.0, "too_few_inputs")
    level, give_up = (LAST_LEVEL, 0.0) if last else LOOKS[count]
    squares = sum((difference - gain) ** 2 for difference in differences) + LEAST_SPREAD**2
    error = sqrt(squares / (count - 1) / count)
    margin = t_quantile(count - 1, 1 - level * share) * error
    outcome = "confirmed" if gain > margin else "not_confirmed" if last or gain <= give_up * error else None
    return Look(gain, max(-1.0, gain - margin), min(1.0, gain + margin), outcome)


def chance_of_losses(differences: Sequence[float]) -> float:
    """How often chance alone loses at least this many of the pairs that differ (a one-sided sign test)."""
    lost, differ = sum(each < 0 for each in differences), sum(each != 0 for each in differences)
    from scipy.special import bdtrc  # slow to import

    return float(bdtrc(lost - 1, differ, 0.5))


def with_required(outcome: str | None, required: Sequence[Sequence[float]], last: bool) -> str | None:
    """A required item that plainly fell overrules the mean. One that may have fallen asks for more pairs."""
    chances = [chance_of_losses(differences) for differences in required if sum(differences) < 0]
    if chances and min(chances) <= (0.25 if last else 0.035):
        return "required_item_worse"
    return None if chances and outcome == "confirmed" and not last else outcome


def with_held_back(outcome: str | None, differences: Sequence[float], last: bool) -> str | None:
    """A gain on model-written inputs does not count if the user's own held-back inputs got worse."""
    if outcome != "confirmed" or sum(differences) >= 0:
        return outcome
    return "held_back_worse" if chance_of_losses(differences) <= 0.07 else outcome if last else None
