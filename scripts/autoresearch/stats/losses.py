"""Whether something got worse. These can only stop a change, so they ask for less than the test of a gain does."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean, stdev


def chance_of_losses(differences: Sequence[float]) -> float:
    """How often chance alone loses at least this many of the pairs that differ (a one-sided sign test)."""
    lost, differ = sum(each < 0 for each in differences), sum(each != 0 for each in differences)
    if not lost:
        return 1.0
    from scipy.special import bdtrc  # slow to import

    return float(bdtrc(lost - 1, differ, 0.5))


def mean_fell(differences: Sequence[float]) -> bool:
    """By more than its standard error."""
    return len(differences) > 1 and fmean(differences) + stdev(differences) / sqrt(len(differences)) < -1e-9
