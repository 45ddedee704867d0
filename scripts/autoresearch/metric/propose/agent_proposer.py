"""Proposals from any coding agent: a command that gets its assignment on standard input and edits the workspace."""

import asyncio
import re

from autoresearch.core.errors import RunStopped
from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.metric.measure.shell import Execution, Shell
from autoresearch.metric.propose.assignment import Assignment, Proposal, subject
from autoresearch.metric.workspace.committer import Committer

WAITS = (3, 30)
"""Seconds before each new call of an agent that failed, as it does on a rate limit."""


class AgentProposer:
    def __init__(self, command: str, timeout: float, shell: Shell) -> None:
        self._command = command
        self._timeout = timeout
        self._shell = shell
        self._committer = Committer(shell.workspace, shell.private)

    async def propose(self, assignment: Assignment) -> Proposal:
        execution = await self._call(assignment)
        masked = self._shell.private.masked
        said = (
            _said(execution, "DESCRIPTION")
            or self._shell.workspace.throwaway_git.subject_since(assignment.commit).removeprefix("experiment: ")
            or execution.stdout.strip().rpartition("\n")[2]
        )
        description = assignment.repairs or subject(masked(said), self._shell.voice.lang)
        return Proposal(description, masked(_said(execution, "HYPOTHESIS")), self._committer.collect(description))

    async def _call(self, assignment: Assignment) -> Execution:
        """A call that fails is no iteration. What it changed is undone."""
        shell, voice = self._shell, self._shell.voice
        experiment = shell.workspace.experiment
        ideas = experiment.folder / experiment.session.path("ideas").relative_to(experiment.session.folder)
        prompt = render("metric/propose/agent_proposer.j2", assignment=assignment.text(), ideas=ideas) + "\n"
        waits = iter(WAITS)
        while True:
            execution = await shell.run(
                self._command, f"{assignment.name}-agent", self._timeout, prompt, assignment.commit, "agent"
            )
            if execution.ok:
                return execution
            facts = {"ending": execution.ending, "output": one_line(execution.tail(3))[-300:]}
            if (wait := next(waits, None)) is None:
                problem = voice.say("metric_agent_gave_up", count=len(WAITS) + 1, **facts)
                remedies = shell.boundary.remedies("agent", execution.tail())
                raise RunStopped("\n".join([problem, *remedies]), "blocked")
            voice.note("metric_agent_retry", seconds=wait, **facts)
            await asyncio.sleep(wait)


def _said(execution: Execution, label: str) -> str:
    found = re.findall(rf"^[ *]*{label}[ *]*:[ *]*(.+)", execution.stdout, re.MULTILINE | re.IGNORECASE)
    return one_line(found[-1])[:500] if found else ""
