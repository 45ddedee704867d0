"""A run's folder and its journal: the events that the terminal, the changelog and the page all read."""

import os
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autoresearch.core import metric_events, review_events, skill_events  # noqa: F401  (they add to TYPES)
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import TYPES, Event, Finished, Json, Note, Started
from autoresearch.core.files import PRIVATE, append_line, json_line, read_lines, run_folders, state_dir, write_bytes
from autoresearch.core.migration import migrated

FORMAT_VERSION = 2
Observer = Callable[[Event], None]


def journal_path(folder: Path) -> Path:
    return folder / "journal.jsonl"


def read_events(folder: Path) -> list[Event]:
    records = read_lines(journal_path(folder))
    try:
        if records and records[0]["format_version"] > FORMAT_VERSION:
            raise AutoresearchError(f"{folder} was written by a newer autoresearch. Upgrade to open it.")
        return [TYPES[record.pop("event")](**record) for record in migrated(records)] if records else []
    except (KeyError, TypeError) as error:
        raise AutoresearchError(
            f"{journal_path(folder)} is damaged ({error}). Restore it, or remove the run."
        ) from None


def first[E: Event](events: list[Event], kind: type[E]) -> E:
    """For an event that the run is known to have."""
    return next(event for event in events if isinstance(event, kind))


def last[E: Event](events: list[Event], *kinds: type[E]) -> E | None:
    return next((event for event in reversed(events) if isinstance(event, kinds)), None)


def find_run(home: Path, run_id: str | None = None) -> Path:
    """The run with this id, or the newest."""
    folders = [folder for folder in run_folders(home) if run_id in (None, folder.name)]
    if not folders:
        which = f"run {run_id}" if run_id else "run"
        raise AutoresearchError(f"There is no {which} in {home / 'runs'}. `autoresearch status` lists the runs.")
    return folders[-1]


def unfinished_run(home: Path) -> Path | None:
    """The newest run, if it did not finish."""
    folders = run_folders(home)
    return folders[-1] if folders and not last(read_events(folders[-1]), Finished) else None


def known_homes() -> list[Path]:
    """Every folder in which this user has started a run, and which is still there."""
    homes = (Path(record["home"]) for record in read_lines(state_dir() / "homes.jsonl"))
    return [home for home in dict.fromkeys(homes) if home.is_dir()]


def remember(run: Path) -> None:
    state_dir().mkdir(parents=True, exist_ok=True)
    append_line(state_dir() / "homes.jsonl", {"home": os.fspath(run.parent.parent), "run": run.name})


def started_here(run: Path) -> bool:
    """False for a run that came with a copied folder. Under format 1, only a run's home was remembered."""
    records = read_lines(state_dir() / "homes.jsonl")
    if any(record.get("run") == run.name for record in records):
        return True
    homes = {Path(record["home"]).resolve() for record in records if "run" not in record}
    return run.resolve().parent.parent in homes and first(read_events(run), Started).format_version == 1


class Journal:
    """Appends events. `spent` gives the dollars spent so far."""

    def __init__(
        self, folder: Path, spent: Callable[[], float] | None = None, observer: Observer | None = None
    ) -> None:
        self.folder = folder
        self.events = read_events(folder)
        self._spent = spent or (lambda: self.events[-1].spent)
        self._observer = observer or (lambda event: None)

    def stamped[E: Event](self, event: E) -> E:
        time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return replace(event, time=event.time or time, spent=round(event.spent or self._spent(), 6))

    def start(self, started: Started, planned: Event) -> None:
        """Write the journal anew. One that exists always has these two events, whole."""
        self.events = [self.stamped(started), self.stamped(planned)]
        write_bytes(journal_path(self.folder), b"".join(json_line(_record(event)) for event in self.events), PRIVATE)

    def emit(self, event: Event) -> None:
        self.events.append(self.stamped(event))
        append_line(journal_path(self.folder), _record(self.events[-1]))
        self._observer(self.events[-1])

    def note(self, text: str) -> None:
        self.emit(Note(text=text))


def _record(event: Event) -> Json:
    return {"event": event.stored_as} | vars(event)
