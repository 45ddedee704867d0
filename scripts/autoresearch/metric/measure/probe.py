"""Does the benchmark run the worktree's code? It does if it notices when that code is broken."""

import os
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.benchmark import Benchmark
from autoresearch.metric.workspace.worktree import Workspace
from autoresearch.stats.noise import Noise

BROKEN = ")( broken on purpose by autoresearch\n"
NOTICEABLE = 6  # standard deviations


def with_python_path(environment: dict[str, str], folders: list[str]) -> dict[str, str]:
    path = os.pathsep.join(filter(None, [*folders, environment.get("PYTHONPATH")]))
    return environment | {"PYTHONPATH": path} if folders else environment


async def needed_python_path(workspace: Workspace, benchmark: Benchmark, noise: Noise) -> list[str]:
    """The folders that must come first on PYTHONPATH, which an editable install of the checkout makes necessary."""
    root, shell = workspace.root, benchmark.shell
    files = [path for path in workspace.files() if workspace.scope.allows(path)]
    files = [path for path in files if (root / path).is_file() and not (root / path).is_symlink()]
    # Packages come first and alone: a script or a data file that is read from the worktree would hide their case.
    modules = [path for path in files if path.endswith(".py")]
    modules = [path for path in modules if (root / path).with_name("__init__.py").exists()] or modules

    async def notices(paths: list[str]) -> bool:
        with workspace.spoiled(paths, BROKEN):
            value = (await benchmark.measure("run-0-probe")).value
        return value is None or abs(value * benchmark.sign - noise.level) > NOTICEABLE * noise.deviation

    if modules:
        if await notices(modules):
            return []
        folders, plain = sorted({str(_import_root(root, root / path)) for path in modules}), shell.environment
        shell.environment = with_python_path(plain, folders)
        if await notices(modules):
            return folders
        shell.environment = plain
    if modules != files and await notices(files):
        return []
    raise AutoresearchError(
        "The benchmark gives the same result with every file in the scope broken, so it does not run the worktree's "
        "code. Have the command build or install the code first and use relative paths, or use --in-place. "
        "If the plan shows the code as protected, name it in --scope. If all is well, add --skip-probe."
    )


def _import_root(root: Path, module: Path) -> Path:
    return next(folder for folder in module.parents if folder == root or not (folder / "__init__.py").exists())
