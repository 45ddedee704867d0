"""Telling what programs keep for themselves, such as logins and caches, from the user's own files."""

import os
import re
import tempfile
from collections.abc import Collection, Hashable
from functools import lru_cache
from pathlib import Path

from autoresearch.metric.outside.access import ROOT, Rules, allows, real, with_rule
from autoresearch.metric.outside.home_view import changed_at
from autoresearch.metric.outside.leftovers import TEMPORARY, is_temporary
from autoresearch.metric.outside.named_places import OF_A_PROGRAM

MOST_VISIBLE = 300
"""Each entry of the home folder takes a mount. With more, the folder itself is closed."""
LARGEST_LOCK = 16
BUILD_TOOLS = {
    *("uv", "pip", "pypoetry", "conda", "npm", "pnpm", "yarn", "bun", "deno", "cargo", "rustup", "go", "gradle", "m2"),
    *("ivy2", "nuget", "dotnet", "julia", "ccache", "sccache", "bazel", "zig", "huggingface", "torch", "triton", "nv"),
}
"""Their folders hold what they have downloaded or compiled, filed by its content."""


def program_state(closed: Collection[Path] = ()) -> Rules:
    """The temporary folders that are not `closed`, and the home folder less what the user sees in it."""
    home = real(Path.home())
    entries = list(home.iterdir()) if home.is_dir() else []
    hidden = {entry for entry in entries if entry.name.startswith(".") or entry.name == "Library"}
    rules = {ROOT: False, real(tempfile.gettempdir()): True} | {real(top): Path(top) not in closed for top in TEMPORARY}
    visible = [entry for entry in entries if entry not in hidden and not entry.is_symlink()]
    at_top = home != ROOT and len(visible) <= MOST_VISIBLE
    rules |= {home: at_top} | dict.fromkeys(visible if at_top else (), False)
    places = map(real, (*hidden, *_places_in_variables()))
    return with_rule(rules, (place for place in places if not home.is_relative_to(place)), True)


@lru_cache(maxsize=1)
def _state_as_of(*_: Hashable) -> Rules:
    """It is asked for each file of a trace, so it is worked out only when its arguments change."""
    return program_state()


def _places_in_variables() -> tuple[str, ...]:
    values = (os.environ[name] for name in os.environ if OF_A_PROGRAM.search(name) or "CACHE" in name)
    return tuple(filter(os.path.isabs, values))


def is_disposable(place: Path) -> bool:
    return is_scratch(place) or is_in_a_cache(place)


def is_in_a_cache(place: Path) -> bool:
    return any("cache" in name for name in _names_along(place))


def is_of_a_build_tool(place: Path) -> bool:
    return build_tool_around(place) is not None


def build_tool_around(place: Path) -> str | None:
    return next(filter(BUILD_TOOLS.__contains__, _names_along(place)), None)


def is_lock(place: Path) -> bool:
    """It holds a process's number at most, unlike uv.lock."""
    return bool(re.search(r"\block$", place.name)) and place.is_file() and place.stat().st_size <= LARGEST_LOCK


def cargo_target_around(place: Path) -> Path | None:
    """That folder is no cache: cargo goes by times, and would take an experiment's program for the user's."""
    return next((each for each in (place, *place.parents) if os.path.lexists(each / ".rustc_info.json")), None)


def _names_along(place: Path) -> list[str]:
    """None for a place of the user's, or a temporary one."""
    home = real(Path.home())
    if is_scratch(place) or not allows(_state_as_of(home, changed_at(home), _places_in_variables()), place):
        return []
    inside = place.relative_to(home) if place.is_relative_to(home) else place
    return [name.lower().lstrip(".") for name in inside.parts]


def is_scratch(place: Path) -> bool:
    """A home folder is not, wherever it lies."""
    return is_temporary(place) and not place.is_relative_to(real(Path.home()))
