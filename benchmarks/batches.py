"""What --batch costs and how long it takes: `python -m benchmarks.batches`. Every figure is simulated."""

import asyncio
import logging
import random
from dataclasses import replace
from statistics import fmean, median, stdev

import cyclopts

from autoresearch.models.backend import CallFailed, Reply, Request
from autoresearch.models.backends.model_backend import Unserved
from benchmarks.contenders import Point, Work, product
from benchmarks.simulated_model import SimulatedModel
from benchmarks.simulation import simulate
from benchmarks.worlds import WORLDS

HOUR = 3600
FIRST_SEED = 100  # the search's pace in batches was tuned on lower ones
TOGETHER = 8
"""Requests of a batch that are served at the same moment. If their prefix is not cached, each pays to write it."""


class BatchedModel(SimulatedModel):
    """A batch ends an hour after it was sent. Its requests are served at a random time in that hour."""

    def __init__(self, model: SimulatedModel) -> None:
        super().__init__(model.truth)
        self.batches = self
        self._timing = random.Random(model.truth.seed)
        self._work: list[asyncio.Task[None]] = []
        self._served: list[dict[str, Reply | CallFailed]] = []

    async def submit(self, requests: dict[str, Request]) -> str:
        self._served.append(dict.fromkeys(requests, Unserved("its batch was canceled.", retry_after=0)))
        self._work.append(asyncio.create_task(self._serve(requests, self._served[-1])))
        return str(len(self._work) - 1)

    async def results(self, batch: str) -> dict[str, Reply | CallFailed] | None:
        return self._served[int(batch)] if self._work[int(batch)].done() else None

    async def cancel(self, batch: str) -> None:
        self._work[int(batch)].cancel()

    async def _serve(self, requests: dict[str, Request], served: dict[str, Reply | CallFailed]) -> None:
        hour, slots = asyncio.create_task(asyncio.sleep(HOUR)), asyncio.Semaphore(TOGETHER)

        async def serve(name: str) -> None:
            async with slots:
                served[name] = await self.send(requests[name], int(name[:8], 16) + self.truth.seed)

        await asyncio.sleep(self._timing.uniform(0, HOUR * 0.9))
        await asyncio.gather(*map(serve, requests))
        await hour

    def _use_cache(self, request: Request, least: int, begins: float) -> tuple[int, int]:
        before = dict(self._cache)
        tokens = super()._use_cache(request, least, begins)
        for name, (ready, expires) in self._cache.items():
            if request.hour_cache and before.get(name) != (ready, expires):
                self._cache[name] = (ready, asyncio.get_running_loop().time() + HOUR)
        return tokens


def in_batches(work: Work) -> list[Point]:
    assert isinstance(work.backend, SimulatedModel)
    return product(replace(work, backend=BatchedModel(work.backend)))


def main(*, seeds: int = 30, world: str = "typical", cap: float = 2.3) -> None:
    """Default runs with and without --batch, and runs without it under a lower cap."""
    logging.disable(logging.WARNING)
    arms = {"--batch": (in_batches, {"batch": True}), "at once": (product, {})}
    arms[f"at once, --max-cost {cap:g}"] = product, {"max_cost": cap}
    for name, (contender, options) in arms.items():
        runs = [simulate(contender, WORLDS[world], FIRST_SEED + n, **options)[0] for n in range(seeds)]
        start, scores, dollars, minutes = (
            [run[key] for run in runs] for key in ("start", "true", "dollars", "minutes")
        )
        print(
            f"{name}: true score {fmean(start):.3f} to {fmean(scores):.3f} (± {stdev(scores) / seeds**0.5:.3f}), "
            f"${fmean(dollars):.2f}, {median(minutes) / 60:.1f} hours, "
            f"{sum(each <= 12 * 60 for each in minutes)} of {seeds} within 12, the longest {max(minutes) / 60:.1f}",
            flush=True,
        )


if __name__ == "__main__":
    cyclopts.run(main)
