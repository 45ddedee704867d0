"""The pool of edits on trial: the evidence on them, which to try together, and which to keep."""

from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from autoresearch.core.events import Json
from autoresearch.core.patches import Patch
from autoresearch.skill.score.sampler import Sample
from autoresearch.skill.search import tuning
from autoresearch.skill.search.rounds import Decision, Trial
from autoresearch.stats.effects import DRAWS, Observations, Posterior, Priors, fit
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

Combination = list[Trial]
"""The edits that one version has."""


def decision(effect: Json, upside: float, required_harm: float) -> Decision:
    """`upside` is the edit's expected gain with its losses counted as nothing. `required_harm` is a chance."""
    if required_harm > 0.8:
        return Decision("reverted", "required_item_worse", effect)
    if effect["chance"] < tuning.REVERT_UNDER or upside < tuning.LEAST_UPSIDE:
        return Decision("reverted", "no_gain", effect)
    if effect["chance"] > tuning.KEEP_ABOVE and required_harm < 0.6:
        return Decision("kept", "likely_gain", effect)
    return Decision(effect=effect)


class Pool:
    posterior: Posterior

    def __init__(
        self, suite: Suite, inputs: list[Input], allow: Callable[[Sequence[Patch]], bool], seed: int | None
    ) -> None:
        self.edits: list[Trial] = []
        self.runs: list[tuple[Combination, Sample]] = []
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
    def live(self) -> Combination:
        return [entry for entry in self.edits if entry.decision.status != "reverted"]

    @property
    def kept(self) -> Combination:
        return [entry for entry in self.edits if entry.decision.status == "kept"]

    def columns(self, version: Iterable[Trial]) -> list[int]:
        return [self.edits.index(entry) for entry in version]

    def record(self, version: Combination, sample: Sample) -> None:
        self.runs.append((version, sample))
        counts = np.zeros((2, len(self.groups)))
        for each in sample.verdicts:
            counts[:, self.groups[each.item.group]] += (each.passed, 1)
        self._counts.append(counts)
        for entry in version:
            entry.samples.append(sample)

    def samples_about(self, group: str, showable: Collection[str]) -> list[Sample]:
        """Those that show how an item fares now: of versions with all the kept edits that aim at it.

        While one of them fails it, older samples on the `showable` inputs come first, so that no other need be shown.
        """
        aimed = {entry for entry in self.kept if entry.edit.target_item == group}
        now = [sample for version, sample in self.runs if aimed.issubset(version)]
        older = [each for version, each in self.runs if not aimed.issubset(version) and each.input.id in showable]
        fails = any(verdict.item.group == group and not verdict.passed for each in now for verdict in each.verdicts)
        return older * fails + now

    def refit(self) -> None:
        passed, asked = np.stack(self._counts, axis=2)
        _, inputs = np.unique([sample.input.id for _, sample in self.runs], return_inverse=True)
        present = np.array([[entry in version for entry in self.edits] for version, _ in self.runs], dtype=float)
        aims = np.array([[e.edit.target_item == group for e in self.edits] for group in self.groups], dtype=bool)
        seen = Observations(passed, asked, inputs, present, aims, self.weights, self._required)
        self.posterior = fit(seen, Priors(), self._rng)

    def versions(self, count: int, leave_out: float) -> list[Combination]:
        """What to run next: new edits, and those that may help. Each is left out now and then, to tell them apart."""
        fresh = [entry for entry in self.live if not entry.samples]
        drawn = (fresh + self._draw() for _ in range(count))
        return [self._compatible([entry for entry in each if self._rng.random() >= leave_out]) for each in drawn]

    def _draw(self) -> Combination:
        """The edits that help in one draw from the posterior."""
        live = [entry for entry in self.live if entry.samples]
        gains = self.posterior.gains(self.columns(live), self.columns(self.kept))[:, self._rng.integers(DRAWS)]
        return [live[n] for n in np.argsort(-gains) if gains[n] > 0]

    @property
    def expected_loss(self) -> float:
        """The score that wrong decisions are expected to cost."""
        gains = self.posterior.gains(self.columns(self.live), self.columns(self.kept))
        return float(np.minimum(gains.clip(0).mean(axis=1), (-gains).clip(0).mean(axis=1)).sum())

    def decisions(self) -> dict[Trial, Decision]:
        """For each live edit that has run, on the evidence so far."""
        live = [entry for entry in self.live if entry.samples]
        changes = self.posterior.changes(self.columns(live), self.columns(self.kept))
        harms = (changes[:, self._required] < tuning.REQUIRED_HARM).mean(axis=2).max(axis=1, initial=0)
        gains = self.weights @ changes
        decided = {
            entry: decision(effect, draws.clip(0).mean() / self._scale, harm)
            for entry, effect, draws, harm in zip(live, _effects(gains), gains, harms, strict=True)
        }
        kept = {entry: each.effect["gain"] for entry, each in decided.items() if each.effect and each.status == "kept"}
        displaced = kept.keys() - self._compatible(sorted(kept, key=lambda entry: -kept[entry]))
        return decided | {entry: Decision("on_trial", "displaced", decided[entry].effect) for entry in displaced}

    def last_decisions(self) -> dict[Trial, Decision]:
        """End every trial, and drop doubtful edits that add little, the weakest first: a person reads the rest."""
        decided = {
            entry: Decision("reverted", entry.decision.reason.replace("on_trial", "unproven"), entry.decision.effect)
            for entry in self.live
        }
        kept = self.kept
        whole = float((self.posterior.score(self.columns(kept)) - self.posterior.score([])).mean())
        spare = tuning.PRUNED_SHARE * whole
        while kept:
            gains = self.posterior.gains(self.columns(kept), self.columns(kept))
            effects = dict(zip(kept, _effects(gains), strict=True))
            doubtful = [entry for entry in kept if effects[entry]["chance"] < tuning.SURE_ABOVE]
            weakest = min(doubtful, key=lambda entry: effects[entry]["gain"], default=None)
            if not weakest or effects[weakest]["gain"] > max(0, spare):
                return decided | {entry: Decision("kept", "likely_gain", effects[entry]) for entry in kept}
            spare -= max(0, effects[weakest]["gain"])
            decided[weakest] = Decision("reverted", "small_gain", effects[weakest])
            kept.remove(weakest)
        return decided

    def _compatible(self, ranked: Combination) -> Combination:
        version: Combination = []
        for entry in ranked:
            if self._allow(patches([*version, entry])):
                version.append(entry)
        return sorted(version, key=lambda entry: entry.number)


def patches(version: Combination) -> list[Patch]:
    return [entry.patch for entry in version if entry.patch]


def _effects(gains: np.ndarray) -> list[Json]:
    """From draws of each edit's gain."""
    figures = np.stack([gains.mean(axis=1), *np.quantile(gains, [0.025, 0.975], axis=1), (gains > 0).mean(axis=1)])
    return [
        dict(zip(("gain", "low", "high", "chance"), row, strict=True))
        for row in figures.T.astype(float).round(4).tolist()
    ]
