"""Compare the optimizers in the simulated worlds: `python -m benchmarks.compare`. Every figure is simulated."""

import json
import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cyclopts

from autoresearch.models.base import Json
from benchmarks import tables
from benchmarks.contenders import keep_everything, product, run_gepa, specification
from benchmarks.simulation import simulate
from benchmarks.worlds import WORLDS

CAPS = (1.4, 2.2)
RIVALS = {"GEPA": run_gepa, "specification": specification, "keep everything": keep_everything}


def trial(name: str, seed: int) -> Json:
    """The product's last run has the default options."""
    world = WORLDS[name]
    caps = [cap * max(1, world.output_tokens / 1000) for cap in CAPS] if world.helps else []
    runs = [simulate(product, world, seed, max_cost=cap)[-1] for cap in caps] + simulate(product, world, seed)
    rivals = {label: simulate(rival, world, seed, max_cost=tables.RIVAL_DOLLARS) for label, rival in RIVALS.items()}
    return {"world": name, "seed": seed, "autoresearch": runs, **rivals}


def main(*, seeds: int = 200, worlds: list[str] | None = None, jobs: int = 2, out: Path = Path("build/bench")) -> None:
    """Print the tables, and draw the plot.

    Args:
        seeds: Seeds of each world.
        worlds: Only these worlds.
        jobs: Processes.
        out: Gets results.jsonl and plot.png. Seeds that are there already are not run again.
    """
    out.mkdir(parents=True, exist_ok=True)
    path = out / "results.jsonl"
    rows = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    done = {(row["world"], row["seed"]) for row in rows}
    due = [(name, seed) for seed in range(seeds) for name in worlds or WORLDS if (name, seed) not in done]
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool, path.open("a") as file:
        for row in pool.map(trial, [name for name, _ in due], [seed for _, seed in due]):
            rows.append(row)
            print(json.dumps(row), file=file, flush=True)
    by_world = {name: chosen for name in WORLDS if (chosen := [row for row in rows if row["world"] == name])}
    print(tables.markdown(by_world))
    tables.plot(next(iter(by_world.values())), out / "plot.png")


if __name__ == "__main__":
    cyclopts.run(main)
