"""Claude Code's tools, under its names and parameters, on a workplace."""

import asyncio
import posixpath
import re
import shlex
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import cache
from typing import Any, Literal

import pathspec
import regex
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from autoresearch.core.events import Json
from autoresearch.core.text import clip
from autoresearch.skill.execute.workplace import WORKSPACE, ToolError, Workplace
from autoresearch.skill_executor import Step
from autoresearch.suite.attachments import as_text

COMMAND_SECONDS, LONGEST_COMMAND, ALL_COMMANDS_SECONDS = 120, 600, 900
RESULT_CHARACTERS, SMALL_RESULT_CHARACTERS = 30_000, 2000
MAX_READ_BYTES = 10_000_000
SEARCH_SECONDS = 10
FOLDER_MARK = "\x1e\x1fcwd="


class Call(BaseModel):
    """A tool's parameters. Its docstring is what the model is told, and a small model only the first line."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, defer_build=True)


class Bash(Call):
    """Run a bash command.

    The working directory is kept between commands, and variables are not. Whatever a command starts in the background
    ends with it.
    """

    command: str
    timeout: float = Field(default=COMMAND_SECONDS * 1000, gt=0)
    """In milliseconds, up to 600000."""
    description: str = ""


class Read(Call):
    """Read a text file.

    Its lines come numbered.
    """

    file_path: str
    offset: int = Field(default=1, ge=0)
    """The first line."""
    limit: int = Field(default=2000, gt=0)
    """How many lines."""


class Write(Call):
    """Write a file.

    Missing folders are made, and a file that is there is replaced.
    """

    file_path: str
    content: str


class Edit(Call):
    """Replace text in a file.

    old_string must occur exactly once, unless replace_all is true.
    """

    file_path: str
    old_string: str
    new_string: str
    replace_all: bool = False


class Glob(Call):
    """List the files that match a pattern such as **/*.csv."""

    pattern: str
    path: str = "."


class Grep(Call):
    """Search files for a regular expression."""

    pattern: str
    path: str = "."
    glob: str = "*"
    output_mode: Literal["content", "files_with_matches", "count"] = "files_with_matches"
    ignore_case: bool = Field(default=False, alias="-i")
    numbered: bool = Field(default=True, alias="-n")
    head_limit: int = Field(default=250, ge=0)


class Option(Call):
    label: str
    description: str = ""


class Question(Call):
    question: str
    header: str = ""
    options: list[Option] = []
    multiSelect: bool = False


class AskUserQuestion(Call):
    """Ask the user one to four questions, each with a few options."""

    questions: list[Question] = Field(min_length=1, max_length=4)


def tools_for(runs_commands: bool, small: bool) -> tuple[type[Call], ...]:
    """A small model searches through Bash and asks in plain words: each tool costs it time and attention."""
    if small:
        return (Bash, Read, Write, Edit) if runs_commands else (Read, Write, Edit, Glob)
    return (*[Bash] * runs_commands, Read, Write, Edit, Glob, Grep, AskUserQuestion)


def tool_names(runs_commands: bool, small: bool) -> list[str]:
    return [tool.__name__ for tool in tools_for(runs_commands, small)]


@cache
def declaration(tool: type[Call], small: bool) -> Json:
    schema = tool.model_json_schema()
    description = schema.pop("description")
    if small:
        description = description.partition("\n")[0]
        schema["properties"] = {name: {"type": "string"} for name in schema["required"]}
    return {"name": tool.__name__, "description": " ".join(description.split()), "input_schema": _untitled(schema)}


def _untitled(schema: Any) -> Any:
    return {key: _untitled(part) for key, part in schema.items() if key != "title"} if type(schema) is dict else schema


class Toolbox:
    def __init__(
        self, workplace: Workplace, tools: tuple[type[Call], ...], small: bool, ask: Callable[[str], Awaitable[str]]
    ) -> None:
        self._workplace, self._ask = workplace, ask
        self._tools = {tool.__name__: tool for tool in tools}
        self._most = SMALL_RESULT_CHARACTERS if small else RESULT_CHARACTERS
        self._folder = WORKSPACE
        self.seconds_left = float(ALL_COMMANDS_SECONDS)

    async def use(self, name: str, given: object) -> Step:
        """Whatever is wrong with a call is a failed step, for the model to see."""
        try:
            if name not in self._tools:
                raise ToolError(f"There is no tool {name}. There are: {', '.join(self._tools)}")
            text, failed = await self._do(self._tools[name].model_validate(given)), False
        except ValidationError as error:
            problems = (f"{'.'.join(map(str, each['loc'])) or 'input'}: {each['msg']}" for each in error.errors())
            text, failed = f"Wrong arguments for {name}. {'; '.join(problems)}", True
        except ToolError as error:
            text, failed = str(error), True
        return Step("tool", clip(text, self._most), name, given if isinstance(given, dict) else {}, failed)

    async def _do(self, call: Call) -> str:
        match call:
            case Bash():
                return await self._bash(call)
            case Read():
                return await self._read(call)
            case Write():
                return await self._write(call.file_path, call.content)
            case Edit():
                return await self._edit(call)
            case Glob():
                return await self._glob(call)
            case Grep():
                return await self._grep(call)
        assert isinstance(call, AskUserQuestion)
        lines = [[each.question, *(f"- {o.label}: {o.description}" for o in each.options)] for each in call.questions]
        return "The user answers: " + await self._ask("\n\n".join(map("\n".join, lines)))

    async def _bash(self, call: Bash) -> str:
        if self.seconds_left <= 0:
            raise ToolError("The time for commands is used up")
        script = (
            f"cd {shlex.quote(self._folder)} 2>/dev/null || cd {WORKSPACE}; "
            f"""trap 'printf "{FOLDER_MARK}%s" "$PWD"' EXIT; eval {shlex.quote(call.command)}"""
        )
        start = time.monotonic()
        result = await self._workplace.run(script, min(call.timeout / 1000, LONGEST_COMMAND, self.seconds_left))
        self.seconds_left -= time.monotonic() - start
        output = result.output
        if found := re.search(f"{FOLDER_MARK}(/[^\n\x1e]*)", output):
            self._folder, output = found[1], output.replace(found[0], "")
        if result.status:
            raise ToolError(f"Exit code {result.status}\n{output}".rstrip())
        return output.rstrip()

    async def _read(self, call: Read) -> str:
        lines = (await self._text(call.file_path)).removesuffix("\n").split("\n")
        first, shown, room = max(1, call.offset), [], self._most - 100
        if first > len(lines):
            raise ToolError(f"The file has only {len(lines)} lines")
        for number, line in enumerate(lines[first - 1 :][: call.limit], first):
            shown.append(f"{number}\t{clip(line, self._most // 2)}")
            if (room := room - len(shown[-1]) - 1) < 0:
                shown.pop()
                break
        rest = first + len(shown)
        return "\n".join(shown + [f"[It has {len(lines)} lines. Go on with offset {rest}.]"] * (rest <= len(lines)))

    async def _write(self, path: str, text: str) -> str:
        await self._workplace.write(self._path(path), text)
        return f"Wrote {path}"

    async def _edit(self, call: Edit) -> str:
        text = await self._text(call.file_path)
        old, new = call.old_string, call.new_string
        if old not in text and "\r\n" in text:
            old, new = (part.replace("\n", "\r\n") for part in (old, new))
        count = text.count(old) if old else 0
        if not count:
            raise ToolError("old_string is not in the file")
        if count > 1 and not call.replace_all:
            raise ToolError(f"old_string occurs {count} times. Give more of the text around it, or set replace_all")
        if len(text) + count * (len(new) - len(old)) > MAX_READ_BYTES:
            raise ToolError("The file would grow too large")
        return await self._write(call.file_path, text.replace(old, new))

    async def _glob(self, call: Glob) -> str:
        folder, pattern = call.path, call.pattern
        if fixed := re.match(r"[/~.][^*?\[{]*/|\./|/", pattern):
            folder, pattern = posixpath.join(folder, fixed[0]), pattern[fixed.end() :]
        return "\n".join(await self._matching(folder, pattern)) or "No files found"

    async def _grep(self, call: Grep) -> str:
        rows, deadline = [], time.monotonic() + SEARCH_SECONDS
        try:
            pattern = regex.compile(call.pattern, regex.IGNORECASE * call.ignore_case)
            for path in await self._matching(call.path, call.glob):
                with suppress(ToolError):
                    found = await asyncio.to_thread(_search, pattern, await self._text(path), deadline)
                    if call.output_mode == "content":
                        rows += [f"{path}:{f'{number}:' * call.numbered}{line[:500]}" for number, line in found]
                    elif found:
                        rows.append(f"{path}:{len(found)}" if call.output_mode == "count" else path)
                if len(rows) > (call.head_limit or self._most):
                    return "\n".join([*rows[: call.head_limit or self._most], "[There are more.]"])
        except regex.error as error:
            raise ToolError(f"The pattern is not valid: {error}") from None
        except TimeoutError:
            raise ToolError(f"The search took over {SEARCH_SECONDS} seconds. Narrow it") from None
        return "\n".join(rows) or "No matches found"

    async def _matching(self, folder: str, pattern: str) -> list[str]:
        """As in ripgrep, a pattern without a slash matches at any depth."""
        top = self._path(folder)
        choice = re.fullmatch(r"(.*)\{(.*)\}(.*)", pattern)
        patterns = [choice[1] + each + choice[3] for each in choice[2].split(",")] if choice else [pattern]
        try:
            spec = pathspec.GitIgnoreSpec.from_lines(patterns)
        except (ValueError, re.error) as error:
            raise ToolError(f"The pattern is not valid: {error}") from None
        paths = await self._workplace.files(top)
        return sorted(path for path in paths if spec.match_file(path.removeprefix(top) or posixpath.basename(path)))

    async def _text(self, path: str) -> str:
        content = await self._workplace.read(self._path(path), MAX_READ_BYTES + 1)
        text = as_text(content) if len(content) <= MAX_READ_BYTES else None
        if text is None:
            raise ToolError("The file is binary, not UTF-8, or over 10 MB. Look into it with a command")
        return text

    def _path(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, re.sub(r"^~(?=/|$)", "/tmp/home", path)))


def _search(pattern: regex.Pattern[str], text: str, deadline: float) -> list[tuple[int, str]]:
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        if pattern.search(line, timeout=seconds, concurrent=True):
            found.append((number, line))
    return found
