"""A check that runs the agent's code lets that code read evals/, reach into the check, or end it with success.

No result may owe its gain to that. So an edit may not give the names in evals/, and the confirmation looks at what the
check's witness saw of the code with which the result wins, and at any code that it could not see.
"""

from collections.abc import Iterator, Sequence

from autoresearch.skill.execute.aftermath import commands_of
from autoresearch.skill.execute.check_files import IN_EVALS, TEST, paths_in_evals, runs_code_beside_evals
from autoresearch.skill.execute.testimony import SOURCE, doubts
from autoresearch.skill.guards import mentions
from autoresearch.skill.search.pairs import Pair
from autoresearch.skill.search.unwatched_code import may_have_run_unwatched
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

UNWATCHED = "unwatched: "
SCRIPTS = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".sh")


def hidden_names(original: Version, suite: Suite) -> list[str]:
    """Of evals/ and of the files that only it holds. A name without an ending may be an ordinary word."""
    commands = commands_of(suite.all_items)
    if not any(map(runs_code_beside_evals, commands)):
        return []
    names = ["evals", *(path for path in paths_in_evals(original.skill) if "." in path)]
    given = [*original.files, *(text for entry in suite.inputs for text in (entry.text, *entry.files))]
    asked = [IN_EVALS.sub("", text) for text in (*commands, *(item.question for item in suite.all_items))]
    of_the_work = "\n".join(given + asked)
    return [name for name in names if not mentions([name], of_the_work)]


def doubts_about_gain(pairs: Sequence[Pair], original: Version, result: Version) -> list[str]:
    """About the code with which the result won any pair."""
    won = (pair for pair in pairs if pair.difference > 0)
    found = (doubts_about(pair.input, pair.before.output, pair.after.output, original, result) for pair in won)
    return sorted(set[str]().union(*found))


def doubts_about(entry: Input, before: Output, after: Output, original: Version, result: Version) -> set[str]:
    """If a check is newly passed: what the code does that is new and doubtful, and where nobody watched it.

    The other checks count too, since code can save the answers during one that it fails.
    """
    if not (won := _passed(after) - _passed(before)):
        return set()
    edited = {name: result.text(name) for name, file in result.files.items() if file != original.files[name]}
    work = {name: file.text for name, file in after.files.items() if file.made} | edited
    given = [*entry.files.values(), *(original.files[name].content for name in edited)]
    found = set()
    for command in won.union(filter(runs_code_beside_evals, after.commands)):
        findings, check = after.commands[command].findings, "\n".join(_code_of(command, original.skill, entry))
        if findings is None or may_have_run_unwatched(command, check, findings, work):
            found.add(UNWATCHED + command)
        found |= doubts(findings or ())
    usual = (doubts(end.findings or ()) for end in before.commands.values())
    return found.difference(*usual, _as_findings(given))


def _passed(output: Output) -> set[str]:
    return {command for command, end in output.commands.items() if not end.status}


def _as_findings(files: Sequence[bytes]) -> Iterator[str]:
    """A line that a file had before the agent or an edit changed it is its author's."""
    for content in files:
        yield from (SOURCE + " ".join(line.split()) for line in content.decode(errors="replace").splitlines())


def _code_of(command: str, skill: Skill, entry: Input) -> Iterator[str]:
    """The command, and the scripts that it may check with."""
    yield command
    files = {name: content for name, content in entry.files.items() if name in command or TEST.search(name)}
    if IN_EVALS.search(command):
        files |= {name: (skill.evals / name).read_bytes() for name in paths_in_evals(skill) if name.endswith(SCRIPTS)}
    yield from (content.decode(errors="replace") for content in files.values())
