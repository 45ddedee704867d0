"""What each edit does to each item, learned from runs of versions that hold several edits at once.

Each item has a Bayesian logistic regression of its verdicts on an intercept, the input and the edits present, fitted
by the Laplace approximation. All items are fitted together, as one stack of matrices.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
DRAWS = 200
LONGEST_STEP = 1.5  # in logits: undamped Newton steps diverge


@dataclass(frozen=True)
class Priors:
    """Means and standard deviations, in logits."""

    intercept: tuple[float, float] = (1.0, 2.5)
    input_sd: float = 0.9
    own_item: tuple[float, float] = (1.0, 1.5)
    other_items: tuple[float, float] = (-0.5, 0.45)
    """The mean is shared out among the other items."""
    required_sd: float = 1.2
    """Wider, so that a few runs can show harm to a required item."""


@dataclass(frozen=True)
class Observations:
    passed: Array
    """Items by runs: how many of the item's criteria passed."""
    asked: Array
    inputs: NDArray[np.intp]
    """The number of each run's input, counting from 0."""
    present: Array
    """Runs by edits: 1 where the run's version had the edit."""
    aims: NDArray[np.bool_]
    """Items by edits."""
    weights: Array
    required: NDArray[np.bool_]


def _sigmoid(logits: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)


@dataclass(frozen=True)
class Posterior:
    """Draws of each item's logit on the average input (items by draws), and of each edit's effect on it."""

    base: Array
    effects: Array
    """Edits by items by draws."""
    weights: Array
    flatten: float
    """Averaging over inputs pulls a pass rate toward one half, as this factor on the logit does."""

    def rates(self, edits: list[int]) -> Array:
        return _sigmoid(self.flatten * (self.base + self.effects[edits].sum(axis=0)))

    def score(self, edits: list[int]) -> Array:
        return self.weights @ self.rates(edits)

    def changes(self, edits: list[int], given: list[int]) -> Array:
        """What each of `edits` adds to each item's pass rate, beside the others of `given`."""
        whole = self.base + self.effects[given].sum(axis=0)
        effects = self.effects[edits]
        without = whole - effects * np.isin(edits, given)[:, None, None]
        return _sigmoid(self.flatten * (without + effects)) - _sigmoid(self.flatten * without)

    def gains(self, edits: list[int], given: list[int]) -> Array:
        """Edits by draws: the change in the weighted score."""
        return self.weights @ self.changes(edits, given)


def fit(seen: Observations, priors: Priors, rng: np.random.Generator) -> Posterior:
    items, edits = seen.aims.shape
    inputs = int(seen.inputs.max()) + 1
    design = np.hstack([np.ones((len(seen.inputs), 1)), seen.present, np.eye(inputs)[seen.inputs]])
    mean, precision = _prior(seen, priors, inputs)

    def curvature(theta: Array) -> tuple[Array, Array]:
        rate = _sigmoid(theta @ design.T)
        gradient = (seen.passed - seen.asked * rate) @ design - (theta - mean) * precision
        hessian = (design.T * (seen.asked * rate * (1 - rate))[:, None, :]) @ design
        hessian[:, *np.diag_indices(design.shape[1])] += precision
        return gradient, hessian

    theta = np.zeros_like(mean)
    gradient, hessian = curvature(theta)
    for _ in range(50):
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        moved = np.abs(step @ design.T).max(axis=1, keepdims=True)
        theta += step * np.minimum(1, LONGEST_STEP / np.maximum(moved, 1e-9))
        if np.abs(step).max() < 0.05:
            break
        gradient, hessian = curvature(theta)

    # Only the intercept plus the mean input, and the edits, are drawn.
    keep = np.eye(design.shape[1], 1 + edits)
    keep[1 + edits :, 0] = 1 / inputs
    covariance = keep.T @ np.linalg.solve(hessian, np.broadcast_to(keep, (items, *keep.shape)))
    half = rng.standard_normal((items, 1 + edits, DRAWS // 2))
    draws = (theta @ keep)[..., None] + np.linalg.cholesky(covariance) @ np.concatenate([half, -half], axis=2)
    flatten = (1 + np.pi / 8 * priors.input_sd**2 * (1 - 1 / inputs)) ** -0.5
    return Posterior(draws[:, 0], np.ascontiguousarray(draws[:, 1:].swapaxes(0, 1)), seen.weights, flatten)


def _prior(seen: Observations, priors: Priors, inputs: int) -> tuple[Array, Array]:
    items = len(seen.weights)
    other_sd = np.where(seen.required, priors.required_sd, priors.other_items[1])[:, None]
    edit_mean = np.where(seen.aims, priors.own_item[0], priors.other_items[0] / max(4, items - 1))
    edit_sd = np.where(seen.aims, priors.own_item[1], other_sd)
    mean = np.hstack([np.full((items, 1), priors.intercept[0]), edit_mean, np.zeros((items, inputs))])
    sd = np.hstack([np.full((items, 1), priors.intercept[1]), edit_sd, np.full((items, inputs), priors.input_sd)])
    return mean, sd**-2.0
