"""A benchmark may pass over a write that is refused, or not say which. A check would then read the first run's file."""

import os
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.outside.access import allows
from autoresearch.metric.outside.copies import can_copy
from autoresearch.metric.outside.named_places import words_in
from autoresearch.metric.outside.permissions import Role
from autoresearch.metric.outside.surroundings import Watch, few_places
from autoresearch.metric.workspace.worktree import Workspace


async def open_quiet_writes(benchmark: Benchmark) -> None:
    """After the first run. What the code writes again when it is free to, and only then, it needs."""
    workspace, boundary = benchmark.shell.workspace, benchmark.shell.boundary

    def is_closed(file: Path) -> bool:
        return not allows(boundary.permissions.rules("measure"), file)

    watch = Watch(_small_named_places(workspace, boundary.permissions.named))
    if not (written := [*filter(is_closed, map(Path, watch.changed_since(workspace.made_at)))]):
        return
    by_others = {file.parent for file in await _changes_in_a_run(benchmark, watch, "measure")}
    if not any(is_closed(file) and file.parent not in by_others for file in written):
        return
    for file in sorted(await _changes_in_a_run(benchmark, watch, "first run")):
        is_rewritten = file in written
        if file.parent in by_others or not is_closed(file) or (boundary.home.takes_new(file) and not is_rewritten):
            continue
        places = [*few_places([file.parent], workspace), *([file] if is_rewritten else [])]
        if not any(boundary.open([place]) for place in places) and benchmark.checks:
            raise AutoresearchError(
                benchmark.voice.say("metric_folder_closed", files=file if is_rewritten else file.parent)
            )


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
