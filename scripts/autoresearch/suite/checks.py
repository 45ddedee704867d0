"""Checks that score an item in code: free, and without noise."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

import regex
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, model_validator

from autoresearch.core.errors import RunStopped
from autoresearch.suite.validation import Text

REGEX_SECONDS = 1
# What counts as one word where there are no spaces to go by: a Chinese or Japanese character, five letters of a script
# that is written without spaces, or more letters in a row than a word has.
UNSPACED_WORD = r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]{1,5}|\p{Hangul}{8}|\p{L}{24}"
WORK_RULES = {"file_exists", "file_deleted", "no_file", "no_file_made", "tool_used", "tool_order", "command"}


def _compiles(pattern: str) -> str:
    try:
        regex.compile(pattern)
    except regex.error as error:
        raise ValueError(f"the regular expression is not valid ({error}). Mend it") from None
    return pattern


def _in_workspace(name: str) -> str:
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise ValueError(f"'{name}' is not a path inside the workspace. Give one such as out/report.md")
    try:
        matching_paths(str(path), [])
    except ValueError, re.error:
        raise ValueError(f"'{name}' is not a valid glob. Give one such as out/*.md") from None
    return str(path)


def matching_paths(glob: str, paths: Iterable[str]) -> list[str]:
    """The glob starts at the top of the workspace. `*` stays within a folder, and `**` does not."""
    from pathspec import GitIgnoreSpec  # most checklists have no glob

    spec = GitIgnoreSpec.from_lines([f"/{glob}"])
    return [path for path in paths if path == glob or spec.match_file(path)]


Filled = Annotated[Text, Field(min_length=1)]
Texts = Annotated[
    list[Filled], BeforeValidator(lambda value: [value] if isinstance(value, str) else value), Field(min_length=1)
]
Pattern = Annotated[Text, AfterValidator(_compiles)]
Glob = Annotated[Text, AfterValidator(_in_workspace)]
FIXED = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class ToolUse(BaseModel):
    """Calls of one tool. A bare name stands for at least one call of it."""

    model_config = FIXED

    tool: Filled
    input_match: Pattern | None = None
    """Only calls count whose arguments, as JSON, match this."""
    min: NonNegativeInt | None = None
    """By default 1, or 0 if `max` is 0."""
    max: NonNegativeInt | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, value: Any) -> Any:
        return {"tool": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.max is not None and self.least > self.max:
            raise ValueError("min is above max, so the check can never pass. Swap them")
        return self

    @property
    def least(self) -> int:
        return int(self.max != 0) if self.min is None else self.min


class ToolOrder(BaseModel):
    """Both tools are called, and the first call of `before` comes before the first call of `after`."""

    model_config = FIXED

    before: ToolUse
    after: ToolUse


class Check(BaseModel):
    """Every rule that is given must hold. The three `contains` rules ignore case."""

    model_config = FIXED

    file: Glob | None = None
    """The rules on text apply to this file of the workspace."""
    target: Literal["transcript", "file_names"] | None = None
    """The rules on text apply to the transcript, or to the paths of the files made, one a line."""

    max_words: NonNegativeInt | None = None
    min_words: NonNegativeInt | None = None
    max_chars: NonNegativeInt | None = None
    min_chars: NonNegativeInt | None = None
    equals: Text | None = None
    contains: Texts | None = None
    contains_any: Texts | None = None
    not_contains: Texts | None = None
    starts_with: Text | None = None
    regex: Pattern | None = None
    regex_count: NonNegativeInt | None = None
    """`regex` must match just this many times."""
    not_regex: Pattern | None = None
    is_json: bool | None = None

    file_exists: Glob | None = None
    """A glob that a file made or changed in the run must match."""
    file_deleted: Glob | None = None
    """A glob that a file deleted in the run must match."""
    no_file: Glob | None = None
    """A glob that no file made, changed or deleted in the run may match."""
    no_file_made: Glob | None = None
    """The same, but deleting is allowed."""
    tool_used: ToolUse | None = None
    tool_order: ToolOrder | None = None
    command: Filled | None = None
    """Runs in the sandbox on the finished workspace, and must exit with 0."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        if (self.file or self.target) and not self.has_text_rules:
            raise ValueError("no rule says what that text must be like. Add one such as contains, or use file_exists")
        if not self._rules:
            raise ValueError("the check has no rule. Give one, such as max_words: 150")
        if self.file and self.target:
            raise ValueError("the rules can apply to only one text. Give file or target, not both")
        if self.regex_count is not None and self.regex is None:
            raise ValueError("regex_count has no pattern to count. Give regex too")
        return self

    @property
    def _rules(self) -> set[str]:
        return {name for name, value in vars(self).items() if value is not None} - {"file", "target"}

    @property
    def has_text_rules(self) -> bool:
        return bool(self._rules - WORK_RULES)

    @property
    def needs_agent(self) -> bool:
        """It is about files or actions, which a single exchange of text does not have."""
        return bool(self.file or self.target == "file_names" or self._rules & WORK_RULES)

    @property
    def tools(self) -> set[str]:
        """Those without which it cannot be measured. Only a command can delete a file, or run as the skill loads."""
        uses = [self.tool_used, *([self.tool_order.before, self.tool_order.after] if self.tool_order else [])]
        named = {"Bash" if use.tool == "!" else use.tool for use in uses if use}
        return named | {"Bash"} if self.command or self.file_deleted else named

    def failures(self, output: str) -> Iterator[str]:
        """Which rules on text this one breaks, in words that the mutator can act on."""
        text, folded = output.strip(), output.casefold()
        words = count_words(text) if self._rules & {"min_words", "max_words"} else 0
        sizes = (("words", words, self.min_words, self.max_words),)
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
        if self.regex is not None:
            count = len(matches(self.regex, text))
            if self.regex_count is None and not count:
                yield f"Nothing matches the pattern {self.regex}"
            elif self.regex_count not in (None, count):
                yield f"It has {count} matches, not {self.regex_count}, of the pattern {self.regex}"
        if self.not_regex is not None and (found := matches(self.not_regex, text)):
            yield f"It contains {found[0][:80]!r}."
        if self.is_json is not None and _is_json(text) != self.is_json:
            yield "It is not valid JSON with nothing around it." if self.is_json else "It is JSON."


def count_words(text: str) -> int:
    unspaced = regex.compile(UNSPACED_WORD)
    return sum(len(unspaced.findall(part)) or 1 for part in text.replace("\u200b", " ").split())


def matches(pattern: str, text: str) -> list[str]:
    try:
        return [found[0] for found in regex.finditer(pattern, text, timeout=REGEX_SECONDS)]
    except TimeoutError:
        raise RunStopped(
            f"The regular expression {pattern} took over {REGEX_SECONDS} s on one output. "
            "Simplify it in the checklist, and start a new run.",
            reason="checklist",
        ) from None


def _is_json(text: str) -> bool:
    try:
        json.loads(text, parse_constant=int)  # NaN and Infinity are not JSON, and `int` refuses them
    except ValueError, RecursionError:
        return False
    return True
