"""The metric loop's search. Code measures and decides; a proposer only edits."""

import hashlib
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import takewhile

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Attached, Json, Progress
from autoresearch.core.journal import Journal, first, last
from autoresearch.core.metric_events import (
    BestSoFar,
    HookRan,
    MetricBaseline,
    MetricRound,
    NoiseMeasured,
    Remeasured,
    TrendFound,
)
from autoresearch.core.text import clip, one_line
from autoresearch.metric import logbook
from autoresearch.metric.attempt import DIFF_LENGTH, Attempt, Evidence, decide, examine
from autoresearch.metric.bench import Bench
from autoresearch.metric.kept import Stretch, kept_changes, last_stretch, without_keeps
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.pi import brief, hooks
from autoresearch.metric.plan import Plan
from autoresearch.metric.propose import moves
from autoresearch.metric.propose.agent_proposer import AgentProposer
from autoresearch.metric.propose.assignment import Assignment
from autoresearch.metric.propose.model_proposer import ModelProposer
from autoresearch.metric.workspace.committer import Committer
from autoresearch.models.backend import Refusal
from autoresearch.models.caller import Caller
from autoresearch.stats import noise

MOST_BLOCKED = 2


class MetricSearch:
    def __init__(self, plan: Plan, bench: Bench, journal: Journal, caller: Caller, attended: bool) -> None:
        options, shell = plan.options, bench.benchmark.shell
        self.bench = bench
        self.history = plan.experiment.history()
        self._plan = plan
        self._journal = journal
        self._attended = attended
        self._session = plan.experiment.session
        self._branch = bench.workspace.branch
        self._voice = bench.benchmark.voice
        self._proposer = (
            AgentProposer(options.agent, options.agent_timeout, shell)
            if options.agent
            else ModelProposer(caller, options.model_mutate, Committer(bench.workspace, shell.private))
        )

    async def baseline(self) -> None:
        with self._closing_on_error():
            first_run, known = self.bench.first_runs or (None, None)
            if known:
                self._remember(known)
            if entry := last(self._journal.events, MetricRound):  # a kill may have come before it was acted on
                self._record(entry)
            self.history.mend_results()
            if self._plan.new_segment:
                self.history.start_segment(self._plan.segment)
            await self._refresh()
            if not self.history.entries:
                logbook.add_baseline(
                    self.history, self._level, self._branch.accepted, first_run, bool(self.bench.benchmark.checks)
                )
            if not last(self._journal.events, MetricBaseline):
                self._announce_baseline()
            self._announce_best()
            self._update_brief()

    def stop_reason(self) -> str | None:
        rounds, since = self.history.entries[1:], self._baseline.first_iteration
        return moves.stop_reason(rounds, since, self._plan.limit, self._plan.options.scale, self._attended)

    async def propose(self) -> Attempt:
        started = time.monotonic()
        self._journal.emit(Progress(phase="proposing", round_num=len(self.history.entries), best=self._level))
        with self._closing_on_error():
            await self._refresh()
            move = moves.choose(self.history.entries[1:], self._plan.options.scale, self._attended)
            steer, latest = await self._steer(), last(self._journal.events, MetricRound)
            told = self.bench.benchmark.shell.private.without_secrets(brief.read(self._session))
            texts = (told, steer, latest.diff if latest else "")
            assignment = Assignment(self._plan, self.history, move, *texts, self._branch.accepted)
            try:
                return Attempt(assignment, await self._proposer.propose(assignment), self._known, started)
            except Refusal as error:
                raise RunStopped(self._voice.say("metric_refused", refusal=error.refusal), "blocked") from None

    async def measure(self, attempt: Attempt) -> Evidence:
        number, on_trial = len(self.history.entries), [attempt.proposal.description]
        self._journal.emit(Progress(phase="measuring", round_num=number, best=self._level, on_trial=on_trial))
        with self._closing_on_error():
            return await examine(attempt, self.bench, self._proposer)

    def decide(self, attempt: Attempt, evidence: Evidence) -> list[MetricRound]:
        return [decide(attempt, evidence)]

    async def settle(self, attempt: Attempt, rounds: Sequence[MetricRound]) -> None:
        entry, kept = rounds[0], rounds[0].status == "keep"
        with self._closing_on_error():
            self._record(entry)
            if entry.new_scores:
                self._remember(noise.after(attempt.known, entry.old_scores, entry.new_scores, kept))
            if kept:
                self._announce_best()
            self._update_brief()
            await self._hook("after")
            if trend := moves.trend(self.history.entries[1:]):
                self._journal.emit(TrendFound(trend={"iteration": entry.round_num, **asdict(trend)}))
                self._voice.note(f"metric_trend_{trend.advice}", iteration=entry.round_num)
                await self._follow_drift()
            if self._latest_statuses()[:MOST_BLOCKED] == ["blocked"] * MOST_BLOCKED:
                raise RunStopped(self._voice.say("metric_blocked", count=MOST_BLOCKED, detail=entry.detail), "blocked")

    async def confirm(self) -> None:
        """Measure the branch afresh, with and without all that was kept: the runs that won a keep were partly lucky."""
        self._journal.emit(Progress(phase="confirming", round_num=len(self.history.entries) - 1, best=self._level))
        with self._closing_on_error():
            self._branch.refresh()
            before, best, git = self._without_keeps(), self._branch.accepted, self._branch.git
            facts: Json = dict.fromkeys(("fresh", "holdout", "holdout_error"))
            facts["final_score"] = self._baseline.initial_score
            paths = git.paths_between(before, best)
            if changes := kept_changes(self.history, git, self._plan.scope):
                replaced = {"initial_score": self._level, "final_score": self._level, "own_edits": "replaced"}
                facts |= await self._gain_of_keeps(before, best, last_stretch(git, changes)) if paths else replaced
                facts["final_guard"] = await self.bench.benchmark.guard(best, "final")
            self.bench.benchmark.shell.boundary.check_surroundings()
            diff = clip(git.diff(before, best), 5 * DIFF_LENGTH)
            self._journal.emit(Remeasured(**facts, best_commit=self._best_commit(), kept_files=paths, diff=diff))
        self.bench.close()

    async def _gain_of_keeps(self, before: str, best: str, stretch: Stretch) -> Json:
        """If the user's edits do not run without the keeps, the last ones are measured on the code that they had."""
        git = self._branch.git
        if (git.tree(before), git.tree(best)) == (git.tree(stretch.start), git.tree(stretch.end)):
            return await self._remeasure(before, best)
        if (await self.bench.benchmark.measure(before, "final-0")).value is not None:
            return await self._remeasure(before, best) | {"own_edits": "on_both_sides"}
        facts = await self._remeasure(stretch.start, stretch.end)
        return facts | {"own_edits": "need_keeps", "last_keeps": stretch.keeps}

    async def _remeasure(self, before: str, best: str) -> Json:
        fresh = await self.bench.referee.compare(before, best, self._known, "final-")
        if isinstance(fresh, Measurement):
            raise RunStopped(self._voice.say("metric_final_failed", problem=fresh.explain()))
        facts = {"fresh": fresh, "initial_score": fresh["before"], "final_score": fresh["after"]}
        if self._plan.options.holdout:
            held = await self._held_out(before, best)
            facts |= {"holdout_error": held.explain()} if isinstance(held, Measurement) else {"holdout": held}
        return facts

    async def _held_out(self, before: str, best: str) -> Json | Measurement:
        """If it fails, the user's own code gets a first run, since it may have something to download."""
        benchmark, compare = self.bench.benchmark, self.bench.referee.compare
        held = await compare(before, best, self._known, "holdout-", holdout=True)
        if not isinstance(held, Measurement) or held.failure == "timeout":
            return held
        benchmark.role = "first run"
        await benchmark.measure(before, "holdout-first", holdout=True)
        benchmark.role = "measure"
        return await compare(before, best, self._known, "holdout-", holdout=True)

    def _without_keeps(self) -> str:
        return without_keeps(self.history, self._branch.git, self._plan.scope, self._branch.accepted)

    def _best_commit(self) -> str:
        kept = self.history.kept
        return (self._branch.git.resolve(kept[-1].commit) if kept else None) or self._baseline.start_commit

    def _latest_statuses(self) -> list[str]:
        """Since this process took the run up, the newest first."""
        events = takewhile(lambda event: not isinstance(event, Attached), reversed(self._journal.events))
        return [event.status for event in events if isinstance(event, MetricRound)]

    @property
    def _baseline(self) -> MetricBaseline:
        return first(self._journal.events, MetricBaseline)

    @property
    def _known(self) -> noise.Noise:
        event = last(self._journal.events, NoiseMeasured)
        return noise.Noise.of(event.groups if event else [])

    @property
    def _level(self) -> float:
        return self._known.level * self.bench.benchmark.sign

    def _fingerprint(self) -> str:
        """Of the accepted code, and of a measure.sh that git may not hold."""
        own = self._session.path("measure") in self._plan.experiment.created
        text = self._branch.git.tree(self._branch.accepted) + ("" if own else self._session.script_text("measure"))
        return hashlib.sha256(text.encode()).hexdigest()[:16]

    def _remember(self, known: noise.Noise) -> None:
        self._journal.emit(NoiseMeasured(groups=list(map(list, known.groups)), of=self._fingerprint()))

    async def _refresh(self) -> None:
        """A change is only ever compared with runs of the very code that it changes."""
        self._branch.refresh()
        measured = last(self._journal.events, NoiseMeasured)
        if not measured or measured.of != self._fingerprint():
            name = f"run-{len(self.history.entries)}-base"
            self._remember(await self.bench.referee.learn(self._branch.accepted, name))
            self._plan.experiment.tests = None
            await self.bench.benchmark.failed_check(name)  # it counts the tests anew
            self._plan.experiment.save()

    async def _follow_drift(self) -> None:
        """On a machine that has become slower, no change would look good beside the old runs."""
        if self._known.deviation:
            name = f"run-{len(self.history.entries)}-base"
            runs = [await self.bench.benchmark.measure(self._branch.accepted, f"{name}{n}") for n in (0, 1)]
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
            number = len(self.history.entries)
            given = hooks.standard_input(stage, self._plan.experiment.folder, self.history)
            name, shell = f"run-{number - (stage == 'after')}-{stage}", self.bench.benchmark.shell
            hook = await shell.run(command, name, hooks.TIMEOUT, given, on=self._branch.accepted, role="hook")
            text = hook.masked(hook.stdout) if hook.ok else f"The {stage} hook {hook.ending}.\n{hook.tail()}"
            self._journal.emit(HookRan(stage=stage, next=number, text=hooks.advice(text)))

    def _record(self, entry: MetricRound) -> None:
        """Put a round of the journal in the history and on the branch, unless they have it."""
        if entry.round_num == len(self.history.entries):
            logbook.add_round(self.history, entry)
        self._branch.settle(entry.commit, entry.status == "keep")

    def _announce_baseline(self) -> None:
        segment, history, deviation = self._plan.segment, self.history, self._known.deviation
        start = history.baseline if history.kept and history.baseline is not None else self._level
        facts = {"initial_score": start, "noise": deviation, "start_commit": self._branch.accepted}
        earlier = logbook.earlier_rounds(history, self._plan.experiment.home)
        self._journal.emit(MetricBaseline(**facts, first_iteration=len(history.entries), earlier_rounds=earlier))
        value = one_line(f"{segment.metricName} {self._level:.6g} {segment.metricUnit}")
        self._voice.note(
            "metric_baseline_noisy" if deviation else "metric_baseline_exact", value=value, noise=deviation
        )

    def _announce_best(self) -> None:
        if self.history.kept:
            diff = clip(self._branch.git.diff(self._without_keeps(), self._branch.accepted), 5 * DIFF_LENGTH)
            self._journal.emit(BestSoFar(best_commit=self._best_commit(), diff=diff))

    def _update_brief(self) -> None:
        brief.update(self._session, plan=self._plan, history=self.history)

    @contextmanager
    def _closing_on_error(self) -> Iterator[None]:
        """An interrupted run leaves the accepted code behind. If it cannot, the next one sees to it."""
        try:
            yield
        except BaseException:
            with suppress(OSError, AutoresearchError):
                self.bench.close()
            raise
