"""One measurement, and the checks. A failure is never a number."""

import shlex
from dataclasses import dataclass, field

from autoresearch.config.options import MetricOptions
from autoresearch.metric.measure.parsing import read_metrics
from autoresearch.metric.measure.shell import Execution, Shell
from autoresearch.metric.pi.session import Session

WALL_TIME = "wall_time"


@dataclass(frozen=True)
class Measurement:
    execution: Execution
    value: float | None
    others: dict[str, float] = field(default_factory=dict)
    problem: str = ""
    """What went wrong, to follow "The benchmark"."""

    @property
    def failure(self) -> str:
        return self.execution.cut_short or ("failed" if self.execution.status else "metric_error")

    def explain(self) -> str:
        return f"{self.problem}.\n{self.execution.tail(12)}".strip() + f"\nLog: {self.execution.log}"


class Benchmark:
    def __init__(self, options: MetricOptions, shell: Shell, session: Session) -> None:
        self.options = options
        self.shell = shell
        self.sign = 1 if options.direction == "higher" else -1
        """Turns a value into a score, of which more is better, and back."""
        self._session = session

    async def measure(self, name: str, holdout: bool = False) -> Measurement:
        metric = self.options.metric
        command = self.options.holdout if holdout else self.options.command
        execution = await self.shell.run(command or "", name, self.options.timeout)
        if not execution.ok:
            return Measurement(execution, None, problem=execution.ending)
        found = read_metrics(f"{execution.stderr}\n{execution.stdout}", metric)
        if holdout and metric and len(found) == 1:
            metric = next(iter(found))
        others = {other: value for other, value in found.items() if other != metric and value is not None}
        if metric is None:
            return Measurement(execution, execution.seconds, others)
        if metric not in found:
            seen = f" (it printed {', '.join(found)})" if found else ""
            return Measurement(
                execution, None, others, f"printed no line `METRIC {metric}=1.5` or `{metric}: 1.5`{seen}"
            )
        if found[metric] is None:
            return Measurement(
                execution, None, others, f"printed a {metric} that is not a finite number such as 1234.5"
            )
        return Measurement(execution, found[metric], others)

    @property
    def checks(self) -> list[str]:
        script = self._session.path("checks")
        return [*filter(None, [self.options.guard]), *([shlex.join(["bash", str(script)])] if script.is_file() else [])]

    async def failed_check(self, name: str) -> Execution | None:
        for number, command in enumerate(self.checks, 1):
            execution = await self.shell.run(command, f"{name}-checks{number}", self.options.checks_timeout)
            if not execution.ok:
                return execution
        return None
