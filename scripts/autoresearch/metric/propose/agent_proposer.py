"""Proposals from any coding agent: a command that gets the task on standard input and edits the working tree."""

import re

from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.measure.shell import Execution, Shell
from autoresearch.metric.propose.assignment import Assignment, Proposal, subject
from autoresearch.metric.workspace.worktree import Workspace


class AgentProposer:
    def __init__(self, command: str, timeout: float, shell: Shell, workspace: Workspace) -> None:
        self._command = command
        self._timeout = timeout
        self._shell = shell
        self._workspace = workspace

    async def propose(self, assignment: Assignment) -> Proposal:
        workspace = self._workspace
        prompt = render(
            "metric/propose/agent_proposer.j2",
            assignment=assignment.text(),
            ideas=workspace.experiment.session.path("ideas"),
        )
        before = workspace.watch()
        execution = await self._shell.run(self._command, f"{assignment.name}-agent", self._timeout, prompt + "\n")
        description = subject(
            _said(execution, "DESCRIPTION")
            or workspace.git("log", "-1", "--format=%s", f"{before}..HEAD").removeprefix("experiment: ")
            or execution.stdout.strip().rpartition("\n")[2]
        )
        change = workspace.collect(description)
        if not execution.ok:
            return Proposal(
                description, "", change, "agent_failed", f"The agent {execution.ending}. {execution.tail(3)}"
            )
        return Proposal(description, _said(execution, "HYPOTHESIS"), change)


def _said(execution: Execution, label: str) -> str:
    found = re.findall(rf"^[ *]*{label}[ *]*:[ *]*(.+)", execution.stdout, re.MULTILINE | re.IGNORECASE)
    return one_line(found[-1])[:500] if found else ""
