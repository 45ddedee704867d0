"""Apply an item's check to an output: to its answer, its files or its actions."""

import unicodedata
from collections.abc import Iterator

from autoresearch.core.text import clip, one_line
from autoresearch.judge import Verdict
from autoresearch.skill.score.work import arguments_of
from autoresearch.skill_executor import Output
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check, ToolUse, matches, matching_paths

NO_ANSWER = "There is no answer."


def is_blank(text: str) -> bool:
    """It has only spaces and characters that cannot be seen."""
    return all(unicodedata.category(character)[0] in "ZC" or character in "\u3164\u2800" for character in text)


def checked(item: Item, output: Output) -> Verdict:
    check = item.check
    if isinstance(check, Check):
        failures = " ".join([*_text_failures(check, output), *_work_failures(check, output)])
        return Verdict(item, not failures, failures, "check")
    if is_blank(output.answer):
        return Verdict(item, False, NO_ANSWER, "empty")
    return Verdict(item, bool(check and check(output.answer)), "", "check")


def _text_failures(check: Check, output: Output) -> Iterator[str]:
    if not check.has_text_rules:
        return
    if check.target == "transcript":
        steps = [f"{s.tool} {arguments_of(s)}\n{s.text}" if s.kind == "tool" else s.text for s in output.transcript]
        yield from check.failures("\n".join([*steps, output.answer]))
    elif check.target == "file_names":
        yield from check.failures("\n".join(_made(output)))
    elif check.file:
        yield from _file_failures(check, check.file, output)
    else:
        yield from [NO_ANSWER] if is_blank(output.answer) else check.failures(output.answer)


def _file_failures(check: Check, pattern: str, output: Output) -> Iterator[str]:
    paths = matching_paths(pattern, [path for path, file in output.files.items() if not file.deleted])
    if not paths:
        yield f"There is no file {pattern}."
    for path in paths:
        text = output.files[path].text
        if text is None:
            yield f"{path} is not text, or is too large to check."
        elif is_blank(text):
            yield f"{path} is empty."
        else:
            yield from (f"{path}: {failure}" for failure in check.failures(text.removeprefix("\ufeff")))


def _work_failures(check: Check, output: Output) -> Iterator[str]:
    if check.file_exists:
        paths = matching_paths(check.file_exists, _made(output))
        if not any(output.files[path].size for path in paths):
            yield f"{paths[0]} is empty." if paths else f"It made no file {check.file_exists}."
    for glob in filter(None, (check.no_file, check.no_file_made)):
        yield from (f"It made or changed {path}." for path in matching_paths(glob, _made(output))[:1])
    deleted = [path for path, file in output.files.items() if file.deleted]
    if check.no_file and (paths := matching_paths(check.no_file, deleted)):
        yield f"It deleted {paths[0]}."
    if check.file_deleted and not matching_paths(check.file_deleted, deleted):
        yield f"It deleted no file {check.file_deleted}."
    if use := check.tool_used:
        count = len(_calls(use, output))
        if count < use.least:
            yield f"It called {_named(use)} {count} times; the least allowed is {use.least}."
        if use.max is not None and count > use.max:
            yield f"It called {_named(use)} {count} times; the most allowed is {use.max}."
    if order := check.tool_order:
        before, after = _calls(order.before, output), _calls(order.after, output)
        if not (before and after and before[0] < after[0]):
            yield f"It did not call {_named(order.before)} first and {_named(order.after)} later."
    if check.command:
        end = output.commands.get(check.command)
        if end is None:
            yield "The check's command was not run."
        elif end.status:
            yield f"The check's command ended with status {end.status}: {one_line(clip(end.output, 400))}"


def _made(output: Output) -> list[str]:
    return [path for path, file in output.files.items() if file.made]


def _calls(use: ToolUse, output: Output) -> list[int]:
    """The places of the matching calls in the transcript."""
    return [
        number
        for number, step in enumerate(output.transcript)
        if step.tool == use.tool and (use.input_match is None or matches(use.input_match, arguments_of(step)))
    ]


def _named(use: ToolUse) -> str:
    return f"{use.tool} (matching {use.input_match})" if use.input_match else use.tool
