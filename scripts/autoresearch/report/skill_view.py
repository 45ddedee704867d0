"""What the page shows of a run on a skill, beyond the changelog's own fields."""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from autoresearch.changelog import Changelog
from autoresearch.core.events import Json
from autoresearch.report.charts import COLORS, chart
from autoresearch.report.diffs import edit_diff
from autoresearch.stats.intervals import score_interval

MOST_INPUTS = 120
DECISIONS = ("kept", "on_trial", "reverted")


class Point(NamedTuple):
    spent: float
    score: float
    low: float
    high: float


@dataclass(frozen=True)
class Cell:
    """How many of an input's verdicts on one item (or theme) passed. `after` is None where only a baseline ran."""

    count: int
    before: int
    after: int | None

    @property
    def state(self) -> str:
        if self.after is not None and self.after != self.before:
            return "better" if self.after > self.before else "worse"
        return "pass" if self.before == self.count else "part" if self.before else "fail"


def view(log: Changelog) -> dict[str, Any]:
    test = log["confirmation"] if (log["confirmation"] or {}).get("pairs") else None
    inputs = _inputs(log, test)
    points = _points(log)
    edits = [entry | {"diff": edit_diff(entry["old_text"], entry["new_text"])} for entry in log["rounds"]]
    edits.sort(key=lambda entry: (DECISIONS.index(entry["decision"]), -_gain(entry) * (entry["decision"] == "kept")))
    ends = [abs(entry["effect"].get(end, 0)) for entry in edits if entry["effect"] for end in ("gain", "low", "high")]
    grid = _grid(log, inputs[:MOST_INPUTS])
    confirmed = test and test["outcome"] == "confirmed" and not log.get("undone")
    return {
        "tone": "good" if confirmed else "warn" if log["confirmation"] else "",
        "test": test,
        "chart": chart(partial(_draw, log, points, test)) if points else None,
        "edits": edits,
        "largest_effect": max([0.01, *ends]),
        "inputs": inputs[:MOST_INPUTS],
        "inputs_left_out": len(inputs[MOST_INPUTS:]),
        "grid": grid,
        "states": {cell.state for cells in grid.values() for cell in cells if cell},
        "rates": {row["id"]: row for row in (test or log.get("baseline") or {"items": []})["items"]},
        "questions": {item["id"]: item["question"] for item in log.get("items", [])},
    }


def _gain(entry: Json) -> float:
    return entry["effect"]["gain"] if entry["effect"] else 0


def _inputs(log: Changelog, test: Json | None) -> list[Json]:
    """The confirmation's pairs of outputs, or else the baseline's single ones."""
    if test:
        return test["inputs"]
    outputs = log["baseline"]["inputs"] if log.get("baseline") else []
    return [{"id": each["id"], "input": each["input"], "before": each, "after": None} for each in outputs]


def _grid(log: Changelog, inputs: list[Json]) -> dict[str, list[Cell | None]]:
    rows: dict[str, list[Cell | None]] = {item["id"]: [None] * len(inputs) for item in log.get("items", [])}
    for column, entry in enumerate(inputs):
        before, after = _passes(entry["before"]), entry["after"] and _passes(entry["after"])
        for group, passes in before.items():
            rows[group][column] = Cell(len(passes), sum(passes), sum(after[group]) if after else None)
    return {group: cells for group, cells in rows.items() if any(cells)}


def _passes(output: Json) -> dict[str, list[bool]]:
    groups: dict[str, list[bool]] = {}
    for verdict in output["items"]:
        groups.setdefault(verdict["group"], []).append(verdict["passed"])
    return groups


def _points(log: Changelog) -> list[Point]:
    """The score of the best version so far. The simple strategy measures it, and so has no interval of its own."""
    if not log.get("baseline"):
        return []
    if log["options"]["strategy"] == "pooled":
        return [Point(each["spent"], each["score"], each["low"], each["high"]) for each in log["estimates"]]
    return [
        Point(each["spent"], each["score"], *score_interval([entry["score"] for entry in each["inputs"]]))
        for each in [log["baseline"] | {"spent": 0}, *log["target_checks"]]
    ]


def _draw(log: Changelog, points: list[Point], test: Json | None, axes: Axes) -> None:
    spent, scores, lows, highs = map(list, zip(*points, strict=True))
    priced = log["spent"] > 0
    x, end = (spent, log["spent"]) if priced else (list(range(len(points))), len(points))
    axes.fill_between(x, lows, highs, color=COLORS["accent"], alpha=0.16, linewidth=0)
    axes.plot(x, scores, color=COLORS["accent"], linewidth=2, marker="o" if len(x) < 40 else "", markersize=4)
    axes.axhline(log["options"]["target_score"], color=COLORS["muted"], linewidth=1, linestyle=(0, (4, 4)))
    if test:
        before, after = log["initial_score"], log["final_score"]
        low, high = max(0, before + test["low"]), min(1, before + test["high"])
        color = COLORS["good" if test["outcome"] == "confirmed" else "warn"]
        axes.plot([end, end], [low, high], color=color, linewidth=2, marker="_", markersize=10)
        axes.plot(end, before, "o", markersize=8, color=COLORS["muted"], markerfacecolor=COLORS["card"])
        axes.plot(end, after, "D", markersize=8, color=color)
    axes.set(xlim=(-0.02 * end, 1.04 * end), ylim=(-0.04, 1.04), yticks=[0, 0.25, 0.5, 0.75, 1])
    ticks = "{x:g}" if not priced else "${x:g}" if end < 0.05 else "${x:.2f}"
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=not priced, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter(ticks))
