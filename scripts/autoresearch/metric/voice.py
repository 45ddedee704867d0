"""What the metric loop says while it works, in the user's language."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from autoresearch.core.phrases import say

MOST_LISTED = 8


@dataclass(frozen=True)
class Voice:
    lang: str
    show: Callable[[str], None]

    def say(self, key: str, /, **values: Any) -> str:
        return say(self.lang, key, **values)

    def note(self, key: str, /, **values: Any) -> None:
        self.show(self.say(key, **values))


def listed(paths: Iterable[str]) -> str:
    names = sorted(paths)
    return ", ".join(names[:MOST_LISTED]) + (f" (+{len(names) - MOST_LISTED})" if len(names) > MOST_LISTED else "")
