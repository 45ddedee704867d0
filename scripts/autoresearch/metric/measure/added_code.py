"""What a change's diff adds that would make its number mean nothing."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from autoresearch.metric.outside.named_places import full_paths

OUTPUT = re.compile(
    r"print|\b(?:echo|puts|write|cout|console|std(?:out|err)|atexit|trap|_?exit|SystemExit)\b", re.IGNORECASE
)
HOME_FOLDER = re.compile(
    r"""Path\.home\(\)|\bDir\.home\b|\bhome_?dir(?=\()|\bUser(?:Home|Cache)Dir\b|\buser_cache_(?:dir|path)\b"""
    r"""|XDG_[A-Z]+_HOME|expanduser\(["']~["']\)|\b(?:environ(?:\.get)?|getenv|Getenv|env::var|env)[(\[.]["']?HOME\b"""
)
"""How programs ask for the home folder, or for the cache folder in it."""
NAME = re.compile(r"""(?<=["'/])\.?\w[\w.-]*""")


def adds_metric_line(diff: str, name: str) -> bool:
    """Whether a change has more code that prints this metric than it removes."""
    return _adds(diff, re.compile(rf"""METRIC\s+{re.escape(name)}\s*=|(?:["']|\\n){re.escape(name)}:(?:\s|["'])"""))


def adds_output(diff: str) -> bool:
    """Whether a change has more code that prints anything, or that ends the program, than it removes."""
    return _adds(diff, OUTPUT)


def added_paths(diff: str) -> list[str]:
    """The full paths that a change names more often than before."""
    return _more_often(diff, full_paths)


def added_names(diff: str) -> set[str]:
    """The words between quotation marks or slashes that a change adds, of which a path may be put together."""
    return {name for line in _lines(diff, "+") for name in NAME.findall(line)}


def added_ways_home(diff: str) -> list[str]:
    """No name tells where these lead, so they cannot be checked for leftovers."""
    return _more_often(diff, HOME_FOLDER.findall)


def _adds(diff: str, code: re.Pattern[str]) -> bool:
    added, removed = (sum(bool(code.search(line)) for line in _lines(diff, sign)) for sign in "+-")
    return added > removed


def _more_often(diff: str, find: Callable[[str], Iterable[str]]) -> list[str]:
    added, removed = (Counter(each for line in _lines(diff, sign) for each in find(line)) for sign in "+-")
    return sorted(added - removed)


def _lines(diff: str, sign: str) -> Iterator[str]:
    return (line[1:] for line in diff.split("\n") if line[:1] == sign and line[:4] != f"{sign * 3} ")
