"""Run the original and the result once each on inputs that the mutator never saw."""

from contextlib import suppress

from autoresearch.core.errors import BudgetExhausted
from autoresearch.core.events import Json
from autoresearch.core.skill_events import Confirmation, Outputs
from autoresearch.skill.score.sampler import Sample, by_item, mean_score
from autoresearch.skill.search.lab import Lab
from autoresearch.skill_loader import Version
from autoresearch.stats import paired as stats
from autoresearch.suite.inputs import Input

Pair = tuple[Sample, Sample]


async def confirm(lab: Lab, result: Version, estimate: float) -> None:
    if result != lab.assignment.original and lab.budget.confirms:
        lab.progress("confirmation", estimate)
        lab.journal.emit(Confirmation(**await _test(lab, result)))
    lab.journal.emit(Outputs(outputs=lab.sampler.outputs, cut_off=lab.sampler.cut_off))


async def _test(lab: Lab, result: Version) -> Json:
    held_back, attempts = lab.rng.sample(lab.held_back, len(lab.held_back)), lab.assignment.earlier_attempts
    lab.sampler.executor.forget_cache()
    # A case with only criteria of its own asks for things that no edit aimed at. Such held-back cases are there to
    # show harm, and variants of the search's cases make up most of the pairs.
    own_criteria = not lab.sampler.suite.items
    pairs: list[Pair] = []
    share, look, outcome = stats.share_of_levels(attempts), None, None
    with suppress(BudgetExhausted):
        for size in stats.LOOKS:
            wanted = min(size - len(pairs), lab.budget.pairs_left)
            taken = wanted // 3 if own_criteria else wanted
            inputs, held_back = held_back[:taken], held_back[taken:]
            inputs += await lab.writer.write(f"confirm/{size}", lab.inputs, wanted - len(inputs))
            pairs += await _pairs(lab, f"confirm/{size}", result, inputs)
            if not pairs:
                break
            last = len(pairs) < size or size == max(stats.LOOKS) or lab.budget.pairs_left < 3
            look = stats.look(_differences(pairs), last, share)
            outcome = stats.with_required(look.outcome, _required_differences(pairs), last)
            real = _differences([pair for pair in pairs if not pair[0].input.model_written])
            outcome = stats.with_held_back(outcome, real, last)
            lab.journal.note(f"Confirmation: {look.gain:+.2f} over {len(pairs)} unseen inputs.")
            if outcome:
                break
    if look is None:
        return {"confirmation": {"outcome": "too_few_inputs" if lab.budget.pairs_left else "no_budget", "pairs": 0}}
    return _facts(pairs, look, outcome or "no_budget", attempts)


async def _pairs(lab: Lab, place: str, result: Version, inputs: list[Input]) -> list[Pair]:
    samples = await lab.sampler.measure(
        place, [(each, e) for each in (lab.assignment.original, result) for e in inputs]
    )
    return list(zip(samples[: len(inputs)], samples[len(inputs) :], strict=True))


def _differences(pairs: list[Pair]) -> list[float]:
    return [round(after.score - before.score, 9) for before, after in pairs]


def _required_differences(pairs: list[Pair]) -> list[list[float]]:
    groups: dict[str, list[float]] = {}
    for before, after in pairs:
        for old, new in zip(before.verdicts, after.verdicts, strict=True):
            if old.item.required:
                groups.setdefault(old.item.group, []).append(new.passed - old.passed)
    return list(groups.values())


def _shown(pairs: list[Pair]) -> list[Json]:
    return [
        {"id": before.input.id, "input": before.input.text, "model_written": before.input.model_written}
        | {"before": before.as_json(), "after": after.as_json()}
        for before, after in pairs
    ]


def _facts(pairs: list[Pair], look: stats.Look, outcome: str, attempts: int) -> Json:
    before, after = zip(*pairs, strict=True)
    items = zip(by_item(before), by_item(after), strict=True)
    return {
        "initial_score": mean_score(before),
        "final_score": mean_score(after),
        "confirmation": {
            "outcome": outcome,
            "pairs": len(pairs),
            "model_written": sum(sample.input.model_written for sample in before),
            "gain": look.gain,
            "low": look.low,
            "high": look.high,
            "earlier_attempts": attempts,
            "items": [{"id": old["id"], "before": old["score"], "after": new["score"]} for old, new in items],
            "inputs": _shown(pairs),
        },
    }
