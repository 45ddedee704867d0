"""What a search may spend, beside what it must leave for the confirmation."""

from dataclasses import dataclass
from statistics import fmean

from autoresearch.models.ledger import Ledger
from autoresearch.skill.score.sampler import Sampler
from autoresearch.stats.paired import LOOKS

PAIRS_A_NOISE = 128  # 16 pairs for 8 items of equal weight
CONFIRMATION_SHARE = 0.45
PLAIN_GAIN = 0.17
"""A gain that that many pairs will show. One half as large needs four times as many."""
PAIR = 2.2
"""A pair costs two samples, and a little for writing its input."""


@dataclass(frozen=True)
class Budget:
    ledger: Ledger
    sampler: Sampler
    headroom: float
    """The dearest that one call can be. A call is sent only while the cap has room for that."""
    confirms: bool

    def for_search(self, gain: float) -> float:
        """The dollars that are left once a gain of about this size can be confirmed."""
        if not self.confirms:
            return self.ledger.left
        pair = PAIR * self.sampler.sample_cost
        pairs = min(max(LOOKS), PAIRS_A_NOISE * self._noise * max(1, PLAIN_GAIN / max(gain, 0.01)) ** 2)
        set_aside = max(min(LOOKS) * pair, min(pairs * pair, CONFIRMATION_SHARE * self.ledger.max_cost))
        return self.ledger.left - set_aside - self.headroom

    def affords(self, samples: int, gain: float, besides: float = 0) -> bool:
        return samples * self.sampler.sample_cost + besides <= self.for_search(gain) + 1e-9

    @property
    def pairs_left(self) -> int:
        cost = PAIR * self.sampler.sample_cost
        return max(0, int((self.ledger.left - self.headroom) / cost + 1e-6)) if cost else max(LOOKS) * 2

    @property
    def _noise(self) -> float:
        """The variance of an output's score, in units of one verdict's. Few items make a noisy score."""
        suite = self.sampler.suite
        weights = [[item.weight for item in suite.items_of(entry)] for entry in suite.inputs]
        return fmean(sum(weight**2 for weight in each) / sum(each) ** 2 for each in weights)
