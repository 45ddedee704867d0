"""What a project has built once, outside the workspace, outlasts its builder. A change could break that, and pass."""

from pathlib import Path

from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.measure.shell import Execution


async def failure_without_caches(benchmark: Benchmark, commit: str, name: str) -> Measurement | Execution | None:
    """The change's run or check that fails without those places that the accepted code can do without."""

    async def is_needed(places: set[Path]) -> bool:
        return bool(await _failure(benchmark, benchmark.shell.workspace.branch.accepted, f"{name}-cold-old", places))

    while places := benchmark.shell.boundary.maybe_built() - benchmark.needed:
        failed = await _failure(benchmark, commit, f"{name}-cold", places)
        if not failed or not await is_needed(places):
            return failed
        benchmark.needed |= {place for place in places if len(places) > 1 and await is_needed({place})} or places
    return None


async def _failure(benchmark: Benchmark, commit: str, name: str, without: set[Path]) -> Measurement | Execution | None:
    with benchmark.shell.boundary.without(without):
        run = await benchmark.measure(commit, name)
        return run if run.value is None else await benchmark.failed_check(name)
