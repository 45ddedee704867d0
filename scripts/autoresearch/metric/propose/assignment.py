"""What a proposer is asked, and what it gives back."""

from dataclasses import dataclass
from typing import Protocol

from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.pi.history import History
from autoresearch.metric.plan import Plan
from autoresearch.metric.propose.moves import Move
from autoresearch.metric.workspace.committer import Change

SUBJECT_LENGTH = 150


@dataclass(frozen=True)
class Assignment:
    plan: Plan
    history: History
    move: Move
    brief: str
    steer: str
    """What the hooks printed."""
    last_diff: str
    commit: str
    """The code to edit."""
    fix: int = 0
    """Which repair this is, if it is one."""
    repairs: str = ""
    """The description of the change that failed."""
    failure: str = ""

    @property
    def name(self) -> str:
        return f"run-{len(self.history.entries)}" + (f"-fix{self.fix}" if self.fix else "")

    def text(self) -> str:
        return render("metric/propose/assignment.j2", **vars(self))


@dataclass(frozen=True)
class Proposal:
    description: str
    hypothesis: str = ""
    change: Change = Change()
    problem: str = ""
    """Why there is nothing to measure: a reason, as the changelog has them."""
    detail: str = ""


class Proposer(Protocol):
    async def propose(self, assignment: Assignment) -> Proposal: ...


def subject(text: str, lang: str) -> str:
    return one_line(text)[:SUBJECT_LENGTH] or say(lang, "metric_undescribed")
