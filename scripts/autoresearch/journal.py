"""A run's folder and its journal: the events that the terminal, the changelog and the page all read."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from autoresearch import settings
from autoresearch.errors import AutoresearchError
from autoresearch.files import append_line, read_lines, write_text

FORMAT_VERSION = 1
Event = dict[str, Any]
Observer = Callable[[Event], None]


def new_run_id() -> str:
    """A timestamp, to the millisecond, that sorts by age and fits in a file name."""
    return datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def journal_path(folder: Path) -> Path:
    return folder / "journal.jsonl"


def read_events(folder: Path) -> list[Event]:
    events = read_lines(journal_path(folder))
    if events and events[0]["format_version"] > FORMAT_VERSION:
        raise AutoresearchError(f"{folder} was written by a newer autoresearch. Upgrade to open it.")
    return events


def last(events: list[Event], *names: str) -> Event | None:
    return next((event for event in reversed(events) if event["event"] in names), None)


def run_folders(home: Path) -> list[Path]:
    """The runs kept under `home` (a skill's evals/, or an experiment's folder), oldest first."""
    return sorted(path.parent for path in home.glob("runs/*/journal.jsonl"))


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
    return folders[-1] if folders and not last(read_events(folders[-1]), "finished") else None


def known_homes() -> list[Path]:
    """Every folder in which this user has started a run, and which is still there."""
    homes = (Path(record["home"]) for record in read_lines(settings.state_dir() / "homes.jsonl"))
    return [home for home in dict.fromkeys(homes) if home.is_dir()]


def remember_home(home: Path) -> None:
    if home not in known_homes():
        settings.state_dir().mkdir(parents=True, exist_ok=True)
        append_line(settings.state_dir() / "homes.jsonl", {"home": os.fspath(home)})


class Journal:
    """Appends events. Each has its name, the time, and the dollars spent so far."""

    def __init__(
        self, folder: Path, spent: Callable[[], float] | None = None, observer: Observer | None = None
    ) -> None:
        self.path = journal_path(folder)
        self.events = read_events(folder)
        self._spent = spent or (lambda: self.events[-1]["spent"])
        self._observer = observer

    def event(self, name: str, /, **fields: Any) -> Event:
        time = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        return {"event": name, "time": time, "spent": round(self._spent(), 6), **fields}

    def emit(self, name: str, /, **fields: Any) -> None:
        event = self.event(name, **fields)
        if self.events:
            append_line(self.path, event)
        else:
            # A journal that exists always has its first event, whole.
            draft = self.path.with_suffix(".tmp")
            append_line(draft, event)
            draft.replace(self.path)
        self.events.append(event)
        if self._observer:
            self._observer(event)

    def note(self, text: str) -> None:
        """A line for whoever watches the run."""
        self.emit("note", text=text)

    def progress(self, phase: str, round_num: int, best: float | None, on_trial: list[str] | None = None) -> None:
        self.emit("progress", phase=phase, round_num=round_num, best=best, on_trial=on_trial or [])

    def rewind(self) -> None:
        """Keep only the first event, for a run that is about to be replayed over its ledger."""
        write_text(self.path, self.path.read_bytes().split(b"\n", 1)[0].decode() + "\n")
        del self.events[1:]
