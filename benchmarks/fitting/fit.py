"""Fit a world to each skill's verdicts, and check it: `python -m benchmarks.fitting.fit`. It runs no model.

Each item has a logistic regression on the edits, their pairs and the input. Effects of one kind are shrunk toward
their common mean, by as much as the verdicts suggest.
"""

import csv
import json
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import cyclopts
import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_expit

from autoresearch import RunOptions
from autoresearch.mutator import Edits
from autoresearch.suite.suite import load_suite
from benchmarks.fitting import DATA, ORIGINAL, PASTED, SKILLS
from benchmarks.fitting.constants import constants
from benchmarks.fitting.fitted import Fitted
from benchmarks.tables import table
from benchmarks.worlds import expected_score

FIRST_SCALES = {"original": 3, "pasted": 2, "input": 1, "aimed": 1.5, "side": 0.7, "aimed pair": 0.7, "pair": 0.2}
"""The standard deviation of each kind of effect, in logits, before the data. It counts as much as one effect."""
EDIT_KINDS, PAIR_KINDS = ("aimed", "side"), ("aimed pair", "pair")
FOLDS, STEPS = 5, 40
MANY_EDITS = 9


@dataclass(frozen=True)
class Outputs:
    versions: list[str]
    inputs: np.ndarray
    passed: np.ndarray
    """By output and item. NaN where the judge was not asked."""
    targets: list[int]
    weights: np.ndarray

    @classmethod
    def of(cls, skill: str) -> Self:
        header, *rows = csv.reader((DATA / skill / "verdicts.csv").read_text().splitlines())
        numbers = np.array([[cell or np.nan for cell in row[1:]] for row in rows], dtype=float)
        edits = Edits.model_validate_json((DATA / skill / "edits.json").read_text()).edits
        weights = np.array([item.weight for item in load_suite(SKILLS / skill, RunOptions(skill=skill)).items])
        targets = [header[2:].index(edit.target_item) for edit in edits]
        return cls([row[0] for row in rows], numbers[:, 0].astype(int), numbers[:, 1:], targets, weights)

    def columns(self, item: int) -> list[tuple[str, str, np.ndarray]]:
        """For each effect on the item: its kind, its name, and the outputs that have it."""
        has = [np.array([n in edits_of(version) for version in self.versions]) for n in range(len(self.targets))]
        aimed = [target == item for target in self.targets]
        return [
            ("original", ORIGINAL, np.ones(len(self.versions))),
            ("pasted", PASTED, np.array(self.versions) == PASTED),
            *(("input", f"input {n}", self.inputs == n) for n in np.unique(self.inputs)),
            *(("aimed" if aimed[n] else "side", str(n), has[n]) for n in range(len(has))),
            *(
                ("aimed pair" if aimed[a] and aimed[b] else "pair", f"{a}+{b}", has[a] & has[b])
                for a, b in combinations(range(len(has)), 2)
            ),
        ]

    def score(self, rows: ArrayLike) -> float:
        return float(np.average(np.nanmean(self.passed[np.array(rows)], axis=0), weights=self.weights))


@dataclass(frozen=True)
class Regression:
    effects: dict[str, float]
    scales: dict[str, float]
    logits: np.ndarray
    """For every output, whether it was fitted to or not."""


def edits_of(version: str) -> list[int]:
    return [] if version in (ORIGINAL, PASTED) else [int(number) for number in version.split("+")]


def regress(outputs: Outputs, item: int, used: np.ndarray, without: tuple[str, ...] = ()) -> Regression:
    """Newton steps to the likeliest effects, in turn with MacKay's update of each kind's scale."""
    kinds, names, columns = zip(*(each for each in outputs.columns(item) if each[0] not in without), strict=True)
    shared = [kind for kind in (*EDIT_KINDS, *PAIR_KINDS) if kind in kinds]
    # An effect is a part of its own plus its kind's mean.
    to_effects = np.column_stack([np.eye(len(kinds)), *(np.array(kinds) == kind for kind in shared)])
    design = np.column_stack(columns) @ to_effects
    used = used & ~np.isnan(outputs.passed[:, item])
    x, passed, kind_of = design[used], outputs.passed[used, item], np.array([*kinds, *shared])
    parts, scales = np.zeros(len(kind_of)), dict(FIRST_SCALES)
    for _ in range(STEPS):
        precision, rates = np.array([scales[kind] ** -2 for kind in kind_of]), expit(x @ parts)
        covariance = np.linalg.inv(x.T * (rates * (1 - rates)) @ x + np.diag(precision))
        parts += covariance @ (x.T @ (passed - rates) - precision * parts) / 2  # a whole step can overshoot
        determined = 1 - precision * covariance.diagonal()
        for kind in ("input", *shared):
            own = kind_of == kind
            scales[kind] = np.sqrt((np.sum(parts[own] ** 2) + FIRST_SCALES[kind] ** 2) / (determined[own].sum() + 1))
    return Regression(dict(zip(names, to_effects @ parts, strict=True)), scales, design @ parts)


def fit(outputs: Outputs) -> Fitted:
    items = [regress(outputs, item, np.full(len(outputs.versions), True)) for item in range(len(outputs.weights))]

    def logits(name: str) -> list[float]:
        return [round(item.effects[name], 2) for item in items]

    return Fitted(
        weights=outputs.weights.tolist(),
        original=logits(ORIGINAL),
        input_sd=[round(item.scales["input"], 2) for item in items],
        pasted=logits(PASTED),
        targets=outputs.targets,
        edits=[logits(str(edit)) for edit in range(len(outputs.targets))],
        pairs={name: logits(name) for name in items[0].effects if "+" in name},
    )


def held_out_loss(outputs: Outputs, without: tuple[str, ...]) -> float:
    """The log loss of a verdict, on subsets of edits that the fit was not shown."""
    subsets = dict.fromkeys(version for version in outputs.versions if edits_of(version))
    folds = {version: number % FOLDS for number, version in enumerate(subsets)}
    fold_of, losses = np.array([folds.get(version, -1) for version in outputs.versions]), []
    for fold in range(FOLDS):
        for item, passed in enumerate(outputs.passed.T):
            logits = regress(outputs, item, fold_of != fold, without).logits
            losses += list(-log_expit(np.where(passed, logits, -logits))[(fold_of == fold) & ~np.isnan(passed)])
    return float(np.mean(losses))


def _checks(outputs: Outputs, world: Fitted) -> list[str]:
    def measured_and_fitted(versions: set[str]) -> str:
        rows = [row for row, version in enumerate(outputs.versions) if version in versions]
        added = [
            world.pasted if (v := outputs.versions[row]) == PASTED else world.added_by(edits_of(v)) for row in rows
        ]
        fitted = [expected_score(np.add(world.original, each), world.input_sd, outputs.weights) for each in added]
        return f"{outputs.score(rows):.2f}, {np.mean(fitted):.2f}"

    many = {version for version in outputs.versions if len(edits_of(version)) >= MANY_EDITS}
    return [
        str(len(outputs.versions)),
        *(measured_and_fitted(versions) for versions in ({ORIGINAL}, {PASTED}, many)),
        *(f"{held_out_loss(outputs, without):.3f}" for without in (EDIT_KINDS + PAIR_KINDS, PAIR_KINDS, ())),
    ]


def main() -> None:
    """Write each skill's world.json. Print the checks, and the invented constants beside the fitted ones."""
    worlds, checks = {}, []
    for skill in sorted(path.parent.name for path in DATA.glob("*/verdicts.csv")):
        outputs = Outputs.of(skill)
        worlds[skill] = world = fit(outputs)
        lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in world.model_dump().items())
        (DATA / skill / "world.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
        checks.append([skill, *_checks(outputs, world)])
    header = (
        f"Skill | Outputs | Original: measured, fitted | Pasted checklist | {MANY_EDITS} edits or more"
        " | Held-out loss: inputs only | With edits | With pairs too"
    )
    print(table(header, checks), table(" | ".join(["Constant", "Invented", *worlds]), constants(worlds)), sep="\n\n")


if __name__ == "__main__":
    cyclopts.run(main)
