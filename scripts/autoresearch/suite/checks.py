"""Checks that score an item in code: free, and without noise."""

import json
from collections.abc import Iterator
from typing import Annotated, Self

import regex
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, field_validator, model_validator

from autoresearch.core.errors import RunStopped
from autoresearch.suite.validation import Text

REGEX_SECONDS = 1
Texts = Annotated[
    list[Annotated[Text, Field(min_length=1)]],
    BeforeValidator(lambda value: [value] if isinstance(value, str) else value),
    Field(min_length=1),
]


class Check(BaseModel):
    """Every rule that is given must hold. The three `contains` rules ignore case."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    max_words: NonNegativeInt | None = None
    min_words: NonNegativeInt | None = None
    max_chars: NonNegativeInt | None = None
    min_chars: NonNegativeInt | None = None
    equals: Text | None = None
    contains: Texts | None = None
    contains_any: Texts | None = None
    not_contains: Texts | None = None
    starts_with: Text | None = None
    regex: Text | None = None
    not_regex: Text | None = None
    is_json: bool | None = None

    @field_validator("regex", "not_regex")
    @classmethod
    def _compiles(cls, pattern: str | None) -> str | None:
        try:
            regex.compile(pattern or "")
        except regex.error as error:
            raise ValueError(f"the regular expression is not valid ({error}). Mend it") from None
        return pattern

    @model_validator(mode="after")
    def _has_a_rule(self) -> Self:
        if not self.model_dump(exclude_none=True):
            raise ValueError("the check has no rule. Give one, such as max_words: 150")
        return self

    def failures(self, output: str) -> Iterator[str]:
        """What is wrong with the output, in words that the mutator can act on."""
        text, folded = output.strip(), output.casefold()
        sizes = (("words", len(text.split()), self.min_words, self.max_words),)
        for unit, size, least, most in (*sizes, ("characters", len(text), self.min_chars, self.max_chars)):
            if most is not None and size > most:
                yield f"It has {size} {unit}; the most allowed is {most}."
            if least is not None and size < least:
                yield f"It has {size} {unit}; the least allowed is {least}."
        if self.equals is not None and text != self.equals.strip():
            yield f"It is not exactly {self.equals.strip()!r}."
        if self.starts_with is not None and not text.startswith(self.starts_with):
            yield f"It does not start with {self.starts_with!r}."
        yield from (f"It lacks {part!r}." for part in self.contains or [] if part.casefold() not in folded)
        yield from (f"It contains {part!r}." for part in self.not_contains or [] if part.casefold() in folded)
        if self.contains_any and not any(part.casefold() in folded for part in self.contains_any):
            yield f"It has none of: {', '.join(self.contains_any)}."
        if self.regex is not None and not _search(self.regex, text):
            yield f"Nothing matches the pattern {self.regex}"
        if self.not_regex is not None and (found := _search(self.not_regex, text)):
            yield f"It contains {found[0][:80]!r}."
        if self.is_json is not None and _is_json(text) != self.is_json:
            yield "It is not valid JSON with nothing around it." if self.is_json else "It is JSON."


def _search(pattern: str, text: str) -> regex.Match[str] | None:
    try:
        return regex.search(pattern, text, timeout=REGEX_SECONDS)
    except TimeoutError:
        raise RunStopped(
            f"The regular expression {pattern} took over {REGEX_SECONDS} s on one output. "
            "Simplify it in the checklist, and start a new run.",
            reason="checklist",
        ) from None


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # NaN and Infinity are not JSON, and `int` refuses them
    except (ValueError, RecursionError):
        return False
    return True
