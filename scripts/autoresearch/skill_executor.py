"""Run a version of a skill on an input: what every executor does, and the one that makes a single exchange."""

import re
import shlex
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from itertools import pairwise
from pathlib import Path
from typing import Literal, Protocol
from urllib.parse import unquote

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.events import Json
from autoresearch.core.text import data, plain
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller, together
from autoresearch.skill_loader import Version
from autoresearch.suite.inputs import Input

PLACEHOLDER = re.compile(r"\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS|\$(\d)(?![\w.,]?\d|\w)|\$\{CLAUDE_SKILL_DIR\}")
PRICE = re.compile(r"(?<!\\)\$\d+(?:[.,]\d+)+")
LINK = re.compile(r"\]\(<?(?![a-z][a-z0-9+.-]*:|[#/])([^()\s#<>]+)[^()\n]*\)|`((?:\./)?references/[^`\s*<{]+)`")
FENCE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
MAX_REFERENCE_BYTES = 400_000
CUT_OFF = ("max_tokens", "model_context_window_exceeded")
MAX_READING_TURNS = 6
LEAST_CACHED_BYTES = 3500  # about 1,024 tokens, below which nothing is cached
LANDMARK = 120  # characters
READ_FILE = {
    "name": "read_file",
    "description": "Read a text file of this skill, by its path in the skill's folder.",
    "input_schema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
}


@dataclass(frozen=True)
class Step:
    """One thing that happened before the answer: the model `said` something, used a `tool`, or the `user` spoke."""

    kind: Literal["said", "tool", "user"]
    text: str
    """Of a tool, its result."""
    tool: str = ""
    arguments: Json = field(default_factory=dict)
    failed: bool = False


@dataclass(frozen=True)
class MadeFile:
    size: int
    text: str | None
    """None if the file is binary or too large to keep."""
    made: bool
    """The run made or changed it. Otherwise it came with the input, and is here because a check names it."""


@dataclass(frozen=True)
class CommandResult:
    status: int
    output: str


@dataclass(frozen=True)
class Output:
    answer: str
    """The model's last message."""
    cut_off: bool = False
    refusal: str | None = None
    """Why the provider refused the request, if it did."""
    transcript: tuple[Step, ...] = ()
    files: dict[str, MadeFile] = field(default_factory=dict)
    """By their paths in the workspace."""
    commands: dict[str, CommandResult] = field(default_factory=dict)
    """How the command of each check ended on the finished workspace."""
    turns: int = 1
    """Replies of the model that ran the skill."""
    tokens: int = 0
    """What that model read and wrote over all turns, cached or not."""

    def as_json(self) -> Json:
        return asdict(self) | {"transcript": [asdict(step) for step in self.transcript]}

    @classmethod
    def from_json(cls, saved: Json) -> "Output":
        parts = {
            "transcript": tuple(Step(**step) for step in saved.get("transcript", ())),
            "files": {path: MadeFile(**file) for path, file in saved.get("files", {}).items()},
            "commands": {command: CommandResult(**end) for command, end in saved.get("commands", {}).items()},
        }
        return cls(**saved | parts)


class Executor(Protocol):
    identity: str
    """All that decides its outputs, besides the version and the input."""
    acts: bool
    """Its model has real tools, so that criteria about actions can be measured."""

    async def prepare(self, place: str, runs: Sequence[tuple[Version, Input]]) -> None:
        """Do what makes these runs cheaper, before they start together."""
        ...

    async def run(self, place: str, version: Version, entry: Input) -> Output:
        """`place` names the run, so that a resumed one finds its calls in the ledger."""
        ...

    def dearest_call(self, version: Version, entry: Input) -> float:
        """The most that the first call of a run can cost."""
        ...

    def forget_cache(self) -> None:
        """Entries that were not used for five minutes are gone."""
        ...


def linked_files(body: str) -> list[str]:
    links = (found[1] or found[2] for found in LINK.finditer(FENCE.sub("", plain(body))))
    return list(dict.fromkeys(unquote(link).removeprefix("./") for link in links if Path(link).suffix))


def read_reference(version: Version, name: str) -> str:
    """Raises `LookupError`, with a message for the model, if the file cannot be had."""
    file = version.files.get(plain(name).removeprefix(f"{version.skill.folder}/").removeprefix("./"))
    if file is None:
        raise LookupError("This skill has no such file.")
    with suppress(UnicodeDecodeError):
        if len(file.content) <= MAX_REFERENCE_BYTES:
            return plain(file.content.decode("utf-8-sig"))
    raise LookupError("This file is too large, or is not text.")


def garbled_prices(text: str) -> list[str]:
    """Amounts such as $1.00 or $2,500, whose start Claude Code replaces with a word of the request."""
    return PRICE.findall(text)


def fill_in(body: str, arguments: str) -> str:
    """Substitute as Claude Code does. The skill's folder is `.`, where `read_file` starts."""
    words = arguments.split()
    if re.search(r"\$ARGUMENTS\[|\$\d", body):
        with suppress(ValueError):
            words = shlex.split(arguments)

    def value(found: re.Match[str]) -> str:
        if (index := found[1] or found[2]) is not None:
            return words[int(index)] if int(index) < len(words) else found[0]
        return arguments if found[0] == "$ARGUMENTS" else "."

    return PLACEHOLDER.sub(value, body)


class ChatExecutor:
    """One exchange of text. The model may read the skill's other files first."""

    acts = False

    def __init__(self, original: Version, options: SkillOptions, caller: Caller) -> None:
        self.identity = f"chat {options.model_execute} {options.max_output_tokens}"
        self._options = options
        self._caller = caller
        self._backend = caller.backend(options.model_execute)
        self._tools = (READ_FILE,) if original.files and self._backend.has_tools else ()
        # Versions of a skill often agree up to some point. Ending cached parts after the same passages in each lets a
        # new version read that much from the cache.
        body = plain(original.skill.body).strip()
        ends = [body.rfind("\n\n", 0, int(len(body) * share)) for share in (0.4, 0.7)] + [len(body)]
        starts = (body[:end].rstrip() for end in ends if end > 0)
        self._landmarks = [start[-LANDMARK:] for start in starts if len(start.encode()) >= LEAST_CACHED_BYTES]
        self._warm: set[int] = set()

    def dearest_call(self, version: Version, entry: Input) -> float:
        return self._caller.greatest_cost(self.request(version, entry.text))

    def request(self, version: Version, text: str) -> Request:
        body = plain(version.skill.body).strip()
        if not self._backend.has_tools and not self._backend.small:
            body += _appended_files(version)
        first = PLACEHOLDER.search(body)
        fixed = body[: max(0, body.rfind("\n", 0, first.start()))].rstrip() if first else body
        ends = sorted({0, len(fixed), *(fixed.index(mark) + len(mark) for mark in self._landmarks if mark in fixed)})
        parts = [fixed[start:end] for start, end in pairwise(ends)]
        rest = fill_in(body[len(fixed) :], text)
        system = (*parts, rest) if rest.strip() else tuple(parts)
        options = self._options
        return Request(
            "execute", options.model_execute, system, text, options.max_output_tokens, None, len(parts), self._tools
        )

    async def prepare(self, place: str, runs: Sequence[tuple[Version, Input]]) -> None:
        """Fill the cache first wherever that is cheaper than letting requests sent together each write to it."""
        if self._backend.small or not self._backend.has_tools or "claude" not in self._options.model_execute:
            return
        groups: dict[tuple[str, ...], list[Request]] = {}
        for request in (self.request(version, entry.text) for version, entry in runs):
            groups.setdefault(request.system[: request.cached], []).append(request)
        cold = []
        for parts, group in groups.items():
            sizes = [len(part.encode()) for part in parts]
            unwritten = sum(size for end, size in enumerate(sizes, 1) if hash(parts[:end]) not in self._warm)
            # Each request but one is spared a write (1.25 against 0.1); warming costs one more read (0.1).
            if sum(sizes) >= LEAST_CACHED_BYTES and (len(group) - 1) * unwritten * 1.15 > sum(sizes) * 0.1:
                cold.append(group[0])
        await together(self._caller.warm(f"{place}/{index}", request) for index, request in enumerate(cold))
        self._warm.update(hash(parts[: end + 1]) for parts in groups for end in range(len(parts)))

    def forget_cache(self) -> None:
        self._warm.clear()

    async def run(self, place: str, version: Version, entry: Input) -> Output:
        request, texts = self.request(version, entry.text), []
        while True:
            reply = await self._caller.ask(f"{place}/{len(texts)}", request, _usable)
            texts.append(reply.text)
            if reply.stop != "tool_use" or len(texts) > MAX_READING_TURNS:
                return Output(plain("\n\n".join(filter(None, texts))), reply.stop in (*CUT_OFF, "tool_use"))
            results = [_read(version, block) for block in reply.content if block["type"] == "tool_use"]
            turns = ({"role": "assistant", "content": reply.content}, {"role": "user", "content": results})
            request = replace(request, turns=request.turns + turns)


def _read(version: Version, call: Json) -> Json:
    result = {"type": "tool_result", "tool_use_id": call["id"]}
    try:
        return result | {"content": read_reference(version, str(call["input"].get("path"))) or "(empty)"}
    except LookupError as error:
        return result | {"content": str(error), "is_error": True}


def _appended_files(version: Version) -> str:
    """A back end with no tools gets the files that the skill links to after its text."""
    files = ""
    for name in linked_files(version.skill.body):
        with suppress(LookupError):
            files += f"\n\n{name}:\n{data(read_reference(version, name), 'file')}"
    return files


def _usable(reply: Reply) -> Reply:
    if reply.stop not in ("end_turn", "stop_sequence", "tool_use", *CUT_OFF):
        raise BadReply(f"the reply ended with '{reply.stop}'. If one input always does that, remove it.")
    return reply
