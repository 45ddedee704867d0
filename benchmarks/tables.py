"""The comparison's tables and plot."""

from collections.abc import Iterable
from math import inf
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from autoresearch.core.events import Json
from benchmarks.contenders import RIVALS
from benchmarks.worlds import WORLDS

CONFIRMED, PASTED = "keep everything, confirmed", "paste the checklist"


def rival_dollars(world: str) -> float:
    return {"public": 10, "agent": 10, "obedient": 3}.get(world, 6)


def mean(points: Iterable[Json], field: str) -> float:
    return fmean(point[field] for point in points)


def at(rows: list[Json], rival: str, limit: float = inf, field: str = "dollars") -> list[Json]:
    """What the rival had, for each seed, by this many dollars or minutes."""
    return [[point for point in row[rival] if point[field] <= limit][-1] for row in rows]


def by_cap(rows: list[Json], optimizer: str = "autoresearch") -> list[list[Json]]:
    """Its runs under each cap, and last those with the default options."""
    return [list(runs) for runs in zip(*(row[optimizer] for row in rows), strict=True)]


def to_reach(rows: list[Json], score: float, field: str, whole: float) -> str:
    """The product's mean dollars or minutes at a mean score, between its caps, as a share of `whole`."""
    points = sorted(by_cap(rows), key=lambda runs: mean(runs, "dollars"))
    curve = [(mean(runs, "true"), mean(runs, field)) for runs in points]
    first = next((index for index, (true, _) in enumerate(curve) if true >= score), None)
    if first is None:
        return "not reached"
    if first == 0:
        return f"≤ {curve[0][1] / whole:.2f}"
    return f"{np.interp(score, *zip(*curve[first - 1 : first + 1], strict=True)) / whole:.2f}"


def _reached(rows: list[Json], optimizer: str) -> list[str]:
    return [f"{mean(runs, 'true'):.3f} (${mean(runs, 'dollars'):.2f})" for runs in by_cap(rows, optimizer)]


def _scores(name: str, rows: list[Json]) -> list[str]:
    theirs, (*capped, defaults) = at(rows, "GEPA"), _reached(rows, "autoresearch")
    goal = mean(theirs, "true")
    error = stdev(a["true"] - b["true"] for a, b in zip(by_cap(rows)[-1], theirs, strict=True)) / len(rows) ** 0.5
    return [
        f"{name} | {mean(theirs, 'start'):.3f}",
        ", ".join(capped),
        defaults,
        f"{goal:.3f} ± {error:.3f} (${rival_dollars(name)})",
        f"{mean(at(rows, 'simple rule'), 'true'):.3f}",
        to_reach(rows, goal, "dollars", rival_dollars(name)),
        to_reach(rows, goal, "minutes", mean(theirs, "minutes")),
    ]


def _controls(name: str, rows: list[Json]) -> list[str]:
    kept = at(rows, "keep everything")
    return [
        name,
        f"{mean(at(rows, PASTED), 'true'):.3f}",
        f"{mean(kept, 'true'):.3f} (${mean(kept, 'dollars'):.2f})",
        ", ".join(_reached(rows, CONFIRMED)),
    ]


def _claims(name: str, rows: list[Json]) -> list[str]:
    runs = by_cap(rows)[-1]
    tested, applied = [run["test"] for run in runs if "test" in run], [run for run in runs if run["edits"]]

    def useless(points: list[Json]) -> str:
        return f"{1 - mean(points, 'helpful') / mean(points, 'edits'):.0%}" if any(p["edits"] for p in points) else "–"

    return [
        name,
        f"{len(applied) / len(runs):.0%}",
        f"{fmean(test['low'] <= test['true'] <= test['high'] for test in tested):.0%}" if tested else "–",
        f"{fmean(run['test']['gain'] - run['test']['true'] for run in applied):+.3f}" if applied else "–",
        f"{fmean((p['claimed'] or p['true']) - p['true'] for p in at(rows, 'GEPA')):+.3f}",
        useless(runs),
        useless(at(rows, "GEPA")),
    ]


def _changes(name: str, rows: list[Json]) -> list[str]:
    finals = [by_cap(rows)[-1], *(at(rows, rival) for rival in RIVALS)]
    return [name, *(f"{sum(point['edits'] > 0 for point in points)} of {len(rows)}" for points in finals)]


def table(header: str, rows: Iterable[list[str]]) -> str:
    rule = "|---" + "|--:" * header.count("|") + "|"
    return "\n".join([f"| {header} |", rule, *(f"| {' | '.join(row)} |" for row in rows)])


def markdown(worlds: dict[str, list[Json]]) -> str:
    helped = {name: rows for name, rows in worlds.items() if WORLDS[name].helps}
    defaults = [row["autoresearch"][-1] for rows in helped.values() for row in rows]
    near = [run["edits"] > 0 for run in defaults if "test" in run and 0.08 <= run["test"]["true"] <= 0.12]
    return "\n\n".join(
        [
            table(
                "World | Start | autoresearch, under caps | autoresearch, defaults | GEPA | Simple rule"
                " | Dollars to match | Time to match",
                (_scores(*world) for world in helped.items()),
            ),
            table(
                "World | Paste the checklist | Keep everything | The same, then our confirmation",
                (_controls(*world) for world in helped.items()),
            ),
            table(
                "World | Applied | Interval holds the true gain | Claimed less true gain, applied runs"
                " | GEPA: claimed less true | Useless edits | GEPA: useless edits",
                (_claims(*world) for world in helped.items()),
            ),
            table(
                "Runs that change the skill | autoresearch | GEPA | Simple rule | Keep everything",
                (_changes(name, rows) for name, rows in worlds.items() if name not in helped),
            ),
            f"Results with a true gain of 0.08 to 0.12 that were confirmed: {sum(near)} of {len(near)}.",
        ]
    )


def plot(world: str, rows: list[Json], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.6), layout="constrained")
    figure.suptitle(f"Simulated: the {world} world, mean of {len(rows)} seeds")
    for axes, field in zip(figure.subplots(1, 2, sharey=True), ("dollars", "minutes"), strict=True):
        ours = sorted(by_cap(rows), key=lambda runs: mean(runs, "dollars"))
        axes.plot(
            [mean(runs, field) for runs in ours], [mean(runs, "true") for runs in ours], "o-", label="autoresearch"
        )
        for rival in RIVALS:
            limits = np.linspace(0, mean(at(rows, rival), field), 40)
            axes.plot(limits, [mean(at(rows, rival, limit, field), "true") for limit in limits], label=rival)
        axes.set(xlabel=field, ylabel="true score" if field == "dollars" else "")
        axes.grid(alpha=0.3)
    figure.axes[0].legend(loc="lower right")
    figure.savefig(path, dpi=110)
