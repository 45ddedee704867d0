"""What a search may spend, beside what it must leave for the confirmation."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from autoresearch.core.files import read_text, write_text
from autoresearch.models.ledger import Ledger
from autoresearch.skill.score.sampler import Sampler
from autoresearch.stats.betting import FEWEST_PAIRS, FIRST_STAKE, MOST_PAIRS, Wager

CONFIRMATION_SHARE = 0.7
SPARE_PAIRS = 1.3
"""Set aside for the confirmation, over the pairs that the estimated gain needs."""
PAIR = 2.3
"""A pair costs two samples, and a little for writing its input and for the blind comparison."""
VERDICT_VARIANCE = 0.3
"""Of the difference between two verdicts on one item."""


class Caps(NamedTuple):
    """A resumed run must plan as it did before, or it would take another course and buy its calls anew."""

    earlier: list[tuple[float, float]] = []
    """The dollars that had been spent when the cap was changed, and the cap until then."""
    lost: float = 0.0
    """Dollars spent on calls that the replay will not come to."""

    @classmethod
    def load(cls, run: Path) -> Caps:
        path = run / "caps.json"
        return cls(**json.loads(read_text(path))) if path.exists() else cls()

    def after(self, bill: float, last_cap: float | None, cap: float) -> Caps:
        """For a run that is resumed under `cap`, having spent `bill` under `last_cap`."""
        return self._replace(earlier=[*self.earlier, (bill, last_cap)]) if last_cap and last_cap != cap else self

    def save(self, run: Path) -> None:
        write_text(run / "caps.json", json.dumps(self._asdict()))


@dataclass(frozen=True)
class Budget:
    ledger: Ledger
    sampler: Sampler
    headroom: float
    """A call is sent only while the cap has room for it at its dearest. This is kept for one, and the privacy check."""
    confirms: bool
    caps: Caps = Caps()
    batched: bool = False

    @property
    def cap(self) -> float:
        spent = self.ledger.bill_replayed + self.caps.lost
        return next((cap for until, cap in self.caps.earlier if spent < until - 1e-9), self.ledger.max_cost)

    @property
    def left(self) -> float:
        return self.cap - self.caps.lost - self.ledger.budget_used - self.headroom

    def pairs_for(self, gain: float) -> float:
        return max(FEWEST_PAIRS, min(MOST_PAIRS, SPARE_PAIRS * Wager(FIRST_STAKE, gain, self.variance).pairs_needed()))

    def for_search(self, gain: float) -> float:
        """The dollars that are left once a gain of about this size can be confirmed, and required items checked."""
        pair = PAIR * self.sampler.sample_cost * self.confirms
        pairs = self.pairs_for(gain) + self._inputs_to_check / 2
        return self.left - max(FEWEST_PAIRS * pair, min(pairs * pair, CONFIRMATION_SHARE * self.cap))

    @cached_property
    def _inputs_to_check(self) -> int:
        return sum(map(self.sampler.suite.must_check, self.sampler.suite.inputs))

    def affords(self, samples: int, gain: float, besides: float = 0) -> bool:
        return samples * self.sampler.sample_cost + besides <= self.for_search(gain) + 1e-9

    @property
    def pairs_left(self) -> int:
        """At the full price: the time for batches may end in the middle of a step, and one cut short is lost."""
        cost = PAIR * self.sampler.sample_cost * (2 if self.batched else 1)
        return max(0, int(self.left / cost + 1e-6)) if cost else 100 * MOST_PAIRS

    @cached_property
    def variance(self) -> float:
        """What to expect of the difference in a pair. Few items make a noisy score."""
        suite = self.sampler.suite
        weights = [[item.weight for item in suite.items_of(entry)] for entry in suite.inputs]
        return VERDICT_VARIANCE * fmean(sum(weight**2 for weight in each) / sum(each) ** 2 for each in weights)
