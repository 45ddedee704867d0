"""Errors that reach the user as one message: the cause, then the remedy."""


class AutoresearchError(Exception):
    """Bad input, or a request that cannot be met."""

    exit_status = 2


class RunStopped(AutoresearchError):
    """A run cannot go on now. What it has recorded is safe, and it can be resumed."""

    exit_status = 1

    def __init__(self, message: str, reason: str = "error") -> None:
        super().__init__(message)
        self.reason = reason


class BudgetExhausted(AutoresearchError):
    """The next call could pass the cap."""

    exit_status = 1
