"""Does a change print the metric in the benchmark's place? Its diff need not show that."""

import os
import re

from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.workspace.relocation import LARGEST_TEXT
from autoresearch.metric.workspace.scope import named_in


async def prints_metric(benchmark: Benchmark, commit: str, name: str) -> bool:
    """Once the metric has another name in the benchmark's files, only the change can print it by the old one."""
    workspace = benchmark.shell.workspace
    if not benchmark.options.metric or not (entries := _renamed(benchmark, benchmark.options.metric)):
        return False

    async def still_prints(version: str) -> bool:
        run = await benchmark.measure(workspace.git.amend(version, entries, "renamed"), f"{name}-renamed")
        return run.value is not None

    return await still_prints(commit) and not await still_prints(workspace.branch.accepted)


def _renamed(benchmark: Benchmark, metric: str) -> dict[str, str]:
    """Git's entries for the benchmark's files that name the metric, with another name in its place."""
    workspace, entries = benchmark.shell.workspace, {}
    tracked = (workspace.git.ask("grep", "-zlIF", "-e", metric) or "").split("\0")[:-1]
    untracked = named_in(benchmark.options.command or "", workspace.experiment.prefix, workspace.supplied)
    for path in filter(workspace.holds_file, [*filter(workspace.scope.protects, tracked), *untracked]):
        file = workspace.root / path
        if not file.is_symlink() and file.stat().st_size <= LARGEST_TEXT:
            text, count = re.subn(rf"(?<![\w.]){re.escape(metric)}(?!\w)", r"\g<0>_2", os.fsdecode(file.read_bytes()))
            if count and "\0" not in text:
                blob = workspace.git("hash-object", "-w", "--stdin", stdin=text)
                entries[path] = f"{100755 if os.access(file, os.X_OK) else 100644} {blob}"
    return entries
