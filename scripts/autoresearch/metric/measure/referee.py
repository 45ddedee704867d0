"""The runs that it takes to judge a change. `stats.noise` says when there are enough, and what they mean."""

from dataclasses import dataclass, field

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.metric.measure.benchmark import Benchmark, Measurement
from autoresearch.stats import noise


@dataclass
class Pairs:
    """Scores of interleaved runs, as far as the first that failed."""

    old: list[float] = field(default_factory=list)
    new: list[float] = field(default_factory=list)
    failed: Measurement | None = None
    old_failed: bool = False


class Referee:
    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark

    async def learn(self, commit: str, name: str, first: Measurement | None = None) -> noise.Noise:
        """Repeat the accepted code until its noise is known."""
        benchmark, scores = self._benchmark, []
        while not noise.enough_for_baseline(scores):
            run = first if first and not scores else await benchmark.measure(commit, f"{name}{len(scores)}", usual=True)
            if run.value is None:
                raise RunStopped(benchmark.voice.say("metric_unchanged_fails", problem=run.explain()), "blocked")
            scores.append(run.value * benchmark.sign)
        return noise.Noise((tuple(scores),))

    async def add_pair(self, pairs: Pairs, old: str, new: str, name: str, holdout: bool = False) -> None:
        """One run of each commit. They take turns to go first, so that drift cancels."""
        for is_old in (False, True) if len(pairs.new) % 2 else (True, False):
            log = f"{name}{len(pairs.old) + len(pairs.new) + 1}"
            run = await self._benchmark.measure(old if is_old else new, log, holdout)
            if run.value is None:
                pairs.failed, pairs.old_failed = run, is_old
                return
            (pairs.old if is_old else pairs.new).append(run.value * self._benchmark.sign)

    async def compare(
        self, old: str, new: str, known: noise.Noise, name: str, holdout: bool = False
    ) -> Json | Measurement:
        """A fresh measurement of the gain from `old` to `new`, with its 95% interval; or the run that failed."""
        pairs, sign = Pairs(), self._benchmark.sign
        while not noise.enough_for_report(known, pairs.old, pairs.new):
            await self.add_pair(pairs, old, new, name, holdout)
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
