"""Compare the optimizers in the simulated worlds: `python -m benchmarks.compare`. Every figure is simulated."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cyclopts

from autoresearch.core.events import Json
from autoresearch.core.files import append_line, read_lines
from benchmarks import tables
from benchmarks.contenders import RIVALS, UNTIL_THE_CAP, product
from benchmarks.simulation import simulate
from benchmarks.worlds import WORLDS

CAPS = {
    "typical": (1.2, 2.0, 2.6),
    "hard": (1.5, 2.3),
    "few inputs": (1.2, 1.9),
    "short skill": (1.3, 2.1),
    "off target": (2.8, 3.9),
    "clashing": (1.1, 1.9),
    "repeats": (2.3, 3.4),
    "per-case criteria": (2.0, 2.45, 3.7, 5.5),
    "long outputs": (3.3, 4.3),
    "nearly perfect": (4.0, 7.5),
    "other constants": (1.5, 2.3),
}
"""For the product: on both sides of what it takes to match GEPA, where it does."""
OPTIMIZERS = ("autoresearch", *RIVALS)


def caps_of(optimizer: str, name: str) -> tuple[float | None, ...]:
    """None stands for the default options."""
    return (tables.RIVAL_DOLLARS,) if optimizer in RIVALS else (*CAPS.get(name, ()), None)


def trial(optimizer: str, name: str, seed: int, cap: float | None) -> list[Json]:
    if optimizer in RIVALS:
        return simulate(RIVALS[optimizer], WORLDS[name], seed, max_cost=cap)
    return simulate(product, WORLDS[name], seed, **({"max_cost": cap, **UNTIL_THE_CAP} if cap else {}))


def row(results: dict[tuple, list[Json]], name: str, seed: int) -> Json:
    """Each optimizer's points on one seed."""
    return {
        each: [point for cap in caps_of(each, name) for point in results[each, name, seed, cap]] for each in OPTIMIZERS
    }


def main(
    *, seeds: int = 200, worlds: tuple[str, ...] = tuple(WORLDS), jobs: int = 2, out: Path = Path("build/bench")
) -> None:
    """Print the tables, and draw the plot.

    Args:
        seeds: Seeds of each world.
        worlds: Only these worlds.
        jobs: Processes.
        out: Gets results.jsonl and plot.png. What is there already is not run again.
    """
    out.mkdir(parents=True, exist_ok=True)
    path = out / "results.jsonl"
    results = {tuple(line["trial"]): line["points"] for line in read_lines(path)}
    cases = [(each, name, seed) for seed in range(seeds) for name in worlds for each in OPTIMIZERS]
    due = [(*case, cap) for case in cases for cap in caps_of(*case[:2]) if (*case, cap) not in results]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for key, future in [(key, pool.submit(trial, *key)) for key in due]:
            results[key] = future.result()
            append_line(path, {"trial": key, "points": results[key]})
    rows = {name: [row(results, name, seed) for seed in range(seeds)] for name in worlds}
    print(tables.markdown(rows))
    tables.plot(worlds[0], rows[worlds[0]], out / "plot.png")


if __name__ == "__main__":
    cyclopts.run(main)
