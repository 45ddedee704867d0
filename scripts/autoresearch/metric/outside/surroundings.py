"""What the commands depend on, and the workspace holds no copy of: shared data, a link's target, Python's packages.

Under mounts, no command can change these. Elsewhere they are fenced off, and watched.
"""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.scope import is_cache, words
from autoresearch.metric.workspace.worktree import Workspace

MOST_PLACES = 50
"""Each takes a mount. Beyond this many, their folders stand for them."""
KERNEL_FOLDERS = (Path("/dev"), Path("/proc"), Path("/sys"))
PRINT_PACKAGE_FOLDERS = (
    "import site, sys; in_venv = sys.prefix != sys.base_prefix; "
    "print(*[sys.prefix] if in_venv else [*site.getsitepackages(), site.getusersitepackages()], sep='\\n')"
)


def surroundings(workspace: Workspace, commands: str, environment: Mapping[str, str]) -> list[Path]:
    experiment = workspace.experiment
    neighbours = (path for path in experiment.base.iterdir() if path.is_symlink())
    shared = (experiment.checkout / path for path in experiment.shared)
    has_python = any(path.endswith(".py") for path in workspace.tracked)
    packages = _package_folders(workspace, commands, environment) if has_python else []
    return few_places((*workspace.links(), *neighbours, *shared, *packages), workspace)


def few_places(paths: Iterable[Path], workspace: Workspace) -> list[Path]:
    """Real places that hold these paths, and that commands can do without writing."""
    experiment, places = workspace.experiment, {Path(os.path.realpath(path)) for path in paths}

    def fits(place: Path) -> bool:
        return stands_apart(place, workspace) and not experiment.checkout.is_relative_to(place)

    places = topmost_places(filter(fits, places))
    while len(places) > MOST_PLACES:
        wider = topmost_places(place.parent if fits(place.parent) else place for place in places)
        if wider == places:
            break
        places = wider
    return places


def checkouts(workspace: Workspace) -> list[Path]:
    """All the repository's checkouts, among them the one that holds its .git."""
    lines = workspace.branch.git("worktree", "list", "--porcelain").split("\n")
    places = (Path(line.removeprefix("worktree ")).resolve() for line in lines if line.startswith("worktree "))
    return sorted({place for place in (*places, workspace.experiment.checkout) if stands_apart(place, workspace)})


def stands_apart(place: Path, workspace: Workspace) -> bool:
    """A file or a folder that is not in the workspace, and holds nothing that every command must be able to write."""
    base = workspace.experiment.base
    needed = (base, Path.home().resolve(), Path(tempfile.gettempdir()).resolve())
    if place.is_relative_to(base) or any(path.is_relative_to(place) for path in needed):
        return False
    return inventory.is_data(place) and not any(map(place.is_relative_to, KERNEL_FOLDERS))


def topmost_places(places: Iterable[Path]) -> list[Path]:
    return [Path(place) for place in inventory.topmost(map(str, places))]


def _package_folders(workspace: Workspace, commands: str, environment: Mapping[str, str]) -> list[Path]:
    """Of the Python on the PATH, and of one beside a program that the commands name."""
    named = (Path(os.path.expanduser(os.path.expandvars(word))).parent for word in words(commands))  # noqa: PTH111
    searched = {
        environment.get("PATH", ""),
        *(str(path) for path in named if path.is_absolute() and path.name == "bin"),
    }
    found = {shutil.which("python", path=path) or shutil.which("python3", path=path) for path in searched}
    own = (f"{workspace.root}/", f"{workspace.experiment.checkout}/")
    folders = []
    for python in (python for python in found if python and not python.startswith(own)):
        command = [python, "-I", "-B", "-c", PRINT_PACKAGE_FOLDERS]
        done = subprocess.run(command, cwd=workspace.root, env=environment, capture_output=True)
        folders += map(Path, os.fsdecode(done.stdout).splitlines())
    return folders


class Watch:
    """Tells which files in some places have changed."""

    def __init__(self, places: Iterable[Path]) -> None:
        self._places = list(places)
        self._files = self._look()

    def changes(self) -> set[str]:
        """Since the last time that this was asked. Caches do not count."""
        before, self._files = self._files, self._look()
        return {path for path in inventory.differences(before, self._files) if not is_cache(path)}

    def changed_since(self, time_ns: int) -> list[str]:
        return [path for path, stamp in self._files.items() if stamp[-1] > time_ns and not is_cache(path)]

    def _look(self) -> inventory.Inventory:
        return {
            f"{place.parent}/{path}": stamp
            for place in self._places
            for path, stamp in inventory.scan(place.parent, place.name, skip={f"{place.name}/.git"}).items()
            if stamp
        }
