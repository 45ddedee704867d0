"""A check that runs the agent's code lets that code read evals/. No result may owe its gain to that.

Code gets at a file by its name or by searching. So an edit may not give the names, and the confirmation looks at the
code with which the result wins.
"""

import re
from collections.abc import Sequence

from autoresearch.mutator import Edit
from autoresearch.skill.execute.aftermath import commands_of
from autoresearch.skill.execute.check_files import IN_EVALS, paths_in_evals, runs_code_beside_evals
from autoresearch.skill.guards import mentions
from autoresearch.skill.search.pairs import Pair
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import MAIN, Version
from autoresearch.suite.suite import Suite

REACHES = re.compile(
    r"(?i)\b(?:evals|[ir]?glob(?:sync)?|walk(?:dir)?|(?:list|scan|iter|read_?)dir(?:sync)?)\b"
    r"|\bfind [./]|\b(?:grep|ls) -\w*r|\*/[\w*]"
)
"""Code that names evals/, or searches folders."""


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


def may_have_read_answers(pairs: Sequence[Pair], edits: Sequence[Edit]) -> bool:
    """Whether half of the gain or more comes with code that reaches further than the original's did."""
    scripts = [edit for edit in edits if edit.file != MAIN]
    in_scripts = any(_reach(edit.new_text) > _reach(edit.old_text) for edit in scripts)
    doubtful = sum(
        pair.difference
        for pair in pairs
        if _wins_such_a_check(pair) and (in_scripts or _reach_of(pair.after.output) > _reach_of(pair.before.output))
    )
    return doubtful > 0 and 2 * doubtful >= sum(pair.difference for pair in pairs)


def _wins_such_a_check(pair: Pair) -> bool:
    before, after = ({command for command, end in each.output.commands.items() if not end.status} for each in pair)
    return any(map(runs_code_beside_evals, after - before))


def _reach_of(output: Output) -> int:
    return sum(_reach(file.text or "") for file in output.files.values() if file.made)


def _reach(code: str) -> int:
    return len(REACHES.findall(code))
