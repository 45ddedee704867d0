"""What an agent left in its workspace, and how the checks' commands end on it."""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

import pathspec

from autoresearch.core.text import clip, plain
from autoresearch.skill.execute.sandbox import FOR_CHECKS
from autoresearch.skill.execute.toolbox import COMMAND_SECONDS
from autoresearch.skill.execute.workplace import WORKSPACE, Stamp, ToolError, Workplace
from autoresearch.skill_executor import CommandResult, MadeFile
from autoresearch.skill_loader import Skill
from autoresearch.suite.attachments import as_text
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.suite import Suite

MAX_FILES = 2000
FILE_BYTES, ALL_FILES_BYTES = 1_000_000, 2_000_000
"""How much text is kept of files that no check names."""
CHECKED_BYTES = 10_000_000
OUTPUT_CHARACTERS = 4000


def checks_of(items: Iterable[Item]) -> list[Check]:
    return [item.check for item in items if isinstance(item.check, Check)]


def check_files(skill: Skill, suite: Suite) -> dict[str, bytes]:
    """The files in the skill's evals/ that a check's command names. They reach the workspace only after the run."""
    commands = " ".join(check.command or "" for check in checks_of(suite.all_items))
    names, evals = re.findall(r"""(?<![\w-])evals/[^\s'";|&<>()]+""", commands), skill.folder.resolve() / "evals"
    paths = {name: (skill.folder / name).resolve() for name in names if ".." not in name}
    return {name: path.read_bytes() for name, path in paths.items() if evals in path.parents and path.is_file()}


async def files_left(workplace: Workplace, before: Mapping[str, Stamp], checks: Sequence[Check]) -> dict[str, MadeFile]:
    globs = {check.file for check in checks if check.file}
    spec, files, room = pathspec.GitIgnoreSpec.from_lines(f"/{glob}" for glob in globs), {}, ALL_FILES_BYTES
    after: dict[str, Stamp] = {}
    with suppress(ToolError):
        after = await workplace.files(WORKSPACE)
    for path, stamp in after.items():
        name, made, text = plain(path.removeprefix(f"{WORKSPACE}/")), before.get(path) != stamp, None
        named = name in globs or spec.match_file(name)
        if name in globs or ((named or made) and len(files) < MAX_FILES):
            if stamp.size <= (CHECKED_BYTES + min(0, room) if named else min(FILE_BYTES, room)):
                with suppress(ToolError):
                    text = as_text(await workplace.read(path, stamp.size))
                    room -= stamp.size * (text is not None)
            files[name] = MadeFile(stamp.size, text, made)
    return files


async def run_checks(
    workplace: Workplace, checks: Sequence[Check], hidden: Mapping[str, bytes], skill_dir: str
) -> dict[str, CommandResult]:
    results = {}
    for command in dict.fromkeys(check.command for check in checks if check.command):
        try:
            for name in (name for name in hidden if name in command):
                await _place(workplace, f"{WORKSPACE}/{name}", hidden[name])
            script = f"cd {WORKSPACE}; {FOR_CHECKS} CLAUDE_SKILL_DIR={shlex.quote(skill_dir)}\n{command}"
            end = await workplace.run(script, COMMAND_SECONDS)
            results[command] = CommandResult(end.status, clip(end.output, OUTPUT_CHARACTERS))
        except ToolError as error:
            results[command] = CommandResult(1, str(error))
    return results


def failed_checks(checks: Sequence[Check], reason: str) -> dict[str, CommandResult]:
    return {check.command: CommandResult(1, reason) for check in checks if check.command}


async def _place(workplace: Workplace, path: str, content: bytes) -> None:
    """In place of whatever the skill has put there, a link included."""
    await workplace.run(f"rm -rf {shlex.quote(path)}", COMMAND_SECONDS)
    await workplace.write(path, content)
    await workplace.run(f"chmod +x {shlex.quote(path)}", COMMAND_SECONDS)
