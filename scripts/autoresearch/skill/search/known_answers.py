"""Cases whose answer an edit has taken from a case that the mutator saw."""

import re
from collections.abc import Sequence

from autoresearch.mutator import Edit
from autoresearch.skill_loader import Version
from autoresearch.suite.inputs import Input

NAME = re.compile(r"(?<=[\w,] )[\"'“]?([A-Z][a-z]+|\d[\d.,]*\d)\b")
"""A capitalised word inside a sentence, or a number."""


class KnownAnswers:
    """Such a case is about the same thing as a seen one ("Peru"), and both want a name that an edit adds ("Lima").

    The writer of new cases is asked to avoid that. This catches what it lets through, and the user's own duplicates.
    """

    def __init__(self, original: Version, edits: Sequence[Edit], seen: Sequence[Input]) -> None:
        added = _words(" ".join(edit.new_text for edit in edits)) - _words(original.skill.text)
        cases = ((set(NAME.findall(entry.text)), set(NAME.findall(_wanted(entry))) & added) for entry in seen)
        self._cases = [(about, answer) for about, answer in cases if about and answer]

    def __contains__(self, entry: Input) -> bool:
        return any(about <= _words(entry.text) and answer & _words(_wanted(entry)) for about, answer in self._cases)


def _wanted(entry: Input) -> str:
    return "\n".join(item.question for item in entry.items)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\d[\d.,]*\d|[A-Za-z]+", text))
