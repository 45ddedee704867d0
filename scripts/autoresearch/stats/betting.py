"""Whether differences between -1 and 1 have a mean above 0, whatever their shape and whenever one stops to look.

It is a betting test (Waudby-Smith and Ramdas, "Estimating means of bounded random variables by betting"). Before each
difference, a share of one's wealth is bet on its being positive. If the mean is not above 0, no way of betting turns a
wealth of 1 into 20 more than one time in 20.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, exp, inf, log, log1p, sqrt
from statistics import fmean

GOAL = 20
FIRST_STAKE = 0.8
"""The first proposal's wealth. All later ones together get the rest of 1."""
UPPER_GOAL = 100
"""The interval's lower end errs at most 4% of the time, and its upper end 1%."""
LARGEST_BET = 0.95
EXPECTATION_PAIRS = 3
"""What was expected weighs as much in the bets as this many pairs."""
FEWEST_PAIRS, MOST_PAIRS = 8, 128
"""In one run."""
BENEFIT_OF_DOUBT = 1.5
"""Testing goes on while a gain this many standard errors above the mean could still be confirmed."""


@dataclass(frozen=True)
class Wager:
    """What is fixed before the first pair. A wrong expectation costs pairs, and never a false result."""

    stake: float
    gain: float
    variance: float

    def log_wealth(self, differences: Sequence[float], against: float = 0.0) -> float:
        """After betting that the mean is above `against`."""
        total = EXPECTATION_PAIRS * (self.gain - against) / (1 + against)
        squares = EXPECTATION_PAIRS * (self.variance + (self.gain - against) ** 2) / (1 + against) ** 2
        wealth = log(self.stake)
        for difference in differences:
            won = (difference - against) / (1 + against)
            wealth += log1p(_bet(total, squares) * won)
            total, squares = total + won, squares + won**2
        return wealth

    def confirms(self, differences: Sequence[float]) -> bool:
        return len(differences) >= FEWEST_PAIRS and self.log_wealth(differences) >= log(GOAL)

    def interval(self, differences: Sequence[float]) -> tuple[float, float]:
        """The means that bets against them do not rule out. It lies above 0 just when the test passes."""
        low = self._lowest(differences, 0.0 if self.confirms(differences) else -1.0)
        mirrored = replace(self, stake=GOAL / UPPER_GOAL, gain=-self.gain)
        high = -mirrored._lowest([-each for each in differences], -1.0)
        return low if self.confirms(differences) else min(low, 0.0), high

    def pairs_needed(self, differences: Sequence[float] = (), standard_errors: float = 0.0) -> float:
        """How many more it takes, if the gain is this many standard errors above the mean so far."""
        mean, variance = self._seen(differences)
        mean += standard_errors * sqrt(variance / max(1, len(differences)))
        bet = _bet(mean, variance + mean**2)
        growth = log1p(bet * mean) - bet**2 * variance / 2 / (1 + bet * mean) ** 2
        return max(0.0, log(GOAL) - self.log_wealth(differences)) / growth if growth > 0 else inf

    def next_pairs(self, differences: Sequence[float], room: int, boldness: float = 0.6) -> int:
        """How many to measure before looking again, of the `room` that is left. 0 gives up."""
        if len(differences) >= FEWEST_PAIRS and self.pairs_needed(differences, BENEFIT_OF_DOUBT) > room:
            return 0
        wanted = ceil(boldness * min(self.pairs_needed(differences), 40))
        return min(room, max(wanted, 4, FEWEST_PAIRS - len(differences)))

    def promising(self, differences: Sequence[float], room: int) -> bool:
        """Whether an unconfirmed gain is worth this many more pairs in later runs."""
        mean, variance = self._seen(differences)
        return mean > sqrt(variance / max(1, len(differences))) and self.pairs_needed(differences) <= room

    def next_stake(self, differences: Sequence[float], proposals: int) -> float:
        """For the proposal that follows so many: what is left of this wager, and its own part of the reserve."""
        reserve = (1 - FIRST_STAKE) / (proposals * (proposals + 1))
        return min(FIRST_STAKE, reserve + exp(min(0.0, self.log_wealth(differences))))

    def _seen(self, differences: Sequence[float]) -> tuple[float, float]:
        mean = fmean(differences) if differences else self.gain
        squares = sum((each - mean) ** 2 for each in differences) + EXPECTATION_PAIRS * self.variance
        return mean, squares / (len(differences) + EXPECTATION_PAIRS)

    def _lowest(self, differences: Sequence[float], ruled_out: float) -> float:
        possible = fmean(differences)
        for _ in range(20):
            middle = (ruled_out + possible) / 2
            if middle > -1 and self.log_wealth(differences, middle) >= log(GOAL):
                ruled_out = middle
            else:
                possible = middle
        return possible


def _bet(mean: float, mean_square: float) -> float:
    """Near the share of one's wealth that makes it grow fastest."""
    return min(LARGEST_BET, max(0.0, mean / mean_square))
