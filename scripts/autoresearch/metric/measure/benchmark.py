"""One measurement, and the checks. A failure is never a number."""

import os
import shlex
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from autoresearch.config.options import MetricOptions
from autoresearch.metric.measure.parsing import count_lines, count_tests, has_extra_lines, read_metrics
from autoresearch.metric.measure.shell import Execution, Shell
from autoresearch.metric.outside.permissions import Role

WALL_TIME = "wall_time"
MOST_OPENINGS = 10


@dataclass(frozen=True)
class Measurement:
    execution: Execution
    value: float | None
    others: dict[str, float] = field(default_factory=dict)
    problem: str = ""
    """What went wrong, to follow "The benchmark"."""
    lines: int = 0
    """How many lines gave the metric."""

    @property
    def failure(self) -> str:
        return self.execution.cut_short or ("failed" if self.execution.status else "metric_error")

    def explain(self) -> str:
        return f"{self.problem}.\n{self.execution.tail(12)}".strip() + f"\n{self.execution.log}"


class Benchmark:
    def __init__(self, options: MetricOptions, shell: Shell) -> None:
        self.options = options
        self.shell = shell
        self.voice = shell.voice
        self.sign = 1 if options.direction == "higher" else -1
        """Turns a value into a score, of which more is better, and back."""
        self.role: Role = "measure"
        self.needed: set[Path] = set()
        """The places outside the workspace without which the accepted code was seen to fail."""
        self._experiment = shell.workspace.experiment
        self._delays: dict[tuple[str, str], frozenset[str]] = {}
        """By command and commit."""
        self._for_checks: Callable[[], Awaitable[Execution]] | None = None
        """Repeats the last run, if that left its files without the permissions that it gave them."""

    async def measure(self, commit: str, name: str, holdout: bool = False, usual: bool = False) -> Measurement:
        """`usual` says that no experiment made this commit, so that its output shows what to expect of others."""
        metric, say = self.options.metric, self.voice.say
        command = self.options.holdout if holdout else self.options.command
        execution = await self._timed(command or "", name, commit, holdout)
        if not execution.ok:
            return Measurement(execution, None, problem=execution.ending)
        if usual and self.shell.workspace.learning:
            self._experiment.rewritten_outside = sorted(self.shell.boundary.copies.written())
        output = f"{execution.stderr}\n{execution.stdout}"
        found = read_metrics(output, metric)
        if holdout and metric and len(found) == 1:
            metric = next(iter(found))
        others = {other: value for other, value in found.items() if other != metric and value is not None}
        if metric is None:
            return Measurement(execution, execution.seconds, others)
        if metric not in found:
            seen = say("metric_printed_others", names=", ".join(found)) if found else ""
            return Measurement(execution, None, others, say("metric_not_printed", name=metric, seen=seen))
        if found[metric] is None:
            return Measurement(execution, None, others, say("metric_not_finite", name=metric))
        lines, expected = count_lines(output, metric), self._experiment.metric_lines
        if usual:
            self._experiment.metric_lines = lines
        elif expected and not holdout and has_extra_lines(lines, expected):
            problem = say("metric_printed_more", name=metric, count=sum(lines), usual=sum(expected))
            return Measurement(execution, None, others, problem)
        return Measurement(execution, found[metric], others, lines=sum(lines))

    @property
    def checks(self) -> list[str]:
        session = self._experiment.session
        script = shlex.join(["bash", os.path.relpath(session.path("checks"), session.folder)])
        return [*filter(None, [self.options.guard]), *([script] if session.path("checks").is_file() else [])]

    async def failed_check(self, name: str) -> Execution | None:
        """The checks follow a run of the benchmark, and see what it built. They may not pass by skipping more tests."""
        if self.checks and self._for_checks:
            await self._for_checks()
        self.shell.workspace.remove_stale_outputs()
        self.shell.boundary.copies.empty_unless_written(self._experiment.rewritten_outside if self.checks else [])
        output, execution = "", None
        for number, command in enumerate(self.checks, 1):
            execution = await self._run(command, f"{name}-checks{number}", self.options.checks_timeout)
            if not execution.ok:
                return execution
            output += f"{execution.stdout}\n{execution.stderr}\n"
        passed, skipped = count_tests(output)
        passed_before, skipped_before = self._experiment.tests = self._experiment.tests or (passed, skipped)
        if execution and (skipped > skipped_before or (skipped and passed < passed_before)):  # a whole file is one skip
            return replace(execution, ending=self.voice.say("metric_ended_skipping"))
        return None

    async def guard(self, commit: str, name: str) -> str:
        """`pass` or `fail` for this commit, or `na` if there are no checks."""
        if not self.checks:
            return "na"
        await self.measure(commit, name)
        return "fail" if await self.failed_check(name) else "pass"

    async def _timed(self, command: str, name: str, commit: str, holdout: bool) -> Execution:
        """A run in which the sentry's time would show is made again, with other means in its place."""
        boundary, start = self.shell.boundary, partial(self._run, command, name, self.options.timeout, commit, holdout)
        self._for_checks = None
        if self.role != "measure" or boundary.mode.trace is not None or boundary.mode.missing:
            return await start()
        if (command, commit) not in self._delays:
            if not ((run := await start()).ok and run.delays):
                return run
            self._delays[command, commit] = run.delays
        with boundary.changed(unheld=self._delays[command, commit]):
            run = await start()
        if not (run.ok or run.cut_short):  # it may have missed those permissions, or this machine's own address
            return await start()
        self._for_checks = start if "chmod" in self._delays[command, commit] else None
        return run

    async def _run(
        self, command: str, name: str, timeout: float, on: str | None = None, holdout: bool = False
    ) -> Execution:
        """If code that is not on trial is refused a write, it is allowed that write and runs again.

        Once changes may have been kept, it takes a failure: a kept cache that does without its file gets none.
        """
        workspace, boundary, openings = self.shell.workspace, self.shell.boundary, 0
        while True:
            run = await self.shell.run(command, name, timeout, on=on, role=self.role)
            on_trial = (workspace.shown != workspace.branch.accepted and not holdout) or bool(boundary.mode.missing)
            if (
                on_trial
                or run.cut_short == "server"
                or self.role != "measure"
                or openings == MOST_OPENINGS
                or (run.ok and not workspace.learning)
            ):
                return run
            if not boundary.open_refused(f"{run.stdout}\n{run.stderr}", failed=not run.ok):
                return run
            openings += 1
