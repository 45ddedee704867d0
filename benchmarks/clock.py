"""An event loop whose clock jumps to the next timer, so that simulated minutes take no time."""

import asyncio
import selectors
from typing import Any


class SimulatedLoop(asyncio.SelectorEventLoop):
    def __init__(self) -> None:
        self.now = 0.0
        loop = self

        class Jumping(selectors.SelectSelector):
            def select(self, timeout: float | None = None) -> list[Any]:
                if timeout is None:
                    raise RuntimeError("every task is waiting for another")
                loop.now += timeout
                return []

        super().__init__(Jumping())

    def time(self) -> float:
        return self.now
