"""The typical world's invented constants, beside what corresponds to them in the fitted worlds."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from benchmarks.fitting.fitted import Fitted
from benchmarks.worlds import HARM_LOGITS, TYPICAL

NOTABLE = 0.5
"""The least change, in logits, that counts as help or harm."""
SURE = 4.5
"""An item that starts above this logit hardly ever fails, so the verdicts say nothing of side effects on it."""


def constants(worlds: dict[str, Fitted]) -> list[list[str]]:
    invented = {
        "Edits that help their item": f"{TYPICAL.helps:.0%}",
        "Their help, in logits": _spread(TYPICAL.help_logits),
        "Edits that harm their own item": "0%",
        "Edits that harm another item": f"{TYPICAL.hurts:.0%}",
        "Their worst harm, in logits": _spread(HARM_LOGITS),
        "Drag: the median effect on another item": f"{-TYPICAL.drag:+.2f}",
        "Off target: edits that help another item": f"{TYPICAL.off_target:.0%}",
        "Share of its help that an item's second edit keeps": f"{TYPICAL.further_help:.1f}",
        "Clashes: pairs for one item that do worse than either": f"{TYPICAL.clashes:.0%}",
        "Spread between inputs, in logits": f"{TYPICAL.input_sd:.1f}",
    }
    return [list(row) for row in zip(invented, invented.values(), *map(_fitted, worlds.values()), strict=True)]


def _fitted(world: Fitted) -> list[str]:
    own = np.array([effects[item] for effects, item in zip(world.edits, world.targets, strict=True)])
    unknown = (np.array(world.original) > SURE) | np.eye(len(world.original), dtype=bool)[world.targets]
    others = np.where(unknown, np.nan, world.edits)
    harms = -np.nanmin(others, axis=1)
    pairs = [
        (*sorted(own[[a, b]]), world.added_by([a, b])[world.targets[a]])
        for a, b in combinations(range(len(own)), 2)
        if world.targets[a] == world.targets[b]
    ]
    return [
        _share(own >= NOTABLE),
        _spread(own[own >= NOTABLE].tolist()),
        _share(own <= -NOTABLE),
        _share(harms >= NOTABLE),
        _spread(harms[harms >= NOTABLE].tolist()),
        f"{np.nanmedian(others):+.2f}",
        _share(np.nanmax(others, axis=1) >= NOTABLE),
        _spread([(both - more) / less for less, more, both in pairs if less >= NOTABLE]),
        _share(np.array([both <= less - NOTABLE for less, _, both in pairs])),
        _spread(world.input_sd),
    ]


def _share(holds: np.ndarray) -> str:
    return f"{holds.sum()} of {len(holds)}"


def _spread(values: Sequence[float]) -> str:
    """The median, and the range."""
    if len(values) < 2:
        return f"{values[0]:.1f}" if values else "–"
    return f"{np.median(values):.1f} ({min(values):.1f} to {max(values):.1f})"
