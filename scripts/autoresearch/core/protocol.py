"""What the one loop needs from a search."""

from collections.abc import Sequence
from typing import Protocol

from autoresearch.core.events import Round


class Search[Trial, Evidence, R: Round](Protocol):
    async def baseline(self) -> None: ...

    def stop_reason(self) -> str | None:
        """Why the search should end now, if it should."""
        ...

    async def propose(self) -> Trial: ...

    async def measure(self, trial: Trial, /) -> Evidence: ...

    def decide(self, trial: Trial, evidence: Evidence, /) -> Sequence[R]:
        """The rounds that this evidence decides or changes. It changes nothing itself."""
        ...

    async def settle(self, trial: Trial, rounds: Sequence[R], /) -> None:
        """Act on the decisions, once they are in the journal."""
        ...

    async def confirm(self) -> None:
        """Measure the result afresh."""
        ...
