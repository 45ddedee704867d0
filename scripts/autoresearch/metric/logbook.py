"""Between the journal's rounds and the iterations of pi's log, which spans all of an experiment's runs."""

from pathlib import Path

from autoresearch.core.events import Json
from autoresearch.core.files import run_folders
from autoresearch.core.journal import read_events
from autoresearch.core.metric_events import MetricRound
from autoresearch.metric.measure.benchmark import Measurement
from autoresearch.metric.pi.history import History, Iteration

LOGGED = ("reason", "detail", "gain", "guard", "move", "move_reason", "files", "tree", "metrics", "log")
REASONS_OF_PI = {"keep": "better", "discard": "no_gain", "crash": "failed", "checks_failed": "checks_failed"}


def add_round(history: History, entry: MetricRound) -> None:
    history.add(
        entry.status,
        entry.metric,
        commit=entry.commit[:12],
        description=entry.mutation_description,
        asi={"hypothesis": entry.hypothesis},
        wall_seconds=entry.seconds,
        **{name: getattr(entry, name) for name in LOGGED},
    )


def add_baseline(history: History, value: float, commit: str, first: Measurement | None, checked: bool) -> None:
    fields: Json = {"commit": commit[:12], "description": "baseline", "move": "baseline"}
    if first:
        fields |= {"metrics": first.others, "log": str(first.execution.log), "wall_seconds": first.execution.seconds}
    history.add("keep", value, guard="pass" if first and checked else "na", **fields)


def earlier_rounds(history: History, home: Path) -> list[Json]:
    """The history as rows of a changelog. An earlier run's journal has more on an iteration than the log has."""
    if len(history.entries) < 2:
        return []
    events = (event for folder in run_folders(home) for event in read_events(folder))
    journalled = {(e.round_num, e.commit[:12]): e.fields() for e in events if isinstance(e, MetricRound)}
    rows, level = [], history.baseline
    for number, entry in enumerate(history.entries[1:], 1):
        rows.append(journalled.get((number, entry.commit)) or _row(number, entry, level, history.sign))
        level = entry.value if entry.result == "keep" and entry.value is not None else level
    return rows


def _row(number: int, entry: Iteration, level: float | None, sign: int) -> Json:
    return {
        "round_num": number,
        "mutation_description": entry.description,
        "hypothesis": str((entry.asi or {}).get("hypothesis", "")),
        "decision": "kept" if entry.result == "keep" else "reverted",
        "status": entry.result,
        "reason": entry.reason or REASONS_OF_PI.get(entry.result, "no_change"),
        "detail": entry.detail,
        "move": entry.move,
        "metric": entry.value,
        "metrics": {name: value for name, value in (entry.metrics or {}).items() if isinstance(value, int | float)},
        "score_before": level,
        "gain": None if entry.value is None or level is None else (entry.value - level) * sign,
        "commit": entry.commit,
        "diff": "",
    }
