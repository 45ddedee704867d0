"""The pooled search's constants. docs/how-it-decides.md states them, and docs/benchmarks.md what they achieve."""

USUAL_ITEMS = 8
"""The gains below are for this many items or fewer. With more, each item weighs less, and so they shrink."""

BASELINE_INPUTS = 4
FEW_INPUTS, ENOUGH_INPUTS = 6, 12
"""A search with fewer than FEW_INPUTS gets model-written ones, until it has ENOUGH_INPUTS."""
SHOWN_SHARE = 0.25
"""The mutator's examples come from this share of the search's inputs."""

EDITS_A_STEP = 5
LEAST_LOSS = 0.3
"""An item gets an edit only if it loses this share of what the worst one does."""
RETRY_PENALTY = 0.25

VERSIONS = 2
WAVE_INPUTS = (4, 3, 2)
"""A wave runs each version on this many inputs: the largest number for which the cap buys `WAVES` waves."""
WAVES = 10
FRESH_IN_BOTH = 0.5
LEAVE_OUT, LEAVE_OUT_SETTLING = 0.08, 0.2
WORTH_TRYING = 0.0075
"""The least gain, in one draw from the posterior, that puts an edit in a version."""

KEEP_ABOVE, REVERT_UNDER = 0.68, 0.5
LEAST_UPSIDE = 0.004
"""An edit is also reverted if its expected gain is under this even with its losses counted as nothing."""
LEAST_GAIN = 0.01
REQUIRED_HARM = -0.05
"""A fall in a required item's pass rate that counts."""

SETTLING_SHARE = 0.17
"""The cap must leave this share of all waves for after the last proposal."""
MOST_SETTLING = 2
"""After the last proposal, at most this many waves run for each one that had a proposal."""
SETTLED_LOSS = 0.004
"""Trials end once wrong decisions are expected to cost less score than this."""
PLATEAU_WAVES = 10
PLATEAU_SHARE = 0.05
"""Stop when that many waves have closed less than this share of the gap to 1.0."""
LEAST_CHECK, MOST_CHECK = 3, 8
"""Outputs in a check of the target."""
