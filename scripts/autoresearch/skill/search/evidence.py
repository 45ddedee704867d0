"""What confirmations have found so far about one text of a skill. Each run takes it over from the one before.

The evidence on a proposal adds up from run to run. Different proposals share one wealth (see `stats.betting`), so that
any number of runs together confirm a gain that is not there at most one time in 20.
"""

import hashlib
import json
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ConfigDict, ValidationError

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, read_text, run_folders, write_text
from autoresearch.core.text import plain
from autoresearch.mutator import Edit
from autoresearch.skill.score.sampler import Sampler
from autoresearch.skill_loader import Version
from autoresearch.stats.betting import FIRST_STAKE, Wager
from autoresearch.suite.suite import Suite

FILE = "evidence.json"


def fingerprint(*texts: str) -> str:
    """The same for texts that differ only in spacing, or in how they were saved."""
    return hashlib.sha256(json.dumps([plain(text).split() for text in texts]).encode()).hexdigest()[:16]


def subject_of(original: Version, suite: Suite) -> str:
    return fingerprint(original.skill.text, *(item.model_dump_json(exclude_defaults=True) for item in suite.items))


def proposal_of(result: Version, sampler: Sampler) -> str:
    criteria = sorted({item.question for entry in sampler.suite.inputs for item in entry.items})
    return fingerprint(result.skill.text, result.digest, sampler.executor.identity, *criteria)


class Scores(NamedTuple):
    before: float
    after: float
    own: bool
    """The input is the user's, not a model's."""


class Evidence(BaseModel):
    model_config = ConfigDict(defer_build=True)

    subject: str
    """The fingerprint of the original and of the checklist."""
    proposal: str
    """The fingerprint of the result and of what measures it."""
    edits: list[Edit]
    wager: Wager
    proposals: int = 1
    """How many have been tested, with this one."""
    pairs: list[Scores] = []
    used: list[str] = []
    """The fingerprints of inputs that no longer count as unseen."""
    own_checked: int = 0
    """How many of the user's own inputs were there when they were last found not to have fallen."""
    required: dict[str, list[int]] = {}
    """For each required item, its changes: 1 from failed to passed, and -1 the other way."""
    required_unanswered: dict[str, list[int]] = {}
    """Likewise where the failure was an empty, refused or cut-off reply. Such rises make up only for such falls."""
    broken: list[str] = []
    """The required items that the result always failed on an input where the original mostly passes."""
    missing: list[str] = []
    """Packages, programs and scripts that the original could not run in pairs that it lost."""
    captured: list[str] = []
    """The captured inputs that the edits may draw on. A later run may no longer have them."""
    open: bool = True
    """The next run should go on testing this proposal."""
    objection: str | None = None
    """Why it is not applied whatever it gains. Trying again until chance hides the reason does not lift it."""

    @property
    def differences(self) -> list[float]:
        return [round(pair.after - pair.before, 9) for pair in self.pairs]

    def save(self, run: Path) -> None:
        write_text(run / FILE, self.model_dump_json(), PRIVATE)


def earlier_evidence(home: Path, subject: str, before: str = "~") -> Evidence | None:
    """That of the newest run on this subject whose id sorts before the one given."""
    for path in (run / FILE for run in reversed(run_folders(home)) if run.name < before):
        try:
            if path.exists() and (evidence := Evidence.model_validate_json(read_text(path))).subject == subject:
                return evidence
        except ValidationError:
            raise AutoresearchError(f"{path} is damaged. Remove it.") from None
    return None


def with_earlier(captured: list[str], carried: Evidence | None) -> list[str]:
    """Captured inputs, and those behind an earlier run's proposal, which newer ones may have pushed out since."""
    return list(dict.fromkeys(captured + (carried.captured if carried else [])))


def evidence_on(
    earlier: Evidence | None, subject: str, proposal: str, edits: list[Edit], gain: float, variance: float
) -> Evidence:
    """`gain` and `variance` are what the search expects of a pair."""
    if earlier and earlier.proposal == proposal:
        return earlier.model_copy(deep=True)
    stake = earlier.wager.next_stake(earlier.differences, earlier.proposals) if earlier else FIRST_STAKE
    wager, proposals = Wager(stake, gain, variance), earlier.proposals + 1 if earlier else 1
    return Evidence(subject=subject, proposal=proposal, edits=edits, wager=wager, proposals=proposals)
