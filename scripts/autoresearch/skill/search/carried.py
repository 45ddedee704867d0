"""In place of a search: go on testing the promising proposal of an earlier run."""

from collections.abc import Sequence

from autoresearch.core.skill_events import SkillRound
from autoresearch.skill.edits import edited, place
from autoresearch.skill.score.sampler import mean_score
from autoresearch.skill.search.lab import Lab
from autoresearch.skill.search.rounds import Decision, Trial

BASELINE_INPUTS = 2
"""Enough to learn what a sample costs."""


class CarriedSearch:
    def __init__(self, lab: Lab) -> None:
        original, edits = lab.assignment.original, lab.assignment.carried
        self._lab = lab
        self._patches = [place(original, edit) for edit in edits]
        self.best = edited(original, self._patches)

    async def baseline(self) -> None:
        lab = self._lab
        lab.say("run_carried")
        score = mean_score(await lab.baseline(lab.inputs[:BASELINE_INPUTS]))
        for edit, patch in zip(lab.assignment.carried, self._patches, strict=True):
            lab.rounds.append(trial := Trial(len(lab.rounds) + 1, edit, patch, score, Decision("kept", "carried")))
            lab.journal.emit(trial.event(trial.decision, estimated=True))

    def stop_reason(self) -> str:
        return "carried"

    async def propose(self) -> None:
        """Never called, nor are the next three: it has stopped from the start."""

    async def measure(self, trial: None) -> None: ...

    def decide(self, trial: None, evidence: None) -> list[SkillRound]:
        return []

    async def settle(self, trial: None, rounds: Sequence[SkillRound]) -> None: ...

    async def confirm(self) -> None:
        await self._lab.confirm(self.best, None, 0)
