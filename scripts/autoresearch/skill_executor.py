"""Run a version of a skill on an input: what every executor does, and the one that makes a single exchange."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Literal, Protocol

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core import arguments
from autoresearch.core.arguments import fill_in
from autoresearch.core.events import Json
from autoresearch.core.references import named_files
from autoresearch.core.text import data, plain
from autoresearch.models.backend import Backend, BadReply, Reply, Request
from autoresearch.models.batching import LEAST_SHARING
from autoresearch.models.caller import Caller, together
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite import frontmatter
from autoresearch.suite.inputs import Input

LOAD_COMMAND = re.compile(r"```!\s*(.+?)\s*```|(?<!\S)!`([^`]+)`", re.DOTALL)
"""A command that runs as the skill loads."""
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
    deleted: bool = False
    """It came with the input, and is gone."""


@dataclass(frozen=True)
class CommandResult:
    status: int
    output: str
    findings: tuple[str, ...] | None = None
    """What a check's witness saw the agent's code do. None if it had no witness, or the report was lost."""

    @classmethod
    def from_json(cls, saved: Json) -> CommandResult:
        findings = saved.get("findings")
        return cls(saved["status"], saved["output"], None if findings is None else tuple(findings))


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

    def changed_files(self) -> list[str]:
        """For a model to read: each file that the run made, with its text, and each that it deleted."""
        return [
            f"[deleted {path}]" if file.deleted else f"[file {path}]\n{file.text or ''}"
            for path, file in self.files.items()
            if file.made or file.deleted
        ]

    def as_json(self) -> Json:
        return asdict(self) | {"transcript": [asdict(step) for step in self.transcript]}

    @classmethod
    def from_json(cls, saved: Json) -> Output:
        parts = {
            "transcript": tuple(Step(**step) for step in saved.get("transcript", ())),
            "files": {path: MadeFile(**file) for path, file in saved.get("files", {}).items()},
            "commands": {command: CommandResult.from_json(end) for command, end in saved.get("commands", {}).items()},
        }
        return cls(**saved | parts)


class Executor(Protocol):
    identity: str
    """All that decides its outputs, besides the version and the input."""
    acts: bool
    """Its model has real tools, so that criteria about actions can be measured."""
    runs_commands: bool
    """It has a sandbox, so that checks with a command can be run."""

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


class Prompts:
    """Builds first requests so that they share as much of the prompt cache as they can, and fills that cache."""

    def __init__(
        self, original: Skill, options: SkillOptions, caller: Caller, skill_dir: str = ".", project_dir: str = "."
    ) -> None:
        self._caller, self._folders = caller, (skill_dir, project_dir)
        self._blank = Request("execute", options.model_execute, (), "", options.max_output_tokens)
        # Versions of a skill often agree up to some point. Ending cached parts after the same passages in each lets a
        # new version read that much from the cache.
        fixed, _ = self.split(original)
        ends = [fixed.rfind("\n\n", 0, int(len(fixed) * share)) for share in (0.4, 0.7)] + [len(fixed)]
        starts = (fixed[:end].rstrip() for end in ends if end > 0)
        self._landmarks = [start[-LANDMARK:] for start in starts if len(start.encode()) >= LEAST_CACHED_BYTES]
        self._warm: set[int] = set()

    def fill_in(self, skill: Skill, text: str, request: str) -> str:
        return fill_in(text, request, _argument_names(skill.head), *self._folders)

    def split(self, skill: Skill) -> tuple[str, str]:
        """The start of the body, which is the same for every input, and its rest, not yet filled in."""
        body = plain(skill.body).strip()
        command = LOAD_COMMAND.search(body) if "!`" in body or "`!" in body else None
        starts = (arguments.first_argument(body, _argument_names(skill.head)), command.start() if command else None)
        first = min((start for start in starts if start is not None), default=None)
        fixed = body if first is None else body[: max(0, body.rfind("\n", 0, first))].rstrip()
        return self.fill_in(skill, fixed, ""), body[len(fixed) :]

    def request(self, fixed: str, rest: str, prompt: str, tools: tuple[Json, ...]) -> Request:
        ends = sorted({0, len(fixed), *(fixed.index(mark) + len(mark) for mark in self._landmarks if mark in fixed)})
        parts = tuple(fixed[start:end] for start, end in pairwise(ends))
        system = (*parts, rest) if rest.strip() else parts
        return replace(self._blank, system=system, prompt=prompt, cached=len(parts), tools=tools)

    async def warm(self, place: str, requests: Sequence[Request]) -> None:
        """Fill the cache first wherever that is cheaper than letting requests sent together each write to it."""
        if not self._caller.backend(self._blank.model).warms:
            return
        if batched := self._caller.batched(self._blank.model, self._blank.role):
            self.forget_cache()  # a batch takes longer than the cache lasts
        groups: dict[tuple[str, ...], list[Request]] = {}
        for request in requests:
            groups.setdefault(request.system[: request.cached], []).append(request)
        cold = []
        for parts, group in groups.items():
            sizes = [len(part.encode()) for part in parts]
            unwritten = sum(size for end, size in enumerate(sizes, 1) if hash(parts[:end]) not in self._warm)
            # Each request but one is spared a write (1.25 against 0.1); warming costs one more read (0.1).
            pays = len(group) >= LEAST_SHARING if batched else (len(group) - 1) * unwritten * 1.15 > sum(sizes) * 0.1
            if sum(sizes) >= LEAST_CACHED_BYTES and pays:
                cold.append(group[0])
        await together(self._caller.warm(f"{place}/{index}", request) for index, request in enumerate(cold))
        self._warm.update(hash(parts[: end + 1]) for parts in groups for end in range(len(parts)))

    def forget_cache(self) -> None:
        self._warm.clear()


class Conversation:
    """The turns of one run, and what happened in them."""

    def __init__(self, request: Request, steps: Sequence[Step] = ()) -> None:
        self.request = request
        self.steps = list(steps)
        self.replies: list[Reply] = []

    def take(self, reply: Reply) -> list[Json]:
        """Note the model's reply, and give the tool calls that it waits for."""
        self.replies.append(reply)
        return [block for block in reply.content if block["type"] == "tool_use"] if reply.stop == "tool_use" else []

    def give_results(self, calls: Sequence[Json], results: Sequence[Step]) -> None:
        blocks = [
            {"type": "tool_result", "tool_use_id": call["id"], "content": step.text or "(empty)"}
            | ({"is_error": True} if step.failed else {})
            for call, step in zip(calls, results, strict=True)
        ]
        self._go_on(self.replies[-1].content, blocks, results)

    def give_answer(self, text: str) -> None:
        self._go_on(self.replies[-1].text, text, [Step("user", text)])

    def output(self, cut_off: bool = False) -> Output:
        last = self.replies[-1]
        answered = len(self.request.turns) < 2 * len(self.replies) and not last.refusal
        return Output(
            plain(last.text) if answered and last.text.strip() else "",
            cut_off or last.stop in CUT_OFF,
            last.refusal,
            tuple(self.steps),
            turns=len(self.replies),
            tokens=sum(tokens_of(reply) for reply in self.replies),
        )

    def _go_on(self, said: str | list[Json], answer: str | list[Json], steps: Sequence[Step]) -> None:
        text = self.replies[-1].text
        self.steps += [Step("said", plain(text)), *steps] if text.strip() else steps
        turns = ({"role": "assistant", "content": said}, {"role": "user", "content": answer})
        self.request = replace(self.request, turns=self.request.turns + turns)


class ChatExecutor:
    """One exchange of text. The model may read the skill's other files first."""

    acts = runs_commands = False

    def __init__(self, original: Version, options: SkillOptions, caller: Caller) -> None:
        self.identity = f"chat {caller.identity(options.model_execute)} {options.max_output_tokens}"
        self._caller = caller
        self._backend = caller.backend(options.model_execute)
        self._prompts = Prompts(original.skill, options, caller)

    def dearest_call(self, version: Version, entry: Input) -> float:
        return self._caller.greatest_cost(self._request(version, entry))

    async def prepare(self, place: str, runs: Sequence[tuple[Version, Input]]) -> None:
        await self._prompts.warm(place, [self._request(version, entry) for version, entry in runs])

    def forget_cache(self) -> None:
        self._prompts.forget_cache()

    async def run(self, place: str, version: Version, entry: Input) -> Output:
        talk = Conversation(self._request(version, entry))
        while calls := talk.take(await self._caller.ask(f"{place}/{len(talk.replies)}", talk.request, usable)):
            talk.give_results(calls, [_read(version, call) for call in calls])
            if len(talk.replies) > MAX_READING_TURNS:
                return talk.output(cut_off=True)
        return talk.output()

    def _request(self, version: Version, entry: Input) -> Request:
        fixed, rest = self._prompts.split(version.skill)
        rest = self._prompts.fill_in(version.skill, rest, entry.text)
        texts = named_texts(version)[0] if appends_files(self._backend) else {}
        files = "".join(f"\n\n{name}:\n{data(text, 'file')}" for name, text in texts.items())
        parts = (fixed, rest + files) if rest else (fixed + files, "")
        tools = (READ_FILE,) if version.files and self._backend.has_tools else ()
        return self._prompts.request(*parts, entry.with_files_as_text().text, tools)


@lru_cache
def _argument_names(head: str) -> list[str]:
    return arguments.names_in(frontmatter.read(head).get("arguments"))


def appends_files(backend: Backend) -> bool:
    """Its models cannot ask for the skill's files, and have room for them after the skill's text."""
    return not backend.has_tools and not backend.small


def usable(reply: Reply) -> Reply:
    if reply.stop not in ("end_turn", "stop_sequence", "tool_use", "refusal", *CUT_OFF):
        raise BadReply(f"the reply ended with '{reply.stop}'. If one input always does that, remove it.")
    return reply


def tokens_of(reply: Reply) -> int:
    usage = reply.usage
    return usage.input + usage.output + usage.cache_write + usage.cache_read


def named_texts(version: Version) -> tuple[dict[str, str], list[str]]:
    """For a model that cannot ask: the text files that the skill names, or that those name, and any that do not fit."""
    texts, too_many, room = {}, [], MAX_REFERENCE_BYTES
    names = named_files(version.files, version.skill.body)
    for name in names:
        if len(version.files[name].content) > room:
            too_many.append(name)
            continue
        with suppress(LookupError):
            texts[name] = read_reference(version, name)
            room -= len(version.files[name].content)
            names += [each for each in named_files(version.files, texts[name]) if each not in names]
    return texts, too_many


def read_reference(version: Version, name: str) -> str:
    """Raises `LookupError`, with a message for the model, if the file cannot be had."""
    file = version.files.get(plain(name).removeprefix(f"{version.skill.folder}/").removeprefix("./"))
    if file is None:
        raise LookupError("This skill has no such file.")
    with suppress(UnicodeDecodeError):
        if len(file.content) <= MAX_REFERENCE_BYTES:
            return plain(file.content.decode("utf-8-sig"))
    raise LookupError("This file is too large, or is not text.")


def _read(version: Version, call: Json) -> Step:
    given = call["input"] if isinstance(call["input"], dict) else {}
    try:
        return Step("tool", read_reference(version, str(given.get("path"))), call["name"], given)
    except LookupError as error:
        return Step("tool", str(error), call["name"], given, failed=True)
