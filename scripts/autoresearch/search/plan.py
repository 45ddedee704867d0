"""What a run will use, and what that will cost."""

from collections.abc import Iterator

from autoresearch.errors import AutoresearchError
from autoresearch.evals.suite import Suite
from autoresearch.models.base import Usage
from autoresearch.models.caller import Caller
from autoresearch.options import RunOptions
from autoresearch.references import References
from autoresearch.skill_executor import Executor
from autoresearch.skill_loader import Skill

LEAST_PAIRS, MOST_PAIRS = 8, 32
CONFIRMATION_SHARE = 0.3
PAIR = 2.3
"""A pair costs two samples, and a little for writing its input."""
SHORT_OUTPUT_TOKENS = 150


def models(suite: Suite, options: RunOptions) -> dict[str, str]:
    roles = {"Runs the skill": options.model_execute, "Proposes edits": options.model_mutate}
    return roles | ({"Judges": options.model_judge} if suite.needs_judge else {})


def describe(skill: Skill, suite: Suite, options: RunOptions, caller: Caller) -> Iterator[str]:
    limits = "one round (dry run)" if options.dry_run else f"up to {options.rounds} rounds"
    yield (
        f"{skill.path}: inputs {len(suite.inputs)}, items {len(suite.all_items)}; {options.strategy} strategy, "
        f"{limits}, target {options.target_score:g}, cap ${options.max_cost:.2f}."
    )
    for role, model in models(suite, options).items():
        price = caller.price(model)
        rates = f"${price.input:g} in and ${price.output:g} out, a million tokens"
        note = {"free": "no price set, counted as free", "dearest": f"price unknown, counted at the dearest: {rates}"}
        yield f"  {role}: {model} ({note.get(price.source, rates)})"
    if missing := References(skill.folder).missing(skill.body):
        yield f"Linked from SKILL.md but missing, so the skill runs without: {', '.join(missing)}"


def confirmation_cost(sample_cost: float, cap: float) -> float:
    pair = PAIR * sample_cost
    return max(LEAST_PAIRS * pair, min(MOST_PAIRS * pair, CONFIRMATION_SHARE * cap))


def check_cap(skill: Skill, suite: Suite, options: RunOptions, caller: Caller) -> None:
    """Refuse a cap that would not do even if outputs were short and the cache always hit."""
    count = len(suite.inputs)
    samples = 2 * count if options.strategy == "simple" else min(count, 4) + 6
    samples += 0 if options.dry_run else 2 * LEAST_PAIRS
    body, text = len(skill.body.encode()) // 4, len(suite.inputs[0].text.encode()) // 4
    judged = sum(item.check is None for item in suite.items_of(suite.inputs[0]))
    sample = caller.price(options.model_execute).of(Usage(text, SHORT_OUTPUT_TOKENS, cache_read=body))
    if judged:
        sample += caller.price(options.model_judge).of(Usage(text + SHORT_OUTPUT_TOKENS + 200, 20 * judged))
    needed = samples * sample + caller.price(options.model_mutate).of(Usage(body + 600, 200))
    needed += caller.greatest_cost(Executor(skill, options, caller).request(skill.body, suite.inputs[0].text))
    cannot = "cannot cover a baseline, one trial and a confirmation"
    if needed > options.max_cost:
        raise AutoresearchError(
            f"A cap of ${options.max_cost:g} {cannot}. They need at least ${needed + 0.005:.2f}: raise --max-cost."
        )
    calls = samples * (1 + bool(judged)) + 2
    if options.max_calls and calls > options.max_calls:
        raise AutoresearchError(f"{options.max_calls} calls {cannot}. They need at least {calls}: raise --max-calls.")
