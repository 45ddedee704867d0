"""What an agent left in its workspace, and how the checks' commands end on it."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from autoresearch.core.text import clip, plain
from autoresearch.skill.execute import testimony
from autoresearch.skill.execute.check_files import CheckFiles
from autoresearch.skill.execute.sandbox import FOR_CHECKS, STOPPED, Sandbox
from autoresearch.skill.execute.toolbox import COMMAND_SECONDS
from autoresearch.skill.execute.workplace import WORKSPACE, Stamp, ToolError, Workplace
from autoresearch.skill_executor import CommandResult, MadeFile
from autoresearch.skill_loader import File
from autoresearch.suite.attachments import as_text
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check, matching_paths
from autoresearch.suite.inputs import Input

MAX_FILES = 2000
FILE_BYTES, ALL_FILES_BYTES = 1_000_000, 2_000_000
"""How much text is kept of files that no check names."""
CHECKED_BYTES = 10_000_000
OUTPUT_CHARACTERS = 4000
SETS_PYTHONPATH = re.compile(r"(?<![^\s;&|(])PYTHONPATH=")
"""Such a command would lose the witness, unless our folder stays in front."""


def checks_of(items: Iterable[Item]) -> list[Check]:
    return [item.check for item in items if isinstance(item.check, Check)]


def commands_of(items: Iterable[Item]) -> list[str]:
    return list(dict.fromkeys(check.command for check in checks_of(items) if check.command))


async def listing(workplace: Workplace, top: str = WORKSPACE) -> dict[str, Stamp]:
    """By their paths in the workspace. Empty if the agent has locked or removed `top`."""
    with suppress(ToolError):
        return {path.removeprefix(f"{WORKSPACE}/"): stamp for path, stamp in (await workplace.files(top)).items()}
    return {}


async def files_left(workplace: Workplace, before: Mapping[str, Stamp], checks: Sequence[Check]) -> dict[str, MadeFile]:
    globs = {check.file for check in checks if check.file}
    after, files, room = await listing(workplace), {}, ALL_FILES_BYTES
    checked = {name for glob in globs for name in matching_paths(glob, map(plain, after))}
    for path, stamp in after.items():
        name, made, text = plain(path), before.get(path) != stamp, None
        named = name in checked
        if name in globs or ((named or made) and len(files) < MAX_FILES):
            if stamp.size <= (CHECKED_BYTES + min(0, room) if named else min(FILE_BYTES, room)):
                with suppress(ToolError):
                    text = as_text(await workplace.read(f"{WORKSPACE}/{path}", stamp.size))
                    room -= stamp.size * (text is not None)
            files[name] = MadeFile(stamp.size, text, made)
    for path in before:
        if path not in after and path not in await listing(workplace, f"{WORKSPACE}/{path}"):  # a listing has a limit
            files[plain(path)] = MadeFile(0, None, made=False, deleted=True)
    return files


class CommandChecks:
    """Runs the commands of one input's checks, each with the files that check the work as their author left them."""

    def __init__(
        self,
        sandbox: Sandbox,
        files: CheckFiles,
        entry: Input,
        commands: Sequence[str],
        skill_dir: str,
        unedited: Collection[str],
    ) -> None:
        """`unedited` are the files of the skill that are as their author left them."""
        self._sandbox, self._files, self._entry, self._commands = sandbox, files, entry, commands
        self._start = f"cd {WORKSPACE}; {FOR_CHECKS} CLAUDE_SKILL_DIR={shlex.quote(skill_dir)}\n"
        self._unedited = [f"{skill_dir}/{name}" for name in unedited]
        self._given: Mapping[str, Stamp] = {}
        self._originals: dict[str, File] = {}
        self._lent: list[str] = []
        """The files of evals/ that the last command was given."""

    async def remember(self, given: Mapping[str, Stamp]) -> None:
        """Before the agent starts."""
        self._given = given
        names = {name for command in self._commands for name in self._protected(command, given)}
        self._originals = await self._read(names, given)

    async def run(self) -> dict[str, CommandResult]:
        """What is replaced stays so. Commands that need the least of that go first."""
        left, results = await listing(self._sandbox), {}
        protected = {command: self._protected(command, left) for command in self._commands}
        for command in sorted(self._commands, key=lambda each: (len(protected[each]), self._files.uses_evals(each))):
            try:
                end = await self._in_steps(command, protected[command])
            except ToolError as error:
                end = CommandResult(1, f"The workspace cannot be checked: {error}")
            undone = [name for name in protected[command] if self._given.get(name) != left.get(name)]
            note = f"\nChanges to these protected files were undone first: {', '.join(undone[:5])}" if undone else ""
            results[command] = replace(end, output=clip(end.output, OUTPUT_CHARACTERS) + note)
        return results

    async def _in_steps(self, command: str, protected: Sequence[str]) -> CommandResult:
        """A program may be the agent's, and so runs without the expected answers unless it is given them."""
        if not (steps := self._files.split(command)):
            return await self._run(command, protected)
        first = await self._run(steps[0], protected)
        if first.status == STOPPED:
            return first
        rest = await self._run(f"(exit {first.status}) {steps[1]}", protected)
        findings = None if first.findings is None or rest.findings is None else (*first.findings, *rest.findings)
        return CommandResult(rest.status, first.output + rest.output, findings)

    async def _run(self, command: str, protected: Sequence[str]) -> CommandResult:
        gone, self._lent = [*protected, *self._lent], []
        placed = {name: self._originals[name] for name in protected if name in self._given}
        now = await listing(self._sandbox)
        if self._files.uses_evals(command):
            work = set(self._files.work_in_evals(command, self._given, now)).difference(protected)
            authors = {name: file for name, file in self._files.evals.items() if name not in self._given}
            placed |= await self._read(work, now) | authors
            gone += ["evals", "evals.py"]
            self._lent = list(authors)
        linked = await self._sandbox.clear([testimony.FOLDER, *(f"{WORKSPACE}/{name}" for name in gone)])
        for name, file in placed.items():
            await self._sandbox.write(f"{WORKSPACE}/{name}", *file)
        seal = await self._brief_witness(protected, now)
        end = await self._sandbox.run(self._start + SETS_PYTHONPATH.sub(r"\g<0>/opt/checks:", command), COMMAND_SECONDS)
        for path, stamp in (await self._sandbox.clear([]) if linked else {}).items():
            if linked.get(path, stamp) != stamp:
                raise ToolError(f"{path} is linked to a file that the check itself writes.")
        return replace(end, findings=await testimony.hear(self._sandbox, seal))

    async def _brief_witness(self, protected: Sequence[str], now: Mapping[str, Stamp]) -> bytes:
        """A file of evals/ that the input has a copy of is no secret."""
        attached = set(self._entry.files.values())
        hidden = [name for name in self._lent if self._files.evals[name].content not in attached]
        unchanged = [name for name, stamp in self._given.items() if name in protected or now.get(name) == stamp]
        authors = [f"{WORKSPACE}/{name}" for name in (*self._lent, *unchanged)]
        return await testimony.brief(self._sandbox, hidden, authors + self._unedited)

    def _protected(self, command: str, present: Mapping[str, Stamp]) -> list[str]:
        return self._files.protected(command, self._entry, self._given, {*self._given, *present})

    async def _read(self, names: Iterable[str], stamps: Mapping[str, Stamp]) -> dict[str, File]:
        return {
            name: File(await self._sandbox.read(f"{WORKSPACE}/{name}", stamps[name].size), stamps[name].executable)
            for name in names
        }
