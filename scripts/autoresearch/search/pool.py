"""The pool of edits on trial: the evidence on them, which to try together, and which to keep."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from autoresearch.edits import Patch
from autoresearch.evals.inputs import Input
from autoresearch.evals.suite import Suite
from autoresearch.evaluator import Sample
from autoresearch.search.base import Round
from autoresearch.stats.effects import DRAWS, Observations, Priors, fit

Version = list[Round]


@dataclass(frozen=True)
class Tuning:
    baseline_inputs: int = 4
    edits_a_call: int = 4
    versions: int = 2
    inputs_a_wave: int = 3
    leave_out: float = 0.1
    keep_above: float = 0.6
    revert_under: float = 0.48
    least_gain: float = 0.0075
    settling_share: float = 0.25
    settled_doubt: float = 0.01
    least_loss: float = 0.4
    retry_penalty: float = 0.25
    plateau_waves: int = 8
    check_inputs: int = 8
    priors: Priors = field(default_factory=Priors)


TUNING = Tuning()
REQUIRED_HARM = -0.05  # a fall in a required item's pass rate that counts


def verdict(chance: float, required_harm: float, runs: int, tuning: Tuning) -> tuple[str, str]:
    """The decision and its reason, from the chances that an edit helps the score and that it harms a required item."""
    if not runs:
        return "on_trial", "on_trial"
    if required_harm > 0.8:
        return "reverted", "required_item_worse"
    if chance < tuning.revert_under:
        return "reverted", "no_gain"
    if chance > tuning.keep_above and required_harm < 0.6:
        return "kept", "likely_gain"
    return "on_trial", "on_trial"


class Pool:
    def __init__(
        self, suite: Suite, inputs: list[Input], allow: Callable[[Sequence[Patch]], bool], seed: int | None
    ) -> None:
        self.tuning = TUNING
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
        self.posterior = fit(seen, self.tuning.priors, self._rng)

    def draw(self, fresh: Version) -> Version:
        """The edits that help in one draw from the posterior. Each is left out now and then, to tell them apart."""
        live = [entry for entry in self.live if entry.samples]
        gains = self.posterior.gains(self.columns(live), self.columns(self.kept))[:, self._rng.integers(DRAWS)]
        chosen = [live[n] for n in np.argsort(-gains) if gains[n] > 0 and self._rng.random() > self.tuning.leave_out]
        return self._compatible(fresh + chosen)

    def judge(self) -> None:
        """Give each live edit its verdict on the evidence so far."""
        live = self.live
        changes = self.posterior.changes(self.columns(live), self.columns(self.kept))
        harms = (changes[:, self._required] < REQUIRED_HARM).mean(axis=2).max(axis=1, initial=0)
        gains = self.weights @ changes
        self._note_effects(live, gains)
        self.doubt = float(np.minimum(gains.clip(0).mean(axis=1), (-gains).clip(0).mean(axis=1)).sum())
        for entry, harm in zip(live, harms, strict=True):
            entry.decision, entry.reason = verdict(_effect(entry, "chance"), harm, len(entry.samples), self.tuning)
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
            small = [entry for entry in kept if _effect(entry, "gain") < self.tuning.least_gain]
            doubtful = [entry for entry in kept if _effect(entry, "chance") < self.tuning.keep_above]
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
