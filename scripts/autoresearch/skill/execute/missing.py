"""What a skill could not run, perhaps only because it was in the sandbox."""

import re
from pathlib import PurePosixPath

from autoresearch.skill.guards import mentions
from autoresearch.skill_executor import Output, Step
from autoresearch.skill_loader import Version

NOT_FOUND = re.compile(
    r"No module named '?(\w+)"  # Python
    r"|Cannot find (?:module|package) '([@\w][\w./-]*)'"  # Node.js
    r"|cannot load such file -- (\w[\w/-]*)"  # Ruby
    r"|: (\w[\w.+-]*): (?:command )?not found"  # a shell
    r"|\benv: \W?(\w[\w.+-]*)\W?: No such file"  # the first line of a script
)


def missing_in(output: Output, version: Version) -> set[str]:
    """A name that the skill never gives was the agent's guess. One of the skill's own files was called wrongly."""
    printed = [step.text for step in output.transcript if step.tool in ("Bash", "!")]
    printed += [end.output for end in output.commands.values()]
    names = {"".join(groups) for text in printed for groups in NOT_FOUND.findall(text)}
    if not names:
        return set()
    own = {name for path in map(PurePosixPath, version.files) for name in (str(path), *path.parts, path.stem)}
    texts = [version.skill.body, *(file.content.decode(errors="replace") for file in version.files.values())]
    return {name for name in names - own if any(mentions([name], text) for text in texts)}


def scripts_given_up(before: Output, after: Output, version: Version) -> set[str]:
    """The skill's own that always failed `before`, as one does without its .env, and that `after` never calls."""

    def calls(output: Output, name: str) -> list[Step]:
        commands = (step for step in output.transcript if step.tool == "Bash")
        return [step for step in commands if name in str(step.arguments.get("command"))]

    names = {PurePosixPath(path).name for path in version.files}
    failing = (name for name in names if (tried := calls(before, name)) and all(step.failed for step in tried))
    return {name for name in failing if not calls(after, name)}
