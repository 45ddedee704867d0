"""How often whole metric runs keep a change, in simulation. Run: python -m benchmarks.metric_noise [RUNS]"""

import random
import sys
from collections.abc import Callable
from typing import NamedTuple

from autoresearch.stats import noise

ROUNDS = 20
Benchmark = Callable[[random.Random, float], float]
"""One run's time, given the share of the original time that the code truly takes."""


class Rates(NamedTuple):
    kept: float
    """The share of runs that kept a change: the special one, if there is one."""
    reported: float
    """The share of runs whose final measurement showed a gain."""
    runs: float
    """Of the benchmark, in an average round."""


def normal(rng: random.Random, share: float) -> float:
    return share * rng.gauss(1, 0.05)


def long_tailed(rng: random.Random, share: float) -> float:
    """Mostly quiet, with a slow run now and then, as wall times are. Its standard deviation is 5% as well."""
    return share * (1 + 0.05 * (rng.lognormvariate(0, 1) - 1.649) / 2.161)


def rounded(level: float, deviation: float) -> Benchmark:
    return lambda rng, share: round(rng.gauss(level * share, deviation))


def exact(rng: random.Random, share: float) -> float:
    return share


def simulate(benchmark: Benchmark, gain: float, count: int, less_code: bool = False) -> Rates:
    """Every edit does nothing, but that with a `gain` or `less_code` one at a random round is special."""
    rng, special = random.Random(0), bool(gain or less_code)
    results = [
        _one_run(rng, benchmark, rng.randrange(ROUNDS) if special else None, gain, less_code) for _ in range(count)
    ]
    return Rates(*(sum(column) / count for column in zip(*results, strict=True)))


def _one_run(rng: random.Random, benchmark: Benchmark, special: int | None, gain: float, less_code: bool) -> Rates:
    def score(share: float) -> float:
        return -benchmark(rng, share)

    baseline: list[float] = []
    while not noise.enough_for_baseline(baseline):
        baseline.append(score(1))
    known, accepted, kept, runs = noise.Noise((tuple(baseline),)), 1.0, [], 0
    for number in range(ROUNDS):
        share, shorter = (accepted * (1 - gain), less_code) if number == special else (accepted, False)
        old, new = [], []
        first = score(share)
        verdict = noise.screen(known, first, 0, shorter)
        while verdict is None:
            old.append(score(accepted))
            new.append(score(share))
            verdict = noise.confirm(known, old, new, 0, shorter)
        if keeps := verdict == "simpler" or (verdict == "better" and not noise.warms_up(known, first, old, new)):
            accepted = share
            kept.append(number)
        known, runs = noise.after(known, old, new, keeps), runs + 1 + 2 * len(new)
        if number % 5 == 4 and known.deviation:  # the loop follows drift in this way
            known = known.plus([score(accepted), score(accepted)])
    old, new = [], []
    while kept and not noise.enough_for_report(known, old, new):
        old.append(score(1))
        new.append(score(accepted))
    final = noise.difference(old, new) if kept else None
    reported = bool(final and final.gain > final.margin(0.975))
    return Rates(bool(kept) if special is None else special in kept, reported, runs / ROUNDS)


BENCHMARKS = {
    "5%, normal": normal,
    "5%, long-tailed": long_tailed,
    "10 ± 0.4, whole numbers": rounded(10, 0.4),
    "10.3 ± 0.4, whole numbers": rounded(10.3, 0.4),
    "10.5 ± 0.2, whole numbers": rounded(10.5, 0.2),
    "20 ± 1, whole numbers": rounded(20, 1),
    "None": exact,
}


def main(count: int = 2000) -> None:
    print("| Noise | Useless edits: keeps one | reports a gain | runs a round | A true 15%: kept | reported |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, benchmark in BENCHMARKS.items():
        idle, real = simulate(benchmark, 0, count), simulate(benchmark, 0.15, count)
        cells = (
            f"{idle.kept:.1%}",
            f"{idle.reported:.1%}",
            f"{idle.runs:.1f}",
            f"{real.kept:.1%}",
            f"{real.reported:.1%}",
        )
        print(f"| {name} | {' | '.join(cells)} |")
    for gain, less_code in ((0.05, False), (0.1, False), (0, True), (-0.05, True)):
        kept = simulate(normal, gain, count, less_code).kept
        print(f"With 5% normal noise, a gain of {gain:.0%}{' with less code' * less_code} is kept in {kept:.0%}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
