"""What each kind of command may write outside the workspace."""

import os
import re
import tempfile
from collections.abc import Collection, Iterable
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from autoresearch.config.options import MetricOptions
from autoresearch.metric.outside.access import ROOT, Rules, allows, place_to_open, refused_paths, with_rule
from autoresearch.metric.outside.copies import can_copy
from autoresearch.metric.outside.home_view import SHARED_BY_PROGRAMS
from autoresearch.metric.outside.leftovers import TEMPORARY, is_temporary
from autoresearch.metric.outside.named_places import OF_A_PROGRAM, expanded
from autoresearch.metric.outside.surroundings import KERNEL_FOLDERS, few_places, stands_apart, topmost_places
from autoresearch.metric.workspace.scope import words
from autoresearch.metric.workspace.worktree import Workspace

type Role = Literal["first run", "measure", "agent", "hook"]
"""The first run is of the user's own code. It has the real home folder, so that it downloads what it needs once."""

MOST_VISIBLE = 300
"""Each entry of the home folder takes a mount. With more, the folder itself is closed."""
LARGEST_LOCK = 16
IN_CARGO_TARGET = ".rustc_info.json"
"""That folder is no cache: cargo goes by times, and would take an experiment's program for the user's."""
KNOWN_AGENTS = (
    "claude",
    "codex",
    "gemini",
    "pi",
    "aider",
    "cursor",
    "copilot",
    "opencode",
    "goose",
    "qwen",
    "npm",
    "uv",
)
"""With the programs that start them. They keep their folders even if a script hides their names."""
BUILD_TOOLS = frozenset(
    "uv pip pypoetry conda npm pnpm yarn bun deno cargo rustup go gradle m2 ivy2 nuget dotnet julia ccache sccache "  # noqa: SIM905
    "bazel zig huggingface torch triton nv".split()
)
"""Their folders hold what they have downloaded or compiled, filed by its content."""


class Permissions:
    def __init__(self, workspace: Workspace, options: MetricOptions) -> None:
        self._workspace = workspace
        self._experiment = workspace.experiment
        self.given = [_real(path) for path in options.writable]
        scripts = (_real(expanded(word)) for word in words(options.agent or "") if re.match(r"(~|\$HOME)?/", word))
        folders = (script.parent for script in scripts if os.path.isfile(script))  # noqa: PTH113
        self._beside_agent = [folder for folder in folders if stands_apart(folder, workspace)]
        self._agent_names = {*KNOWN_AGENTS, *re.findall(r"(?<![\w.])[a-z]+(?![\w/])", options.agent or "")}
        self.never: list[Path] = []
        """The checkouts, and what the benchmark is given from outside."""
        self.named: set[Path] = set()
        """The places that the code names."""

    @property
    def writable(self) -> list[Path]:
        """The places outside the workspace in which a measurement's writes stay."""
        return [*self.given, *self._experiment.writable]

    def rules(self, role: Role) -> Rules:
        """All but those for `never`, which depend on how they are enforced."""
        if role == "agent":
            rules = with_rule(_program_state(closed=self.named), self._beside_agent, True)
            rules = with_rule(rules, self._named_data(), False)
            opened = [*self.given, *filter(Path.is_file, self._experiment.writable)]
        else:
            rules, opened = {ROOT: role != "measure"}, self.writable
        return with_rule(rules, (*KERNEL_FOLDERS, self._experiment.base, *opened, *self._experiment.copied), True)

    def refused(self, output: str, failed: bool = False) -> list[Path]:
        """The places that a measurement with this output was kept from writing, and could be allowed to."""
        unnamed = _real("/tmp") if failed else None  # where Java writes, whatever TMPDIR says
        paths = {path or unnamed for path in refused_paths(output)}
        places = {place_to_open(path, [*self.writable, *self._experiment.copied]) for path in paths if path}
        settled = with_rule(self.rules("measure"), self.never, True)
        return sorted(place for place in places if not allows(settled, place) and os.access(place, os.W_OK))

    def open_harmless(self, places: Iterable[Path], mounted: bool) -> tuple[list[Path], list[Path]]:
        """Returns those that are now shared, and those that are copied. In any other, files could be spoiled."""
        experiment, shared, copied = self._experiment, [], []
        for place in map(_whole_build_folder, places):
            # To put a place back also undoes what the user has written there meanwhile.
            is_disposable = _is_temporary(place) or _is_cache(place)
            if self._is_shared(place):
                shared.append(self._widened(place))
            elif (mounted or is_disposable) and few_places([place], self._workspace) and can_copy(place, mounted):
                copied.append(place)
        experiment.writable += shared
        experiment.copied = topmost_places([*experiment.copied, *copied])
        return shared, copied

    def _is_shared(self, place: Path) -> bool:
        """A temporary folder as a whole, a lock, or a cache that is not the project's own."""
        if place in map(_real, TEMPORARY) or _is_lock(place):
            return True
        if os.path.lexists(place / IN_CARGO_TARGET):
            return False
        own = any(place.is_relative_to(named) or named.is_relative_to(place) for named in self.named)
        return not BUILD_TOOLS.isdisjoint(_names_in_state(place)) or (_is_cache(place) and not own)

    def _widened(self, place: Path) -> Path:
        """A program that is refused twice in its folder gets the folder, or each of its files would cost a run."""
        common = (Path(os.path.commonpath([place, other])) for other in self._experiment.writable)
        wider = (folder for folder in common if stands_apart(folder, self._workspace) and self._is_shared(folder))
        return max(wider, key=lambda folder: len(folder.parts), default=place)

    def _named_data(self) -> list[Path]:
        """A file stands for its folder, since a cache is apt to be put beside it."""
        needed = (*self._beside_agent, self._experiment.checkout, *self.writable)
        folders = (path.parent for path in self.named if os.path.isfile(path))  # noqa: PTH113
        free = (folder for folder in folders if not any(place.is_relative_to(folder) for place in needed))
        places = few_places(filterfalse(self._agent_needs, [*self.named, *free]), self._workspace)
        return [place for place in places if not place.is_relative_to(self._experiment.checkout)]

    def _agent_needs(self, path: Path) -> bool:
        """A hidden folder of the home folder that all programs share, or one that is named like the agent."""
        inside = os.path.relpath(path, Path.home())
        if not re.match(r"\.\w|Library", inside):
            return False
        return inside in SHARED_BY_PROGRAMS or bool(
            self._agent_names.intersection(re.findall(r"[a-z]+", inside.lower()))
        )


def _names_in_state(place: Path) -> list[str]:
    """The names along its path, if it is where programs keep their state."""
    home = _real(Path.home())
    if _is_temporary(place) or not allows(_program_state(), place):
        return []
    return [
        name.lower().lstrip(".") for name in (place.relative_to(home) if place.is_relative_to(home) else place).parts
    ]


def _is_cache(place: Path) -> bool:
    return any("cache" in name for name in _names_in_state(place))


def _whole_build_folder(place: Path) -> Path:
    return next((folder for folder in place.parents if os.path.lexists(folder / IN_CARGO_TARGET)), place)


def _is_lock(place: Path) -> bool:
    """It holds a process's number at most, unlike uv.lock."""
    return bool(re.search(r"\block$", place.name)) and place.is_file() and place.stat().st_size <= LARGEST_LOCK


def _is_temporary(place: Path) -> bool:
    """A home folder is not, wherever it lies."""
    return is_temporary(place) and not place.is_relative_to(_real(Path.home()))


def _program_state(closed: Collection[Path] = ()) -> Rules:
    """Where programs keep logins, caches and temporary files: the home folder, less what the user sees in it."""
    home = _real(Path.home())
    entries = list(home.iterdir()) if home.is_dir() else []
    hidden = {entry for entry in entries if entry.name.startswith(".") or entry.name == "Library"}
    temporary = {*map(_real, (*TEMPORARY, tempfile.gettempdir()))} - {
        _real(top) for top in TEMPORARY if Path(top) in closed
    }
    rules = {ROOT: False} | dict.fromkeys(temporary, True)
    visible = [entry for entry in entries if entry not in hidden and not entry.is_symlink()]
    at_top = home != ROOT and len(visible) <= MOST_VISIBLE
    rules |= {home: at_top} | dict.fromkeys(visible if at_top else (), False)
    variables = (value for name, value in os.environ.items() if OF_A_PROGRAM.search(name) or "CACHE" in name)
    places = map(_real, (*hidden, *filter(os.path.isabs, variables)))
    return with_rule(rules, (place for place in places if not home.is_relative_to(place)), True)


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
