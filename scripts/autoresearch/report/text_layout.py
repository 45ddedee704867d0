"""Cut a text into blocks that the page lays out, so that tables and code keep their columns. No character is lost."""

import re
from itertools import groupby
from typing import NamedTuple

FENCE = re.compile(r"\s*(`{3,}|~{3,})")
ALIGNED = re.compile(r"[\u2500-\u257f]|\S(?: {3,}|\t)\S")


class Cell(NamedTuple):
    """What a table's cell says, between the marks that only draw the table."""

    opening: str
    words: str
    closing: str

    @classmethod
    def of(cls, text: str, in_rule: bool) -> Cell:
        if in_rule:
            return cls(text, "", "")
        rest = text.lstrip().removeprefix("|").lstrip()
        words = re.sub(r"(?<!\\)\|\Z", "", rest.rstrip()).rstrip()
        return cls(text[: len(text) - len(rest)], words, rest[len(words) :])


class Block(NamedTuple):
    kind: str
    """prose, fixed (code, or lines aligned by spaces) or table."""
    lines: list[str]

    @property
    def rows(self) -> list[list[Cell]]:
        """Of a table."""
        return [[Cell.of(text, _is_rule(line)) for text in _cells(line)] for line in self.lines]


def blocks(text: str) -> list[Block]:
    lines = re.findall(r".*\n|.+", text)
    kinds: list[str] = []
    fence = ""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        mark = FENCE.match(line)
        if fence or mark:
            kinds.append("fixed")
            fence = mark[1] if mark and not fence else "" if mark and mark[1].startswith(fence) else fence
        elif "|" in line and (kinds[-1:] == ["table"] or _is_rule(following)):
            kinds.append("table")
        else:
            kinds.append("fixed" if ALIGNED.search(line) else "prose")
    groups = groupby(zip(kinds, lines, strict=True), key=lambda each: each[0])
    return [Block(kind, [line for _, line in group]) for kind, group in groups]


def _is_rule(line: str) -> bool:
    """The line under a table's headings."""
    return "|" in line and "-" in line and not line.strip("|-: \t\r\n")


def _cells(line: str) -> list[str]:
    first, last = len(line) - len(line.lstrip()), len(line.rstrip()) - 1
    starts = [0, *(bar.start() for bar in re.finditer(r"(?<!\\)\|", line) if first < bar.start() < last)]
    return [line[start:end] for start, end in zip(starts, [*starts[1:], len(line)], strict=True)]
