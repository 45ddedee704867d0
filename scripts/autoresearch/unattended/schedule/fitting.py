"""Give a run a cap that today can pay for, or have it wait before it has spent anything."""

from typing import Any

from autoresearch.config.options import RunOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.models.backends.claude_code import PREFIX as SUBSCRIPTION
from autoresearch.models.caller import Caller
from autoresearch.skill import forecast
from autoresearch.skill.job import SkillJob
from autoresearch.unattended.daily import Spend
from autoresearch.unattended.runs import RunView
from autoresearch.unattended.schedule import last_run
from autoresearch.unattended.schedule.daily_limit import ROUNDING, DayBudget

BASELINE_SAMPLES = 12
LONG_OUTPUT_TOKENS = 2000
"""Assumed until a run has shown better. Waiting a day costs nothing, and a baseline that leads nowhere does."""


class Skip(Exception):
    """`reason` is a key of core/words/unattended.yaml after `skip_`."""

    def __init__(self, reason: str, detail: str = "", needs: float | None = None) -> None:
        self.reason, self.detail, self.needs = reason, detail, needs


def new_run(job: SkillJob, given: dict[str, Any], budget: DayBudget, last: RunView | None) -> SkillJob:
    """Under a cap that fits in what is left, so that its search leaves enough for the confirmation."""

    def capped(room: Spend) -> SkillJob:
        fitted = SkillJob(RunOptions(**given | _caps(job, job.options, room)))
        fitted.check(Caller(fitted.options))
        return fitted

    try:
        capped(budget.limit)
    except AutoresearchError as error:  # no day would do, so waiting for tomorrow is no remedy
        error.add_note(say(job.lang, "notice_daily_caps_too"))
        raise
    needs = _wait_unless_affordable(job, job.options, budget, last)
    try:
        return capped(budget.left)
    except AutoresearchError:
        raise Skip("daily_limit", needs=needs) from None


def with_higher_cap(run: RunView, resuming: dict[str, Any], wanted: RunOptions, budget: DayBudget) -> SkillJob:
    """Go on with a run whose cap was too small, if the caps in `wanted` are higher than it had."""
    job = SkillJob(RunOptions(**resuming))
    calls_made = sum(row["calls"] for row in run.log["cost"].values())

    def caps(room: Spend) -> dict[str, Any]:
        return _caps(job, wanted, Spend(run.spent + room.dollars, calls_made + room.calls))

    def is_higher(room: Spend) -> bool:
        return any(cap > (getattr(job.options, name) or cap) + ROUNDING for name, cap in caps(room).items())

    if not is_higher(budget.limit):
        raise Skip("cap_too_small", run.log["error"])
    needs = _wait_unless_affordable(job, wanted, budget, run)
    if not is_higher(budget.left):
        raise Skip("daily_limit", needs=needs)
    return SkillJob(RunOptions(**resuming | caps(budget.left)))


def _caps(job: SkillJob, wanted: RunOptions, room: Spend) -> dict[str, Any]:
    caps: dict[str, Any] = {"max_cost": min(wanted.max_cost, room.dollars)}
    if _on_subscription(job):
        caps["max_calls"] = min(wanted.max_calls or room.calls, room.calls)
    return caps


def _wait_unless_affordable(job: SkillJob, wanted: RunOptions, budget: DayBudget, last: RunView | None) -> float:
    """A run needs what a useful search and its confirmation cost, or as much as any day could give. Returns that."""
    original, suite, options, caller = job.assignment.original, job.assignment.suite, job.options, Caller(job.options)
    each = last and last_run.sample_cost(last)
    each = each or forecast.least_sample_cost(original, suite, options, caller, LONG_OUTPUT_TOKENS)
    rounds = min(options.rounds, forecast.USEFUL_ROUNDS)
    samples = forecast.OVERHEAD * (forecast.likely_samples(options, len(suite.inputs), rounds) + BASELINE_SAMPLES)
    calls = round(samples * (1 + suite.needs_judge)) * _on_subscription(job)
    needs = Spend(
        min(samples * each, wanted.max_cost, budget.limit.dollars),
        min(calls, wanted.max_calls or calls, budget.limit.calls),
    )
    if not budget.covers(needs):
        raise Skip("daily_limit", needs=needs.dollars)
    return needs.dollars


def _on_subscription(job: SkillJob) -> bool:
    return any(model.startswith(SUBSCRIPTION) for model in job.models)
