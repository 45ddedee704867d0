"""How often 30 nightly runs change a skill that no edit helps: `python -m benchmarks.nights`. Simulated."""

import cyclopts

from benchmarks.contenders import product
from benchmarks.simulation import simulate
from benchmarks.worlds import NULL


def main(*, skills: int = 100, nights: int = 30, rounds: int = 12) -> None:
    changed = tested = 0
    for seed in range(skills):
        runs = simulate(product, NULL, seed, nights, rounds=rounds)
        changed += runs[-1]["edits"] > 0
        tested += sum("test" in run for run in runs)
        print(f"{changed} of {seed + 1} skills changed in {nights} nights, after {tested} confirmations", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
