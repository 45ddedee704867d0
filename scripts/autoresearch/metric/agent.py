"""Proposals from any coding agent: a command that gets the task on standard input and edits the working tree."""

import re

from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.shell import Ran, Shell
from autoresearch.metric.task import Proposal, Task, subject
from autoresearch.metric.workspace import Workspace


class Agent:
    def __init__(self, command: str, timeout: float, shell: Shell, workspace: Workspace) -> None:
        self._command = command
        self._timeout = timeout
        self._shell = shell
        self._workspace = workspace

    async def propose(self, task: Task) -> Proposal:
        workspace = self._workspace
        prompt = render("metric/agent.j2", task=task.text(), ideas=workspace.experiment.session.path("ideas"))
        before = workspace.watch()
        ran = await self._shell.run(self._command, f"{task.name}-agent", self._timeout, prompt + "\n")
        description = subject(
            _said(ran, "DESCRIPTION")
            or workspace.git("log", "-1", "--format=%s", f"{before}..HEAD").removeprefix("experiment: ")
            or ran.stdout.strip().rpartition("\n")[2]
        )
        change = workspace.collect(description)
        if not ran.ok:
            return Proposal(description, "", change, "agent_failed", f"The agent {ran.ending}. {ran.tail(3)}")
        return Proposal(description, _said(ran, "HYPOTHESIS"), change)


def _said(ran: Ran, label: str) -> str:
    found = re.findall(rf"^[ *]*{label}[ *]*:[ *]*(.+)", ran.stdout, re.MULTILINE | re.IGNORECASE)
    return one_line(found[-1])[:500] if found else ""
