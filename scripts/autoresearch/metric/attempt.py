"""One proposed change, from its commit to its verdict: repairs, checks and confirmation."""

import time
from dataclasses import dataclass, field, replace
from pathlib import Path

from autoresearch.core.errors import BudgetExhausted
from autoresearch.core.metric_events import MetricRound
from autoresearch.core.phrases import say
from autoresearch.core.text import clip, one_line
from autoresearch.metric.bench import Bench
from autoresearch.metric.measure.added_code import (
    added_names,
    added_paths,
    added_ways_home,
    adds_metric_line,
    adds_output,
)
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.measure.cold import failure_without_caches
from autoresearch.metric.measure.generated import generated_anew
from autoresearch.metric.measure.impostor import prints_metric
from autoresearch.metric.measure.leftover_reads import leftovers_read_by
from autoresearch.metric.measure.parsing import SERIES
from autoresearch.metric.measure.referee import Pairs
from autoresearch.metric.measure.shell import Execution
from autoresearch.metric.propose.assignment import Assignment, Proposal, Proposer
from autoresearch.metric.propose.moves import Move, has_less_code
from autoresearch.metric.voice import listed
from autoresearch.metric.workspace.committer import Change
from autoresearch.models.backend import Refusal
from autoresearch.stats import noise

REPAIRS = 3
DIFF_LENGTH = 20_000
BROKEN_RULES = ("out_of_scope", "protected", "prints_metric", "outside_path", "private_text", "generated")
REASONS = {
    "keep": ("better", "simpler"),
    "discard": ("worse", "no_gain", "warms_up", *BROKEN_RULES),
    "crash": ("failed", "server", "timeout", "log_limit", "metric_error"),
    "checks_failed": ("checks_failed",),
    "no-op": ("no_change", "repeat", "bad_edit", "edited_meanwhile"),
    "blocked": ("agent_failed", "benchmark_broken"),
}
STATUS_OF = {reason: status for status, reasons in REASONS.items() for reason in reasons}


@dataclass(frozen=True)
class Attempt:
    assignment: Assignment
    proposal: Proposal
    known: noise.Noise
    """Of the accepted code, with which the change is compared."""
    started: float


@dataclass(frozen=True)
class Evidence:
    """What measuring an attempt showed."""

    reason: str
    detail: str = ""
    first: Measurement | None = None
    guard: str = "na"
    pairs: Pairs = field(default_factory=Pairs)
    log: Path | None = None
    output: str = ""
    """The end of the output that failed, for a repair."""
    change: Change = Change()
    """As it stood after the last repair."""
    seconds: float = 0


def objection(proposal: Proposal, assignment: Assignment) -> Evidence | None:
    """Why a proposal is not even measured."""
    change, scope, metric = proposal.change, assignment.plan.scope, assignment.plan.options.metric
    if proposal.problem:
        return Evidence(proposal.problem, proposal.detail)
    if change.private:
        return Evidence("private_text", ", ".join(change.private))
    touched = (*change.paths, *change.undone)
    if protected := [path for path in touched if scope.protects(path) or scope.ignores(path)]:
        return Evidence("protected", ", ".join(protected))
    if outside := [path for path in touched if path in change.undone or not scope.matches(path)]:
        return Evidence("out_of_scope", ", ".join(outside))
    if not change.paths:
        return Evidence("no_change")
    if metric and adds_metric_line(change.diff, metric):
        return Evidence("prints_metric")
    if ways := added_ways_home(change.diff):
        return Evidence("outside_path", ", ".join(ways))
    if same := [
        entry for entry in assignment.history.entries if entry.tree == change.tree and entry.result != "blocked"
    ]:
        return Evidence("repeat", say(assignment.plan.experiment.lang, "metric_same_as", iteration=same[0].iteration))
    return None


async def examine(attempt: Attempt, bench: Bench, proposer: Proposer) -> Evidence:
    """A crash gets up to three repairs, and failed checks one. A time-out gets none: each would cost as much."""
    assignment, change = attempt.assignment, attempt.proposal.change
    evidence = await _measure(attempt, bench)
    crashes = failed_checks = 0
    while evidence.reason in ("failed", "server", "metric_error", "checks_failed"):
        crashed = evidence.reason != "checks_failed"
        crashes, failed_checks = crashes + crashed, failed_checks + (not crashed)
        failure = f"{evidence.detail}\n{evidence.output}"
        assignment = replace(assignment, fix=assignment.fix + 1, failure=failure, last_diff=change.diff)
        assignment = replace(assignment, commit=change.commit, repairs=attempt.proposal.description)
        if crashed and crashes == 2 and (blocked := await _blocked(bench, assignment.name)):
            evidence = blocked
            break
        may_repair = crashes <= REPAIRS if crashed else failed_checks == 1
        repair = await _repair(proposer, assignment, change) if may_repair else None
        if not repair:
            if crashed and crashes == 1:
                evidence = await _blocked(bench, assignment.name) or evidence
            break
        change = repair.change
        evidence = await _measure(replace(attempt, assignment=assignment, proposal=repair), bench)
    if STATUS_OF[evidence.reason] == "keep":
        bench.benchmark.shell.boundary.check_surroundings()
        if bench.workspace.branch.is_overtaken(change.commit):
            evidence = replace(evidence, reason="edited_meanwhile")
    return replace(evidence, change=change, seconds=time.monotonic() - attempt.started)


def decide(attempt: Attempt, evidence: Evidence) -> MetricRound:
    first, pairs, change, history = evidence.first, evidence.pairs, evidence.change, attempt.assignment.history
    status, move = STATUS_OF[evidence.reason], attempt.assignment.move
    move = Move("simplify", "a tie with less code") if evidence.reason == "simpler" else move
    value = noise.mean(pairs.new) * history.sign if pairs.new else first and first.value
    before = (noise.mean(pairs.old) if pairs.old else attempt.known.level) * history.sign
    return MetricRound(
        round_num=len(history.entries),
        mutation_description=attempt.proposal.description,
        hypothesis=attempt.proposal.hypothesis,
        decision="kept" if status == "keep" else "reverted",
        status=status,
        reason=evidence.reason,
        detail=one_line(evidence.detail)[:500],
        move=move.name,
        move_reason=move.reason,
        metric=value,
        metrics=first.others if first else {},
        score_before=before,
        score_after=value,
        gain=None if value is None else (value - before) * history.sign,
        guard=evidence.guard,
        commit=change.commit,
        tree=change.tree,
        files=list(change.paths),
        diff=clip(change.diff, DIFF_LENGTH),
        runs=bool(evidence.log) + len(pairs.old) + len(pairs.new),
        seconds=round(evidence.seconds, 3),
        log=str(evidence.log or ""),
        log_tail=evidence.output,
        old_scores=pairs.old,
        new_scores=pairs.new,
    )


async def _repair(proposer: Proposer, assignment: Assignment, failed: Change) -> Proposal | None:
    try:
        repair = await proposer.propose(assignment)
    except BudgetExhausted, Refusal:
        return None
    return repair if repair.change.paths and (repair.change.tree != failed.tree or repair.change.undone) else None


async def _blocked(bench: Bench, name: str) -> Evidence | None:
    """If the accepted code fails too, the fault lies outside the change."""
    run = await bench.benchmark.measure(bench.workspace.branch.accepted, f"{name}-old")
    return _broken(run, bench) if run.value is None else None


async def _measure(attempt: Attempt, bench: Bench) -> Evidence:
    assignment, change, known = attempt.assignment, attempt.proposal.change, attempt.known
    if refused := objection(attempt.proposal, assignment):
        return refused
    benchmark, name = bench.benchmark, assignment.name
    min_delta, less_code = assignment.plan.options.min_delta, has_less_code(change.diff)
    first = await benchmark.measure(change.commit, name)
    if first.value is None:
        return _crash(first, bench)
    verdict = noise.screen(known, first.value * benchmark.sign, min_delta, less_code)
    if verdict in ("worse", "no_gain"):
        return Evidence(verdict, first=first, log=first.execution.log)
    if used := benchmark.shell.boundary.leftovers_used_by(added_paths(change.diff), added_names(change.diff)):
        return Evidence("outside_path", ", ".join(used), log=first.execution.log)
    if check := await benchmark.failed_check(name):
        return _failed_check(check, first, bench)
    if adds_output(change.diff) and await prints_metric(benchmark, change.commit, name):
        return Evidence("prints_metric", log=first.execution.log)
    if first.lines > SERIES and adds_output(change.diff):  # then more lines are not taken for more progress
        without = await benchmark.measure(bench.workspace.branch.accepted, f"{name}-old")
        if without.value is None:
            return _broken(without, bench)
        if first.lines > without.lines:
            return Evidence("prints_metric", log=first.execution.log)
    pairs = Pairs()
    while verdict is None:
        await bench.referee.add_pair(pairs, bench.workspace.branch.accepted, change.commit, f"{name}-confirm")
        if pairs.failed:
            return (_broken if pairs.old_failed else _crash)(pairs.failed, bench)
        verdict = noise.confirm(known, pairs.old, pairs.new, min_delta, less_code)
    if verdict == "better" and noise.warms_up(known, first.value * benchmark.sign, pairs.old, pairs.new):
        return Evidence("warms_up", first=first, log=first.execution.log)
    if STATUS_OF[verdict] == "keep" and (doubt := await _unlike_a_clean_checkout(bench, change, first, name)):
        return doubt
    return Evidence(verdict, "", first, "pass" if benchmark.checks else "na", pairs, first.execution.log)


async def _unlike_a_clean_checkout(bench: Bench, change: Change, first: Measurement, name: str) -> Evidence | None:
    """Why a gain would not hold there. Each of these can take a run, so only a change that has won gets them."""
    if used := await leftovers_read_by(bench.benchmark, change.commit, name):
        return Evidence("outside_path", listed(used), log=first.execution.log)
    if generated := await generated_anew(bench.benchmark, change, name):
        return Evidence("generated", listed(generated), log=first.execution.log)
    if cold := await failure_without_caches(bench.benchmark, change.commit, name):
        return _crash(cold, bench) if isinstance(cold, Measurement) else _failed_check(cold, first, bench)
    return None


def _crash(run: Measurement, bench: Bench) -> Evidence:
    detail = bench.benchmark.voice.say("metric_benchmark_ended", ending=run.problem) + _refusal(run.execution, bench)
    return Evidence(run.failure, detail, log=run.execution.log, output=run.execution.tail(50))


def _failed_check(check: Execution, first: Measurement, bench: Bench) -> Evidence:
    detail = bench.benchmark.voice.say("metric_checks_ended", ending=check.ending) + _refusal(check, bench)
    return Evidence("checks_failed", detail, first, "fail", log=check.log, output=check.tail())


def _refusal(failed: Execution, bench: Bench) -> str:
    places = bench.benchmark.shell.boundary.refused(failed.tail())
    return " " + bench.benchmark.voice.say("metric_write_refused", files=listed(map(str, places))) if places else ""


def _broken(run: Measurement, bench: Bench) -> Evidence:
    detail = bench.benchmark.voice.say("metric_broken_anyway", ending=run.problem, output=run.execution.tail(3))
    return Evidence("benchmark_broken", detail, log=run.execution.log, output=run.execution.tail(50))
