"""Proposals from a small model, which can give one setting a new value, and little more.

Code picks the line, from the move. The model is shown the file and completes that line.
"""

import re
from dataclasses import dataclass

from autoresearch.core.templating import render
from autoresearch.metric.propose.assignment import Assignment
from autoresearch.metric.propose.file_edits import readable
from autoresearch.metric.workspace.worktree import Workspace
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import one_text, text_of

DRAFTS = 4
MAX_TOKENS = 24
MOST_FILES = 20
CONTEXT_LINES = 12
SETTING = re.compile(
    r"""([A-Za-z_]\w*)["']?[ \t]*[=:][ \t]*(-?\d+(?:\.\d+)?(?:e-?\d+)?|[Tt]rue|[Ff]alse|"[\w-]+"|'[\w-]+')(?![\w.])"""
)


@dataclass(frozen=True)
class Lever:
    path: str
    text: str
    match: re.Match[str]

    @property
    def opening(self) -> str:
        """How the description of a change to it starts."""
        return f"Set {self.match[1]} in {self.path} to "


async def propose(
    caller: Caller, model: str, assignment: Assignment, workspace: Workspace, paths: list[str]
) -> tuple[str, dict[str, str | None]] | None:
    """A description, and a file's new text. It makes no repairs: another round does as well."""
    texts = {path: readable(workspace, path) or "" for path in paths[:MOST_FILES]}
    levers = [Lever(path, text, match) for path, text in texts.items() for match in SETTING.finditer(text)]
    if assignment.fix or not levers:
        return None
    past = [entry.description for entry in assignment.history.entries[1:]]

    def tried(lever: Lever) -> list[str]:
        values = [text.removeprefix(lever.opening) for text in past if text.startswith(lever.opening)]
        return [value for pair in values for value in pair.removesuffix(")").split(" (was ")]

    again = [lever for lever in levers if past and past[-1].startswith(lever.opening)]
    fresh = sorted(levers, key=lambda lever: len(tried(lever)))
    for lever in [*again[: assignment.move.name in ("follow", "reverse")], *fresh][:3]:
        old, (start, end) = lever.match[2], lever.match.span(2)
        known = list(dict.fromkeys([old, *tried(lever)]))
        line = lever.text.count("\n", 0, start)
        code = "\n".join(lever.text.split("\n")[max(line - CONTEXT_LINES, 0) : line + CONTEXT_LINES])[:1500]
        system = render("metric/propose/mutator_small.j2", goal=assignment.plan.segment.name, code=code)
        prompt = f"{lever.match[1]} is {old} now. Suggest a better value for it, not {' or '.join(known)}."
        request = Request("mutate", model, (system,), prompt, MAX_TOKENS, one_text("value", _pattern(old)))
        for draft in range(DRAFTS):
            answer = await caller.ask(f"{assignment.name}/{draft}", request, text_of)
            new = f"{old[0]}{answer}{old[0]}" if old[0] in "'\"" else answer
            if re.fullmatch(_pattern(old), answer) and new not in known:
                return f"{lever.opening}{new} (was {old})", {lever.path: lever.text[:start] + new + lever.text[end:]}
    return None


def _pattern(old: str) -> str:
    """A value of the same type."""
    if old[0] in "'\"":
        return "[A-Za-z0-9_-]{1,20}"
    if old[0].isalpha():
        return "(True|False)" if old[0].isupper() else "(true|false)"
    return "-?(0|[1-9][0-9]{0,6})" + ("" if old.lstrip("-").isdigit() else r"\.[0-9]{1,7}")
