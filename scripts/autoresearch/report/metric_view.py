"""What the page shows of a run on a metric, beyond the changelog's own fields."""

from collections import Counter
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from autoresearch.changelog import Changelog
from autoresearch.core.text import one_line
from autoresearch.report.charts import COLORS, chart

# Each status has a shape as well as a colour: its marker, its edge and its fill.
MARKS = {
    "discard": ("o", "muted", "card"),
    "no-op": ("s", "muted", "muted"),
    "blocked": ("v", "muted", "muted"),
    "checks_failed": ("D", "warn", "warn"),
    "crash": ("X", "bad", "bad"),
    "keep": ("o", "good", "good"),
}
LOGARITHMIC_FROM = 30


def number(value: float | None, signed: bool = False) -> str:
    """Five digits, or all those before the point."""
    if value is None:
        return "–"
    return format(value, "+" * signed + (",.0f" if 1e5 <= abs(value) < 1e15 else ",.5g"))


def view(log: Changelog) -> dict[str, Any]:
    rounds = log.get("earlier_rounds", []) + log["rounds"]
    hints = {_link(entry): f"{entry['round_num']}: {_about(entry)}" for entry in rounds}
    kept = [entry for entry in rounds if entry["status"] == "keep"]
    levels = [log["initial_score"], *(entry["metric"] for entry in kept if entry["metric"] is not None)]
    counts = Counter(entry["status"] for entry in rounds)
    tests = [test for test in (log.get("fresh"), log.get("holdout")) if test]
    shown = all((test["gain"] if test["low"] is None else test["low"]) > 0 for test in tests)
    tone = "good" if shown and not log.get("holdout_error") else "warn"
    return {
        "rounds": rounds,
        "kept": kept,
        "tone": "" if not tests else "bad" if log.get("final_guard") == "fail" else tone,
        "chart": chart(partial(_draw, log["initial_score"], rounds), hints)
        if log["initial_score"] is not None
        else None,
        "best": log["final_score"] if log["status"] == "finished" else levels[-1],
        "counts": {status: counts[status] for status in reversed(MARKS) if counts[status]},
        "number": number,
    }


def _link(entry: dict[str, Any]) -> str:
    return f"#round-{entry['round_num']}"


def _about(entry: dict[str, Any]) -> str:
    return f"{one_line(entry['mutation_description'])[:100]} ({number(entry['metric'])})"


def _draw(baseline: float, rounds: list[dict[str, Any]], axes: Axes) -> None:
    start = rounds[0]["round_num"] - 1 if rounds else 0
    end = rounds[-1]["round_num"] if rounds else 1
    keeps = [entry for entry in rounds if entry["status"] == "keep" and entry["metric"] is not None]
    kept = [(start, baseline)] + [(entry["round_num"], entry["metric"]) for entry in keeps]
    x, y = zip(*kept, (end, kept[-1][1]), strict=True)
    axes.step(x, y, where="post", color=COLORS["good"], linewidth=2, marker="o", markevery=[0], markersize=5)
    size = 64 if len(rounds) < 50 else 26
    for status, (marker, edge, fill) in MARKS.items():
        look: dict[str, Any] = {"marker": marker, "edgecolors": COLORS[edge], "facecolors": COLORS[fill], "zorder": 3}
        for measured in (True, False):
            group = [e for e in rounds if e["status"] == status and (e["metric"] is not None) == measured]
            # A round with no value stands on the floor of the chart.
            heights = [entry["metric"] if measured else 0.035 for entry in group]
            place = axes.transData if measured else axes.get_xaxis_transform()
            if group:
                points = axes.scatter([entry["round_num"] for entry in group], heights, size, transform=place, **look)
                points.set_urls([_link(entry) for entry in group])
    if keeps:  # a ring around the best
        axes.plot(*kept[-1], marker="o", markersize=17, fillstyle="none", color=COLORS["good"], clip_on=False)
    values = [baseline, *(entry["metric"] for entry in rounds if entry["metric"] is not None)]
    if min(values) > 0 and max(values) / min(values) > LOGARITHMIC_FROM:
        axes.set_yscale("log")
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.margins(y=0.14)
    axes.set_xlim(start - 0.02 * (end - start), end + 0.02 * (end - start))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.8g}"))
