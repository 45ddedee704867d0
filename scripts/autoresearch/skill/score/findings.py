"""An evaluation in words, for the terminal and for a pull request."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from autoresearch.core.phrases import say
from autoresearch.core.text import one_line
from autoresearch.skill.against import NO_SKILL
from autoresearch.skill.score.scorecard import Evaluation, InputScore, ItemScore

MOST_REFUSALS = 10


class ExitRule(NamedTuple):
    """One thing that the exit status depends on, named by its option."""

    option: str
    holds: bool
    line: str


def about(item: ItemScore, lang: str) -> str:
    return one_line(item.questions[0]) if len(item.questions) == 1 else say(lang, "criteria", count=len(item.questions))


def failures(entry: InputScore) -> list[str]:
    """A line for each item that failed on the input."""
    failed = {item["id"]: item for output in entry.outputs for item in output["items"] if not item["passed"]}
    # An input's own criterion has no id that a reader would know.
    return [
        one_line(f"{item['id' if item['id'] == item['group'] else 'question']}: {item['feedback']}")
        for item in failed.values()
    ]


def scores(result: Evaluation) -> Iterator[str]:
    t = partial(say, result.lang)
    yield t("eval_score", result=result, count=len(result.inputs))
    if other := result.against:
        name = t("no_skill") if other.name == NO_SKILL else one_line(other.name)
        again = t("eval_extra_pairs", pairs=other.extra_pairs) if other.extra_pairs else ""
        yield t("eval_against", name=name, other=other, again=again, verdict=t(f"eval_{other.verdict}"))
    if result.new_skill:
        yield t("eval_new_skill")


def exit_rules(result: Evaluation) -> Iterator[ExitRule]:
    t = partial(say, result.lang)
    if result.min_score is not None:
        meets = result.meets_min_score
        yield ExitRule("--min-score", meets, t("eval_meets" if meets else "eval_below", result=result))
    if result.fail_if_worse and (other := result.against):
        lines = [t("eval_gate_worse")] if other.verdict == "worse" else []
        if other.required_worse:
            lines.append(t("eval_gate_required", items=one_line(", ".join(other.required_worse))))
        yield ExitRule("--fail-if-worse", not lines, " ".join(lines) or t("eval_gate_passed"))


def remarks(result: Evaluation) -> Iterator[str]:
    """On the checklist, the judge and the outputs."""
    t = partial(say, result.lang)
    unsteady = [f"{each.id} ({each.changed}/{each.verdicts})" for each in result.judge_disagrees]
    for key, names in (("always_pass", result.always_pass), ("never_pass", result.never_pass), ("unsteady", unsteady)):
        if names:
            yield t(f"eval_{key}", items=one_line(", ".join(names)))
    if result.rejudged and not unsteady:
        yield t("eval_steady", count=result.rejudged)
    for row in result.judge_agreement:
        guidance = "" if row["agreed_guided"] is None else t(f"eval_{'' if row['guided'] else 'not_'}guided", **row)
        yield one_line(f"{t('eval_agreement', **row)} {guidance}")
    yield from (t("eval_not_measurable", question=one_line(question)) for question in result.not_measurable)
    yield from (one_line(t(f"eval_refused_by_{row['by']}", **row)) for row in result.refused[:MOST_REFUSALS])
    if len(result.refused) > MOST_REFUSALS:
        yield t("eval_more_refusals", count=len(result.refused) - MOST_REFUSALS)
    if result.cut_off:
        yield t("eval_cut_off", count=result.cut_off, outputs=result.outputs)
    if result.reused:
        yield t("eval_reused", count=result.reused, outputs=result.outputs)
