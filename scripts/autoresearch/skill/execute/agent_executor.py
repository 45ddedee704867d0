"""Run a skill as an agent: with tools, a fresh workspace and a user to ask."""

import asyncio
import hashlib
import json
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from functools import cached_property, partial

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.core.files import append_line, read_lines
from autoresearch.core.templating import render
from autoresearch.core.text import clip, one_line
from autoresearch.models.backend import Request
from autoresearch.models.backends.claude_code import ClaudeCodeBackend
from autoresearch.models.caller import Caller
from autoresearch.skill.execute import aftermath
from autoresearch.skill.execute.check_files import CheckFiles
from autoresearch.skill.execute.claude_session import ClaudeSession
from autoresearch.skill.execute.confinement import Confinement
from autoresearch.skill.execute.imports import Import, imports_of, lacking
from autoresearch.skill.execute.sandbox import Sandbox, Sandboxes, SandboxLost, check_modules
from autoresearch.skill.execute.simulated_user import SimulatedUser
from autoresearch.skill.execute.toolbox import (
    LONGEST_COMMAND,
    RESULT_CHARACTERS,
    Toolbox,
    declaration,
    tools_for,
)
from autoresearch.skill.execute.workplace import SKILLS, WORKSPACE, FilesOnly, Stamp, ToolError, Workplace
from autoresearch.skill_executor import (
    LOAD_COMMAND,
    CommandResult,
    Conversation,
    Output,
    Prompts,
    Step,
    tokens_of,
    usable,
)
from autoresearch.skill_loader import MAIN, File, Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

EPISODES = "episodes.jsonl"
CLAUDE_CONTEXT, OTHER_CONTEXT, SMALL_CONTEXT = 170_000, 110_000, 16_000
"""Tokens, with room left for a reply."""
FILES_NAMED = 20


class AgentExecutor:
    """Without a `confinement` nothing is executed, and the model has only the file tools."""

    acts = True

    def __init__(
        self, original: Version, suite: Suite, options: SkillOptions, caller: Caller, confinement: Confinement | None
    ) -> None:
        self._suite, self._options, self._caller = suite, options, caller
        self._backend = caller.backend(options.model_execute)
        self._name, self._original_files = original.skill.name, original.files
        self._sandboxes = Sandboxes(confinement, self._name) if confinement else None
        self._skill_dir = f"{SKILLS}/{self._name}"
        commands = aftermath.commands_of(suite.all_items) if confinement else []
        self._check_files = CheckFiles(original.skill, commands)
        self.runs_commands = runs_commands = confinement is not None
        small = self._backend.small
        self._tools = tools_for(runs_commands, small)
        self._declared = tuple(declaration(tool, small) for tool in self._tools)
        facts = {"small": small, "runs_commands": runs_commands, "network": options.allow_network}
        self._opening = render("skill/execute/agent_executor.j2", workspace=WORKSPACE, **facts)
        self._skill_heading = render("skill/execute/agent_skill.j2", skill_dir=self._skill_dir, small=small)
        self._prompts = Prompts(original.skill, options, caller, self._skill_dir, WORKSPACE)
        self._slots = asyncio.Semaphore(options.concurrency)
        limits = (options.max_output_tokens, options.max_turns, options.allow_network, list(map(str, options.mount)))
        told = (self._opening, self._skill_heading, self._declared)
        checked_by = self._check_files.identity(suite.inputs) + [check_modules()] * bool(commands)
        self.identity = f"agent {caller.identity(options.model_execute)} {_digest(told, limits, checked_by)}"

    def dearest_call(self, version: Version, entry: Input) -> float:
        """With room for one long tool result, and for the request that Claude Code may add."""
        request, count = self._unloaded(version, entry), 1 + isinstance(self._backend, ClaudeCodeBackend)
        return count * self._caller.greatest_cost(replace(request, prompt=request.prompt + " " * RESULT_CHARACTERS))

    async def prepare(self, place: str, runs: Sequence[tuple[Version, Input]]) -> None:
        await self._prompts.warm(place, [self._unloaded(version, entry) for version, entry in runs])

    def forget_cache(self) -> None:
        self._prompts.forget_cache()

    async def lacking_imports(self, version: Version) -> list[Import]:
        if not self._sandboxes or not (imports := imports_of(version)):
            return []
        async with self._workplace(version) as sandbox:
            return await lacking(imports, sandbox)

    async def run(self, place: str, version: Version, entry: Input) -> Output:
        """Tools need not give the same results twice, so a finished episode is kept whole, for a resumed run."""
        place, ledger = f"{place}/agent", self._caller.ledger
        key = f"{place}#{_digest(version.skill.body, entry.text)}"
        if saved := self._finished.pop(key, None):
            output = Output.from_json(saved)
        else:
            async with self._slots, self._workplace(version) as workplace:
                output = await self._episode(place, version, entry, workplace)
            if ledger.folder:
                append_line(ledger.folder / EPISODES, {"key": key, "output": output.as_json()})
        ledger.recall(place)
        return output

    @cached_property
    def _finished(self) -> dict[str, Json]:
        folder = self._caller.ledger.folder
        return {line["key"]: line["output"] for line in read_lines(folder / EPISODES)} if folder else {}

    @asynccontextmanager
    async def _workplace(self, version: Version) -> AsyncIterator[Workplace]:
        files = {**version.files, MAIN: File(version.skill.text.encode())} if version.skill.text else {}
        files = {f"{self._skill_dir}/{name}": file for name, file in files.items()}
        if self._sandboxes:
            async with self._sandboxes.open(files) as sandbox:
                yield sandbox
        else:
            yield FilesOnly(files)

    async def _episode(self, place: str, version: Version, entry: Input, workplace: Workplace) -> Output:
        items, checks = self._suite.items_of(entry), None
        if (commands := aftermath.commands_of(items)) and isinstance(workplace, Sandbox):
            unedited = [name for name, file in version.files.items() if file == self._original_files.get(name)]
            checks = aftermath.CommandChecks(workplace, self._check_files, entry, commands, self._skill_dir, unedited)
        before = await self._furnish(workplace, entry, checks)
        user = SimulatedUser(self._caller, self._options.model_execute, f"{place}/user", entry)
        toolbox = Toolbox(workplace, self._tools, self._backend.small, user.answer)
        talk = await self._load(version, entry, toolbox)
        try:
            output = await self._converse(place, talk, toolbox, user)
            files = await aftermath.files_left(workplace, before, aftermath.checks_of(items))
            return replace(output, files=files, commands=await checks.run() if checks else {})
        except SandboxLost as error:
            talk.steps.append(Step("tool", f"The sandbox was lost: {error}.", "Bash", failed=True))
            failed = CommandResult(1, talk.steps[-1].text)
            return replace(talk.output(cut_off=True), commands=dict.fromkeys(commands, failed))

    async def _furnish(
        self, workplace: Workplace, entry: Input, checks: aftermath.CommandChecks | None
    ) -> dict[str, Stamp]:
        try:
            for name, content in entry.files.items():
                await workplace.write(f"{WORKSPACE}/{name}", content, name in entry.executable)
            if entry.setup and (end := await workplace.run(f"cd {WORKSPACE}\n{entry.setup}", LONGEST_COMMAND)).status:
                raise ToolError(f"its setup ended with status {end.status}: {one_line(clip(end.output, 300))}")
            given = await aftermath.listing(workplace)
            if checks:
                await checks.remember(given)
            return given
        except ToolError as error:
            message = f"The workspace of the input '{entry.id}' cannot be made ({error}). Mend or remove that input."
            raise RunStopped(message, reason="checklist") from None

    async def _load(self, version: Version, entry: Input, toolbox: Toolbox) -> Conversation:
        """The output of each !`command` takes its place. They are found first, so that a request cannot add one."""
        fixed, rest = self._prompts.split(version.skill)
        fill_in = partial(self._prompts.fill_in, version.skill, request=entry.text)
        loaded, steps, end = "", [], 0
        for found in LOAD_COMMAND.finditer(rest) if self.runs_commands else ():
            step = await toolbox.use("Bash", {"command": fill_in(found[1] or found[2])})
            steps.append(replace(step, tool="!"))
            loaded += fill_in(rest[end : found.start()]) + step.text
            end = found.end()
        loaded += fill_in(rest[end:])
        return Conversation(self._request(fixed, loaded, entry), steps)

    async def _converse(self, place: str, talk: Conversation, toolbox: Toolbox, user: SimulatedUser) -> Output:
        async with AsyncExitStack() as stack:
            session = None
            if isinstance(self._backend, ClaudeCodeBackend):
                session = await stack.enter_async_context(ClaudeSession(self._backend, self._caller, place))
            for turn in range(self._options.max_turns):
                send, most_cost = (session.send, session.most_cost(talk.request)) if session else (None, None)
                reply = await self._caller.ask(f"{place}/{turn}", talk.request, usable, send=send, most_cost=most_cost)
                if calls := talk.take(reply):
                    talk.give_results(calls, [await toolbox.use(call["name"], call["input"]) for call in calls])
                elif reply.stop == "end_turn" and (answer := await user.react(reply.text)):
                    talk.give_answer(answer)
                else:
                    return talk.output()
                if toolbox.seconds_left <= 0 or self._is_too_long(talk):
                    break
        return talk.output(cut_off=True)

    def _is_too_long(self, talk: Conversation) -> bool:
        """A request that passes the model's context would stop the whole run."""
        added = len(json.dumps(talk.request.turns[-1], ensure_ascii=False).encode()) // 2
        usual = CLAUDE_CONTEXT if "claude" in talk.request.model else OTHER_CONTEXT
        return tokens_of(talk.replies[-1]) + added > (SMALL_CONTEXT if self._backend.small else usual)

    def _unloaded(self, version: Version, entry: Input) -> Request:
        return self._request(*self._prompts.split(version.skill), entry)

    def _request(self, fixed: str, rest: str, entry: Input) -> Request:
        unnamed = [name for name in entry.files if name not in entry.text]
        listed = ", ".join(unnamed[:FILES_NAMED]) + ", …" * (len(unnamed) > FILES_NAMED)
        prompt = f"{entry.text}\n\n(Files in the working directory: {listed})" if unnamed else entry.text
        opening = [self._opening, self._skill_heading] if fixed or rest else [self._opening]
        request = self._prompts.request("\n\n".join(filter(None, [*opening, fixed])), rest, prompt, self._declared)
        return replace(request, cache_turns=True)


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode(errors="backslashreplace")).hexdigest()[:12]
