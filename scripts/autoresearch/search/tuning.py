"""The pooled search's constants. docs/how-it-decides.md states them, and docs/benchmarks.md what they achieve."""

USUAL_ITEMS = 8
"""The gains below are for this many items or fewer. With more, each item weighs less, and so they shrink."""

BASELINE_INPUTS = 4
FEW_INPUTS, ENOUGH_INPUTS = 6, 12
"""With fewer than the first, inputs are written until there are the second."""
SHOWN_SHARE = 0.25
"""Of the search's inputs, for the mutator's examples."""

EDITS_A_STEP = 5
LEAST_LOSS = 0.3
"""An item gets an edit only if it loses this share of what the worst one does."""
RETRY_PENALTY = 0.25

VERSIONS = 2
WAVE_INPUTS = (4, 3, 2)
"""The most of these for which the cap buys `WAVES` waves."""
WAVES = 10
FRESH_IN_BOTH = 0.5
LEAVE_OUT, LEAVE_OUT_SETTLING = 0.08, 0.2
WORTH_TRYING = 0.0075
"""The least gain, in one draw from the posterior, that puts an edit in a version."""

KEEP_ABOVE, REVERT_UNDER = 0.68, 0.5
LEAST_HOPE = 0.004
"""An edit is also reverted if its expected gain is under this even with its losses counted as nothing."""
LEAST_GAIN = 0.01
REQUIRED_HARM = -0.05
"""A fall in a required item's pass rate that counts."""

SETTLING_SHARE = 0.17
"""Of the waves, which the cap must leave for after the last proposal."""
MOST_SETTLING = 2
"""Waves, for each that proposed."""
SETTLED_DOUBT = 0.004
PLATEAU_WAVES = 10
PLATEAU_SHARE = 0.05
"""Of what the score lacks."""
LEAST_CHECK, MOST_CHECK = 3, 8
"""Outputs in a check of the target."""
