"""What a run will use, and what that will cost."""

from collections.abc import Iterator
from statistics import fmean

from autoresearch import mutator, mutator_small
from autoresearch.errors import AutoresearchError
from autoresearch.evals.suite import Suite
from autoresearch.models.base import Usage
from autoresearch.models.caller import Caller
from autoresearch.options import RunOptions
from autoresearch.options.skill import SkillOptions
from autoresearch.references import References
from autoresearch.skill_executor import Executor
from autoresearch.skill_loader import Skill
from autoresearch.stats.confirmation import LOOKS

LEAST_PAIRS, MOST_PAIRS = min(LOOKS), max(LOOKS)
PAIRS_A_NOISE = 128  # 16 pairs for 8 items of equal weight
CONFIRMATION_SHARE = 0.45
PLAIN_GAIN = 0.17
"""A gain that that many pairs will show. One half as large needs four times as many."""
PAIR = 2.2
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
    yield from describe_setup(skill, suite, models(suite, options), caller)


def describe_setup(skill: Skill, suite: Suite, roles: dict[str, str], caller: Caller) -> Iterator[str]:
    for role, model in roles.items():
        price = caller.price(model)
        rates = f"${price.input:g} in and ${price.output:g} out, a million tokens"
        note = {"free": "no price set, counted as free", "dearest": f"price unknown, counted at the dearest: {rates}"}
        yield f"  {role}: {model} ({note.get(price.source, rates)})"
    yield from suite.notes
    if missing := References(skill.folder).missing(skill.body):
        yield f"Linked from SKILL.md but missing, so the skill runs without: {', '.join(missing)}"


def noise(suite: Suite) -> float:
    """The variance of an output's score, in units of one verdict's. Few items make a noisy score."""
    weights = [[item.weight for item in suite.items_of(entry)] for entry in suite.inputs]
    return fmean(sum(weight**2 for weight in each) / sum(each) ** 2 for each in weights)


def confirmation_cost(sample_cost: float, gain: float, noise: float, cap: float) -> float:
    """What to set aside in order to confirm a gain of about this size."""
    pair = PAIR * sample_cost
    pairs = min(MOST_PAIRS, PAIRS_A_NOISE * noise * max(1, PLAIN_GAIN / max(gain, 0.01)) ** 2)
    return max(LEAST_PAIRS * pair, min(pairs * pair, CONFIRMATION_SHARE * cap))


def least_sample_cost(skill: Skill, suite: Suite, options: SkillOptions, caller: Caller) -> float:
    body, text = len(skill.body.encode()) // 4, len(suite.inputs[0].text.encode()) // 4
    output = min(SHORT_OUTPUT_TOKENS, options.max_output_tokens)
    cost = caller.price(options.model_execute).of(Usage(text, output, cache_read=body))
    if judged := sum(item.check is None for item in suite.items_of(suite.inputs[0])):
        cost += caller.price(options.model_judge).of(Usage(text + output + 200, 20 * judged))
    return cost


def check_cap(skill: Skill, suite: Suite, options: RunOptions, caller: Caller) -> None:
    """Refuse a cap that would not do even if outputs were short and the cache always hit."""
    count = len(suite.inputs)
    samples = 2 * count if options.strategy == "simple" else min(count, 4) + 6
    samples += 0 if options.dry_run else 2 * LEAST_PAIRS
    body = len(skill.body.encode()) // 4
    needed = samples * least_sample_cost(skill, suite, options, caller)
    needed += caller.price(options.model_mutate).of(Usage(body + 600, 200))
    # A call is sent only while the cap has room for it at its dearest.
    longest = (mutator_small if caller.backend(options.model_mutate).small else mutator).MAX_TOKENS
    needed += max(
        caller.greatest_cost(Executor(skill, options, caller).request(skill.body, suite.inputs[0].text)),
        caller.price(options.model_mutate).of(Usage(4 * body, longest)),
    )
    cannot = "cannot cover a baseline, one trial and a confirmation"
    if needed > options.max_cost:
        raise AutoresearchError(
            f"A cap of ${options.max_cost:g} {cannot}. They need at least ${needed + 0.005:.2f}: raise --max-cost."
        )
    calls = samples * (1 + suite.needs_judge) + 2
    if options.max_calls and calls > options.max_calls:
        raise AutoresearchError(f"{options.max_calls} calls {cannot}. They need at least {calls}: raise --max-calls.")
