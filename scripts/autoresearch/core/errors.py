"""Errors that reach the user as one message: the cause, then the remedy."""

from autoresearch.core.text import printable

NOT_RESUMABLE = ("checklist", "baseline")
"""Reasons for a stop that only a new run gets past."""


class AutoresearchError(Exception):
    """Bad input, or a request that cannot be met. If it stops a run, `reason` goes into the journal."""

    exit_status = 2

    def __init__(self, message: str, reason: str = "error", quote: str = "") -> None:
        super().__init__(printable(message))
        self.reason = reason
        self.quote = printable(quote)
        """The part of the message that a model wrote. No notification has it."""


class RunStopped(AutoresearchError):
    """A run cannot go on now. What it has recorded is safe."""

    exit_status = 1


class CapTooSmall(RunStopped):
    """The cap on dollars, or that on `calls`, ended the search before it could show anything."""

    def __init__(self, message: str, calls: bool = False) -> None:
        super().__init__(message, "cap_too_small")
        self.option = "--max-calls CALLS" if calls else "--max-cost DOLLARS"


class BudgetExhausted(AutoresearchError):
    """The next call could pass the cap."""

    exit_status = 1
