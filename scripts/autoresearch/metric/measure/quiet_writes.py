"""A benchmark may pass over a write that is refused, or not say which. A check would then read the first run's file."""

import os
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.measure.tracing import uses_outside
from autoresearch.metric.outside.access import allows
from autoresearch.metric.outside.copies import can_copy
from autoresearch.metric.outside.named_places import words_in
from autoresearch.metric.outside.permissions import Role
from autoresearch.metric.outside.surroundings import Watch, few_places
from autoresearch.metric.workspace.scope import is_cache
from autoresearch.metric.workspace.worktree import Workspace


async def open_quiet_writes(benchmark: Benchmark) -> None:
    """After the first run."""
    workspace, boundary = benchmark.shell.workspace, benchmark.shell.boundary
    find = _traced_outputs if boundary.mode.has_sentry else _watched_outputs
    for file, is_rewritten in await find(benchmark):
        if not _closed(benchmark, [file]):  # its folder has just been opened
            continue
        places = [*few_places([file.parent], workspace), *([file] if is_rewritten else [])]
        if not any(boundary.open([place]) for place in places):
            raise AutoresearchError(
                benchmark.voice.say("metric_folder_closed", files=file if is_rewritten else file.parent)
            )


async def _traced_outputs(benchmark: Benchmark) -> list[tuple[Path, bool]]:
    """The first run's files that are read after a write beside them was refused. Each with whether it was the one."""
    workspace = benchmark.shell.workspace
    uses = await uses_outside(benchmark, workspace.branch.accepted, "run-0-writes")
    closed = _closed(benchmark, {Path(use.path) for use in uses if use.how == "write" and not is_cache(use.path)})
    refused, folders, stale = set(), set(), set()
    for use in uses if closed else ():
        path = Path(use.path)
        if use.how == "write" and path in closed:
            refused.add(path)
            folders.update(few_places([path.parent], workspace))
        elif use.how == "read" and use.changed_ns > workspace.made_at and (path in refused or path.parent in folders):
            stale.add(path)
    return [(file, file in refused) for file in sorted(stale)]


async def _watched_outputs(benchmark: Benchmark) -> list[tuple[Path, bool]]:
    """Where nothing can be traced: what the code writes again when it is free to, and only then."""
    workspace, boundary = benchmark.shell.workspace, benchmark.shell.boundary
    watch = Watch(_small_named_places(workspace, boundary.permissions.named) if benchmark.checks else [])
    if not (written := _closed(benchmark, map(Path, watch.changed_since(workspace.made_at)))):
        return []
    by_others = {file.parent for file in await _changes_in_a_run(benchmark, watch, "measure")}
    if all(file.parent in by_others for file in written):
        return []
    again = (file for file in await _changes_in_a_run(benchmark, watch, "first run") if file.parent not in by_others)
    return [(file, file in written) for file in sorted(again) if file in written or not boundary.home.takes_new(file)]


def _closed(benchmark: Benchmark, files: Iterable[Path]) -> set[Path]:
    rules = benchmark.shell.boundary.permissions.rules("measure")
    return {file for file in files if not allows(rules, file)}


def _small_named_places(workspace: Workspace, named: set[Path]) -> list[Path]:
    """Also those of the home folder that the code may reach in steps, as Path.home() / "results"."""
    in_home = (Path.home() / name for name in words_in(workspace, (path.name for path in Path.home().glob("[!.]*"))))
    places = (
        place for path in (*named, *in_home) if os.access(path, os.W_OK) for place in few_places([path], workspace)
    )
    outside = (place for place in places if not place.is_relative_to(workspace.experiment.checkout))
    return [place for place in outside if can_copy(place, mounted=True)]


async def _changes_in_a_run(benchmark: Benchmark, watch: Watch, role: Role) -> set[Path]:
    benchmark.role = role
    await benchmark.measure(benchmark.shell.workspace.branch.accepted, "run-0-writes")
    await benchmark.failed_check("run-0-writes")
    benchmark.role = "measure"
    benchmark.shell.boundary.clear()
    return set(map(Path, watch.changes()))
