"""What each edit does to each item, learned from runs of versions that hold several edits at once.

Each item has a Bayesian logistic regression of its verdicts on an intercept, the input and the edits present, fitted
by the Laplace approximation. All items are fitted together, as one stack of matrices.

An edit does nothing to most items and much to a few, so its prior on each is a mixture of normals. Under one wide
normal, the noise of the items that it leaves alone would drown its effect on the one that it aims at. Expectation
propagation finds, for each effect, the single normal that acts as the mixture does given the evidence.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[np.floating]
_thread_pools = cache(ThreadpoolController)
DRAWS = 200
STEPS = 10
DAMPING = 0.6
LEAST_PRECISION = 0.3
LONGEST_STEP = 1.5  # in logits: undamped Newton steps diverge


@dataclass(frozen=True)
class Priors:
    """Means and standard deviations, in logits."""

    intercept: tuple[float, float] = (1.0, 2.5)
    input_sd: float = 0.9
    kinds: tuple[tuple[float, float], ...] = ((0.0, 0.1), (2.6, 1.3), (-1.4, 1.0))
    """An edit leaves an item alone, helps it, or harms it."""
    own_item: tuple[float, float] = (0.55, 0.03)
    """The chances that it helps, and harms, the item that it aims at."""
    other_items: tuple[float, float] = (0.2, 0.2)
    """The same for any one of the others: these are shared out among them."""
    required_harm: float = 0.15
    """Higher, so that a few runs can show harm to a required item."""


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
    """Averaging over inputs moves a pass rate toward one half, as this factor on the logit does."""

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
    # On matrices this small, further threads only spin.
    with _thread_pools().limit(limits=1, user_api="blas"):
        return _fit(seen, priors, rng)


def _fit(seen: Observations, priors: Priors, rng: np.random.Generator) -> Posterior:
    items, edits = seen.aims.shape
    inputs = int(seen.inputs.max()) + 1
    design = np.hstack([np.ones((len(seen.inputs), 1)), seen.present, np.eye(inputs)[seen.inputs]])
    chances, own = _chances(seen, priors), slice(1, 1 + edits)
    # The normal prior in use, as its precision and its precision times its mean.
    precision, weighted_mean = (
        np.full((items, design.shape[1]), priors.input_sd**-2),
        np.zeros((items, design.shape[1])),
    )
    precision[:, 0], weighted_mean[:, 0] = priors.intercept[1] ** -2, priors.intercept[0] * priors.intercept[1] ** -2
    no_evidence = np.zeros((items, edits))
    precision[:, own], weighted_mean[:, own] = _stand_in(chances, priors, no_evidence, no_evidence)

    theta, covariance = np.zeros_like(weighted_mean), np.empty(0)
    for number in range(STEPS):
        rate = _sigmoid(theta @ design.T)
        gradient = (seen.passed - seen.asked * rate) @ design + weighted_mean - theta * precision
        hessian = (design.T * (seen.asked * rate * (1 - rate))[:, None, :]) @ design
        hessian[:, *np.diag_indices(design.shape[1])] += precision
        covariance = np.linalg.inv(hessian)
        step = (covariance @ gradient[..., None])[..., 0]
        moved = np.abs(step @ design.T).max(axis=1, keepdims=True)
        mode = theta + step
        theta += step * np.minimum(1, LONGEST_STEP / np.maximum(moved, 1e-9))
        if 2 <= number < STEPS - 2:
            whole = 1 / covariance.diagonal(axis1=1, axis2=2)[:, own]
            evidence = np.maximum(whole - precision[:, own], 0), mode[:, own] * whole - weighted_mean[:, own]
            for now, new in zip((precision, weighted_mean), _stand_in(chances, priors, *evidence), strict=True):
                now[:, own] += DAMPING * (new - now[:, own])

    # Only the intercept plus the mean input, and the edits, are drawn.
    keep = np.eye(design.shape[1], 1 + edits)
    keep[1 + edits :, 0] = 1 / inputs
    covariance = keep.T @ covariance @ keep
    half = rng.standard_normal((items, 1 + edits, DRAWS // 2))
    draws = (theta @ keep)[..., None] + np.linalg.cholesky(covariance) @ np.concatenate([half, -half], axis=2)
    draws = draws.astype(np.float32)  # twice as fast to work with
    flatten = (1 + np.pi / 8 * priors.input_sd**2 * (1 - 1 / inputs)) ** -0.5
    return Posterior(draws[:, 0], np.ascontiguousarray(draws[:, 1:].swapaxes(0, 1)), seen.weights, flatten)


def _chances(seen: Observations, priors: Priors) -> Array:
    """Kinds by items by edits."""
    others = max(4, len(seen.weights) - 1)
    helps, harms = (np.where(seen.aims, priors.own_item[n], priors.other_items[n] / others) for n in (0, 1))
    harms = np.where(seen.required[:, None] & ~seen.aims, priors.required_harm, harms)
    return np.stack([1 - helps - harms, helps, harms])


def _stand_in(chances: Array, priors: Priors, precision: Array, weighted_mean: Array) -> tuple[Array, Array]:
    """The normal prior that, with this evidence, gives the same mean and variance as the mixture does."""
    means, sds = np.array(priors.kinds).T[:, :, None, None]
    precisions, weighted_means = precision + sds**-2, weighted_mean + means / sds**2
    logs = np.log(chances) + (weighted_means**2 / precisions - (means / sds) ** 2 - np.log(sds**2 * precisions)) / 2
    weights = np.exp(logs - logs.max(axis=0))
    weights /= weights.sum(axis=0)
    mean = (weights * weighted_means / precisions).sum(axis=0)
    variance = (weights * (1 / precisions + (weighted_means / precisions - mean) ** 2)).sum(axis=0)
    own = np.maximum(1 / variance - precision, LEAST_PRECISION)
    return own, mean * (precision + own) - weighted_mean
