"""How often the metric loop's rule keeps a change, in simulation. Run: python -m benchmarks.metric_noise"""

import random
from collections.abc import Callable
from typing import NamedTuple

from autoresearch.stats import noise

EXPERIMENTS_A_RUN = 10


class Rates(NamedTuple):
    kept: float
    runs: float


def bell(rng: random.Random) -> float:
    return rng.gauss(0, 1)


def spiky(rng: random.Random) -> float:
    """Mostly quiet, with a slow run now and then, as wall times are. Its standard deviation is 1 as well."""
    return (rng.lognormvariate(0, 1) - 1.649) / 2.161


def simulate(
    gain: float, spread: float, experiments: int, less_code: bool = False, shape: Callable[..., float] = bell
) -> Rates:
    """Each change lowers a time by the share `gain`. The noise is learnt anew after a keep, or after ten changes."""
    rng = random.Random(0)

    def run(time: float) -> float:
        return -time * (1 + spread * shape(rng))

    kept = runs = 0
    known = None
    for number in range(experiments):
        if known is None or number % EXPERIMENTS_A_RUN == 0:
            baseline: list[float] = []
            while not noise.enough_for_baseline(baseline):
                baseline.append(run(1))
            known = noise.Noise((tuple(baseline),))
        old, new = [], []
        verdict = noise.screen(known, run(1 - gain), 0, less_code)
        while verdict is None:
            old.append(run(1))
            new.append(run(1 - gain))
            verdict = noise.confirm(known, old, new, 0, less_code)
        keeps = verdict in ("better", "simpler")
        known = None if keeps else noise.after(known, old, new, kept=False)
        kept += keeps
        runs += 1 + 2 * len(new)
    return Rates(kept / experiments, runs / experiments)


if __name__ == "__main__":
    print("| Noise | True gain | Kept | Runs an experiment |\n|---|--:|--:|--:|")
    cases = [("5%, normal", 0.05, bell, gain, False) for gain in (0, 0.05, 0.1, 0.15)]
    cases += [("5%, long-tailed", 0.05, spiky, gain, False) for gain in (0, 0.15)]
    cases += [("5%, normal; less code", 0.05, bell, gain, True) for gain in (0, -0.05, -0.1)]
    cases += [("none", 0, bell, gain, False) for gain in (0, 0.001)]
    for name, spread, shape, gain, less_code in cases:
        rates = simulate(gain, spread, 20_000, less_code, shape)
        print(f"| {name} | {gain:.1%} | {rates.kept:.1%} | {rates.runs:.1f} |")
