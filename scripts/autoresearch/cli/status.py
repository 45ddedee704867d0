"""`autoresearch status` and `autoresearch stop`. They answer at once: only cancelling a batch imports a model."""

import json as json_module
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from functools import partial
from pathlib import Path
from typing import Literal

from rich.console import Console, Group, RenderableType
from rich.table import Table
from rich.text import Text

from autoresearch.capturing import records
from autoresearch.cli.terms import term, verdict_reason
from autoresearch.config import rules, settings
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.models.batch_file import Batch, open_batches
from autoresearch.unattended import daily, next_steps, runs, stop_reasons
from autoresearch.unattended.install import hook_health

STYLES = {"running": "cyan", "dead": "red", "stopped": "yellow", "kept": "green", "on_trial": "cyan", "reverted": "dim"}
REVIEWS = {"dismissed": "rejected", "undone": "undone", "applied": "applied"}
"""Fields of a changelog that say what has become of its proposal since the run."""
REFRESH_SECONDS = 0.5
WATCH_FRAME_LINES = 4
Language = Literal["ko", "en"]


def status(which: str | None = None, *, watch: bool = False, json: bool = False, lang: Language | None = None) -> None:
    """List runs, with their progress and spend.

    Args:
        which: A skill, an experiment's tag, or a run's id. By default the newest run of each.
        watch: Fill the screen with the rounds of the run at work, or else of the newest, until Ctrl-C.
        json: Print the same as JSON.
        lang: The language to answer in. By default that of the settings, or English.
    """
    console, lang = Console(highlight=False), lang or _saved_language()
    if watch:
        if json:
            raise AutoresearchError("--watch is for a terminal, and --json for a program. Give one of them.")
        _watch(console, which, lang)
        return
    views, unreadable = runs.views(which)
    shown = {f"{view.log['skill_name']}: {view.log.get('error')}" for view in views}
    problems = unreadable + [problem for problem in records.problems() if problem not in shown]
    if program := hook_health.missing_program():
        problems.append(say(lang, "status_hook_gone", path=program))
    queue = [
        Path(folder).name for folder, record in records.load().items() if record.get("paused") and Path(folder).exists()
    ]
    waiting, today = _waiting(views, lang), daily.spent(date.today())
    try:
        limits = rules.load()
    except AutoresearchError as error:  # the hook fails on the same, and cannot say so
        limits, problems = rules.Rules(), [*problems, say(lang, "status_settings", error=error)]
    if json:
        listed = {"runs": [view.summary() for view in views], "waiting": waiting, "problems": problems}
        print(json_module.dumps(listed | {"waiting_skills": queue, "unattended_today": today._asdict()}))
        return
    if not console.is_terminal:
        console.width = 200
    t = partial(say, lang)
    console.print(_runs_table(views, lang) if views else t("status_no_runs"))
    notes = [*_advice(views, lang), *(t("status_process", pid=pid, work=work) for pid, work in waiting.items())]
    for folder, name in runs.left_by_commands(which).items():
        notes.append(f"{name}: {_about_batches(lang, 'batch_left_by_command', open_batches(folder))}")
    notes += [t("status_queue", names=", ".join(queue))] if queue else []
    if any(today):
        calls = t("status_today_calls", calls=today.calls, limit=limits.daily_calls) if today.calls else ""
        notes.append(t("status_today", spent=today.dollars, limit=limits.daily_cost, calls=calls))
    for line in [*map(_cell, notes), *(_cell(t("status_problem", problem=problem), "red") for problem in problems)]:
        console.print(line, soft_wrap=True)


def stop(which: str | None = None, *, all: bool = False, lang: Language | None = None) -> None:
    """End a run cleanly. It can be resumed.

    Args:
        which: A skill, an experiment's tag, or a run's id. It may be left out when only one run is at work.
        all: End every run, and every unattended start that is waiting.
        lang: The language to answer in. By default that of the settings, or English.
    """
    lang = lang or _saved_language()
    found = runs.views(which)[0]
    views = [view for view in found if view.pid]
    if len(views) > 1 and not all:
        names = ", ".join(view.log["skill_name"] for view in views)
        raise AutoresearchError(f"Several runs are at work: {names}. Name one, or give --all.")
    waiting = list(_waiting(views, lang)) if not which and (all or not views) else []
    runs.end([view.pid for view in views if view.pid] + waiting)
    for view in views:
        print(say(lang, "stop_done", run=view.folder.name, name=view.log["skill_name"]))
    if waiting:
        print(say(lang, "stop_starts_ended", count=len(waiting)))
    left = runs.left_by_runs(found) | runs.left_by_commands(which) if which or all or not views else {}
    cancelled = [_cancel_batches(folder, name, lang) for folder, name in left.items()]
    if not (views or waiting or any(cancelled)):
        print(say(lang, "stop_nothing"))


def _cancel_batches(folder: Path, name: str, lang: str) -> bool:
    """Those of a process that has died. Returns whether there were any."""
    import asyncio

    from autoresearch.models.batching import cancel_left

    batches = [batch for batch in open_batches(folder) if not batch.cancelled]
    asyncio.run(cancel_left(folder))
    for batch in batches:
        print(f"{name}: {_about_batches(lang, 'batch_cancelled' if batch.id else 'batch_without_id', [batch])}")
    return bool(batches)


def _saved_language() -> Language:
    with suppress(AutoresearchError):  # `status` lists that among the problems
        return "ko" if settings.load().get("lang") == "ko" else "en"
    return "en"


def _waiting(views: list[runs.RunView], lang: str) -> dict[int, str]:
    """The processes of ours that have no run of their own, and what each is for."""
    others = {pid: work for pid, work in processes.announced().items() if pid not in {view.pid for view in views}}
    return {pid: term(lang, work, ("status_work_",)) for pid, work in others.items()}


def _cell(value: object, style: str = "") -> Text:
    """As text, on one line: neither Rich's markup nor a terminal's control characters take effect."""
    return Text("".join(filter(str.isprintable, " ".join(str(value).split()))), style)


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:.2f}" if 0.1 <= abs(value) <= 1 else f"{value:.4g}"


def _runs_table(views: list[runs.RunView], lang: str) -> Table:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    names = say(lang, "status_columns").split(" | ")
    for name in names:
        table.add_column(name, no_wrap=name not in (names[0], names[-1]), overflow="fold")
    for view in views:
        log = view.log
        table.add_row(
            _cell(log["skill_name"]),
            _cell(view.folder.name),
            _cell(term(lang, view.state), STYLES.get(view.state, "")),
            f"{log['kept']}/{log['total_rounds']}",
            _number(view.best),
            f"${view.spent:.2f}",
            _cell(term(lang, _stage(view))),
        )
    return table


def _stage(view: runs.RunView) -> str:
    log = view.log
    if view.state == "finished":
        reviewed = (name for field, name in REVIEWS.items() if log.get(field))
        return next(reviewed, None) or log.get("outcome") or log["stop_reason"]
    return log["stop_reason"] if view.state == "stopped" else "batch" if view.batches else view.progress.phase


def _advice(views: list[runs.RunView], lang: str) -> Iterator[str]:
    for view in {view.folder.parent: view for view in views}.values():  # the newest of each
        log, parts = view.log, []
        if view.state == "dead":
            parts = [say(lang, "status_gone")]
        elif view.state == "stopped":
            parts = [stop_reasons.explained(lang, log["stop_reason"], log["error"])]
        elif view.state == "finished" and log["kind"] == "skill" and log.get("next_command"):
            parts = next_steps.after_run(log, view.folder, lang)
        # The message of a cap that was too small says with what cap to resume.
        if view.resumable and log["stop_reason"] != "cap_too_small":
            parts = [f"{parts[0]} {say(lang, 'status_resumable')}"]
        if batches := view.batches:
            parts.append(_about_batches(lang, "status_batch" if view.pid else "status_batch_uncollected", batches))
        yield from (f"{log['skill_name']}: {part}" for part in parts)


def _about_batches(lang: str, key: str, batches: list[Batch]) -> str:
    calls, minutes = sum(len(batch.calls) for batch in batches), max(batch.minutes for batch in batches)
    return say(lang, key, calls=calls, minutes=minutes)


def _watch(console: Console, which: str | None, lang: str) -> None:
    from rich.live import Live

    def chosen() -> runs.RunView:
        views = runs.views(which)[0]
        if not views:
            raise AutoresearchError("There is no run to watch. Start one with `autoresearch run`.")
        return max(views, key=lambda view: (bool(view.pid), view.folder.name))

    view = chosen()
    if not console.is_terminal:
        console.print(_screen(view, None, lang))
        return
    with Live(console=console, screen=True, auto_refresh=False) as live:
        while True:
            live.update(_screen(view, console.height - WATCH_FRAME_LINES, lang), refresh=True)
            time.sleep(REFRESH_SECONDS)
            view = runs.view(view.folder) if view.pid else chosen()


def _screen(view: runs.RunView, room: int | None, lang: str) -> RenderableType:
    """The newest rounds that fit in `room` lines."""
    log = view.log
    counts = say(
        lang, "status_counts", rounds=log["total_rounds"], kept=log["kept"], best=_number(view.best), spent=view.spent
    )
    summary = _cell(f"{log['skill_name']}: {counts} | {term(lang, _stage(view) if view.pid else view.state)}", "bold")
    summary.no_wrap, summary.overflow = True, "ellipsis"
    table = Table(box=None, pad_edge=False, expand=True)
    *names, edit = say(lang, f"status_{log['kind']}_columns").split(" | ")
    for name in names:
        table.add_column(name, no_wrap=True, max_width=20)
    table.add_column(edit, no_wrap=True, ratio=1)
    for entry in log["rounds"][-max(room, 1) if room is not None else None :]:
        decision, reason = term(lang, entry["decision"]), verdict_reason(lang, entry["reason"], log["kind"] == "metric")
        score = _number(entry.get("score_after", entry.get("metric")))
        cells = (entry["round_num"], decision, score, reason, entry["mutation_description"])
        table.add_row(*map(_cell, cells), style=STYLES.get(entry["decision"], "yellow"))
    return Group(summary, "", table)
