"""What `eval` found: scores by item and by input, with their 95% intervals."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from statistics import fmean
from typing import Literal

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.judge import Verdict
from autoresearch.skill.score.sampler import Sample, by_item, scored
from autoresearch.stats.intervals import difference_interval, score_interval


@dataclass(frozen=True)
class Scored:
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class ItemScore(Scored):
    """An item of the checklist, or a theme of the inputs' own criteria."""

    id: str
    questions: list[str]
    verdicts: int


@dataclass(frozen=True)
class InputScore(Scored):
    id: str
    text: str
    outputs: list[Json]
    """Each has the output, its score, and every verdict with its reason."""


@dataclass(frozen=True)
class Scorecard(Scored):
    items: list[ItemScore]
    inputs: list[InputScore]


@dataclass(frozen=True)
class Comparison(Scorecard):
    """The other version's scores, and how far the skill lies above them on the same inputs."""

    name: str
    gain: float
    gain_low: float
    gain_high: float
    verdict: Literal["better", "worse", "unclear"]
    required_worse: list[str] = field(default_factory=list)
    """Required items that measurably fell. Looked for only with `fail_if_worse`."""
    extra_pairs: int = 0
    """How many more pairs of outputs it took to tell a loss from chance."""


@dataclass(frozen=True)
class Disagreement:
    """Of `verdicts` on this item that were asked for twice, `changed` came back the other way."""

    id: str
    changed: int
    verdicts: int


@dataclass(frozen=True)
class Evaluation(Scorecard):
    skill_name: str
    lang: str
    against: Comparison | None
    min_score: float | None
    passed: bool
    """False if the score is below `min_score`, or if `fail_if_worse` found a loss."""
    fail_if_worse: bool
    new_skill: bool
    """The revision to compare with does not have this skill."""
    always_pass: list[str]
    never_pass: list[str]
    judge_disagrees: list[Disagreement]
    rejudged: int
    """How many outputs were judged twice."""
    not_measurable: list[str]
    judge_agreement: list[Json]
    """With the user's corrections, by item."""
    refused: list[Json]
    """Each has an input's `id`, `by` ("model" or "judge") and the `reason`."""
    outputs: int
    reused: int
    """How many of the `outputs` came from the store."""
    cut_off: int
    notes: list[str]
    spent: float
    """US dollars."""
    cost: dict[str, Json]

    @property
    def meets_min_score(self) -> bool:
        return meets(self.score, self.min_score)

    @property
    def summary(self) -> Json:
        """What `--json` prints."""
        return asdict(self)


def meets(score: float, min_score: float | None) -> bool:
    return score >= (min_score or 0) - 1e-9


def scorecard(samples: Sequence[Sample]) -> Scorecard:
    """Outputs for one input go together, so an interval counts inputs, and repeats do not narrow it falsely."""
    by_input: dict[str, list[Sample]] = defaultdict(list)
    questions: dict[str, list[str]] = defaultdict(list)
    for sample in scored(samples, at_least_one=True):
        by_input[sample.input.id].append(sample)
        for verdict in sample.verdicts:
            questions[verdict.item.group].append(verdict.item.question)
    rates: dict[str, list[float]] = defaultdict(list)
    for row in (row for group in by_input.values() for row in by_item(group)):
        rates[row["id"]].append(row["score"])
    items = [
        ItemScore(*_scored(rates[name]), name, list(dict.fromkeys(asked)), len(asked))
        for name, asked in questions.items()
    ]
    inputs = [
        InputScore(
            *_scored([each.score for each in group]), name, group[0].input.text, [each.as_json() for each in group]
        )
        for name, group in by_input.items()
    ]
    return Scorecard(*_scored([entry.score for entry in inputs]), items, inputs)


def compare(own: Scorecard, other: Scorecard, name: str) -> Comparison:
    theirs = {entry.id: entry.score for entry in other.inputs}
    differences = [entry.score - theirs[entry.id] for entry in own.inputs if entry.id in theirs]
    if not differences:
        raise RunStopped("On every input the judge refused one of the two outputs. Choose another --model-judge.")
    low, high = difference_interval(differences)
    verdict = "better" if low > 0 else "worse" if high < 0 else "unclear"
    return Comparison(**vars(other), name=name, gain=fmean(differences), gain_low=low, gain_high=high, verdict=verdict)


def refusals(samples: Sequence[Sample]) -> list[Json]:
    reasons = {(each.input.id, "model"): each.output.refusal for each in samples if each.output.refusal}
    reasons |= {(each.input.id, "judge"): each.judge_refusal for each in samples if each.judge_refusal}
    return [{"id": name, "by": by, "reason": reason} for (name, by), reason in reasons.items()]


def constant_items(card: Scorecard, score: float) -> list[str]:
    """The items that came out this way every time, and more than once."""
    return [item.id for item in card.items if item.score == score and item.verdicts > 1]


def disagreements(pairs: Sequence[tuple[Verdict, Verdict]]) -> list[Disagreement]:
    asked = Counter(first.item.group for first, _ in pairs)
    changed = Counter(first.item.group for first, second in pairs if first.passed != second.passed)
    return [Disagreement(name, count, asked[name]) for name, count in changed.most_common()]


def _scored(scores: list[float]) -> tuple[float, float, float]:
    return fmean(scores), *score_interval(scores)
