"""What a project has built once into ~/.cache outlasts its builder. A change could break that code, and pass."""

from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.measure.shell import Execution


async def failure_without_caches(benchmark: Benchmark, commit: str, name: str) -> Measurement | Execution | None:
    """The change's run or check that fails without the project's caches, if the accepted code does without them."""
    boundary = benchmark.shell.boundary
    boundary.home.hidden = set() if benchmark.needs_caches else boundary.own_caches()
    try:
        failed = await _failure(benchmark, commit, f"{name}-cold") if boundary.home.hidden else None
        if failed and await _failure(benchmark, benchmark.shell.workspace.branch.accepted, f"{name}-cold-old"):
            benchmark.needs_caches = True
            return None
        return failed
    finally:
        boundary.home.hidden = set()


async def _failure(benchmark: Benchmark, commit: str, name: str) -> Measurement | Execution | None:
    run = await benchmark.measure(commit, name)
    return run if run.value is None else await benchmark.failed_check(name)
