"""`autoresearch eval` on several skills."""

import sys
from json import dumps
from pathlib import Path
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from autoresearch.config.options.layers import flag
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line
from autoresearch.library import display, shelf
from autoresearch.library.members import skills_below
from autoresearch.library.rows import LibraryEvaluation
from autoresearch.library.survey import evaluate_all
from autoresearch.report.saving_pages import check_page_path, save_page

FOR_ONE_SKILL = {"checklist", "test_input", "test_inputs_file"}
COLOURS = {"good": "green", "bad": "red", "": ""}
PIPE_WIDTH = 400


def is_asked_for(names: list[str], every: bool, html: Path | None) -> bool:
    """Whether the command is for the table of a library, as against the details of one skill."""
    if every == bool(names):
        raise AutoresearchError("Name one skill, several, or a plugin's folder; or give --all.")
    return every or len(names) > 1 or bool(html or skills_below(names[0]))


def show(given: dict[str, Any], html: Path | None, json: bool) -> int:
    """`given` are the options that the user typed. Returns the exit status."""
    if clash := sorted(given.keys() - (LibraryOptions.model_fields.keys() - FOR_ONE_SKILL)):
        raise AutoresearchError(f"{flag(clash[0])} is for one skill at a time. Leave it out, or name only one skill.")
    options = LibraryOptions(**{"skills" if name == "skill" else name: value for name, value in given.items()})
    if html:
        check_page_path(html.expanduser())
    result = evaluate_all(options, on_note=lambda line: print(one_line(line), file=sys.stderr))
    path = html or shelf.make_home() / "library.html"
    save_page(path, display.page(result))
    if json:
        print(dumps(result.summary | {"page": str(path)}))
    else:
        _print(result, path)
    return int(bool(result.stopped or any(row.error for row in result.skills)))


def _print(result: LibraryEvaluation, page: Path) -> None:
    console = Console(highlight=False, width=None if sys.stdout.isatty() else PIPE_WIDTH)
    console.print(_table(result))
    # Commands stand below the table, where a narrow terminal does not fold them.
    steps: dict[str, dict[str, None]] = {}
    for row in result.skills:
        if (step := row.next_step) and step.command:
            steps.setdefault(step.text, {})[step.command] = None
    lines = [(line, "dim") for line in display.footnotes(result)]
    for text, commands in steps.items():
        lines += [("", ""), (text, "bold"), *((f"  {command}", "") for command in commands)]
    lines += [("", ""), (display.headline(result), "bold"), *[(result.stopped or "", "yellow")] * bool(result.stopped)]
    for line, style in [*lines, (say(result.lang, "library_page", path=page), "")]:
        console.print(Text("".join(filter(str.isprintable, line)), style), soft_wrap=True)


def _table(result: LibraryEvaluation) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    first, *middle, last = display.columns(result.lang)
    table.add_column(first, overflow="fold")
    for name in middle:
        table.add_column(name, justify="right", overflow="fold")
    table.add_column(last, overflow="fold")
    for row in result.skills:
        score, gain, *rest = display.figures(row)
        interval = f" ({gain.detail.replace(' ', '')})" if gain.detail else ""
        cells = [
            Text(score.value),
            Text.assemble((gain.value, COLOURS[gain.tone]), (interval, "dim")),
        ]
        step = say(result.lang, f"library_short_{row.next_step.step}") if row.next_step else ""
        table.add_row(Text(one_line(row.skill_name)), *cells, *(each.value for each in rest), step)
    return table
