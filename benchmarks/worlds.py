"""Simulated worlds, in which a skill's true score is known. Every optimizer draws from the same edits."""

import random
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from benchmarks.fitting.fitted import Fitted

NODES, NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(21)
EditId = tuple[int, int]
"""The item that an edit aims at, and how many edits for that item came before it."""
PASTED_CHECKLIST: EditId = (0, 9999)
"""In a fitted world, the edit that pastes the whole checklist. No mutator gets as far as this number."""
HARM_LOGITS = (0.5, 2.5)
LEAST_HELP = 0.01
FITTED_SKILLS = ("visit-reminder", "mail-subject", "menu-line")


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
    fitted: str | None = None
    """The skill whose measured items and edits take the place of invented ones."""


def fitted_world(skill: str) -> World:
    """A real judge's mistakes are in the fitted rates already."""
    return World(items=len(Fitted.of(skill).weights), wrong_verdicts=0, fitted=skill)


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
    **{f"fitted: {skill}": fitted_world(skill) for skill in FITTED_SKILLS},
}
HELD_OUT = "fitted: menu-line"
"""Nothing is tuned on this world, so it runs only when it is named."""


def expected_score(logits: np.ndarray, input_sd: ArrayLike, weights: np.ndarray) -> float:
    """On a new input."""
    rates = 1 / (1 + np.exp(-logits[:, None] - np.outer(input_sd, NODES))) @ NODE_WEIGHTS / NODE_WEIGHTS.sum()
    return float(rates @ weights / weights.sum())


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
        self._input_sd = [world.input_sd] * world.items
        self.effect, self.shift, self.logits = cache(self._effect), cache(self._shift), cache(self._logits_with)

    def rng(self, *about: object) -> random.Random:
        return random.Random(f"{self.seed}/{about}")

    def score(self, edits: Iterable[EditId]) -> float:
        return expected_score(self.logits(frozenset(edits), False), self._input_sd, self.weights)

    def helpful(self, edits: Iterable[EditId]) -> int:
        """How many different ideas among these edits help an item on new inputs."""
        effects = map(self.effect, set(map(self.idea, edits)))
        return sum(bool(effect.help) and not effect.only_when_seen for effect in effects)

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
        harm = rng.uniform(*HARM_LOGITS) * (rng.random() < world.hurts)
        return Effect(helped, size * (kind < world.helps + world.overfits), kind >= world.helps, harmed, harm)

    def _shift(self, text: str) -> np.ndarray:
        rng = self.rng("input", text)
        return np.array([rng.gauss(0, sd) for sd in self._input_sd])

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


class FittedTruth(Truth):
    """A seed of a fitted world. It draws the inputs and the luck; the edits are the real ones, in the order written.

    Once an item's edits are used up, each further one restates one of them, and adds nothing beside it. An edit for an
    item that has none does nothing.
    """

    def __init__(self, world: World, seed: int, fitted: Fitted) -> None:
        super().__init__(world, seed)
        self._fitted = fitted
        self.weights, self._logits = np.array(fitted.weights), np.array(fitted.original)
        self._input_sd = fitted.input_sd
        self._numbers = {(item, fitted.targets[:n].count(item)): n for n, item in enumerate(fitted.targets)}

    def helpful(self, edits: Iterable[EditId]) -> int:
        """How many different ideas among these edits would each, alone, raise the score by `LEAST_HELP`."""
        return sum(self.score([idea]) - self.score([]) >= LEAST_HELP for idea in set(map(self.idea, edits)))

    def idea(self, edit: EditId) -> EditId:
        written = [each for each in self._numbers if each[0] == edit[0]]
        return edit if edit in (*written, PASTED_CHECKLIST) or not written else self.rng("repeat", edit).choice(written)

    def _logits_with(self, edits: frozenset[EditId], seen: bool) -> np.ndarray:
        numbers = sorted({self._numbers[idea] for idea in map(self.idea, edits) if idea in self._numbers})
        pasted = np.array(self._fitted.pasted) * (PASTED_CHECKLIST in edits)
        return self._logits + self._fitted.added_by(numbers) + pasted


def truth_of(world: World, seed: int) -> Truth:
    return FittedTruth(world, seed, Fitted.of(world.fitted)) if world.fitted else Truth(world, seed)
