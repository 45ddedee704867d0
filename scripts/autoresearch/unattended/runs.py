"""Runs as seen from another process: their state, and how to end one. Light, for `status`."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from autoresearch import changelog
from autoresearch.config.skill_places import find_skill
from autoresearch.core import processes
from autoresearch.core.errors import NOT_RESUMABLE, AutoresearchError
from autoresearch.core.events import Attached, Ended, Event, Progress
from autoresearch.core.files import read_lines, run_folders
from autoresearch.core.journal import known_homes, last, read_events, started_here
from autoresearch.core.text import plain
from autoresearch.models.batch_file import Batch, open_batches, outside_runs, taken

STOP_SECONDS = 30


class RunView(NamedTuple):
    folder: Path
    events: list[Event]
    log: changelog.Changelog
    pid: int | None
    """Of the process that is carrying it out now."""

    @property
    def state(self) -> str:
        """running, finished, stopped, or dead: its process ended without a word."""
        return "dead" if self.log["status"] == "running" and not self.pid else self.log["status"]

    @property
    def spent(self) -> float:
        """A resumed run writes its journal anew, so until it has caught up only its ledger has the whole bill."""
        attached = last(self.events, Attached)
        if self.log["status"] != "running" or not (attached and attached.resumed):
            return self.log["spent"]
        costs = {(line["key"], line["attempt"]): line["cost"] for line in read_lines(self.folder / "calls.jsonl")}
        return round(sum(costs.values()), 6)

    @property
    def batches(self) -> list[Batch]:
        """Those that it waits for, or that `--resume` would collect."""
        return [] if self.state == "finished" else open_batches(self.folder)

    @property
    def resumable(self) -> bool:
        return self.state == "dead" or (self.state == "stopped" and self.log["stop_reason"] not in NOT_RESUMABLE)

    @property
    def progress(self) -> Progress:
        return last(self.events, Progress) or Progress(phase="starting")

    @property
    def best(self) -> float | None:
        """Until an edit is kept, that is the baseline."""
        best = None if self.state == "finished" else self.progress.best
        return self.log["final_score"] if best is None else best

    def summary(self) -> dict[str, Any]:
        shared = ("run_id", "kind", "skill_name", "total_rounds", "kept", "initial_score", "stop_reason")
        own = {
            "state": self.state,
            "pid": self.pid,
            "phase": self.progress.phase,
            "best": self.best,
            "spent": self.spent,
        }
        rest = {"outcome": self.log.get("outcome"), "error": self.log.get("error"), "folder": str(self.folder)}
        batches = [{"id": each.id, "calls": len(each.calls), "minutes": each.minutes} for each in self.batches]
        return {key: self.log[key] for key in shared} | own | rest | {"batches": batches}


def view(folder: Path) -> RunView:
    events = read_events(folder)
    attached = last(events, Attached, Ended)
    pid = attached.pid if isinstance(attached, Attached) else None
    if pid and not processes.holds(pid, folder.parent / ".lock"):
        pid, events = None, read_events(folder)  # it may have ended properly since the first reading
    return RunView(folder, events, changelog.build(events), pid)


def newest(home: Path) -> RunView | None:
    folders = run_folders(home)
    return view(folders[-1]) if folders else None


def views(which: str | None) -> tuple[list[RunView], list[str]]:
    """The runs that can be read, and what is wrong with the others."""
    found, unreadable = [], []
    for folder in _find(which):
        try:
            found.append(view(folder))
        except AutoresearchError as error:
            unreadable.append(f"run {folder.name}: {error}")
    return found, unreadable


def _find(which: str | None) -> list[Path]:
    """Run folders, oldest first: each home's newest, or all those of a skill, an experiment or a run's id."""
    homes = [folders for home in known_homes() if (folders := run_folders(home))]
    if which is None:
        found = [folders[-1] for folders in homes]
    else:
        found = [folder for folders in homes for folder in folders if folder.name == which] or _named(which, homes)
    return sorted({folder.resolve() for folder in found}, key=lambda folder: folder.name)


def _named(name: str, homes: list[list[Path]]) -> list[Path]:
    def is_called(home: Path) -> bool:
        return plain(name) == plain(home.parent.name if home.name == "evals" else home.name)

    found = [folder for folders in homes for folder in folders if is_called(folder.parent.parent)]
    try:
        return found + run_folders(find_skill(name) / "evals")
    except AutoresearchError:
        if found:
            return found
        raise AutoresearchError(f"No skill, experiment or run is called '{name}'. See `autoresearch status`.") from None


def left_by_runs(views: list[RunView]) -> dict[Path, str]:
    """The folders, with their names, of this user's runs that have batches and no process."""
    left = (view for view in views if view.batches and not view.pid and started_here(view.folder))
    return {view.folder: view.log["skill_name"] for view in left}


def left_by_commands(which: str | None) -> dict[Path, str]:
    """The same for commands that are no runs, such as `eval`."""
    left = {}
    for folder in sorted(outside_runs().glob("*/")):
        name = plain(folder.name.rpartition("-")[0])
        at_work = not all(batch.cancelled for batch in open_batches(folder))
        if at_work and (not which or name == plain(Path(which).resolve().name)):
            with taken(folder) as died:
                left |= {folder: name} if died else {}
    return left


def end(pids: list[int]) -> None:
    """Ask these processes to stop, and wait until they have."""
    import psutil

    for pid in pids:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            process.terminate()
            if processes.survivors([process], STOP_SECONDS):
                raise AutoresearchError(f"Process {pid} did not end in {STOP_SECONDS} s. `kill -9 {pid}` is safe.")
