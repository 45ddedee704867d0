"""What a run will use, and what that will cost."""

from collections.abc import Iterator

from autoresearch import mutator
from autoresearch.config.options import RunOptions
from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.models.backend import Usage
from autoresearch.models.caller import Caller
from autoresearch.skill.execute.choice import executor_for
from autoresearch.skill.propose import one_rule
from autoresearch.skill_executor import linked_files
from autoresearch.skill_loader import Version
from autoresearch.stats.paired import LOOKS
from autoresearch.suite.suite import Suite

SHORT_OUTPUT_TOKENS = 150


def models(suite: Suite, options: RunOptions) -> dict[str, str]:
    roles = {"Runs the skill": options.model_execute, "Proposes edits": options.model_mutate}
    return roles | ({"Judges": options.model_judge} if suite.needs_judge else {})


def describe(version: Version, suite: Suite, options: RunOptions, caller: Caller) -> Iterator[str]:
    limits = "one round (dry run)" if options.dry_run else f"up to {options.rounds} rounds"
    yield (
        f"{version.skill.path}: inputs {len(suite.inputs)}, items {len(suite.all_items)}; {options.strategy} strategy, "
        f"{limits}, target {options.target_score:g}, cap ${options.max_cost:.2f}."
    )
    yield from describe_setup(version, suite, models(suite, options), caller)


def describe_setup(version: Version, suite: Suite, roles: dict[str, str], caller: Caller) -> Iterator[str]:
    for role, model in roles.items():
        price = caller.price(model)
        rates = f"${price.input:g} in and ${price.output:g} out, a million tokens"
        note = {"free": "no price set, counted as free", "dearest": f"price unknown, counted at the dearest: {rates}"}
        yield f"  {role}: {model} ({note.get(price.source, rates)})"
    yield from suite.notes
    if missing := [name for name in linked_files(version.skill.body) if name not in version.files]:
        yield f"Linked from SKILL.md but missing, so the skill runs without: {', '.join(missing)}"


def least_sample_cost(version: Version, suite: Suite, options: SkillOptions, caller: Caller) -> float:
    body, text = len(version.skill.body.encode()) // 4, len(suite.inputs[0].text.encode()) // 4
    output = min(SHORT_OUTPUT_TOKENS, options.max_output_tokens)
    cost = caller.price(options.model_execute).of(Usage(text, output, cache_read=body))
    if judged := sum(item.check is None for item in suite.items_of(suite.inputs[0])):
        cost += caller.price(options.model_judge).of(Usage(text + output + 200, 20 * judged))
    return cost


def check_cap(version: Version, suite: Suite, options: RunOptions, caller: Caller) -> None:
    """Refuse a cap that would not do even if outputs were short and the cache always hit."""
    count = len(suite.inputs)
    samples = 2 * count if options.strategy == "simple" else min(count, 4) + 6
    samples += 0 if options.dry_run else 2 * min(LOOKS)
    body = len(version.skill.body.encode()) // 4
    needed = samples * least_sample_cost(version, suite, options, caller)
    needed += caller.price(options.model_mutate).of(Usage(body + 600, 200))
    # A call is sent only while the cap has room for it at its dearest.
    longest = (one_rule if caller.backend(options.model_mutate).small else mutator).MAX_TOKENS
    needed += max(
        executor_for(version, suite, options, caller).dearest_call(version, suite.inputs[0]),
        caller.price(options.model_mutate).of(Usage(4 * body, longest)),
    )
    refuse_small_cap(options, "a baseline, one trial and a confirmation", needed, samples * (1 + suite.needs_judge) + 2)


def refuse_small_cap(options: SkillOptions, work: str, dollars: float, calls: int) -> None:
    if dollars > options.max_cost:
        raise AutoresearchError(
            f"A cap of ${options.max_cost:g} cannot cover {work}. They need at least ${dollars + 0.005:.2f}: "
            "raise --max-cost."
        )
    if options.max_calls and calls > options.max_calls:
        raise AutoresearchError(
            f"{options.max_calls} calls cannot cover {work}. They need at least {calls}: raise --max-calls."
        )
