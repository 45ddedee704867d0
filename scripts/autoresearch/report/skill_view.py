"""What the page shows of a run on a skill, beyond the changelog's own fields."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from autoresearch import reporter
from autoresearch.changelog import Changelog
from autoresearch.core.events import Json
from autoresearch.core.review_events import HARMFUL
from autoresearch.report.charts import COLORS, chart
from autoresearch.report.diffs import edit_diff
from autoresearch.skill.review import facts, preferences
from autoresearch.skill.score.corrections import Correction, find
from autoresearch.skill.score.review_order import verdicts_to_review
from autoresearch.stats.intervals import score_interval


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


def view(log: Changelog, reviewing: bool) -> dict[str, Any]:
    """`log` is completed. A page that is served is for `reviewing`."""
    shared = reporter.skill_facts(log)
    test, points = shared["test"], _points(log)
    pairs, baseline = facts.worse_first(test) if test else [], facts.baseline_outputs(log)
    edits = [entry | {"diff": edit_diff(entry["old_text"], entry["new_text"])} for entry in log["rounds"]]
    ends = [abs(entry["effect"].get(end, 0)) for entry in edits if entry["effect"] for end in ("gain", "low", "high")]
    columns = pairs or [{"id": output["id"], "before": output, "after": None} for output in baseline]
    grid = _grid(columns)
    corrections = [Correction(**each) for each in log.get("corrections", [])]
    asking = reviewing and log["status"] != "running"  # new outputs would replace the question as it is read
    return shared | {
        "tone": _tone(log),
        "chart": chart(partial(_draw, log, points, test)) if points else None,
        "edits": edits,
        "kept": [entry for entry in edits if entry["decision"] == "kept"],
        "largest_effect": max([0.01, *ends]),
        "pairs": pairs,
        "baseline": baseline,
        "columns": columns,
        "grid": grid,
        "states": {cell.state for cells in grid.values() for cell in cells if cell},
        "reviewing": reviewing,
        "question": next(iter(verdicts_to_review(log, corrections, 1)), None) if asking else None,
        "blind_pairs": len(preferences.pairs_to_judge(test)) if reviewing and log.get("part") != "description" else 0,
        "correction_on": partial(find, corrections),
        "key_of": facts.key_of,
        "change": facts.change,
    }


def _tone(log: Changelog) -> str:
    if not log["confirmation"] or log["status"] != "finished" or log["dismissed"]:
        return ""
    outcome = log["confirmation"]["outcome"]
    if outcome in HARMFUL:
        return "bad"
    return "good" if outcome == "confirmed" and not (log["undone"] or log["applied_edits"]) else "warn"


def _grid(columns: list[Json]) -> dict[str, list[Cell | None]]:
    rows: dict[str, list[Cell | None]] = defaultdict(lambda: [None] * len(columns))
    for column, entry in enumerate(columns):
        before, after = _passes(entry["before"]), _passes(entry["after"]) if entry["after"] else {}
        for group, passes in before.items():
            rows[group][column] = Cell(len(passes), sum(passes), sum(after[group]) if group in after else None)
    return dict(rows)


def _passes(output: Json) -> dict[str, list[bool]]:
    groups: dict[str, list[bool]] = {}
    for verdict in output["items"]:
        groups.setdefault(verdict["group"], []).append(verdict["passed"])
    return groups


def _points(log: Changelog) -> list[Point]:
    """The score of the best version so far, from the baseline on. The pooled search estimates it, others measure it."""
    if not log.get("baseline"):
        return []
    start = _measured(log["baseline"] | {"spent": 0})
    if log["options"].get("strategy") == "pooled":
        return [start, *(Point(*(each[field] for field in Point._fields)) for each in log["estimates"][1:])]
    return [start, *map(_measured, log["target_checks"])]


def _measured(check: Json) -> Point:
    scores = [entry["score"] for entry in check["inputs"] if entry["score"] is not None]
    return Point(check["spent"], check["score"], *score_interval(scores))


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
