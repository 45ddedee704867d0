"""The pool of edits on trial: the evidence on them, which to try together, and which to keep."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from autoresearch.edits import Patch
from autoresearch.evals.inputs import Input
from autoresearch.evals.suite import Suite
from autoresearch.evaluator import Sample
from autoresearch.search import tuning
from autoresearch.search.base import Round
from autoresearch.stats.effects import DRAWS, Observations, Priors, fit

Version = list[Round]


def verdict(chance: float, hope: float, required_harm: float) -> tuple[str, str]:
    """The decision and its reason, from an edit's chance to help, its expected upside, and its chance to harm."""
    if required_harm > 0.8:
        return "reverted", "required_item_worse"
    if chance < tuning.REVERT_UNDER or hope < tuning.LEAST_HOPE:
        return "reverted", "no_gain"
    if chance > tuning.KEEP_ABOVE and required_harm < 0.6:
        return "kept", "likely_gain"
    return "on_trial", "on_trial"


class Pool:
    def __init__(
        self, suite: Suite, inputs: list[Input], allow: Callable[[Sequence[Patch]], bool], seed: int | None
    ) -> None:
        self.edits: list[Round] = []
        self.runs: list[tuple[Version, Sample]] = []
        self.doubt = 0.0
        """The score that wrong verdicts are expected to cost."""
        self._allow = allow
        self._rng = np.random.default_rng(seed)
        shares: dict[str, float] = {}
        for items in map(suite.items_of, inputs):
            total = sum(item.weight for item in items) * len(inputs)
            for item in items:
                shares[item.group] = shares.get(item.group, 0) + item.weight / total
        required = {item.group for item in suite.all_items if item.required}
        self.groups = {group: row for row, group in enumerate(shares)}
        self.weights = np.array(list(shares.values()))
        self._scale = min(1, tuning.USUAL_ITEMS * float(self.weights @ self.weights))
        self._required = np.array([group in required for group in shares])
        self._counts: list[np.ndarray] = []

    @property
    def live(self) -> Version:
        return [entry for entry in self.edits if entry.decision != "reverted"]

    @property
    def kept(self) -> Version:
        return [entry for entry in self.edits if entry.decision == "kept"]

    def columns(self, version: Iterable[Round]) -> list[int]:
        return [self.edits.index(entry) for entry in version]

    def record(self, version: Version, sample: Sample) -> None:
        self.runs.append((version, sample))
        counts = np.zeros((2, len(self.groups)))
        for each in sample.verdicts:
            counts[:, self.groups[each.item.group]] += (each.passed, 1)
        self._counts.append(counts)
        for entry in version:
            entry.samples.append(sample)

    def samples_about(self, group: str) -> list[Sample]:
        """Those that show how an item fares now: of versions with all the kept edits that aim at it."""
        aimed = {entry for entry in self.kept if entry.edit.target_item == group}
        return [sample for version, sample in self.runs if aimed.issubset(version)]

    def refit(self) -> None:
        passed, asked = np.stack(self._counts, axis=2)
        _, inputs = np.unique([sample.input.id for _, sample in self.runs], return_inverse=True)
        present = np.array([[entry in version for entry in self.edits] for version, _ in self.runs], dtype=float)
        aims = np.array([[e.edit.target_item == group for e in self.edits] for group in self.groups], dtype=bool)
        seen = Observations(passed, asked, inputs, present, aims, self.weights, self._required)
        self.posterior = fit(seen, Priors(), self._rng)

    def versions(self, leave_out: float) -> list[Version]:
        """What to run next. An edit that has not run yet is in one of them for sure, and perhaps in the other."""
        fresh, count = [entry for entry in self.live if not entry.samples], tuning.VERSIONS
        versions = []
        for turn in range(count):
            given = [e for n, e in enumerate(fresh) if n % count == turn or self._rng.random() < tuning.FRESH_IN_BOTH]
            versions.append(self._compatible(given + self._draw(leave_out)))
        return versions

    def _draw(self, leave_out: float) -> Version:
        """The edits that help in one draw from the posterior. Each is left out now and then, to tell them apart."""
        live = [entry for entry in self.live if entry.samples]
        gains = self.posterior.gains(self.columns(live), self.columns(self.kept))[:, self._rng.integers(DRAWS)]
        helping = [live[n] for n in np.argsort(-gains) if gains[n] > tuning.WORTH_TRYING * self._scale]
        return [entry for entry in helping if self._rng.random() > leave_out]

    def judge(self) -> None:
        """Give each live edit its verdict on the evidence so far."""
        live = self.live
        changes = self.posterior.changes(self.columns(live), self.columns(self.kept))
        harms = (changes[:, self._required] < tuning.REQUIRED_HARM).mean(axis=2).max(axis=1, initial=0)
        gains = self.weights @ changes
        self._note_effects(live, gains)
        self.doubt = float(np.minimum(gains.clip(0).mean(axis=1), (-gains).clip(0).mean(axis=1)).sum())
        for entry, draws, harm in zip(live, gains, harms, strict=True):
            if entry.samples:
                hope = draws.clip(0).mean() / self._scale
                entry.decision, entry.reason = verdict(_effect(entry, "chance"), hope, harm)
        fitting = self._compatible(sorted(self.kept, key=lambda entry: -_effect(entry, "gain")))
        for entry in self.kept:
            if entry not in fitting:
                entry.decision, entry.reason = "on_trial", "displaced"

    def close(self) -> None:
        """End every trial, and drop kept edits that add little, the weakest first: a person has to read the rest."""
        for entry in self.live:
            if entry.decision == "on_trial":
                entry.decision, entry.reason = "reverted", entry.reason.replace("on_trial", "unproven")
        while kept := self.kept:
            self._note_effects(kept, self.posterior.gains(self.columns(kept), self.columns(kept)))
            small = [entry for entry in kept if _effect(entry, "gain") < tuning.LEAST_GAIN * self._scale]
            doubtful = [entry for entry in kept if _effect(entry, "chance") < tuning.KEEP_ABOVE]
            if not small and not doubtful:
                return
            weakest = min(small + doubtful, key=lambda entry: _effect(entry, "gain"))
            weakest.decision, weakest.reason = "reverted", "small_gain" if weakest in small else "unproven"

    def _note_effects(self, edits: Version, gains: np.ndarray) -> None:
        lows, highs = np.quantile(gains, [0.025, 0.975], axis=1)
        for entry, draws, low, high in zip(edits, gains, lows, highs, strict=True):
            figures = {"gain": draws.mean(), "low": low, "high": high, "chance": (draws > 0).mean()}
            entry.effect = {name: round(float(value), 4) for name, value in figures.items()} if entry.samples else None

    def _compatible(self, ranked: Version) -> Version:
        version: Version = []
        for entry in ranked:
            if self._allow(patches([*version, entry])):
                version.append(entry)
        return sorted(version, key=lambda entry: entry.number)


def patches(version: Version) -> list[Patch]:
    return [entry.patch for entry in version if entry.patch]


def _effect(entry: Round, figure: str) -> float:
    return entry.effect[figure] if entry.effect else 0.0
