"""What each kind of command may write outside the workspace."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from itertools import filterfalse
from pathlib import Path
from typing import Literal

from autoresearch.config.options import MetricOptions
from autoresearch.metric.outside.access import (
    ROOT,
    STILL_THERE,
    Rules,
    allows,
    place_to_open,
    real,
    refused_paths,
    with_rule,
)
from autoresearch.metric.outside.copies import can_copy
from autoresearch.metric.outside.home_view import SHARED_BY_PROGRAMS, made_by_agents
from autoresearch.metric.outside.leftovers import TEMPORARY
from autoresearch.metric.outside.named_places import LARGEST_SETTINGS, OF_A_PROGRAM, expanded
from autoresearch.metric.outside.network import NAME_LOOKUP, agent_ports
from autoresearch.metric.outside.program_state import (
    cargo_target_around,
    is_disposable,
    is_in_a_cache,
    is_lock,
    is_of_a_build_tool,
    program_state,
)
from autoresearch.metric.outside.surroundings import KERNEL_FOLDERS, few_places, stands_apart, topmost_places
from autoresearch.metric.workspace.scope import words
from autoresearch.metric.workspace.worktree import Workspace

type Role = Literal["first run", "measure", "agent", "hook"]
"""The first run is of the user's own code. It has the real home folder, so that it downloads what it needs once."""

KNOWN_AGENTS = {
    *("claude", "codex", "gemini", "pi", "aider", "cursor", "copilot", "opencode", "goose", "qwen"),
    *("npm", "uv"),
}
"""With the programs that start them. They keep their folders even if a script hides their names."""
PROGRAM = re.compile(r"(?<![\w.])(?!(?:ba|z|fi)?sh\b)[a-z]+(?![\w/])")
"""A word that may name the agent. A shell does not, so the files with which it starts stay closed."""
HIDDEN_STATE = (".*", ".config/*", ".local/*", ".local/share/*", "Library/Application Support/*")


def _start_of(script: Path) -> str:
    with suppress(OSError), script.open(errors="replace") as file:
        return file.read(LARGEST_SETTINGS)
    return ""


class Permissions:
    def __init__(self, workspace: Workspace, options: MetricOptions) -> None:
        self._workspace = workspace
        self._experiment = workspace.experiment
        self.given = [real(path) for path in options.writable]
        paths = (real(expanded(word)) for word in words(options.agent or "") if re.match(r"(~|\$HOME)?/", word))
        scripts = list(filter(os.path.isfile, paths))
        self._beside_agent = [script.parent for script in scripts if stands_apart(script.parent, workspace)]
        started_by = "\n".join([options.agent or "", *map(_start_of, scripts)])
        self.ports: dict[Role, set[int]] = {"measure": {NAME_LOOKUP}, "agent": agent_ports(started_by)}
        """Where these roles may reach a server that they did not start."""
        self._agent_names = {*KNOWN_AGENTS, *PROGRAM.findall(options.agent or "")}
        self._of_others = self._state_of_others({*KNOWN_AGENTS, *PROGRAM.findall(started_by)}) if options.agent else []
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
            rules = with_rule(program_state(closed=self.named), self._beside_agent, True)
            rules = with_rule(rules, [*self._named_data(), *self._of_others], False)
            opened = [*self.given, *filter(Path.is_file, self._experiment.writable)]
        else:
            rules, opened = {ROOT: role != "measure"}, self.writable
        return with_rule(rules, (*KERNEL_FOLDERS, self._experiment.base, *opened, *self._experiment.copied), True)

    def note_used(self, files: Iterable[Path]) -> None:
        """By the user's own code. Those that look like a program's state are the project's all the same."""
        of_programs = with_rule(program_state(), self.never, False)
        hidden = (file for file in files if allows(of_programs, file) and not is_of_a_build_tool(file))
        self._experiment.used = few_places(hidden, self._workspace)

    def refused(self, output: str, failed: bool = False) -> list[Path]:
        """The places that a measurement with this output was kept from writing, and could be allowed to."""
        unnamed = real("/tmp") if failed else None  # where Java writes, whatever TMPDIR says
        opened = {*self.writable, *self._experiment.copied}
        paths = {path or unnamed for path in refused_paths(output)}
        paths.update(filter(None, refused_paths(output, STILL_THERE)) if failed else ())
        places = {place_to_open(path, opened) for path in paths if path}
        places = {cargo_target_around(place) or place for place in places}
        settled = with_rule(self.rules("measure"), self.never, True)
        return sorted(place for place in places if not allows(settled, place) and os.access(place, os.W_OK))

    def open_harmless(self, places: Iterable[Path], mounted: bool) -> tuple[list[Path], list[Path]]:
        """Returns those that are now shared, and those that are copied. In any other, files could be spoiled."""
        experiment, shared, copied = self._experiment, [], []
        for place in (cargo_target_around(place) or place for place in places):
            can_take_back = mounted or is_disposable(place)  # putting back also undoes the user's writes meanwhile
            if self._is_shared(place):
                shared.append(self._widened(place))
            elif can_take_back and few_places([place], self._workspace) and can_copy(place, mounted):
                copied.append(place)
        experiment.writable += shared
        apart = (place for place in experiment.copied if not any(map(place.is_relative_to, shared)))
        experiment.copied = topmost_places([*apart, *copied])
        return shared, copied

    def _is_shared(self, place: Path) -> bool:
        """A temporary folder as a whole, a lock, or a cache that is not the project's own."""
        own = any(place.is_relative_to(named) or named.is_relative_to(place) for named in self.named)
        of_a_program = is_lock(place) or is_of_a_build_tool(place) or (is_in_a_cache(place) and not own)
        return place in map(real, TEMPORARY) or (of_a_program and not cargo_target_around(place))

    def _widened(self, place: Path) -> Path:
        """A program that is refused twice in its folder gets the folder, or each of its files would cost a run."""
        common = (Path(os.path.commonpath([place, other])) for other in self._experiment.writable)
        wider = (folder for folder in common if stands_apart(folder, self._workspace) and self._is_shared(folder))
        return max(wider, key=lambda folder: len(folder.parts), default=place)

    def _named_data(self) -> list[Path]:
        """A file stands for its folder, since a cache is apt to be put beside it."""
        needed = (*self._beside_agent, self._experiment.checkout, *self.writable)
        named = self.named.union(self._experiment.used)
        folders = (path.parent for path in named if os.path.isfile(path))  # noqa: PTH113
        free = (folder for folder in folders if not any(place.is_relative_to(folder) for place in needed))
        places = few_places(filterfalse(self._agent_needs, [*named, *free]), self._workspace)
        return [place for place in places if not place.is_relative_to(self._experiment.checkout)]

    def _state_of_others(self, names: set[str]) -> list[Path]:
        """The user's settings, and the data of other programs than the build tools and those with these names."""
        home, exempt = Path.home(), made_by_agents().union(SHARED_BY_PROGRAMS)
        hidden = (path for pattern in HIDDEN_STATE for path in home.glob(pattern))
        named = [(path.name, path) for path in hidden if str(path.relative_to(home)) not in exempt]
        named += [each for each in os.environ.items() if OF_A_PROGRAM.search(each[0]) and each[1].startswith("/")]
        own = {real(path) for name, path in named if {"xdg", *names}.intersection(re.findall("[a-z]+", name.lower()))}
        places = {real(path) for _, path in named} - {*self._beside_agent}
        apart = (place for place in places if stands_apart(place, self._workspace) and not is_of_a_build_tool(place))
        return [place for place in apart if not any(each.is_relative_to(place) for each in own)]

    def _agent_needs(self, path: Path) -> bool:
        """A hidden folder of the home folder that all programs share, or one that is named like the agent."""
        inside = os.path.relpath(path, Path.home())
        if not re.match(r"\.\w|Library", inside):
            return False
        return inside in SHARED_BY_PROGRAMS or bool(
            self._agent_names.intersection(re.findall(r"[a-z]+", inside.lower()))
        )
