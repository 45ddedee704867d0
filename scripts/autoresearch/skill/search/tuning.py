"""The pooled search's constants. docs/how-it-decides.md states them, and docs/benchmarks.md what they achieve."""

from math import inf
from typing import NamedTuple

USUAL_ITEMS = 8
"""LEAST_UPSIDE is for this many items or fewer. With more, each item weighs less, and so it shrinks."""

BASELINE_INPUTS = 4
FEW_INPUTS, ENOUGH_INPUTS = 6, 12
"""A search with fewer than FEW_INPUTS gets model-written ones, until it has ENOUGH_INPUTS."""
SHOWN_SHARE = 0.25
"""The mutator's examples come from this share of the search's inputs."""

EDITS_A_STEP = 5
LEAST_LOSS = 0.3
"""An item gets an edit only if it loses this share of what the worst one does."""
RETRY_PENALTY = 0.25


class Pace(NamedTuple):
    """How large the search's steps are. A wave runs several versions of the skill on the same inputs."""

    baseline: int
    """Inputs."""
    asks: int
    """How many times the mutator is asked before a wave."""
    versions: int
    inputs: tuple[int, ...]
    """Of a wave: the largest of these numbers for which the cap buys `waves` waves."""
    waves: int
    leave_out: tuple[float, float]
    """The chance that an edit is left out of a version: while edits are proposed, and afterwards."""
    most_waves: float


AT_ONCE = Pace(baseline=4, asks=1, versions=2, inputs=(3, 2), waves=20, leave_out=(0, 0.2), most_waves=inf)
IN_BATCHES = Pace(baseline=6, asks=3, versions=5, inputs=(7, 5, 3, 2, 1), waves=3, leave_out=(0.35, 0.2), most_waves=3)

KEEP_ABOVE, REVERT_UNDER = 0.55, 0.43
LEAST_UPSIDE = 0.002
"""An edit is also reverted if its expected gain is under this even with its losses counted as nothing."""
SURE_ABOVE, PRUNED_SHARE = 0.9, 0.05
"""In the end, edits less likely to help than this are dropped, while together they bring this share of the gain."""
REQUIRED_HARM = -0.05
"""A fall in a required item's pass rate that counts."""

PLANNED_SHARE = 0.5
"""The money for the confirmation is set aside for a gain of at least this share of the original's gap to 1.0."""
SETTLING_SHARE = 0.2
"""The cap must leave this share of all waves for after the last proposal."""
MOST_SETTLING = 1
"""After the last proposal, at most this many waves run for each one that had a proposal."""
SETTLED_LOSS, SETTLING_A_DOLLAR = 0.003, 0.15
"""Trials end once wrong decisions are expected to cost less score than this, or than this for each dollar of a wave."""
PLATEAU_WAVES, PLATEAU_SHARE, SCORE_A_DOLLAR = 6, 0.05, 0.015
"""Stop when this many waves have closed less than this share of the gap to 1.0, or bought less score a dollar."""
LEAST_CHECK, MOST_CHECK = 3, 4
"""Outputs in a check of the target."""
