"""An interval for a mean of scores between 0 and 1."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from autoresearch.stats import t_quantile
from autoresearch.stats.paired import LEAST_SPREAD

Z = 1.959964


def score_interval(scores: Sequence[float]) -> tuple[float, float]:
    """Wilson's 95% interval, for as many yes-or-no trials as would vary this little (Korn and Graubard's way).

    Unlike a t interval it stays between 0 and 1, and keeps a width when every score is the same.
    """
    count, mean = len(scores), fmean(scores)
    trials = count  # no scores vary more than zeros and ones do
    if count > 1:
        variance = (sum((score - mean) ** 2 for score in scores) + LEAST_SPREAD**2) / (count - 1) / count
        trials = max(count, mean * (1 - mean) / variance * (Z / t_quantile(count - 1, 0.975)) ** 2)
    middle = (mean * trials + Z**2 / 2) / (trials + Z**2)
    margin = Z * sqrt(mean * (1 - mean) * trials + Z**2 / 4) / (trials + Z**2)
    return max(0.0, min(mean, middle - margin)), min(1.0, max(mean, middle + margin))
