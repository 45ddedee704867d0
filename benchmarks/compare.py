"""Compare the optimizers in the simulated worlds: `python -m benchmarks.compare`. Every figure is simulated."""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cyclopts

from autoresearch.files import append_line, read_lines
from autoresearch.models.base import Json
from benchmarks import tables
from benchmarks.contenders import RIVALS, product
from benchmarks.simulation import simulate
from benchmarks.worlds import WORLDS

CAPS = (1.4, 2.2)
OPTIMIZERS = ("autoresearch", *RIVALS)


def trial(optimizer: str, name: str, seed: int) -> Json:
    """The product's last run has the default options."""
    world = WORLDS[name]
    if optimizer in RIVALS:
        points = simulate(RIVALS[optimizer], world, seed, max_cost=tables.RIVAL_DOLLARS)
    else:
        caps = [cap * max(1, world.output_tokens / 1000) for cap in CAPS] if world.helps else []
        points = [simulate(product, world, seed, max_cost=cap)[-1] for cap in caps] + simulate(product, world, seed)
    return {"optimizer": optimizer, "world": name, "seed": seed, "points": points}


def main(
    *,
    seeds: int = 200,
    worlds: tuple[str, ...] = tuple(WORLDS),
    optimizers: tuple[str, ...] = OPTIMIZERS,
    jobs: int = 2,
    out: Path = Path("build/bench"),
) -> None:
    """Print the tables and draw the plot, for the seeds that every optimizer has run.

    Args:
        seeds: Seeds of each world.
        worlds: Only these worlds.
        optimizers: Only these optimizers.
        jobs: Processes.
        out: Gets results.jsonl and plot.png. What is there already is not run again.
    """
    out.mkdir(parents=True, exist_ok=True)
    path = out / "results.jsonl"
    done = {(line["optimizer"], line["world"], line["seed"]) for line in read_lines(path)}
    wanted = ((optimizer, name, seed) for seed in range(seeds) for name in worlds for optimizer in optimizers)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        for future in [pool.submit(trial, *due) for due in wanted if due not in done]:
            append_line(path, future.result())
    rows: dict[str, dict[int, Json]] = {name: {} for name in worlds}
    for line in read_lines(path):
        rows.get(line["world"], {}).setdefault(line["seed"], {})[line["optimizer"]] = line["points"]
    whole = {name: [row for row in each.values() if len(row) == len(OPTIMIZERS)] for name, each in rows.items()}
    if all(whole.values()):
        print(tables.markdown(whole))
        tables.plot(worlds[0], whole[worlds[0]], out / "plot.png")


if __name__ == "__main__":
    cyclopts.run(main)
