"""The original's and the result's samples on the same inputs, and what the changelog says of them."""

from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import NamedTuple

from autoresearch.core.events import Json
from autoresearch.skill.score.sampler import Sample, by_item
from autoresearch.skill.search.evidence import Evidence
from autoresearch.skill_executor import Output
from autoresearch.suite.inputs import Input


class Pair(NamedTuple):
    before: Sample
    after: Sample

    @property
    def input(self) -> Input:
        return self.before.input

    @property
    def difference(self) -> float:
        return round(score_of(self.after) - score_of(self.before), 9)

    @property
    def required_changes(self) -> list[tuple[str, int]]:
        """Each required item that went from failed to passed (1), or the other way (-1)."""
        old = {verdict.item.id: verdict.passed for verdict in self.before.verdicts}
        required = (new for new in self.after.verdicts if new.item.required)
        return [
            (new.item.group, 1 if new.passed else -1) for new in required if old.get(new.item.id) == (not new.passed)
        ]

    @property
    def required_falls(self) -> set[str]:
        return {item for item, change in self.required_changes if change < 0}

    def as_json(self, preferred: str | None = None) -> Json:
        about = {"id": self.input.id, "input": self.input.text, "model_written": self.input.model_written}
        return about | {"before": self.before.as_json(), "after": self.after.as_json(), "preferred": preferred}


def score_of(sample: Sample) -> float:
    return sample.score if sample.verdicts else 0.0


def _failed(sample: Sample) -> bool:
    """It is empty, or was refused by the model or by the judge."""
    return not sample.verdicts or not (sample.score or (sample.output.answer.strip() and not sample.output.refusal))


def unanswered(sample: Sample, cut_off_fails: bool) -> bool:
    return _failed(sample) or (cut_off_fails and sample.output.cut_off)


def required_failures(sample: Sample) -> set[str]:
    return {verdict.item.group for verdict in sample.verdicts if verdict.item.required and not verdict.passed}


def counted(pairs: Sequence[Pair], cut_off_fails: bool) -> Iterator[Pair]:
    """Where the original failed, a loss counts, and a gain only if it makes up for what failures have cost so far."""
    owed = 0.0
    for pair in pairs:
        if not unanswered(pair.before, cut_off_fails):
            owed += max(0, -pair.difference) * unanswered(pair.after, cut_off_fails)
            yield pair
        elif pair.difference and pair.difference <= round(owed, 9):
            owed -= pair.difference
            yield pair


def as_read(output: Output) -> str:
    """What a person would get: the answer, and the files that were made or deleted."""
    return "\n\n".join([output.answer, *output.changed_files()])


def refusal_of(sample: Sample) -> str | None:
    return sample.output.refusal or sample.judge_refusal


def refusals(pairs: Sequence[Pair]) -> list[Json]:
    return [
        {"id": pair.input.id, "version": version, "reason": reason}
        for pair in pairs
        for version, sample in pair._asdict().items()
        if (reason := refusal_of(sample))
    ]


def figures(evidence: Evidence, pairs: Sequence[Pair], preferred: dict[str, str]) -> Json:
    """`pairs` are this run's part of the evidence. `preferred` has the blind reader's choices, by input."""
    low, high = evidence.wager.interval(evidence.differences)
    own = sum(scores.own for scores in evidence.pairs)
    after = {item["id"]: item["score"] for item in by_item(pair.after for pair in pairs)}
    return {
        "pairs": len(evidence.pairs),
        "own": own,
        "own_gain": fmean(each.after - each.before for each in evidence.pairs if each.own) if own else None,
        "model_written": len(evidence.pairs) - own,
        "earlier_pairs": len(evidence.pairs) - len(pairs),
        "earlier_attempts": evidence.proposals - 1,
        "gain": fmean(evidence.differences),
        "low": low,
        "high": high,
        "items": [
            {"id": item["id"], "before": item["score"], "after": after[item["id"]]}
            for item in by_item(pair.before for pair in pairs)
            if item["id"] in after
        ],
        "inputs": [pair.as_json(preferred.get(pair.input.id)) for pair in pairs],
    }
