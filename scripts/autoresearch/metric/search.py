"""The metric loop's search. Code measures and decides; a proposer only edits."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json, Progress
from autoresearch.core.journal import Journal, last
from autoresearch.core.journal import first as first_event
from autoresearch.core.metric_events import HookRan, MetricBaseline, MetricRound, NoiseMeasured, Remeasured, TrendFound
from autoresearch.core.text import clip, one_line
from autoresearch.metric import brief, moves
from autoresearch.metric.agent import Agent
from autoresearch.metric.bench import Bench, set_up
from autoresearch.metric.benchmark import Measurement
from autoresearch.metric.hooks import run_hook
from autoresearch.metric.model_proposer import Mutator
from autoresearch.metric.plan import Plan
from autoresearch.metric.task import Task
from autoresearch.metric.trial import STATUS_OF, Outcome, Trial
from autoresearch.models.caller import Caller
from autoresearch.stats import noise

MOST_BLOCKED = 2
DIFF_LENGTH = 20_000
LOGGED = ("reason", "detail", "gain", "guard", "move", "move_reason", "files", "tree", "metrics", "log")


class MetricSearch:
    bench: Bench
    _known: noise.Noise

    def __init__(self, plan: Plan, journal: Journal, caller: Caller, attended: bool) -> None:
        self._plan = plan
        self._caller = caller
        self._journal = journal
        self._attended = attended
        self._session = plan.experiment.session
        self._measured = ""
        """The fingerprint of what `_known` is about."""
        self._blocked = 0

    async def baseline(self) -> None:
        experiment, journal = self._plan.experiment, self._journal
        journal.emit(Progress(phase="baseline", round_num=self._plan.logged))
        experiment.save()
        first = None
        if experiment.start is None:
            self.bench, first, known = await set_up(self._plan, journal.note)
            self._remember(known)
        else:
            self.bench = Bench.of(self._plan, journal.note)
        self.history = experiment.history()
        # A kill can fall between the journal and the history.
        if (entry := last(journal.events, MetricRound)) and entry.round_num == len(self.history.entries):
            self._log(entry)
        self.history.mend_results()
        self.bench.recover()
        if event := last(journal.events, NoiseMeasured):
            self._known, self._measured = noise.Noise(tuple(map(tuple, event.groups))), event.of
        if self._plan.new_segment:
            self.history.start_segment(self._plan.header)
        await self._refresh()
        if not self.history.entries:
            self._log_baseline(first)
        if not last(journal.events, MetricBaseline):
            self._announce_baseline()
        self._baseline = first_event(journal.events, MetricBaseline)
        self._update_brief()
        options, workspace = self._plan.options, self.bench.workspace
        self._proposer = (
            Agent(options.agent, options.agent_timeout, self.bench.benchmark.shell, workspace)
            if options.agent
            else Mutator(self._caller, options.model_mutate, workspace)
        )

    def stop_reason(self) -> str | None:
        rounds, first = self.history.entries[1:], self._baseline.first_iteration
        return moves.stop_reason(rounds, first, self._plan.limit, self._plan.options.scale, self._attended)

    async def propose(self) -> Trial:
        self._started = time.monotonic()
        self._journal.emit(Progress(phase="proposing", round_num=len(self.history.entries), best=self._level))
        with self._tidy_on_error():
            await self._refresh()
            move = moves.choose(self.history.entries[1:], self._plan.options.scale, self._attended)
            steer, latest = await self._steer(), last(self._journal.events, MetricRound)
            task = Task(self._plan, self.history, move, brief.read(self._session), steer, latest.diff if latest else "")
            return Trial(self.bench, self._proposer, task, await self._proposer.propose(task), self._known)

    async def measure(self, trial: Trial) -> Outcome:
        number, on_trial = len(self.history.entries), [trial.proposal.description]
        self._journal.emit(Progress(phase="measuring", round_num=number, best=self._level, on_trial=on_trial))
        with self._tidy_on_error():
            self._outcome = await trial.run()
        return self._outcome

    def decide(self, trial: Trial, outcome: Outcome) -> list[MetricRound]:
        proposal, first, pairs, sign = trial.proposal, outcome.first, outcome.pairs, self.bench.benchmark.sign
        status = STATUS_OF[outcome.reason]
        value = noise.mean(pairs.new) * sign if pairs.new else first and first.value
        before = noise.mean(pairs.old) * sign if pairs.old else self._level
        return [
            MetricRound(
                round_num=len(self.history.entries),
                mutation_description=proposal.description,
                hypothesis=proposal.hypothesis,
                decision="kept" if status == "keep" else "reverted",
                status=status,
                reason=outcome.reason,
                detail=one_line(outcome.detail)[:500],
                move="simplify" if outcome.reason == "simpler" else trial.task.move.name,
                move_reason="a tie with less code" if outcome.reason == "simpler" else trial.task.move.reason,
                metric=value,
                metrics=first.others if first else {},
                score_before=before,
                score_after=value,
                gain=None if value is None else (value - before) * sign,
                guard=outcome.guard,
                commit=proposal.change.commit,
                tree=proposal.change.tree,
                files=list(proposal.change.paths),
                diff=clip(proposal.change.diff, DIFF_LENGTH),
                runs=bool(outcome.log) + len(pairs.old) + len(pairs.new),
                seconds=round(time.monotonic() - self._started, 3),
                log=str(outcome.log or ""),
            )
        ]

    async def settle(self, trial: Trial, rounds: Sequence[MetricRound]) -> None:
        entry, pairs, workspace = rounds[0], self._outcome.pairs, self.bench.workspace
        kept = entry.status == "keep"
        self._log(entry)
        if kept:
            workspace.keep()
            self._remember(
                noise.after(self._known, pairs.old, pairs.new or [(entry.metric or 0) * self.history.sign], True)
            )
        else:
            workspace.revert()
            if pairs.new:
                self._remember(noise.after(self._known, pairs.old, pairs.new, False))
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
        """Measure the first and the best version afresh, since a number that won its place is too good on average."""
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
    def _level(self) -> float:
        return self._known.level * self.bench.benchmark.sign

    def _fingerprint(self) -> str:
        """Of the accepted code, and of a measure.sh that git may not hold."""
        workspace, own = self.bench.workspace, self._session.path("measure") in self._plan.experiment.created
        text = workspace.git.tree(workspace.accepted) + ("" if own else self._session.script_text("measure"))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _remember(self, known: noise.Noise) -> None:
        self._known, self._measured = known, self._fingerprint()
        self._journal.emit(NoiseMeasured(groups=list(map(list, known.groups)), of=self._measured))

    async def _refresh(self) -> None:
        """A change is only ever compared with runs of the very code that it changes."""
        self.bench.workspace.tidy()
        if self._measured != self._fingerprint():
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
        text = await run_hook(stage, self._session, self.history, self.bench.benchmark.shell)
        if text is not None:
            self._journal.emit(HookRan(stage=stage, next=len(self.history.entries), text=text))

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
            {"metrics": first.others, "log": str(first.ran.log), "wall_seconds": first.ran.seconds} if first else {}
        )
        guard, commit = "pass" if first and self.bench.benchmark.checks else "na", self.bench.workspace.accepted[:12]
        self.history.add(
            "keep", self._level, commit=commit, description="baseline", move="baseline", guard=guard, **fields
        )

    def _announce_baseline(self) -> None:
        header, deviation = self._plan.header, self._known.deviation
        facts = {"initial_score": self._level, "noise": deviation, "start_commit": self.bench.workspace.accepted}
        self._journal.emit(MetricBaseline(**facts, first_iteration=len(self.history.entries)))
        spread = f"noise ±{deviation:.3g}" if deviation else "no noise"
        self._journal.note(one_line(f"Baseline: {header.metricName} {self._level:.6g} {header.metricUnit} ({spread})."))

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
