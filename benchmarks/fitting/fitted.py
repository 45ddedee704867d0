"""What was fitted for one skill, as its world.json has it."""

from collections.abc import Collection
from itertools import combinations
from typing import Self

import numpy as np
from pydantic import BaseModel

from benchmarks.fitting import DATA

Logits = list[float]
"""One for each item of the checklist."""


class Fitted(BaseModel):
    weights: list[float]
    original: Logits
    input_sd: Logits
    pasted: Logits
    """What pasting the checklist adds."""
    targets: list[int]
    """The item that each edit aims at."""
    edits: list[Logits]
    """What each edit adds alone."""
    pairs: dict[str, Logits]
    """What two edits, as in `3+7`, add beyond their sum."""

    @classmethod
    def of(cls, skill: str) -> Self:
        return cls.model_validate_json((DATA / skill / "world.json").read_text())

    def added_by(self, edits: Collection[int]) -> np.ndarray:
        pairs = [self.pairs[f"{a}+{b}"] for a, b in combinations(sorted(edits), 2)]
        return np.sum([np.zeros(len(self.original)), *(self.edits[edit] for edit in edits), *pairs], axis=0)
