"""What the one loop needs from a kind of run."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, TypeVar

from autoresearch.journal import Journal
from autoresearch.models.base import Json
from autoresearch.models.caller import Caller
from autoresearch.options import LoopOptions

Trial = TypeVar("Trial")
Evidence = TypeVar("Evidence")


@dataclass(frozen=True)
class Run:
    """What a search works with: its own folder, the journal, and the way to models."""

    folder: Path
    journal: Journal
    caller: Caller


class Search(Protocol[Trial, Evidence]):
    async def baseline(self) -> None: ...

    def stop_reason(self) -> str | None:
        """Why the search should end now, if it should."""
        ...

    async def propose(self) -> Trial: ...

    async def measure(self, trial: Trial, /) -> Evidence: ...

    def decide(self, trial: Trial, evidence: Evidence, /) -> list[Json]:
        """The rounds that this evidence decides or changes, as the changelog shows them.

        Each has at least `round_num`, `mutation_description`, `decision` and `reason`.
        """
        ...

    async def settle(self, trial: Trial, rounds: list[Json], /) -> None:
        """Act on the verdicts, once they are in the journal."""
        ...

    async def confirm(self) -> None:
        """Measure the result afresh."""
        ...


class Job(Protocol):
    """A run whose options and files have been checked. Making one spends nothing and writes nothing."""

    kind: str
    """Chooses the report's templates."""
    name: str
    lang: str
    temporary: bool
    """The home is a scratch folder, which `status` need not know."""
    models: list[str]
    resumes: Path | None
    """The folder of the run to go on with."""
    replays: bool
    """A resumed run starts again from the top, over its ledger, and writes its journal anew."""

    @cached_property
    def home(self) -> Path:
        """Holds `runs/`, the changelogs and the reports. One run at a time has it."""
        ...

    @property
    def options(self) -> LoopOptions: ...

    def check(self, caller: Caller) -> None:
        """Refuse what can be known to fail, given the prices and the cap."""
        ...

    def begin(self, folder: Path) -> Json:
        """Save what a new run needs in order to resume. Returns the changelog's first facts."""
        ...

    def search(self, run: Run) -> Search[Any, Any]: ...

    def conclude(self, run: Run) -> Json:
        """Hand the result over. Returns the changelog's last facts; those under `summary` make up `--json`."""
        ...
