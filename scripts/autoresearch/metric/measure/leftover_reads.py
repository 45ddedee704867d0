"""An agent or an earlier change may have left a file outside the workspace. No gain may come from reading it."""

import time
from pathlib import Path

from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.measure.tracing import uses_outside
from autoresearch.metric.outside.access import allows, with_rule
from autoresearch.metric.outside.program_state import build_tool_around, is_in_a_cache


async def leftovers_read_by(benchmark: Benchmark, commit: str, name: str) -> list[str]:
    """Less those that the accepted code uses too."""
    workspace, boundary = benchmark.shell.workspace, benchmark.shell.boundary
    experiment = workspace.experiment
    if not boundary.has_sentry or not (benchmark.options.agent or experiment.writable):
        return []
    now, uses = time.time_ns(), await uses_outside(benchmark, commit, f"{name}-traced")
    new = {Path(use.path) for use in uses if experiment.trials_since < use.changed_ns < now}
    if not (suspects := _left_by_experiments(benchmark, new)):
        return []
    usual = {Path(use.path) for use in await uses_outside(benchmark, workspace.branch.accepted, f"{name}-traced-old")}
    caches = {_cache_around(folder, experiment.writable) for folder in {path.parent for path in usual}} - {None}
    unusual = (path for path in suspects if path not in usual)
    return sorted(str(path) for path in unusual if _cache_around(path, experiment.writable) not in caches)


def _cache_around(path: Path, shared: list[Path]) -> str | Path | None:
    """A program's cache counts as one file, since it has other entries for other code."""
    caches = (place for place in shared if path.is_relative_to(place) and is_in_a_cache(place))
    return build_tool_around(path) or next(caches, None)


def _left_by_experiments(benchmark: Benchmark, files: set[Path]) -> list[Path]:
    """Those in places where their writes stay, unless the user has asked for that."""
    permissions, experiment = benchmark.shell.boundary.permissions, benchmark.shell.workspace.experiment
    roles = ("measure", "agent") if benchmark.options.agent else ("measure",)
    exempt = (*permissions.given, *permissions.never, *experiment.copied)
    rules = [with_rule(permissions.rules(role), exempt, False) for role in roles]
    return [file for file in files if any(allows(each, file) for each in rules)]
