"""One experiment, from its commit to its verdict: repairs, checks and confirmation."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from autoresearch.core.errors import BudgetExhausted
from autoresearch.metric.bench import Bench
from autoresearch.metric.benchmark import Measurement
from autoresearch.metric.history import Entry
from autoresearch.metric.moves import has_less_code
from autoresearch.metric.referee import Pairs
from autoresearch.metric.scope import Scope
from autoresearch.metric.task import Proposal, Proposer, Task
from autoresearch.stats import noise

REPAIRS = 3
REASONS = {
    "keep": ("better", "simpler"),
    "discard": ("worse", "no_gain", "out_of_scope", "protected"),
    "crash": ("failed", "timeout", "log_limit", "metric_error"),
    "checks_failed": ("checks_failed",),
    "no-op": ("no_change", "repeat", "bad_edit", "edited_meanwhile"),
    "blocked": ("agent_failed", "benchmark_broken"),
}
STATUS_OF = {reason: status for status, reasons in REASONS.items() for reason in reasons}


@dataclass(frozen=True)
class Outcome:
    reason: str
    detail: str = ""
    first: Measurement | None = None
    guard: str = "na"
    pairs: Pairs = field(default_factory=Pairs)
    log: Path | None = None
    evidence: str = ""
    """The end of the output that failed, for a repair."""


def objection(proposal: Proposal, scope: Scope, earlier: list[Entry]) -> Outcome | None:
    """Why a proposal is not even measured."""
    change = proposal.change
    if proposal.problem:
        return Outcome(proposal.problem, proposal.detail)
    touched = (*change.paths, *change.undone)
    if protected := [path for path in touched if scope.protects(path) or scope.ignores(path)]:
        return Outcome("protected", ", ".join(protected))
    if outside := [path for path in touched if path in change.undone or not scope.matches(path)]:
        return Outcome("out_of_scope", ", ".join(outside))
    if not change.paths:
        return Outcome("no_change")
    if same := [entry for entry in earlier if entry.tree == change.tree and entry.result != "blocked"]:
        return Outcome("repeat", f"The same as iteration {same[0].iteration}.")
    return None


class Trial:
    def __init__(self, bench: Bench, proposer: Proposer, task: Task, proposal: Proposal, known: noise.Noise) -> None:
        self.task = task
        self.proposal = proposal
        self._bench = bench
        self._proposer = proposer
        self._known = known
        self._name = task.name

    async def run(self) -> Outcome:
        """A crash gets up to three repairs, and failed checks one. A time-out gets none: each would cost as much."""
        task = self.task
        if refused := objection(self.proposal, task.plan.scope, task.history.entries):
            return refused
        outcome, failures = await self._measure(task.name), []
        while outcome.reason in ("failed", "metric_error", "checks_failed"):
            failures.append(outcome.reason == "checks_failed")
            spent = failures.count(True) > 1 if failures[-1] else failures.count(False) > REPAIRS
            if failures.count(False) == 2 and not failures[-1] and (blocked := await self._blocked()):
                return blocked
            task = replace(task, fix=task.fix + 1, failure=f"{outcome.detail}\n{outcome.evidence}")
            repair = None if spent else await self._repair(task)
            if not repair:
                unchecked = failures[-1:] == [False] and failures.count(False) == 1
                return (await self._blocked() if unchecked else None) or outcome
            outcome = objection(repair, task.plan.scope, task.history.entries) or await self._measure(task.name)
        return outcome

    async def _repair(self, task: Task) -> Proposal | None:
        before = self.proposal.change
        try:
            repair = await self._proposer.propose(replace(task, last_diff=before.diff))
        except BudgetExhausted:
            return None
        if not repair.change.paths or (repair.change.tree == before.tree and not repair.change.undone):
            return None
        self.proposal = replace(self.proposal, change=repair.change)
        return repair

    async def _blocked(self) -> Outcome | None:
        """If the accepted code fails too, the fault lies outside the change."""
        bench = self._bench
        run = await bench.referee.measure_at(bench.workspace.accepted, self.proposal.change.paths, f"{self._name}-old")
        return _broken(run) if run.value is None else None

    async def _measure(self, name: str) -> Outcome:
        benchmark, change, known = self._bench.benchmark, self.proposal.change, self._known
        min_delta, less_code = self.task.plan.options.min_delta, has_less_code(change.diff)
        first = await benchmark.measure(name)
        if first.value is None:
            return _crash(first)
        verdict = noise.screen(known, first.value * benchmark.sign, min_delta, less_code)
        if verdict in ("worse", "no_gain"):
            return Outcome(verdict, first=first, log=first.ran.log)
        if check := await benchmark.failed_check(name):
            detail = f"The checks {check.ending}."
            return Outcome("checks_failed", detail, first, "fail", log=check.log, evidence=check.tail())
        pairs, accepted = Pairs(), self._bench.workspace.accepted
        while verdict is None:
            await self._bench.referee.add_pair(pairs, accepted, change.paths, f"{self._name}-confirm")
            if pairs.failed:
                return _broken(pairs.failed) if pairs.old_failed else _crash(pairs.failed)
            verdict = noise.confirm(known, pairs.old, pairs.new, min_delta, less_code)
        return Outcome(verdict, "", first, "pass" if benchmark.checks else "na", pairs, first.ran.log)


def _crash(run: Measurement) -> Outcome:
    return Outcome(run.failure, f"The benchmark {run.problem}.", log=run.ran.log, evidence=run.ran.tail(50))


def _broken(run: Measurement) -> Outcome:
    detail = f"Without the change too, the benchmark {run.problem}. {run.ran.tail(3)}"
    return Outcome("benchmark_broken", detail, log=run.ran.log)
