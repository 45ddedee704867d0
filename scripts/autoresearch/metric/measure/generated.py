"""make goes by times. It spares an edit to a file that it generates, and undoes it in a fresh clone."""

import re
import shlex

from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.workspace.committer import Change

GOES_BY_TIME = re.compile(r"(?im)(?:^|/)(?:(?:GNU)?makefile|CMakeLists\.txt|meson\.build|Rakefile|build\.ninja)$")


async def generated_anew(benchmark: Benchmark, change: Change, name: str) -> list[str]:
    """The changed files that the benchmark replaces once they are older than all others."""
    shell, workspace = benchmark.shell, benchmark.shell.workspace
    if not GOES_BY_TIME.search("\n".join(workspace.tracked)):
        return []
    workspace.show(change.commit)
    files = {path: workspace.root / path for path in change.paths if workspace.holds_file(path)}
    texts = {path: file.read_bytes() for path, file in files.items() if not file.is_symlink()}
    age = shlex.join(["touch", "-c", "-t", "200001010000", *(str(files[path]) for path in texts)])
    await shell.run(f"{age}; {benchmark.options.command}", f"{name}-aged", benchmark.options.timeout, on=change.commit)
    return [path for path, text in texts.items() if files[path].is_file() and files[path].read_bytes() != text]
