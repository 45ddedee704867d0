"""The metric loop's search. Code measures and decides; a proposer only edits."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json, Progress
from autoresearch.core.journal import Journal, first, last
from autoresearch.core.metric_events import HookRan, MetricBaseline, MetricRound, NoiseMeasured, Remeasured, TrendFound
from autoresearch.core.text import clip, one_line
from autoresearch.metric.attempt import DIFF_LENGTH, Attempt, Evidence, decide, examine
from autoresearch.metric.bench import Bench
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.pi import brief, hooks
from autoresearch.metric.plan import Plan
from autoresearch.metric.propose import moves
from autoresearch.metric.propose.agent_proposer import AgentProposer
from autoresearch.metric.propose.assignment import Assignment
from autoresearch.metric.propose.model_proposer import ModelProposer
from autoresearch.models.caller import Caller
from autoresearch.stats import noise

MOST_BLOCKED = 2
LOGGED = ("reason", "detail", "gain", "guard", "move", "move_reason", "files", "tree", "metrics", "log")


class MetricSearch:
    def __init__(self, plan: Plan, bench: Bench, journal: Journal, caller: Caller, attended: bool) -> None:
        options = plan.options
        self.bench = bench
        self.history = plan.experiment.history()
        self._plan = plan
        self._journal = journal
        self._attended = attended
        self._session = plan.experiment.session
        self._blocked = 0
        self._proposer = (
            AgentProposer(options.agent, options.agent_timeout, bench.benchmark.shell, bench.workspace)
            if options.agent
            else ModelProposer(caller, options.model_mutate, bench.workspace)
        )

    async def baseline(self) -> None:
        journal = self._journal
        # A kill can fall between the journal and the history.
        if (entry := last(journal.events, MetricRound)) and entry.round_num == len(self.history.entries):
            self._log(entry)
        self.history.mend_results()
        self.bench.recover()
        if self.bench.first_runs:
            self._remember(self.bench.first_runs[1])
        if self._plan.new_segment:
            self.history.start_segment(self._plan.segment)
        await self._refresh()
        if not self.history.entries:
            self._log_baseline(self.bench.first_runs and self.bench.first_runs[0])
        if not last(journal.events, MetricBaseline):
            self._announce_baseline()
        self._update_brief()

    def stop_reason(self) -> str | None:
        rounds, since = self.history.entries[1:], self._baseline.first_iteration
        return moves.stop_reason(rounds, since, self._plan.limit, self._plan.options.scale, self._attended)

    async def propose(self) -> Attempt:
        started = time.monotonic()
        self._journal.emit(Progress(phase="proposing", round_num=len(self.history.entries), best=self._level))
        with self._tidy_on_error():
            await self._refresh()
            move = moves.choose(self.history.entries[1:], self._plan.options.scale, self._attended)
            steer, latest = await self._steer(), last(self._journal.events, MetricRound)
            assignment = Assignment(
                self._plan, self.history, move, brief.read(self._session), steer, latest.diff if latest else ""
            )
            return Attempt(assignment, await self._proposer.propose(assignment), self._known, started)

    async def measure(self, attempt: Attempt) -> Evidence:
        number, on_trial = len(self.history.entries), [attempt.proposal.description]
        self._journal.emit(Progress(phase="measuring", round_num=number, best=self._level, on_trial=on_trial))
        with self._tidy_on_error():
            return await examine(attempt, self.bench, self._proposer)

    def decide(self, attempt: Attempt, evidence: Evidence) -> list[MetricRound]:
        return [decide(attempt, evidence)]

    async def settle(self, attempt: Attempt, rounds: Sequence[MetricRound]) -> None:
        entry, workspace = rounds[0], self.bench.workspace
        old, new = entry.old_scores, entry.new_scores
        self._log(entry)
        if entry.status == "keep":
            workspace.keep()
            self._remember(noise.after(attempt.known, old, new or [(entry.metric or 0) * self.history.sign], True))
        else:
            workspace.revert()
            if new:
                self._remember(noise.after(attempt.known, old, new, False))
        self._update_brief()
        await self._hook("after")
        if trend := moves.trend(self.history.entries[1:]):
            self._journal.emit(TrendFound(trend={"iteration": entry.round_num, **asdict(trend)}))
            self._journal.note(f"Trend: {trend.advice} ({trend.reason}).")
            await self._follow_drift()
        self._blocked = self._blocked + 1 if entry.status == "blocked" else 0
        if self._blocked >= MOST_BLOCKED:
            hint = " If it needs one of our keys, add --pass-env NAME." if entry.reason == "agent_failed" else ""
            raise RunStopped(f"{MOST_BLOCKED} rounds running were blocked. {entry.detail}{hint}", "blocked")

    async def confirm(self) -> None:
        """Measure the first and the best version afresh, since the runs that led to a keep were partly lucky."""
        self._journal.emit(Progress(phase="confirming", round_num=len(self.history.entries) - 1, best=self._level))
        self.bench.workspace.tidy()
        start, git = self._baseline.start_commit, self.bench.workspace.git
        kept = [entry for entry in self.history.kept if (entry.iteration or 0) >= self._baseline.first_iteration]
        paths = sorted({path for entry in kept for path in entry.files})
        facts: Json = {
            "final_score": self._baseline.initial_score,
            "fresh": None,
            "holdout": None,
            "holdout_error": None,
        }
        if paths:
            fresh = await self.bench.referee.compare(start, paths, "final-")
            if isinstance(fresh, Measurement):
                raise RunStopped(f"In the final measurement, the benchmark {fresh.explain()}")
            facts |= {"fresh": fresh, "initial_score": fresh["before"], "final_score": fresh["after"]}
        if paths and self._plan.options.holdout:
            held = await self.bench.referee.compare(start, paths, "holdout-", holdout=True)
            facts |= {"holdout_error": held.explain()} if isinstance(held, Measurement) else {"holdout": held}
        best = kept[-1].commit if kept else start
        facts |= {"best_commit": git.resolve(best) or best, "kept_files": paths}
        self._journal.emit(Remeasured(**facts, diff=clip(git.diff(start, best), 5 * DIFF_LENGTH)))

    @property
    def _baseline(self) -> MetricBaseline:
        return first(self._journal.events, MetricBaseline)

    @property
    def _known(self) -> noise.Noise:
        event = last(self._journal.events, NoiseMeasured)
        return noise.Noise(tuple(map(tuple, event.groups if event else [])))

    @property
    def _level(self) -> float:
        return self._known.level * self.bench.benchmark.sign

    def _fingerprint(self) -> str:
        """Of the accepted code, and of a measure.sh that git may not hold."""
        workspace, own = self.bench.workspace, self._session.path("measure") in self._plan.experiment.created
        text = workspace.git.tree(workspace.accepted) + ("" if own else self._session.script_text("measure"))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _remember(self, known: noise.Noise) -> None:
        self._journal.emit(NoiseMeasured(groups=list(map(list, known.groups)), of=self._fingerprint()))

    async def _refresh(self) -> None:
        """A change is only ever compared with runs of the very code that it changes."""
        self.bench.workspace.tidy()
        measured = last(self._journal.events, NoiseMeasured)
        if not measured or measured.of != self._fingerprint():
            self._remember(await self.bench.referee.learn(f"run-{len(self.history.entries)}-base"))

    async def _follow_drift(self) -> None:
        """On a machine that has become slower, no change would look good beside the old runs."""
        if self._known.deviation:
            runs = [await self.bench.benchmark.measure(f"run-{len(self.history.entries)}-base{n}") for n in (0, 1)]
            if scores := [run.value * self.history.sign for run in runs if run.value is not None]:
                self._remember(self._known.plus(scores))

    async def _steer(self) -> str:
        """A hook's words are journalled, so that a resumed iteration asks the same and buys no reply twice."""
        if ("before", len(self.history.entries)) not in self._hooked():
            await self._hook("before")
        return "\n".join(filter(None, self._hooked().values()))

    def _hooked(self) -> dict[tuple[str, int], str]:
        events = (event for event in self._journal.events if isinstance(event, HookRan))
        return {(e.stage, e.next): e.text for e in events if e.next == len(self.history.entries)}

    async def _hook(self, stage: str) -> None:
        if command := hooks.command(stage, self._session):
            number, given = len(self.history.entries), hooks.standard_input(stage, self._session, self.history)
            name = f"run-{number - (stage == 'after')}-{stage}"
            hook = await self.bench.benchmark.shell.run(command, name, hooks.TIMEOUT, given)
            text = hook.stdout if hook.ok else f"The {stage} hook {hook.ending}.\n{hook.tail()}"
            self._journal.emit(HookRan(stage=stage, next=number, text=hooks.advice(text)))

    def _log(self, entry: MetricRound) -> None:
        self.history.add(
            entry.status,
            entry.metric,
            commit=entry.commit[:12],
            description=entry.mutation_description,
            asi={"hypothesis": entry.hypothesis},
            wall_seconds=entry.seconds,
            **{name: getattr(entry, name) for name in LOGGED},
        )

    def _log_baseline(self, first: Measurement | None) -> None:
        fields = (
            {"metrics": first.others, "log": str(first.execution.log), "wall_seconds": first.execution.seconds}
            if first
            else {}
        )
        guard, commit = "pass" if first and self.bench.benchmark.checks else "na", self.bench.workspace.accepted[:12]
        self.history.add(
            "keep", self._level, commit=commit, description="baseline", move="baseline", guard=guard, **fields
        )

    def _announce_baseline(self) -> None:
        segment, deviation = self._plan.segment, self._known.deviation
        facts = {"initial_score": self._level, "noise": deviation, "start_commit": self.bench.workspace.accepted}
        self._journal.emit(MetricBaseline(**facts, first_iteration=len(self.history.entries)))
        spread = f"noise ±{deviation:.3g}" if deviation else "no noise"
        self._journal.note(
            one_line(f"Baseline: {segment.metricName} {self._level:.6g} {segment.metricUnit} ({spread}).")
        )

    def _update_brief(self) -> None:
        brief.update(self._session, plan=self._plan, history=self.history)

    @contextmanager
    def _tidy_on_error(self) -> Iterator[None]:
        """An interrupted run leaves the accepted code behind. If it cannot, the next one sees to it."""
        try:
            yield
        except BaseException:
            with suppress(OSError, AutoresearchError):
                self.bench.workspace.recover()
            raise
