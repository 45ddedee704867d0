"""The table of a library in words, for the terminal and for the page."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from autoresearch.core.phrases import say
from autoresearch.library.rows import LibraryEvaluation, Row
from autoresearch.report.frame import framed

MISSING = "-"


class Figure(NamedTuple):
    value: str
    detail: str = ""
    tone: str = ""
    """good, bad, or neither."""


def columns(lang: str) -> list[str]:
    return say(lang, "library_columns").split(" | ")


def figures(row: Row) -> list[Figure]:
    """The cells between a skill's name and its next step."""
    score, gain = Figure(MISSING), Figure(MISSING)
    if row.score is not None:
        score = Figure(f"{row.score:.2f}" + "*" * bool(row.drafted), f"{row.low:.2f} ~ {row.high:.2f}")
    if row.gain is not None:
        gain = Figure(f"{row.gain:+.2f}", f"{row.gain_low:+.2f} ~ {row.gain_high:+.2f}", _gain_tone(row))
    hits, false_hits = _count(row.recall, row.should_trigger), _count(row.false_rate, row.should_not_trigger)
    size = MISSING if row.characters is None else f"{row.characters:,}"
    return [score, gain, Figure(hits), Figure(false_hits), Figure(size), Figure(f"{row.uses:,}")]


def headline(result: LibraryEvaluation) -> str:
    tones = Counter(_gain_tone(row) for row in result.skills if row.gain is not None)
    counts = {"helps": tones["good"], "harms": tones["bad"], "unclear": tones[""]}
    return say(result.lang, "library_headline", skills=len(result.skills), spent=result.spent, **counts)


def footnotes(result: LibraryEvaluation) -> Iterator[str]:
    yield say(result.lang, "library_legend")
    if any(row.drafted for row in result.skills):
        yield say(result.lang, "library_drafted")
    for row in result.skills:
        if row.unmeasurable:
            yield say(result.lang, "library_not_scored", name=row.skill_name, reason=row.unmeasurable)
        if row.hidden_by:
            yield say(result.lang, "library_hidden", folder=row.folder, other=row.hidden_by)
    for kind in ("cut_off", "unanswered"):
        if counts := [f"{row.skill_name} ({getattr(row, kind)})" for row in result.skills if getattr(row, kind)]:
            yield say(result.lang, f"library_{kind}", names=", ".join(counts))
    if names := [row.skill_name for row in result.skills if row.description_fits is False]:
        yield say(result.lang, "library_name_only", names=", ".join(names))


def page(result: LibraryEvaluation) -> bytes:
    shown = {"columns": columns(result.lang), "figures": figures, "footnotes": list(footnotes(result))}
    title = say(result.lang, "library_title")
    return framed("library/table.html.j2", result.lang, title, result=result, headline=headline(result), **shown)


def _gain_tone(row: Row) -> str:
    return "good" if (row.gain_low or 0) > 0 else "bad" if (row.gain_high or 0) < 0 else ""


def _count(rate: float | None, requests: int) -> str:
    return MISSING if rate is None else f"{round(rate * requests)}/{requests}"
