"""The simple search: one edit, on all inputs, kept if the mean is no lower."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from autoresearch.core.skill_events import Estimate, SkillRound
from autoresearch.skill.edits import edited
from autoresearch.skill.propose.targets import target
from autoresearch.skill.score.sampler import Sample, by_item, mean_score
from autoresearch.skill.search.lab import Lab
from autoresearch.skill.search.rounds import Decision, Trial


def decision(before: list[Sample], after: list[Sample]) -> Decision:
    effect = {"gain": mean_score(after) - mean_score(before)}
    required = {v.item.group for sample in before for v in sample.verdicts if v.item.required}
    old = {item["id"]: item["score"] for item in by_item(before)}
    if any(new["id"] in required and new["score"] < old[new["id"]] for new in by_item(after)):
        return Decision("reverted", "required_item_worse", effect)
    if effect["gain"] < -1e-9:
        return Decision("reverted", "lower_score", effect)
    return Decision("kept", "no_lower", effect)


class SimpleSearch:
    def __init__(self, lab: Lab) -> None:
        self.best = lab.assignment.original
        self._lab = lab
        self._samples: list[Sample] = []
        """Of the best version."""
        self._first_score = 0.0
        self._holds = 0
        self._step = 0
        self._no_edit_for: set[str] = set()

    @property
    def _score(self) -> float:
        return mean_score(self._samples)

    async def baseline(self) -> None:
        self._samples = await self._lab.baseline(self._lab.inputs)
        self._first_score = self._score

    def stop_reason(self) -> str | None:
        lab = self._lab
        if self._holds >= lab.assignment.options.consecutive:
            return "target"
        if lab.rounds_left <= 0:
            return "rounds"
        if lab.rounds.out_of_ideas:
            return "plateau"
        return (
            None
            if lab.budget.affords(len(lab.inputs), self._score - self._first_score, lab.rounds.last_cost)
            else "cost"
        )

    async def propose(self) -> Trial | None:
        self._step += 1
        lost: dict[str, float] = defaultdict(float)
        for each in (each for sample in self._samples for each in sample.verdicts):
            lost[each.item.group] += each.item.weight * (not each.passed and each.item.group not in self._no_edit_for)
        failed = Counter(each.edit.target_item for each in self._lab.rounds if each.decision.status == "reverted")
        worst = max(by_item(self._samples), key=lambda item: lost[item["id"]] / (1 + failed[item["id"]]))
        targets = [target(worst["id"], 1 - worst["score"], self._samples)]
        trials = await self._lab.rounds.ask(f"propose/{self._step}", self.best, self._score, targets)
        self._no_edit_for = set() if trials else self._no_edit_for | {worst["id"]}
        return trials[0] if trials else None

    async def measure(self, trial: Trial | None) -> list[Sample]:
        lab = self._lab
        if trial and trial.patch:
            lab.progress("search", self._score, [trial.edit.description])
            version = edited(self.best, [trial.patch])
            trial.samples = await lab.measure(f"round/{trial.number}", [(version, e) for e in lab.inputs])
        lab.rounds.share_tokens([trial] if trial else [])
        return trial.samples if trial else []

    def decide(self, trial: Trial | None, samples: list[Sample]) -> list[SkillRound]:
        return [trial.event(decision(self._samples, samples) if samples else trial.decision, False)] if trial else []

    async def settle(self, trial: Trial | None, rounds: Sequence[SkillRound]) -> None:
        self._lab.rounds.settle(rounds)
        if trial and trial.patch and trial.decision.status == "kept":
            self.best, self._samples = edited(self.best, [trial.patch]), trial.samples
        if trial:
            self._holds = self._lab.check_target(self._samples, self._holds)
            self._lab.journal.emit(Estimate(round_num=trial.number, score=self._score))

    async def confirm(self) -> None:
        for trial in self._lab.rounds:
            if trial.decision.status == "on_trial":  # the cap ended the search in the middle of this round
                self._lab.journal.emit(trial.event(Decision("reverted", "unproven"), False))
        await self._lab.confirm(self.best, self._score, self._score - self._first_score)
