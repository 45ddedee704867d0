"""Simulated worlds, in which a skill's true score is known. Every optimizer draws from the same edits."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(21)
EditId = tuple[int, int]
"""The item that an edit aims at, and how many edits for that item came before it."""


@dataclass(frozen=True)
class World:
    items: int = 8
    weak: float = 5 / 8
    weak_logits: tuple[float, float] = (-1.5, 1.2)
    input_sd: float = 1.0
    helps: float = 0.5
    help_logits: tuple[float, float] = (1, 4)
    overfits: float = 0.1
    hurts: float = 0.25
    drag: float = 0.02
    further_help: float = 0.4
    wrong_verdicts: float = 0.02
    off_target: float = 0.0
    clashes: float = 0.0
    repeats: float = 0.0
    per_case: bool = False
    missorted: float = 0.2
    in_place: float = 0.3
    """The share of edits that go into the text and not at its end, and so spoil the cache from there on."""
    skill_tokens: int = 2500
    output_tokens: int = 500
    inputs: int = 20


TYPICAL = World()
NULL = World(helps=0, overfits=0, hurts=0, drag=0)
HIGH_START: dict[str, Any] = {"weak": 3 / 8, "weak_logits": (-0.5, 1.8)}
WORLDS = {
    "typical": TYPICAL,
    "hard": World(helps=0.25, hurts=0.45, wrong_verdicts=0.08),
    "few inputs": World(inputs=3),
    "short skill": World(skill_tokens=300, output_tokens=300),
    "off target": World(off_target=0.6),
    "clashing": World(clashes=0.3),
    "repeats": World(repeats=0.6),
    "per-case criteria": World(per_case=True),
    "long outputs": World(skill_tokens=5400, output_tokens=2000),
    "nearly perfect": World(weak=1 / 4, weak_logits=(0.6, 2.2)),
    "other constants": World(12, 1 / 2, (-2.5, 0.5), 1.6, 0.4, (0.5, 3), 0.15, 0.3, 0.04, 0.6, 0.05, inputs=40),
    "public": World(per_case=True, inputs=6, skill_tokens=3500, output_tokens=1500, **HIGH_START),
    "agent": World(per_case=True, inputs=4, skill_tokens=3000, output_tokens=4000, **HIGH_START),
    "obedient": World(helps=0.9, help_logits=(3, 6), hurts=0.1, overfits=0),
    "null": NULL,
    "overfit only": replace(NULL, overfits=0.6, inputs=3),
}


@dataclass(frozen=True)
class Effect:
    helped: int
    help: float
    only_when_seen: bool
    harmed: int
    harm: float


class Truth:
    """One seed of a world."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.seed = world, seed
        rng, weak = self.rng("items"), round(world.items * world.weak)
        self.weights = np.array([1 if world.per_case else rng.choice([1, 2]) for _ in range(world.items)])
        logits = [rng.uniform(*(world.weak_logits if item < weak else (3.5, 5))) for item in range(world.items)]
        self._logits = np.array(rng.sample(logits, len(logits)))
        self.effect, self.shift, self.logits = cache(self._effect), cache(self._shift), cache(self._logits_with)

    def rng(self, *about: object) -> random.Random:
        return random.Random(f"{self.seed}/{about}")

    def score(self, edits: Iterable[EditId]) -> float:
        """The expected score on a new input."""
        logits = self.logits(frozenset(edits), False)[:, None] + self.world.input_sd * NODES
        rates = 1 / (1 + np.exp(-logits)) @ NODE_WEIGHTS / NODE_WEIGHTS.sum()
        return float(rates @ self.weights / self.weights.sum())

    def idea(self, edit: EditId) -> EditId:
        """The edit that this one restates, or itself."""
        item, number = edit
        rng = self.rng("repeat", edit)
        return self.idea((item, rng.randrange(number))) if number and rng.random() < self.world.repeats else edit

    def _effect(self, edit: EditId) -> Effect:
        world, rng, item = self.world, self.rng("edit", edit), edit[0]
        kind, size = rng.random(), rng.uniform(*world.help_logits)
        helped = rng.randrange(world.items) if rng.random() < world.off_target else item
        harmed = rng.choice([other for other in range(world.items) if other != item])
        harm = rng.uniform(0.5, 2.5) * (rng.random() < world.hurts)
        return Effect(helped, size * (kind < world.helps + world.overfits), kind >= world.helps, harmed, harm)

    def _shift(self, text: str) -> np.ndarray:
        rng = self.rng("input", text)
        return np.array([rng.gauss(0, self.world.input_sd) for _ in range(self.world.items)])

    def _logits_with(self, edits: frozenset[EditId], seen: bool) -> np.ndarray:
        logits = self._logits - self.world.drag * len(edits)
        ideas = {self.idea(edit) for edit in edits} if self.world.repeats else set(edits)
        pairs = [(a, b) for a in ideas for b in ideas if a < b and a[0] == b[0]] if self.world.clashes else []
        cancelled = set()
        for pair in pairs:
            if self.rng("clash", pair).random() < self.world.clashes:
                cancelled.update(pair)
                logits[pair[0][0]] -= 1
        helps: dict[int, list[float]] = {}
        for idea in ideas:
            effect = self.effect(idea)
            logits[effect.harmed] -= effect.harm
            if idea not in cancelled and (seen or not effect.only_when_seen):
                helps.setdefault(effect.helped, []).append(effect.help)
        for item, sizes in helps.items():
            logits[item] += sum(size * self.world.further_help**n for n, size in enumerate(sorted(sizes)[::-1]))
        return logits
