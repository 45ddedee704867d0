"""What has been done with a run's proposal."""

from autoresearch.core.events import Finding


class Applied(Finding, stored_as="applied"):
    applied: bool = True
    undone: bool = False
    next_command: str | None = None


class Undone(Finding, stored_as="undone"):
    undone: bool = True
