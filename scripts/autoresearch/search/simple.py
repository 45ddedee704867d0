"""The simple search: one edit, on all inputs, kept if the mean is no lower."""

from collections import Counter, defaultdict

from autoresearch.brief import target
from autoresearch.edits import apply
from autoresearch.evaluator import Sample, by_item, mean_score
from autoresearch.models.base import Json
from autoresearch.search.base import Round, SkillSearch


def verdict(before: list[Sample], after: list[Sample]) -> tuple[str, str]:
    """The decision and its reason."""
    required = {v.item.group for sample in before for v in sample.verdicts if v.item.required}
    rates = zip(by_item(before), by_item(after), strict=True)
    if any(old["id"] in required and new["score"] < old["score"] for old, new in rates):
        return "reverted", "required_item_worse"
    if mean_score(after) < mean_score(before) - 1e-9:
        return "reverted", "lower_score"
    return "kept", "no_lower"


class SimpleSearch(SkillSearch):
    holds_back = False

    async def baseline(self) -> None:
        await self.prepare()
        self._no_edit_for: set[str] = set()
        self._samples = await self.run_on("baseline", self.body, self.inputs)
        self.best = mean_score(self._samples)
        self.record_baseline(self._samples, len(self.inputs))

    def stop_reason(self) -> str | None:
        if self.holds >= self.options.consecutive:
            return "target"
        if len(self.rounds) >= self.most_rounds:
            return "rounds"
        if self.out_of_ideas:
            return "plateau"
        return None if self.affords(len(self.inputs), proposing=True) else "cost"

    async def propose(self) -> Round | None:
        self.step += 1
        lost: dict[str, float] = defaultdict(float)
        for each in (each for sample in self._samples for each in sample.verdicts):
            lost[each.item.group] += each.item.weight * (not each.passed)
        failed = Counter(entry.edit.target_item for entry in self.rounds if entry.decision == "reverted")
        lost = {group: weight * (group not in self._no_edit_for) for group, weight in lost.items()}
        worst = max(by_item(self._samples), key=lambda item: lost[item["id"]] / (1 + failed[item["id"]]))
        rounds = await self.new_rounds(self.body, [target(worst["id"], 1 - worst["score"], self._samples)])
        self._no_edit_for = set() if rounds else self._no_edit_for | {worst["id"]}
        return rounds[0] if rounds else None

    async def measure(self, entry: Round | None) -> list[Sample]:
        if not entry or not entry.patch:
            return []
        self.journal.progress("search", entry.number, self.best, [entry.edit.description])
        return await self.run_on(f"round/{entry.number}", apply(self.body, [entry.patch]), self.inputs)

    def decide(self, entry: Round | None, samples: list[Sample]) -> list[Json]:
        if not entry:
            return []
        if samples:
            entry.decision, entry.reason = verdict(self._samples, samples)
            entry.samples, entry.effect = samples, {"gain": mean_score(samples) - self.best}
        self.share_tokens([entry])
        return [entry.as_json(estimated=False)]

    async def settle(self, entry: Round | None, rounds: list[Json]) -> None:
        if entry and entry.patch and entry.decision == "kept":
            self.body, self._samples = apply(self.body, [entry.patch]), entry.samples
            self.gain += mean_score(entry.samples) - self.best
            self.best = mean_score(entry.samples)
        if entry:
            self.check_target(self.best, self._samples)
            self.journal.emit("estimate", round_num=entry.number, score=self.best, low=None, high=None)

    async def confirm(self) -> None:
        for entry in self.rounds:
            if entry.decision == "on_trial":  # the cap ended the search in the middle of this round
                entry.decision, entry.reason = "reverted", "unproven"
                self.journal.emit("round", **entry.as_json(estimated=False))
        await super().confirm()
