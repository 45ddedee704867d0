"""`autoresearch status` and `autoresearch stop`. They import no model, and so answer at once."""

import json as json_module
import time
from collections.abc import Iterator
from datetime import date
from pathlib import Path

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from autoresearch.capturing import records
from autoresearch.config import rules
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended import daily, runs

STYLES = {"running": "cyan", "dead": "red", "stopped": "yellow", "kept": "green", "on_trial": "cyan", "reverted": "dim"}
REFRESH_SECONDS = 0.5
WATCH_FRAME_LINES = 4


def status(which: str | None = None, *, watch: bool = False, json: bool = False) -> None:
    """List runs, with their progress and spend.

    Args:
        which: A skill, an experiment's tag, or a run's id. By default the newest run of each.
        watch: Fill the screen with the rounds of the run at work, or else of the newest, until Ctrl-C.
        json: Print the same as JSON.
    """
    console = Console(highlight=False)
    if watch:
        if json:
            raise AutoresearchError("--watch is for a terminal, and --json for a program. Give one of them.")
        _watch(console, which)
        return
    views, unreadable = runs.views(which)
    shown = {f"{view.log['skill_name']}: {view.log.get('error')}" for view in views}
    problems = unreadable + [problem for problem in records.problems() if problem not in shown]
    waiting, today = _waiting(views), daily.spent(date.today())
    try:
        limits = rules.load()
    except AutoresearchError as error:  # the hook fails on the same, and cannot say so
        limits, problems = rules.Rules(), [*problems, f"the settings: {error}"]
    if json:
        listed = {"runs": [view.summary() for view in views], "waiting": waiting, "problems": problems}
        print(json_module.dumps(listed | {"unattended_today": today._asdict()}))
        return
    if not console.is_terminal:
        console.width = 200
    console.print(_runs_table(views) if views else "No runs yet.")
    notes = [*_advice(views), *(f"Process {pid}: {work}." for pid, work in waiting.items())]
    if any(today):
        calls = f", {today.calls} of {limits.daily_calls} claude-code: calls" if today.calls else ""
        notes.append(f"Unattended today: ${today.dollars:.2f} of ${limits.daily_cost:g}{calls}.")
    for line in [*map(_cell, notes), *(_cell(f"Problem with {problem}", "red") for problem in problems)]:
        console.print(line, soft_wrap=True)


def stop(which: str | None = None, *, all: bool = False) -> None:
    """End a run cleanly. It can be resumed.

    Args:
        which: A skill, an experiment's tag, or a run's id. It may be left out when only one run is at work.
        all: End every run, and every unattended start that is waiting.
    """
    views = [view for view in runs.views(which)[0] if view.pid]
    if len(views) > 1 and not all:
        names = ", ".join(view.log["skill_name"] for view in views)
        raise AutoresearchError(f"Several runs are at work: {names}. Name one, or give --all.")
    waiting = list(_waiting(views)) if not which and (all or not views) else []
    runs.end([view.pid for view in views if view.pid] + waiting)
    for view in views:
        print(f"Stopped run {view.folder.name} of {view.log['skill_name']}. --resume goes on with it.")
    if waiting:
        print(f"Ended unattended starts: {len(waiting)}.")
    elif not views:
        print("No run is at work.")


def _waiting(views: list[runs.RunView]) -> dict[int, str]:
    return {pid: work for pid, work in processes.announced().items() if pid not in {view.pid for view in views}}


def _cell(value: object, style: str = "") -> Text:
    """As text, on one line: neither Rich's markup nor a terminal's control characters take effect."""
    return Text("".join(filter(str.isprintable, " ".join(str(value).split()))), style)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}" if 0.1 <= abs(value) <= 1 else f"{value:.4g}"


def _runs_table(views: list[runs.RunView]) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for name in ("Name", "Run", "State", "Kept", "Best", "Spent", "Progress"):
        table.add_column(name, no_wrap=name not in ("Name", "Progress"), overflow="fold")
    for view in views:
        log = view.log
        stage = {"finished": log.get("outcome") or log["stop_reason"], "stopped": log["stop_reason"]}
        table.add_row(
            _cell(log["skill_name"]),
            _cell(view.folder.name),
            _cell(view.state, STYLES.get(view.state, "")),
            f"{log['kept']}/{log['total_rounds']}",
            _number(view.best),
            f"${log['spent']:.2f}",
            _cell(str(stage.get(view.state) or view.progress.phase).replace("_", " ")),
        )
    return table


def _advice(views: list[runs.RunView]) -> Iterator[str]:
    newest: dict[Path, runs.RunView] = {view.folder.parent: view for view in views}
    for view in newest.values():
        name = view.log["skill_name"]
        if view.state == "dead":
            yield f"{name}: its process is gone. --resume goes on with the run."
        elif view.state == "stopped":
            yield f"{name}: {view.log['error']}" + " --resume goes on with the run." * view.resumable
        elif view.log.get("outcome") == "proposed" and view.log.get("next_command"):
            yield f"{name}: a proposal is waiting. {view.log['next_command']}"


def _watch(console: Console, which: str | None) -> None:
    from rich.live import Live

    def chosen() -> runs.RunView:
        views = runs.views(which)[0]
        if not views:
            raise AutoresearchError("There is no run to watch. Start one with `autoresearch run`.")
        return max(views, key=lambda view: (bool(view.pid), view.folder.name))

    view = chosen()
    if not console.is_terminal:
        console.print(_screen(view, None))
        return
    with Live(console=console, screen=True, auto_refresh=False) as live:
        while True:
            live.update(_screen(view, console.height - WATCH_FRAME_LINES), refresh=True)
            time.sleep(REFRESH_SECONDS)
            view = runs.view(view.folder) if view.pid else chosen()


def _screen(view: runs.RunView, room: int | None) -> RenderableType:
    """The newest rounds that fit in `room` lines."""
    log = view.log
    counts = f"{log['total_rounds']} runs | {log['kept']} kept | best {_number(view.best)} | ${log['spent']:.2f}"
    summary = _cell(f"{log['skill_name']}: {counts} | {view.progress.phase if view.pid else view.state}", "bold")
    summary.no_wrap, summary.overflow = True, "ellipsis"
    table = Table(box=None, pad_edge=False, expand=True)
    for name in ("Round", "Verdict", "Score" if log["kind"] == "skill" else "Metric", "Reason", "Edit"):
        table.add_column(
            name, no_wrap=True, ratio=1 if name == "Edit" else None, max_width=None if name == "Edit" else 20
        )
    for entry in log["rounds"][-max(room, 1) if room is not None else None :]:
        decision, reason = (str(entry[field]).replace("_", " ") for field in ("decision", "reason"))
        score = _number(entry.get("score_after", entry.get("metric")))
        cells = (entry["round_num"], decision, score, reason, entry["mutation_description"])
        table.add_row(*map(_cell, cells), style=STYLES.get(entry["decision"], "yellow"))
    return Group(summary, "", table)
