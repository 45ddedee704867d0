"""What `eval` says of its scores: intervals, and how likely a difference is to be chance."""

from collections.abc import Sequence
from math import sqrt
from statistics import fmean

from autoresearch.stats import t_quantile

Z = 1.959964
LEAST_SPREAD = 0.1  # a few equal scores do not show that there is no noise
FEWEST_FOR_AN_INTERVAL = 3


def score_interval(scores: Sequence[float]) -> tuple[float, float]:
    """Wilson's 95% interval, for as many yes-or-no trials as would vary this little (Korn and Graubard's way).

    Unlike a t interval it stays between 0 and 1, and keeps a width when every score is the same. SciPy's
    takes only whole numbers of trials.
    """
    count, mean = len(scores), fmean(scores)
    trials = count  # no scores vary more than zeros and ones do
    if count > 1:
        trials = max(count, mean * (1 - mean) / _variance_of_mean(scores) * (Z / t_quantile(count - 1, 0.975)) ** 2)
    middle = (mean * trials + Z**2 / 2) / (trials + Z**2)
    margin = Z * sqrt(mean * (1 - mean) * trials + Z**2 / 4) / (trials + Z**2)
    return max(0.0, min(mean, middle - margin)), min(1.0, max(mean, middle + margin))


def difference_interval(differences: Sequence[float]) -> tuple[float, float]:
    """The paired t interval, at 95%."""
    if len(differences) < FEWEST_FOR_AN_INTERVAL:
        return -1.0, 1.0
    mean, margin = fmean(differences), t_quantile(len(differences) - 1, 0.975) * sqrt(_variance_of_mean(differences))
    return max(-1.0, mean - margin), min(1.0, mean + margin)


def chance_of_loss(differences: Sequence[float]) -> float:
    """How often the sum would be this low if each difference were as likely to go either way. Any shape will do."""
    differing = [difference for difference in differences if difference]
    if len(differing) < 2:
        return 0.5 if sum(differing) < 0 else 1.0
    import numpy as np
    from scipy.stats import permutation_test  # slow to import

    options = {"permutation_type": "samples", "alternative": "less", "batch": 500, "random_state": 0}
    return float(permutation_test([differing], np.sum, **options).pvalue)


def chance_of_wins(wins: int, losses: int) -> float:
    """How often a fair coin wins at least this many of the tosses."""
    from scipy.special import bdtrc  # slow to import

    return float(bdtrc(wins - 1, wins + losses, 0.5)) if wins else 1.0


def _variance_of_mean(values: Sequence[float]) -> float:
    mean = fmean(values)
    return (sum((value - mean) ** 2 for value in values) + LEAST_SPREAD**2) / (len(values) - 1) / len(values)
