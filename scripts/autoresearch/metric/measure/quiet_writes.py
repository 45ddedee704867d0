"""Code may pass over a write that is refused. A check would then read the first run's file, or skip its tests."""

import os
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.outside.access import allows, with_rule
from autoresearch.metric.outside.copies import can_copy
from autoresearch.metric.outside.home_view import changed_at
from autoresearch.metric.outside.named_places import words_in
from autoresearch.metric.outside.permissions import Role
from autoresearch.metric.outside.program_state import program_state
from autoresearch.metric.outside.sentry import Use
from autoresearch.metric.outside.surroundings import Watch, few_places
from autoresearch.metric.workspace.scope import is_cache
from autoresearch.metric.workspace.worktree import Workspace


async def open_quiet_writes(benchmark: Benchmark, uses: list[Use] | None) -> None:
    """After the first run. `uses` are those of a confined run, if that could be traced."""
    workspace, boundary = benchmark.shell.workspace, benchmark.shell.boundary
    outputs = await _watched_outputs(benchmark) if uses is None else _traced_outputs(benchmark, uses)
    for file, is_rewritten in outputs:
        if not _closed(benchmark, [file]):  # its folder has just been opened
            continue
        places = [*few_places([file.parent], workspace), *([file] if is_rewritten else [])]
        if not any(boundary.open([place]) for place in places):
            raise AutoresearchError(
                benchmark.voice.say("metric_folder_closed", files=file if is_rewritten else file.parent)
            )


def _traced_outputs(benchmark: Benchmark, uses: list[Use]) -> list[tuple[Path, bool]]:
    """The refused writes that the first run could make, each with whether it left that very file.

    A program's log does not matter. One counts if its folder is then read, or is the user's and there are checks.
    """
    workspace, of_programs, outputs = benchmark.shell.workspace, program_state(), []
    writes = {Path(use.path): at for at, use in reversed([*enumerate(uses)]) if use.how == "write"}
    last_read = {os.path.dirname(use.path): at for at, use in enumerate(uses) if use.how == "read"}  # noqa: PTH120
    for file in sorted(_closed(benchmark, writes)):
        is_rewritten = uses[writes[file]].changed_ns > workspace.made_at
        folders = few_places([file.parent], workspace)
        folder_changed = any((changed_at(folder) or 0) > workspace.made_at for folder in folders)
        is_read = last_read.get(str(file.parent), -1) > writes[file]
        matters = is_read or (benchmark.checks and not allows(of_programs, file))
        if matters and (is_rewritten or folder_changed) and not is_cache(str(file)):
            outputs.append((file, is_rewritten))
    return outputs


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
    """Less those that are never opened."""
    permissions = benchmark.shell.boundary.permissions
    rules = with_rule(permissions.rules("measure"), permissions.never, True)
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
