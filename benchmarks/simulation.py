"""Run one optimizer on one seed of a simulated world."""

from collections.abc import Callable
from contextlib import closing
from typing import Any

from autoresearch.config.options import RunOptions
from autoresearch.core.events import Json
from benchmarks.clock import SimulatedLoop
from benchmarks.contenders import Point, Work
from benchmarks.scratch import scratch
from benchmarks.simulated_model import SimulatedModel, edits_in, write_skill
from benchmarks.worlds import Truth, World, truth_of


def simulate(
    contender: Callable[[Work], list[Point]], world: World, seed: int, nights: int = 1, **options: Any
) -> list[Json]:
    """The contender's points, each with its true score. On later nights it starts from what it left."""
    truth = truth_of(world, seed)
    with scratch() as folder, closing(SimulatedLoop()) as loop:
        checklist, inputs = write_skill(truth, folder / "simulated")
        model, points = SimulatedModel(truth), []
        for night in range(nights):
            given = RunOptions(skill=str(folder / "simulated"), seed=seed * nights + night, **options)
            points += contender(Work(given, loop, checklist, inputs, model))
    return [_scored(point, truth) for point in points]


def _scored(point: Point, truth: Truth) -> Json:
    edits = edits_in(point.body)
    row = {
        "dollars": point.dollars,
        "minutes": point.seconds / 60,
        "start": truth.score([]),
        "true": truth.score(edits),
        "claimed": point.claimed,
        "edits": len(edits),
        "helpful": truth.helpful(edits),
    }
    if (test := point.log.get("confirmation")) and test["pairs"]:
        proposal = edits_in("".join(each["new_text"] for each in point.log["rounds"] if each["decision"] == "kept"))
        row["test"] = {key: test[key] for key in ("gain", "low", "high", "pairs", "outcome")}
        row["test"]["true"] = truth.score(proposal) - row["start"]
    return row
