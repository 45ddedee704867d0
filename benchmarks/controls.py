"""Two things that a user might do in place of a search."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from autoresearch.core.journal import Journal
from autoresearch.core.skill_events import SkillRound
from autoresearch.models.caller import Caller
from autoresearch.skill.edits import edited
from autoresearch.skill.job import SkillJob
from autoresearch.skill.propose.targets import target
from autoresearch.skill.score.sampler import Sample, by_item, mean_score
from autoresearch.skill.search.budget import Caps
from autoresearch.skill.search.lab import Lab, open_lab
from autoresearch.skill.search.rounds import Decision, Trial
from autoresearch.skill_loader import load_skill
from benchmarks.contenders import Point, Work, product
from benchmarks.simulated_model import KIND

STEP, MOST_ROUNDS = 4, 48


class KeepEverything:
    """Run on 4 inputs, take an edit for each of the 4 worst items, untested, and again. Then the confirmation."""

    def __init__(self, lab: Lab) -> None:
        self.best, self._lab = lab.original, lab
        self._steps: list[list[Sample]] = []

    @property
    def _gain(self) -> float:
        return mean_score(sample for step in self._steps[-3:] for sample in step) - mean_score(self._steps[0])

    async def baseline(self) -> None:
        self._steps.append(await self._lab.baseline(self._lab.inputs[:STEP]))

    def stop_reason(self) -> str | None:
        if len(self._steps) > MOST_ROUNDS // STEP:
            return "rounds"
        return None if self._lab.budget.affords(STEP, self._gain, self._lab.rounds.last_cost) else "cost"

    async def propose(self) -> list[Trial]:
        samples, lost = self._steps[-1], Counter()
        for verdict in (verdict for sample in samples for verdict in sample.verdicts if not verdict.passed):
            lost[verdict.item.group] += verdict.item.weight
        rates = {item["id"]: item["score"] for item in by_item(samples)}
        targets = [target(group, 1 - rates[group], samples) for group, _ in lost.most_common(STEP)]
        place, score = f"propose/{len(self._steps)}", mean_score(samples)
        return await self._lab.rounds.ask(place, self._lab.original, score, targets) if targets else []

    async def measure(self, trials: list[Trial]) -> None:
        lab = self._lab
        self.best = edited(lab.original, [trial.patch for trial in lab.rounds if trial.patch])
        runs = [(self.best, entry) for entry in lab.rng.choices(lab.inputs, k=STEP)]
        self._steps.append(await lab.sampler.measure(f"step/{len(self._steps)}", runs))

    def decide(self, trials: list[Trial], evidence: None) -> list[SkillRound]:
        return [each.event(Decision("kept", "no_lower") if each.patch else each.decision, True) for each in trials]

    async def settle(self, trials: list[Trial], rounds: Sequence[SkillRound]) -> None:
        self._lab.rounds.settle(rounds)

    async def confirm(self) -> None:
        await self._lab.confirm(self.best, None, self._gain)


class KeepEverythingJob(SkillJob):
    async def search(self, journal: Journal, caller: Caller) -> Any:
        return KeepEverything(await open_lab(self.assignment, journal, caller, Caps()))


def keep_then_confirm(work: Work) -> list[Point]:
    return product(work, KeepEverythingJob)


def paste_checklist(work: Work) -> list[Point]:
    """Only for a simulated world, where a pasted item is taken to act as the mutator's first edit for it would."""
    items = work.checklist.items if work.checklist else [item for entry in work.inputs or [] for item in entry.items]
    kinds = {kind for item in items for kind in KIND.findall(item.question)}
    return [Point(load_skill(work.options.skill).body + " ".join(f"(rule {kind}-0)" for kind in kinds), 0, 0, None)]
