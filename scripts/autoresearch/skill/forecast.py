"""What a run will use, and what that will cost."""

from collections.abc import Iterator

from autoresearch import mutator
from autoresearch.config.options import RunOptions
from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.references import linked_files
from autoresearch.models.backend import Usage
from autoresearch.models.caller import Caller
from autoresearch.skill.execute.choice import executor_for, notes_on
from autoresearch.skill.propose import one_rule
from autoresearch.skill_loader import Version
from autoresearch.stats.betting import FEWEST_PAIRS
from autoresearch.suite.suite import Suite

SHORT_OUTPUT_TOKENS, USUAL_OUTPUT_TOKENS = 150, 800
OVERHEAD = 1.3
"""A run costs this many times its samples, with the mutator, the writer and the blind comparison."""
SAMPLES_A_ROUND = 3
USUAL_PAIRS = 24
USEFUL_ROUNDS = 8
"""A search that the cap ends before it has tried this many edits says nothing about the skill."""


def models(suite: Suite, options: RunOptions) -> dict[str, str]:
    roles = {"execute": options.model_execute, "mutate": options.model_mutate}
    return roles | ({"judge": options.model_judge} if suite.needs_judge else {})


def describe(version: Version, suite: Suite, options: RunOptions, caller: Caller, lang: str) -> Iterator[str]:
    limit = say(lang, "run_limit_dry" if options.dry_run else "run_limit", rounds=options.rounds)
    counts = {"inputs": len(suite.inputs), "items": len(suite.all_items), "limit": limit}
    aims = {"strategy": options.strategy, "target": options.target_score, "cap": options.max_cost}
    yield say(lang, "run_plan", path=version.skill.path, **counts, **aims)
    yield from describe_setup(version, suite, models(suite, options), caller, lang)
    yield from notes_on(version, suite, options, lang, caller)


def describe_setup(version: Version, suite: Suite, roles: dict[str, str], caller: Caller, lang: str) -> Iterator[str]:
    """`roles` has the model of "execute", "mutate" or "judge"."""
    for role, model in roles.items():
        price = caller.price(model, role)
        rates = say(lang, "run_price", input=price.input, output=price.output)
        note = say(lang, f"run_price_{price.source}", rates=rates) if price.source in ("free", "dearest") else rates
        yield f"  {say(lang, f'run_role_{role}')}: {caller.current(model)} ({note})"
    yield from suite.notes
    if missing := [name for name in linked_files(version.skill.body) if name not in version.files]:
        yield say(lang, "run_missing_files", files=", ".join(missing))


def likely_samples(options: RunOptions, inputs: int, rounds: int) -> float:
    """After the baseline."""
    search = inputs * rounds if options.strategy == "simple" else 8 + SAMPLES_A_ROUND * rounds
    return search + 2 * USUAL_PAIRS * (not options.dry_run)


def likely_cost(
    version: Version, suite: Suite, options: RunOptions, caller: Caller, sample_cost: float | None = None
) -> float:
    """Of a whole run, whatever its cap. With no `sample_cost`, outputs are taken to be of the usual length."""
    each = sample_cost or least_sample_cost(version, suite, options, caller, USUAL_OUTPUT_TOKENS)
    return OVERHEAD * each * likely_samples(options, len(suite.inputs), options.rounds)


def least_sample_cost(
    version: Version, suite: Suite, options: SkillOptions, caller: Caller, tokens: int = SHORT_OUTPUT_TOKENS
) -> float:
    body, text = len(version.skill.body.encode()) // 4, len(suite.inputs[0].text.encode()) // 4
    output = min(tokens, options.max_output_tokens)
    cost = caller.price(options.model_execute, "execute").of(Usage(text, output, cache_read=body))
    if judged := sum(item.check is None for item in suite.items_of(suite.inputs[0])):
        cost += caller.price(options.model_judge, "judge").of(Usage(text + output + 200, 20 * judged))
    return cost


def check_cap(version: Version, suite: Suite, options: RunOptions, caller: Caller) -> None:
    """Refuse a cap that would not do even if outputs were short and the cache always hit."""
    count = len(suite.inputs)
    samples = 2 * count if options.strategy == "simple" else min(count, 4) + 6
    samples += 0 if options.dry_run else 2 * FEWEST_PAIRS
    body = len(version.skill.body.encode()) // 4
    needed = samples * least_sample_cost(version, suite, options, caller)
    needed += caller.price(options.model_mutate).of(Usage(body + 600, 200))
    # A call is sent only while the cap has room for it at its dearest.
    longest = (one_rule if caller.backend(options.model_mutate).small else mutator).MAX_TOKENS
    needed += max(
        executor_for(version, suite, options, caller).dearest_call(version, suite.inputs[0]),
        caller.price(options.model_mutate).of(Usage(4 * body, longest)),
    )
    refuse_small_cap(
        options, say(options.lang or "en", "run_least_work"), needed, samples * (1 + suite.needs_judge) + 2
    )


def refuse_small_cap(options: SkillOptions, work: str, dollars: float, calls: int) -> None:
    lang = options.lang or "en"
    if dollars > options.max_cost:
        raise AutoresearchError(say(lang, "run_cannot_cover", cap=options.max_cost, work=work, dollars=dollars + 0.005))
    if options.max_calls and calls > options.max_calls:
        raise AutoresearchError(say(lang, "run_calls_cannot_cover", limit=options.max_calls, work=work, calls=calls))
