"""What a change's diff adds that would make its number mean nothing."""

import os
import re
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from autoresearch.metric.workspace.leftovers import TEMPORARY, full_paths

OUTPUT = re.compile(
    r"print|\b(?:echo|puts|write|cout|console|std(?:out|err)|atexit|trap|_?exit|SystemExit)\b", re.IGNORECASE
)
LASTING_FOLDER = re.compile(
    r"""Path\.home\(\)|Dir\.home\b|\bhome_?dir\(|UserHomeDir|UserCacheDir|\buser_cache_(?:dir|path)\b|XDG_[A-Z]+_HOME"""
    r"""|(?<=["'])(?:~|HOME|user\.home|java\.io\.tmpdir)(?=["'])|env\.HOME\b"""
)
"""How programs ask for the home folder, the cache folder or a fixed temporary one."""
IMPORT = re.compile(r"""\b(?:from|import|require) ?\(?["']~/""")
"""In JavaScript, ~ is often the project's own folder."""
SYSTEM = ("bin", "dev", "etc", "lib", "lib64", "opt", "proc", "sbin", "sys", "usr")


def adds_metric_line(diff: str, name: str) -> bool:
    """Whether a change has more code that prints this metric than it removes."""
    return _adds(diff, re.compile(rf"""METRIC\s+{re.escape(name)}\s*=|(?:["']|\\n){re.escape(name)}:(?:\s|["'])"""))


def adds_output(diff: str) -> bool:
    """Whether a change has more code that prints anything, or that ends the program, than it removes."""
    return _adds(diff, OUTPUT)


def added_places(diff: str, checkout: Path) -> list[str]:
    """The places outside the repository, where a file would outlast its run, that a change names anew."""

    def places(line: str) -> Iterable[str]:
        line = IMPORT.sub("", line.replace(str(checkout), "."))
        return [*map(str, filter(_can_be_written, full_paths(line))), *LASTING_FOLDER.findall(line)]

    return sorted(_found(diff, "+", places) - _found(diff, "-", places))


def _can_be_written(path: Path) -> bool:
    """A route such as /api/users leads to no folder."""
    if any(map(path.is_relative_to, (*TEMPORARY, Path.home()))):
        return True
    nearest = next(filter(os.path.exists, path.parents))
    return path.parts[1] not in SYSTEM and nearest != nearest.parent and os.access(nearest, os.W_OK)


def _adds(diff: str, code: re.Pattern[str]) -> bool:
    return _found(diff, "+", code.findall).total() > _found(diff, "-", code.findall).total()


def _found(diff: str, sign: str, find: Callable[[str], Iterable[str]]) -> Counter[str]:
    lines = (line[1:] for line in diff.split("\n") if line[:1] == sign and line[:4] != f"{sign * 3} ")
    return Counter(each for line in lines for each in find(line))
