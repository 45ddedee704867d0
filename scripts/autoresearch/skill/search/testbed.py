"""All that a confirmation needs."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from autoresearch.core.journal import Journal
from autoresearch.core.phrases import say
from autoresearch.skill.execute.imports import Import
from autoresearch.skill.score.blind import BlindReader
from autoresearch.skill.score.privacy import PrivacyReader
from autoresearch.skill.score.sampler import Sampler
from autoresearch.skill.search.budget import Budget
from autoresearch.skill.search.evidence import Evidence
from autoresearch.skill_loader import Version
from autoresearch.stats.betting import MOST_PAIRS
from autoresearch.suite.inputs import Input


class Writer(Protocol):
    kept_answers: int
    """How many written inputs were dropped because they had the answer of a case that the mutator saw."""

    async def unseen(self, place: str, seen: Sequence[Input], held_back: Sequence[Input], count: int) -> list[Input]:
        """Up to `count` new inputs like these, on which knowing the `seen` ones is no help."""
        ...


@dataclass(frozen=True, kw_only=True)
class Testbed:
    __test__ = False  # for pytest, which goes by the name

    original: Version
    subject: str
    """From `evidence.subject_of`."""
    earlier: Evidence | None
    inputs: list[Input]
    """For the search."""
    held_back: list[Input]
    sampler: Sampler
    writer: Writer
    reader: BlindReader | None
    """None where outputs are not for a person to read."""
    privacy: PrivacyReader
    budget: Budget
    journal: Journal
    lang: str
    rng: random.Random
    most_pairs: int = MOST_PAIRS
    boldness: float = 0.6
    """The share of the pairs that seem needed which are measured before the next look."""
    cut_off_fails: bool = True
    """What the original lost to a limit of ours is no gain. A small model is cut off on purpose, since it rambles."""
    lacking: Sequence[Import] = ()
    """What the skill's scripts import and the sandbox does not have."""

    def say(self, key: str, **values: Any) -> None:
        self.journal.note(say(self.lang, key, **values))
