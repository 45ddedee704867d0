"""Diffs as lines that the page can colour."""

import difflib
import re
from typing import NamedTuple

MOST_LINES = 400
FILE_START = re.compile(r"diff --git .*|--- .+ \(before\)")
KINDS = {"+": "added", "-": "removed", " ": "same"}


class Lines(NamedTuple):
    shown: list[tuple[str, str]]
    """Each line's kind, and the line."""
    left_out: int


def edit_diff(old: str, new: str) -> str:
    before, after = old.strip("\n").splitlines(), new.strip("\n").splitlines()
    return "\n".join(list(difflib.unified_diff(before, after, n=len(before), lineterm=""))[3:])


def diff_lines(diff: str) -> Lines:
    lines = diff.rstrip("\n").split("\n")
    shown, in_header = [], False
    for line in lines[:MOST_LINES]:
        # Only its place tells a file's header from a removed line that began with two hyphens.
        in_header = bool(FILE_START.fullmatch(line)) or (in_header and not line.startswith("@@"))
        shown.append(("place" if in_header else KINDS.get(line[:1], "place"), line))
    return Lines(shown, len(lines) - len(shown))
