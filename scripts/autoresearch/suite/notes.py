"""What the user should know about how their tests were read. It is put in words once the language is known."""

from typing import Any, NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line

MOST_NAMED, MOST_IN_AN_ERROR, MOST_CHARACTERS = 6, 4, 500
RUN_ELSEWHERE = ("needs_history", "needs_mcp", "script_reaches_out", "no_request", "files_too_large", "file_has_tests")
"""Why a case may be left out that tests the output, and that the user's own tool can run."""


class Note(NamedTuple):
    """A phrase of core/words/suite.yaml. A value may be a note too."""

    key: str
    values: tuple[tuple[str, Any], ...]

    def say(self, lang: str) -> str:
        return say(lang, f"suite_{self.key}", **{name: _shown(value, lang) for name, value in self.values})


def note(key: str, /, **values: Any) -> Note:
    return Note(key, tuple(values.items()))


def _shown(value: Any, lang: str) -> Any:
    if isinstance(value, Note):
        return value.say(lang)
    return value if isinstance(value, int) else one_line(value)[:MOST_CHARACTERS]


class LeftOut(Exception):
    """A case or a criterion that cannot be used, while the rest of its file can."""

    def __init__(self, key: str, /, **values: Any) -> None:
        super().__init__(key)
        self.why = note(key, **values)


class Notes:
    """A remark that holds for many cases of a file takes one line."""

    def __init__(self) -> None:
        self._cases: dict[tuple[str, str, Note, bool], list[str]] = {}

    def add(self, what: Note, file: str = "", unit: str = "", which: object = "", left_out: bool = False) -> None:
        """`unit` is `line` or `case`. With `left_out`, `what` is the reason why that case is."""
        cases = self._cases.setdefault((file, unit, what, left_out), [])
        if str(which) not in cases[-1:]:
            cases.append(str(which))

    def lines(self, lang: str) -> list[str]:
        return [_line(*key, cases).say(lang) for key, cases in self._cases.items()]

    def unscored(self) -> list[str]:
        """The names of checks and cases that are not scored. No edit of a body can break one on its being chosen."""
        names = []
        for (file, _, what, left_out), cases in self._cases.items():
            values = dict(what.values)
            if what.key == "not_scored" and values["why"].key != "always_loaded":
                names.append(values["name"])
            elif left_out and what.key in RUN_ELSEWHERE:
                names += [f"{file}: {case}" for case in cases]
        return list(dict.fromkeys(names))

    def error(self, message: str) -> AutoresearchError:
        """The first notes follow the message, since they often are its cause."""
        return AutoresearchError(" ".join([message, *self.lines("en")[:MOST_IN_AN_ERROR]]))


def _line(file: str, unit: str, what: Note, left_out: bool, cases: list[str]) -> Note:
    if not unit:
        return note("file_remark", file=file, what=what) if file else what
    many, named = len(cases) > 1, ", ".join(cases[:MOST_NAMED])
    which = note("and_more", which=named, count=len(cases) - MOST_NAMED) if len(cases) > MOST_NAMED else named
    key = "remark" if not left_out else "many_left_out" if many else "one_left_out"
    return note(key, file=file, where=note(unit + "s" * many, which=which), what=what)
