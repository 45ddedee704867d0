"""One measurement, and the checks. A failure is never a number."""

import shlex
from dataclasses import dataclass, field

from autoresearch.config.options import MetricOptions
from autoresearch.metric.parsing import read_metrics
from autoresearch.metric.session import Session
from autoresearch.metric.shell import Ran, Shell

WALL_TIME = "wall_time"


@dataclass(frozen=True)
class Measurement:
    ran: Ran
    value: float | None
    others: dict[str, float] = field(default_factory=dict)
    problem: str = ""
    """What went wrong, to follow "The benchmark"."""

    @property
    def failure(self) -> str:
        return self.ran.cut_short or ("failed" if self.ran.status else "metric_error")

    def explain(self) -> str:
        return f"{self.problem}.\n{self.ran.tail(12)}".strip() + f"\nLog: {self.ran.log}"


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
        ran = await self.shell.run(command or "", name, self.options.timeout)
        if not ran.ok:
            return Measurement(ran, None, problem=ran.ending)
        found = read_metrics(f"{ran.stderr}\n{ran.stdout}", metric)
        if holdout and metric and len(found) == 1:
            metric = next(iter(found))
        others = {other: value for other, value in found.items() if other != metric and value is not None}
        if metric is None:
            return Measurement(ran, ran.seconds, others)
        if metric not in found:
            seen = f" (it printed {', '.join(found)})" if found else ""
            return Measurement(ran, None, others, f"printed no line `METRIC {metric}=1.5` or `{metric}: 1.5`{seen}")
        if found[metric] is None:
            return Measurement(ran, None, others, f"printed a {metric} that is not a finite number such as 1234.5")
        return Measurement(ran, found[metric], others)

    @property
    def checks(self) -> list[str]:
        script = self._session.path("checks")
        return [*filter(None, [self.options.guard]), *([shlex.join(["bash", str(script)])] if script.is_file() else [])]

    async def failed_check(self, name: str) -> Ran | None:
        for number, command in enumerate(self.checks, 1):
            ran = await self.shell.run(command, f"{name}-checks{number}", self.options.checks_timeout)
            if not ran.ok:
                return ran
        return None
