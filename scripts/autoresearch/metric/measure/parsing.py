"""The numbers in a benchmark's output."""

import re
import unicodedata
from collections.abc import Iterator

NUMBER = r"[-+]?+(?:(?:[0-9]++\.?+[0-9]*+|\.[0-9]++)(?:e[-+]?+[0-9]++)?+|nan|inf(?:inity)?+)"
VALUE = re.compile(rf"({NUMBER})(?:[ \t]*+(?:%|[^\W\d_]++(?:/\w++)?+))?+(?:[ \t]++[(±].*)?", re.IGNORECASE)
LINE = re.compile(
    r"^(?:[ \t]*+METRIC[ \t]++([^\s=]++)[ \t]*+=|([^\s=]{1,200}?)[ \t]*+:(?![0-9]++:))[ \t]*+(\S[^\n]*+)", re.MULTILINE
)
ESCAPE = re.compile(r"\x1b\[[0-9;?]*+[A-Za-z]|\ufeff")
MOST_METRICS = 50
SERIES = 3
"""A benchmark that prints its metric this often reports its progress, and may do so more often after a change."""
LARGEST = 1e150  # its square is still a float
PASSED = re.compile(r"\b(\d+) passed\b")
SKIPPED = re.compile(
    r"(?m)\b(\d+) skipped(?=,| in \d| \(|$)|[( ]skipped=(\d+)[,)]|, Skipped: (\d+)|^[#ℹ] skipped (\d+)$|^ *--- SKIP"
)
"""In the summaries of pytest, jest and vitest; of unittest; of Maven; of Node; and of Go."""


def same_name(name: str) -> str:
    """Hangul may come decomposed, and `µ` as either of two characters."""
    return unicodedata.normalize("NFKC", name)


def read_metrics(output: str, primary: str | None = None) -> dict[str, float | None]:
    """The last value of each name, from `METRIC name=1.5` and `name: 1.5` lines. None where it is no finite number.

    A `METRIC` line outranks the other form, which ordinary log lines can resemble. Only the primary metric's name is
    sure of a place among many.
    """
    wanted = primary and same_name(primary)
    forms: tuple[dict[str, str], dict[str, str]] = ({}, {})
    for match in _lines(output):
        name, text, form = match[1] or match[2], match[3].rstrip(), forms[bool(match[1])]
        if primary and same_name(name) == wanted:
            form[primary] = text
        elif (name in form or len(form) < MOST_METRICS) and (match[1] or VALUE.fullmatch(text)):
            form[name] = text
    return {name: _number(text) for name, text in (forms[0] | forms[1]).items()}


def count_lines(output: str, name: str) -> tuple[int, int]:
    """How many lines give this metric as `METRIC name=`, and how many as `name:`."""
    forms = [bool(match[1]) for match in _lines(output) if same_name(match[1] or match[2]) == same_name(name)]
    return forms.count(True), forms.count(False)


def has_extra_lines(lines: tuple[int, int], usual: tuple[int, int]) -> bool:
    """Whether a line that the baseline did not print could have taken the place of the benchmark's own."""
    deciding = (0,) if usual[0] else (0, 1)
    return any(usual[form] < min(lines[form], SERIES) for form in deciding)


def _lines(output: str) -> Iterator[re.Match[str]]:
    return LINE.finditer(ESCAPE.sub("", output).replace("\r", "\n"))


def _number(text: str) -> float | None:
    match = VALUE.fullmatch(text)
    return float(match[1]) if match and abs(float(match[1])) < LARGEST else None


def count_tests(output: str) -> tuple[int, int]:
    """How many passed, and how many were skipped."""
    skipped = sum(int("".join(numbers) or 1) for numbers in SKIPPED.findall(output))
    return sum(map(int, PASSED.findall(output))), skipped
