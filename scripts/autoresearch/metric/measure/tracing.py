"""One run that is not timed, to see which files outside the workspace a version uses."""

import re
import tempfile
from functools import cache

from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.outside import scratch
from autoresearch.metric.outside.access import real
from autoresearch.metric.outside.sentry import Use

OF_THE_SYSTEM = re.compile(r"/(?:proc|sys|run|var/log|dev(?!/shm/))/|[^/]")
"""These change by themselves, or are no files, as `pipe:[7]` is not."""


async def uses_outside(benchmark: Benchmark, commit: str, name: str) -> list[Use]:
    """Of the benchmark and the checks, in their order and by real paths."""
    experiment, uses = benchmark.shell.workspace.experiment, []
    with benchmark.shell.boundary.changed(trace=uses):
        await benchmark.measure(commit, name)
        await benchmark.failed_check(name)
    resolved = cache(lambda path: str(real(path)))
    own = (f"{experiment.base}/", f"{experiment.checkout}/", f"{real(tempfile.gettempdir())}/{scratch.PREFIX}")
    uses = (use._replace(path=resolved(use.path)) for use in uses if not OF_THE_SYSTEM.match(use.path))
    return [use for use in uses if not f"{use.path}/".startswith(own) and not OF_THE_SYSTEM.match(use.path)]
