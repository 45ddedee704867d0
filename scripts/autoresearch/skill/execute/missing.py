"""The packages and programs that a skill uses and the sandbox lacks, going by the errors of a run."""

import re
from pathlib import PurePosixPath

from autoresearch.skill.guards import mentions
from autoresearch.skill_executor import Output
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
