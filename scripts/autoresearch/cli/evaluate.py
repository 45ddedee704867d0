"""`autoresearch eval`."""

import sys
from collections.abc import Iterator
from functools import partial
from json import dumps
from typing import Annotated

from cyclopts import Parameter
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autoresearch.config.options import EvalOptions
from autoresearch.core.templating import say
from autoresearch.core.text import one_line
from autoresearch.skill import evaluation
from autoresearch.skill.against import NO_SKILL
from autoresearch.skill.score.scorecard import Evaluation, InputScore, ItemScore, Scored

MOST_ROWS = 40
MOST_FAILURES = 3


def evaluate(options: Annotated[EvalOptions, Parameter(name="*")], *, json: bool = False) -> int:
    """Score a skill without changing it.

    Args:
        json: Print the result as JSON, with every output and verdict. The mean is `score`.
    """
    result = evaluation.evaluate(options, on_note=lambda line: print(one_line(line), file=sys.stderr))
    if json:
        print(dumps(result.summary))
    else:
        console = Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 120)
        console.print(_items(result))
        console.print(_inputs(result))
        for line, style in _findings(result):
            console.print(line, style=style, soft_wrap=True)
    return 0 if result.passed else 1


def _items(result: Evaluation) -> Table:
    def about(item: ItemScore) -> str:
        return (
            item.questions[0] if len(item.questions) == 1 else say(result.lang, "criteria", count=len(item.questions))
        )

    others = {item.id: item for item in result.against.items} if result.against else {}
    table = _table(result, "eval_item_columns")
    for item in result.items:
        table.add_row(*_cells(item, others.get(item.id)), Text(one_line(about(item))))
    return table


def _inputs(result: Evaluation) -> Table:
    others = {entry.id: entry for entry in result.against.inputs} if result.against else {}
    table = _table(result, "eval_input_columns")
    for entry in sorted(result.inputs, key=lambda entry: entry.score)[:MOST_ROWS]:
        failed = {item["id"]: item for output in entry.outputs for item in output["items"] if not item["passed"]}
        # An input's own criterion has no id that a reader would know.
        lines = [
            one_line(f"{item['id' if item['id'] == item['group'] else 'question']}: {item['feedback']}")
            for item in failed.values()
        ]
        more = [f"+{len(lines) - MOST_FAILURES}"] if len(lines) > MOST_FAILURES else []
        table.add_row(*_cells(entry, others.get(entry.id)), Text("\n".join(lines[:MOST_FAILURES] + more)))
    if len(result.inputs) > MOST_ROWS:
        table.caption = say(result.lang, "eval_lowest_only", shown=MOST_ROWS, count=len(result.inputs))
    return table


def _table(result: Evaluation, columns: str) -> Table:
    first, score, interval, other, last = say(result.lang, columns).split(" | ")
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    table.add_column(first, overflow="fold", max_width=28)
    for name in (score, interval, other) if result.against else (score, interval):
        table.add_column(name, justify="right", no_wrap=True)
    table.add_column(last, overflow="fold")
    return table


def _cells(row: ItemScore | InputScore, other: Scored | None) -> list[Text]:
    cells = [one_line(row.id), f"{row.score:.2f}", f"{row.low:.2f} ~ {row.high:.2f}"]
    return [Text(cell) for cell in cells + ([f"{other.score:.2f}"] if other else [])]


def _findings(result: Evaluation) -> Iterator[tuple[str, str]]:
    t = partial(say, result.lang)
    unsteady = [f"{each.id} ({each.changed}/{each.verdicts})" for each in result.judge_disagrees]
    for key, names in (("always_pass", result.always_pass), ("never_pass", result.never_pass), ("unsteady", unsteady)):
        if names:
            yield t(f"eval_{key}", items=one_line(", ".join(names))), "yellow"
    if result.rejudged and not unsteady:
        yield t("eval_steady", count=result.rejudged), ""
    if result.not_measurable:
        yield t("not_measurable_list"), "yellow"
        yield from ((f"  - {one_line(criterion)}", "") for criterion in result.not_measurable)
    if result.cut_off:
        outputs = sum(len(entry.outputs) for entry in result.inputs) * (2 if result.against else 1)
        yield t("cut_off", count=result.cut_off, outputs=outputs), "yellow"
    yield "\n" + t("eval_score", result=result, count=len(result.inputs)), "bold"
    if other := result.against:
        name = t("no_skill") if other.name == NO_SKILL else one_line(other.name)
        yield t("eval_against", name=name, other=other, verdict=t(f"eval_{other.verdict}")), "bold"
    if result.min_score is not None:
        yield t("eval_meets" if result.passed else "eval_below", result=result), "green" if result.passed else "red"
