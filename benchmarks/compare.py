"""Compare the optimizers in the simulated worlds: `python -m benchmarks.compare`. Every figure is simulated."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cyclopts

from autoresearch.core.events import Json
from autoresearch.core.files import append_line, read_lines
from benchmarks import tables
from benchmarks.contenders import RIVALS, UNTIL_THE_CAP, Point, product
from benchmarks.controls import keep_then_confirm, paste_checklist
from benchmarks.simulated_model import rule
from benchmarks.simulation import simulate
from benchmarks.worlds import FITTED_SKILLS, HELD_OUT, PASTED_CHECKLIST, WORLDS

CAPS = {
    "public": (5.0,),
    "obedient": (1.2,),
    "typical": (1.4, 2.2),
    "hard": (1.8, 2.8),
    "few inputs": (1.2, 1.9),
    "short skill": (1.0, 1.8),
    "off target": (2.0, 3.4),
    "clashing": (1.2, 2.0),
    "repeats": (1.6, 3.2),
    "per-case criteria": (2.2, 3.6),
    "long outputs": (3.0, 4.3),
    "nearly perfect": (4.0, 6.5),
    "other constants": (1.8, 3.0),
    **{f"fitted: {skill}": (1.5, 3.0) for skill in FITTED_SKILLS},
}
"""For the product: on both sides of what it takes to match GEPA, where it does."""
CONFIRMING = {"autoresearch": product, tables.CONFIRMED: keep_then_confirm}
OTHERS = RIVALS | {tables.PASTED: paste_checklist}
OPTIMIZERS = (*CONFIRMING, *OTHERS)
TUNED_ON = tuple(name for name in WORLDS if name != HELD_OUT)


def caps_of(optimizer: str, name: str) -> tuple[float | None, ...]:
    """None stands for the default options."""
    if optimizer == "autoresearch":
        return (*CAPS.get(name, ()), None)
    return (None,) if optimizer in CONFIRMING else (tables.rival_dollars(name),)


def trial(optimizer: str, name: str, seed: int, cap: float | None) -> list[Json]:
    if optimizer == tables.PASTED and WORLDS[name].fitted:
        return simulate(lambda work: [Point(rule(PASTED_CHECKLIST), 0, 0, None)], WORLDS[name], seed)
    if optimizer in OTHERS:
        return simulate(OTHERS[optimizer], WORLDS[name], seed, max_cost=cap)
    return simulate(CONFIRMING[optimizer], WORLDS[name], seed, **({"max_cost": cap, **UNTIL_THE_CAP} if cap else {}))


def row(results: dict[tuple, list[Json]], name: str, seed: int) -> Json:
    """Each optimizer's points on one seed."""
    return {
        each: [point for cap in caps_of(each, name) for point in results[each, name, seed, cap]] for each in OPTIMIZERS
    }


def main(
    *, seeds: int = 30, worlds: tuple[str, ...] = TUNED_ON, jobs: int = 2, out: Path = Path("build/bench")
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
