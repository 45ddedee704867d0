"""What a skill could not run, perhaps only because it was in the sandbox."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from autoresearch.skill.execute.imports import Import, own_names
from autoresearch.skill.guards import mentions
from autoresearch.skill_executor import Output, Step
from autoresearch.skill_loader import Version

NOT_FOUND = re.compile(
    r"No module named '?(\w+)"  # Python
    r"|child_exception_type\(.*\nFileNotFoundError: .*: '(\w[\w.+-]*)'"  # its subprocess module
    r"|Cannot find (?:module|package) '([@\w][\w./-]*)'"  # Node.js
    r"|cannot load such file -- (\w[\w/-]*)"  # Ruby
    r"|: (\w[\w.+-]*): (?:command )?not found"  # a shell
    r"|\benv: \W?(\w[\w.+-]*)\W?: No such file"  # the first line of a script
)
WRONG_INTERPRETER = re.compile(r"\.(?:py|[cm]?js|ts|rb|pl|R): (?:line )?\d+: .*not found")
"""A shell was given a script in another language, and took its words for programs."""
LOOKS_UP = re.compile(r"(?:^|[;&|(]) *(?:which|command -v) (\w[\w.+-]*+)(?! *[1&]?>)", re.MULTILINE)
"""Prints the program's path if it is there."""


def missing_in(output: Output, version: Version) -> set[str]:
    """A name that the skill never gives was the agent's guess. One of the skill's own files was called wrongly."""
    ran = _commands(output)
    printed = [text for _, text in ran] + [end.output for end in output.commands.values()]
    names = {"".join(groups) for text in printed for groups in NOT_FOUND.findall(WRONG_INTERPRETER.sub("", text))}
    names |= {name for command, text in ran for name in LOOKS_UP.findall(command) if f"/{name}" not in text}
    if not names:
        return set()
    texts = [version.skill.body, *(file.content.decode(errors="replace") for file in version.files.values())]
    return {name for name in names - own_names(version) if any(mentions([name], text) for text in texts)}


def packages_missed(output: Output, lacking: Sequence[Import]) -> set[str]:
    """The agent asked for the package, or called a script that needs it or complains of it."""
    return {
        package
        for command, printed in _commands(output)
        for script, package, needed in lacking
        if re.search(rf"\b(?:import|show|install) {package}\b", command)
        or (mentions([script], command) and (needed or mentions([package], printed)))
    }


def scripts_given_up(before: Output, after: Output, version: Version) -> set[str]:
    """The skill's own that always failed `before`, as one does without a variable, and that `after` never calls."""

    def calls(output: Output, name: str) -> list[Step]:
        commands = (step for step in output.transcript if step.tool == "Bash")
        return [step for step in commands if name in str(step.arguments.get("command"))]

    names = {PurePosixPath(path).name for path in version.files}
    failing = (name for name in names if (tried := calls(before, name)) and all(step.failed for step in tried))
    return {name for name in failing if not calls(after, name)}


def _commands(output: Output) -> list[tuple[str, str]]:
    """Each with what it printed."""
    return [(str(step.arguments.get("command")), step.text) for step in output.transcript if step.tool in ("Bash", "!")]
