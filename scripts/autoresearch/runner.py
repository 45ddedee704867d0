"""The one loop, and all that surrounds a run: checks, lock, journal, changelog and report. Also runs as a script."""

if __name__ == "__main__":
    import sys
    from pathlib import Path

    # Hand over to the package, so that this file is not loaded twice and its neighbours shadow nothing.
    sys.path[0] = str(Path(__file__).resolve().parent.parent)
    from autoresearch.cli.main import main

    main()

import asyncio
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

from autoresearch import changelog, reporter
from autoresearch.config.options import LoopOptions, RunOptions
from autoresearch.core.errors import AutoresearchError, BudgetExhausted, RunStopped
from autoresearch.core.events import Attached, Finding, Finished, SearchEnded, Started, Stopped
from autoresearch.core.files import keep_out_of_git, new_run_id
from autoresearch.core.journal import FORMAT_VERSION, Journal, Observer, first, remember
from autoresearch.core.locks import lock_home
from autoresearch.core.phrases import say
from autoresearch.core.protocol import Search
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, open_caller
from autoresearch.models.ledger import Ledger
from autoresearch.skill.job import SkillJob
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input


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

    def begin(self, folder: Path) -> Finding:
        """Save what a new run needs in order to resume."""
        ...

    async def search(self, journal: Journal, caller: Caller) -> Search[Any, Any, Any]: ...

    def conclude(self, search: Any, journal: Journal, /) -> Finding:
        """Hand the result over. The event's `summary` is part of what `--json` prints."""
        ...


@dataclass(frozen=True)
class Result:
    """A finished run."""

    changelog: changelog.Changelog
    changelog_path: Path
    report_path: Path

    @property
    def verdict(self) -> str:
        """The report's first sentence."""
        return reporter.verdict(self.changelog)

    @property
    def summary(self) -> dict[str, Any]:
        """What `--json` prints."""
        log = self.changelog
        shared = ("run_id", "kind", "skill_name", "status", "stop_reason", "initial_score", "final_score")
        counts = ("total_rounds", "kept", "reverted", "spent")
        paths = {"changelog": str(self.changelog_path), "report": str(self.report_path)}
        return {"verdict": self.verdict} | {key: log[key] for key in shared + counts} | log["summary"] | paths


def optimize(
    options: RunOptions,
    *,
    checklist: Checklist | None = None,
    inputs: Sequence[Input] | None = None,
    observer: Observer | None = None,
    backend: Backend | None = None,
) -> Result:
    """Improve a skill. `checklist` and `inputs` stand in for the files, and `observer` gets each journal event."""
    return asyncio.run(execute(SkillJob(options, checklist, inputs), observer, backend))


async def loop(search: Search[Any, Any, Any], journal: Journal) -> None:
    await search.baseline()
    while (reason := search.stop_reason()) is None:
        try:
            trial = await search.propose()
            evidence = await search.measure(trial)
        except BudgetExhausted:
            reason = "cost"
            break
        rounds = search.decide(trial, evidence)
        for entry in rounds:
            journal.emit(entry)
        await search.settle(trial, rounds)
    journal.emit(SearchEnded(stop_reason=reason))
    await search.confirm()


async def execute(
    job: Job, observer: Observer | None = None, backend: Backend | None = None, ledger: Ledger | None = None
) -> Result:
    async with open_caller(job.options, backend, ledger) as caller:
        notes: list[str] = []
        caller.lang, caller.tell = job.lang, notes.append
        await caller.check(job.models)
        job.check(caller)
        with lock_home(job.home):
            journal = _open(job, caller, observer, job.resumes or job.home / "runs" / new_run_id())
            caller.tell = journal.note
            with _recording_stops(journal, caller.ledger, job.lang):
                for line in notes:
                    journal.note(line)
                search = await job.search(journal, caller)
                await loop(search, journal)
                journal.emit(job.conclude(search, journal))
                return _finish(job.home, journal, caller.ledger)


def _open(job: Job, caller: Caller, observer: Observer | None, folder: Path) -> Journal:
    ledger = caller.ledger
    folder.mkdir(exist_ok=bool(job.resumes))
    keep_out_of_git(job.home, "/changelog-*.json", "/report-*.md", "/autoresearch-stdout*.log")
    ledger.keep_in(folder / "calls.jsonl")
    journal = Journal(folder, lambda: ledger.bill_replayed if job.replays else ledger.bill, observer)
    options = job.options.model_dump(mode="json") | caller.swapped
    if not job.resumes:
        if not job.temporary:
            remember(folder)
        about: dict[str, Any] = {"kind": job.kind, "run_id": folder.name, "name": job.name, "lang": job.lang}
        journal.start(Started(format_version=FORMAT_VERSION, options=options, **about), job.begin(folder))
    elif job.replays:
        journal.start(replace(first(journal.events, Started), format_version=FORMAT_VERSION), journal.events[1])
    journal.emit(Attached(pid=os.getpid(), run_id=folder.name, resumed=bool(job.resumes), options=options))
    if job.resumes:  # only now are the options in its journal this user's own
        remember(folder)
    return journal


@contextmanager
def _recording_stops(journal: Journal, ledger: Ledger, lang: str) -> Iterator[None]:
    def record(reason: str, message: str) -> None:
        with suppress(OSError):  # on a full disk, the first error is the one to show
            journal.emit(Stopped(reason=reason, message=message, spent=ledger.bill, cost=ledger.by_model()))

    try:
        yield
    except asyncio.CancelledError, KeyboardInterrupt:
        record("interrupted", "Interrupted.")
        raise
    except OSError as error:
        record("error", str(error))
        raise RunStopped(say(lang, "run_stopped", error=error)) from error
    except Exception as error:
        record(error.reason if isinstance(error, AutoresearchError) else "error", str(error))
        raise


def _finish(home: Path, journal: Journal, ledger: Ledger) -> Result:
    # The run counts as finished only once its files are written, so that a crash here leaves it resumable.
    finished = journal.stamped(Finished(spent=ledger.bill, cost=ledger.by_model()))
    log, run_id = changelog.build([*journal.events, finished]), journal.folder.name
    result = Result(log, home / f"changelog-{run_id}.json", home / f"report-{run_id}.md")
    changelog.save(log, result.changelog_path)
    reporter.generate_report(log, result.report_path)
    journal.emit(finished)
    return result
