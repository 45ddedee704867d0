"""Run a skill's text on an input."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from autoresearch.models.base import BadReply, Json, Reply, Request
from autoresearch.models.caller import Caller, together
from autoresearch.options.skill import SkillOptions
from autoresearch.references import References
from autoresearch.skill_loader import Skill, plain
from autoresearch.templating import data

PLACEHOLDER = re.compile(r"\$ARGUMENTS\[(\d+)\]|\$ARGUMENTS|\$(\d)(?![\w.,]?\d|\w)|\$\{CLAUDE_SKILL_DIR\}")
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
class Output:
    text: str
    cut_off: bool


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


class Executor:
    def __init__(self, skill: Skill, options: SkillOptions, caller: Caller) -> None:
        self._options = options
        self._caller = caller
        self._backend = caller.backend(options.model_execute)
        self.references = References(skill.folder)
        self._tools = (READ_FILE,) if self.references.paths and self._backend.has_tools else ()
        # Versions of a skill often agree up to some point. Ending cached parts after the same passages in each lets a
        # new version read that much from the cache.
        original = plain(skill.body).strip()
        ends = [original.rfind("\n\n", 0, int(len(original) * share)) for share in (0.4, 0.7)] + [len(original)]
        starts = (original[:end].rstrip() for end in ends if end > 0)
        self._landmarks = [start[-LANDMARK:] for start in starts if len(start.encode()) >= LEAST_CACHED_BYTES]
        self._warm: set[int] = set()

    def request(self, body: str, text: str) -> Request:
        body = plain(body).strip()
        if not self._backend.has_tools and not self._backend.small:
            body += self._linked_files(body)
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

    async def warm(self, place: str, requests: list[Request]) -> None:
        """Fill the cache first wherever that is cheaper than letting requests sent together each write to it."""
        if self._backend.small or not self._backend.has_tools or "claude" not in self._options.model_execute:
            return
        groups: dict[tuple[str, ...], list[Request]] = {}
        for request in requests:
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
        """Entries that were not used for five minutes are gone."""
        self._warm.clear()

    async def run(self, place: str, request: Request) -> Output:
        texts = []
        while True:
            reply = await self._caller.ask(f"{place}/{len(texts)}", request, _usable)
            texts.append(reply.text)
            if reply.stop != "tool_use" or len(texts) > MAX_READING_TURNS:
                return Output(plain("\n\n".join(filter(None, texts))), reply.stop in (*CUT_OFF, "tool_use"))
            results = [self._read(block) for block in reply.content if block["type"] == "tool_use"]
            turns = ({"role": "assistant", "content": reply.content}, {"role": "user", "content": results})
            request = replace(request, turns=request.turns + turns)

    def _read(self, call: Json) -> Json:
        result = {"type": "tool_result", "tool_use_id": call["id"]}
        try:
            return result | {"content": self.references.read(str(call["input"].get("path"))) or "(empty)"}
        except LookupError as error:
            return result | {"content": str(error), "is_error": True}

    def _linked_files(self, body: str) -> str:
        """A back end with no tools gets the files that the skill links to after its text."""
        files = ""
        for name in self.references.linked(body):
            with suppress(LookupError):
                files += f"\n\n{name}:\n{data(self.references.read(name), 'file')}"
        return files


def _usable(reply: Reply) -> Reply:
    if reply.stop not in ("end_turn", "stop_sequence", "tool_use", *CUT_OFF):
        raise BadReply(f"the reply ended with '{reply.stop}'. If one input always does that, remove it.")
    return reply
