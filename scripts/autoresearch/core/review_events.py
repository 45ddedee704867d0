"""What has been done with a run's proposal."""

from autoresearch.core.events import Finding, Json

HARMFUL = ("required_item_worse", "held_back_worse", "reads_worse", "gives_away")
"""Outcomes of a confirmation that speak against applying."""


class Applied(Finding, stored_as="applied"):
    applied: bool = True
    undone: bool = False
    next_command: str | None = None
    applied_edits: list[int] | None = None
    """The rounds whose edits are in the skill now. None if it has the whole proposal, as that was tested."""
    write: Json | None = None
    """Its `id` and `changes`, for `undo`. None if the run itself wrote its proposal."""

    def fields(self) -> Json:
        return {name: value for name, value in super().fields().items() if name != "write"}


class Undone(Finding, stored_as="undone"):
    """Takes back the run's last write that still stands."""

    undone: bool = True
    applied_edits: list[int] | None = None
    """Those that an earlier write has left in the skill."""


class Rejected(Finding, stored_as="rejected"):
    rejected_edits: list[int]
    """All the rounds that stand rejected, earlier ones included."""
    dismissed: bool
    """No edit of the proposal is left."""
    next_command: str | None
