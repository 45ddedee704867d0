"""`autoresearch eval`."""

import sys
from json import dumps
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autoresearch.cli import eval_library
from autoresearch.config.options import EvalOptions
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line
from autoresearch.report.result_files import ResultFiles
from autoresearch.skill import evaluation
from autoresearch.skill.score import findings
from autoresearch.skill.score.scorecard import Evaluation, InputScore, ItemScore, Scored

MOST_ROWS = 40
MOST_FAILURES = 3


class EvalArguments(EvalOptions):
    skill: list[str] = []  # pyright: ignore[reportIncompatibleVariableOverride, reportGeneralTypeIssues]
    """The skill's name, or the path of its folder. Several, or a plugin's folder, give one table of them."""


def evaluate(
    arguments: Annotated[EvalArguments | None, Parameter(name="*")] = None,
    *,
    all: bool = False,
    html: Path | None = None,
    json: bool = False,
    markdown: Path | None = None,
    junit: Path | None = None,
) -> int:
    """Score a skill without changing it.

    Args:
        all: Score every skill, in one table with a next step for each.
        html: Where to save the table of several skills as a page.
        json: Print the result as JSON, with every output and verdict. The mean is `score`.
        markdown: Also write a summary for a pull request to this file.
        junit: Also write the result to this file as JUnit XML.
    """
    arguments = arguments or EvalArguments()
    given = arguments.model_dump(include=set(arguments.given))
    if eval_library.is_asked_for(arguments.skill, all, html):
        for_one = {name: path for name, path in (("markdown", markdown), ("junit", junit)) if path}
        return eval_library.show(given | for_one, html, json)
    given["skill"] = arguments.skill[0]
    files = ResultFiles(markdown, junit)
    files.begin(given["skill"], arguments.lang or "en")
    result = evaluation.evaluate(EvalOptions(**given), on_note=lambda line: print(one_line(line), file=sys.stderr))
    if json:
        print(dumps(result.summary))
    else:
        _show(result)
    files.write(result)
    return 0 if result.passed else 1


def _show(result: Evaluation) -> None:
    console = Console(highlight=False, markup=False, emoji=False, width=None if sys.stdout.isatty() else 120)
    console.print(_items(result))
    console.print(_inputs(result))
    for line in findings.remarks(result):
        console.print(line, style="yellow", soft_wrap=True)
    console.print("\n".join(["", *findings.scores(result)]), style="bold", soft_wrap=True)
    for rule in findings.exit_rules(result):
        console.print(rule.line, style="green" if rule.holds else "red", soft_wrap=True)


def _items(result: Evaluation) -> Table:
    others = {item.id: item for item in result.against.items} if result.against else {}
    table = _table(result, "eval_item_columns")
    for item in result.items:
        table.add_row(*_cells(result, item, others.get(item.id)), Text(findings.about(item, result.lang)))
    return table


def _inputs(result: Evaluation) -> Table:
    others = {entry.id: entry for entry in result.against.inputs} if result.against else {}
    table = _table(result, "eval_input_columns")
    for entry in sorted(result.inputs, key=lambda entry: entry.score)[:MOST_ROWS]:
        lines = findings.failures(entry)
        more = [f"+{len(lines) - MOST_FAILURES}"] if len(lines) > MOST_FAILURES else []
        table.add_row(*_cells(result, entry, others.get(entry.id)), Text("\n".join(lines[:MOST_FAILURES] + more)))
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


def _cells(result: Evaluation, row: ItemScore | InputScore, other: Scored | None) -> list[Text]:
    cells = [one_line(row.id), f"{row.score:.2f}", f"{row.low:.2f} ~ {row.high:.2f}"]
    return [Text(cell) for cell in cells + ([f"{other.score:.2f}" if other else ""] if result.against else [])]
