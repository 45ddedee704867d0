"""The runs that it takes to judge a change. `stats.noise` says when there are enough, and what they mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.metric.workspace.worktree import Workspace
from autoresearch.stats import noise


@dataclass
class Pairs:
    """Scores of interleaved runs, as far as the first that failed."""

    old: list[float] = field(default_factory=list)
    new: list[float] = field(default_factory=list)
    failed: Measurement | None = None
    old_failed: bool = False


class Referee:
    def __init__(self, benchmark: Benchmark, workspace: Workspace) -> None:
        self.benchmark = benchmark
        self._workspace = workspace

    async def learn(self, name: str, first: Measurement | None = None) -> noise.Noise:
        """Repeat the accepted code until its noise is known."""
        scores: list[float] = []
        while not noise.enough_for_baseline(scores):
            run = first if first and not scores else await self.benchmark.measure(f"{name}{len(scores)}")
            if run.value is None:
                raise RunStopped(f"On code that no experiment has changed, the benchmark {run.explain()}", "blocked")
            scores.append(run.value * self.benchmark.sign)
        return noise.Noise((tuple(scores),))

    async def measure_at(self, commit: str, paths: Iterable[str], name: str, holdout: bool = False) -> Measurement:
        with self._workspace.showing(commit, paths):
            return await self.benchmark.measure(name, holdout)

    async def add_pair(self, pairs: Pairs, old: str, paths: Iterable[str], name: str, holdout: bool = False) -> None:
        """One run of the `old` commit and one of what is there now. They take turns to go first, so drift cancels."""
        for is_old in (False, True) if len(pairs.new) % 2 else (True, False):
            log = f"{name}{len(pairs.old) + len(pairs.new) + 1}"
            run = await (self.measure_at(old, paths, log, holdout) if is_old else self.benchmark.measure(log, holdout))
            if run.value is None:
                pairs.failed, pairs.old_failed = run, is_old
                return
            (pairs.old if is_old else pairs.new).append(run.value * self.benchmark.sign)

    async def compare(self, old: str, paths: list[str], name: str, holdout: bool = False) -> Json | Measurement:
        """A fresh measurement of the gain since `old`, with its 95% interval; or the run that failed."""
        pairs, sign = Pairs(), self.benchmark.sign
        while not noise.enough_for_report(pairs.old, pairs.new):
            await self.add_pair(pairs, old, paths, name, holdout)
            if pairs.failed:
                return pairs.failed
        found = noise.difference(pairs.old, pairs.new)
        margin = found.margin(0.975)
        return {
            "before": noise.mean(pairs.old) * sign,
            "after": noise.mean(pairs.new) * sign,
            "gain": found.gain,
            "low": found.gain - margin if margin else None,
            "high": found.gain + margin if margin else None,
            "pairs": len(pairs.new),
        }
