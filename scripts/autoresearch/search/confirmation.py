"""Run the original and the result once each on inputs that the mutator never saw."""

from contextlib import suppress
from dataclasses import dataclass

from autoresearch.errors import BudgetExhausted
from autoresearch.evals.inputs import Input
from autoresearch.evaluator import Evaluator, Sample, by_item, mean_score
from autoresearch.input_writer import InputWriter
from autoresearch.journal import Journal
from autoresearch.models.base import Json
from autoresearch.models.ledger import Ledger
from autoresearch.search.plan import PAIR
from autoresearch.stats import confirmation as stats

Pair = tuple[Sample, Sample]


@dataclass
class Confirmation:
    evaluator: Evaluator
    writer: InputWriter
    ledger: Ledger
    journal: Journal
    headroom: float

    async def run(self, before: str, after: str, seen: list[Input], held_back: list[Input], attempts: int) -> Json:
        """Returns the changelog's facts."""
        self._versions = (before, after)
        self.evaluator.executor.forget_cache()
        # A case with only criteria of its own asks for things that no edit aimed at. Such held-back cases are there to
        # show harm, and variants of the search's cases make up most of the pairs.
        own_criteria = not self.evaluator.suite.items
        pairs: list[Pair] = []
        share, look, outcome = stats.allowance(attempts), None, None
        with suppress(BudgetExhausted):
            for size in stats.LOOKS:
                wanted = min(size - len(pairs), self._affordable())
                taken = wanted // 3 if own_criteria else wanted
                inputs, held_back = held_back[:taken], held_back[taken:]
                inputs += await self.writer.write(f"confirm/{size}", seen, wanted - len(inputs))
                pairs += await self._pairs(f"confirm/{size}", inputs)
                if not pairs:
                    break
                last = len(pairs) < size or size == max(stats.LOOKS) or self._affordable() < 3
                look = stats.look(_differences(pairs), last, share)
                outcome = stats.with_required(look.outcome, _required_differences(pairs), last)
                real = _differences([pair for pair in pairs if not pair[0].input.model_written])
                outcome = stats.with_held_back(outcome, real, last)
                self.journal.note(f"Confirmation: {look.gain:+.2f} over {len(pairs)} unseen inputs.")
                if outcome:
                    break
        if look is None:
            return {"confirmation": {"outcome": "too_few_inputs" if self._affordable() else "no_budget", "pairs": 0}}
        return _facts(pairs, look, outcome or "no_budget", attempts)

    def _affordable(self) -> int:
        cost = PAIR * self.evaluator.sample_cost
        return max(0, int((self.ledger.left - self.headroom) / cost + 1e-6)) if cost else max(stats.LOOKS) * 2

    async def _pairs(self, place: str, inputs: list[Input]) -> list[Pair]:
        samples = await self.evaluator.measure(place, [(body, entry) for body in self._versions for entry in inputs])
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
