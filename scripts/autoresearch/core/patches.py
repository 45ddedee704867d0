"""Put an edit into a file's text without disturbing any other byte."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from autoresearch.core.files import line_end
from autoresearch.core.text import plain


class Refused(Exception):
    """An edit that is not worth a run. The argument is the reason's code."""


@dataclass(frozen=True)
class Patch:
    """Put `text` in place of what `file` has from `start` to `end`."""

    file: str
    start: int
    end: int
    text: str
    appends: bool = False

    def overlaps(self, other: Patch) -> bool:
        return self.file == other.file and self.start < other.end and other.start < self.end


def locate(file: str, body: str, old_text: str, new_text: str) -> Patch:
    """Where the edit goes. The model saw the body with plain line ends and composed letters; the file may differ."""
    old, new, eol = plain(old_text), plain(new_text), line_end(body)
    if not old:
        return Patch(file, len(body), len(body), new.strip("\n").replace("\n", eol), appends=True)
    pattern = re.compile("".join(map(_any_spelling, old)))
    found = pattern.search(body)
    if not found:
        raise Refused("no_match")
    if pattern.search(body, found.start() + len(found[0]) - len(found[0].lstrip("\r")) + 1):
        raise Refused("several_matches")
    # Two edits that only add text beside the same passage can both be taken.
    if new.startswith(old):
        return Patch(file, found.end(), found.end(), new[len(old) :].replace("\n", eol))
    if new.endswith(old):
        return Patch(file, found.start(), found.start(), new[: -len(old)].replace("\n", eol))
    as_saved = {plain(line): line for line in found[0].splitlines(keepends=True)}
    text = "".join(as_saved.get(line) or line.replace("\n", eol) for line in new.splitlines(keepends=True))
    return Patch(file, found.start(), found.end(), text)


def _any_spelling(letter: str) -> str:
    if letter == "\n":
        return r"\r?\n"
    apart = unicodedata.normalize("NFD", letter)
    # The look-ahead keeps 가 from matching the start of a decomposed 각.
    return re.escape(letter) if apart == letter else f"(?:{letter}|{apart}(?![\u11a8-\u11ff\u0300-\u036f]))"


def apply(body: str, patches: Iterable[Patch]) -> str:
    """The body with patches that do not overlap. Those at one place go in the order given."""
    patches, eol = list(patches), line_end(body)
    pieces, done = [], 0
    for patch in sorted((each for each in patches if not each.appends), key=lambda each: (each.start, each.end)):
        pieces += [body[done : patch.start], patch.text]
        done = patch.end
    result = "".join([*pieces, body[done:]])
    for patch in (each for each in patches if each.appends):
        last_line = result.rstrip().rpartition("\n")[2]
        in_list = patch.text.startswith("- ") and last_line.startswith("- ")
        ends = result[len(result.rstrip()) :].count("\n")
        result += eol * max(0, (1 if in_list else 2) - ends) + patch.text + eol
    return result
