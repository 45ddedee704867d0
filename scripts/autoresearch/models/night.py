"""The limit on waiting for batches. A tight cap, many rounds or a slow service would otherwise make a run take days."""

import asyncio
import time

HOURS = 12


def _now() -> float:
    """By the event loop's clock, which a simulation replaces."""
    try:
        return asyncio.get_running_loop().time()
    except RuntimeError:
        return time.monotonic()


class Night:
    """Begins when it is first asked about. Runs that follow each other can share one."""

    def __init__(self) -> None:
        self._end: float | None = None

    @property
    def hours_left(self) -> float:
        """Negative once it is over."""
        if self._end is None:
            self._end = _now() + HOURS * 3600
        return (self._end - _now()) / 3600

    @property
    def over(self) -> bool:
        return self.hours_left <= 0
