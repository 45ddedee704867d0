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
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autoresearch import changelog, reporter
from autoresearch.errors import AutoresearchError, BudgetExhausted, RunStopped
from autoresearch.evals.checklist import Checklist
from autoresearch.evals.inputs import Input
from autoresearch.journal import FORMAT_VERSION, Journal, Observer, new_run_id, remember_home
from autoresearch.locks import lock_home
from autoresearch.models.base import Backend
from autoresearch.models.caller import Caller, open_caller
from autoresearch.models.ledger import Ledger
from autoresearch.options import RunOptions
from autoresearch.protocol import Job, Run, Search
from autoresearch.skill_job import SkillJob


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


async def loop(search: Search[Any, Any], journal: Journal) -> None:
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
            journal.emit("round", **entry)
        await search.settle(trial, rounds)
    journal.emit("search_ended", facts={"stop_reason": reason})
    await search.confirm()


async def execute(
    job: Job, observer: Observer | None = None, backend: Backend | None = None, ledger: Ledger | None = None
) -> Result:
    async with open_caller(job.options, backend, ledger) as caller:
        job.check(caller)
        await caller.check(job.models)
        with lock_home(job.home):
            run = _open(job, caller, observer, job.resumes or job.home / "runs" / new_run_id())
            with _recording_stops(run):
                await loop(job.search(run), run.journal)
                return _finish(job, run)


def _open(job: Job, caller: Caller, observer: Observer | None, folder: Path) -> Run:
    folder.mkdir(exist_ok=bool(job.resumes))
    caller.ledger.keep_in(folder / "calls.jsonl")
    journal = Journal(folder, lambda: caller.ledger.used if job.replays else caller.ledger.total, observer)
    options = job.options.model_dump(mode="json")
    if not job.resumes:
        about = {"kind": job.kind, "run_id": folder.name, "name": job.name, "lang": job.lang}
        journal.emit("started", format_version=FORMAT_VERSION, **about, options=options, facts=job.begin(folder))
    elif job.replays:
        journal.rewind()
    journal.emit("attached", pid=os.getpid(), run_id=folder.name, resumed=bool(job.resumes), facts={"options": options})
    if not job.temporary:
        remember_home(job.home)
    return Run(folder, journal, caller)


@contextmanager
def _recording_stops(run: Run) -> Iterator[None]:
    def record(reason: str, message: str) -> None:
        with suppress(OSError):  # on a full disk, the first error is the one to show
            run.journal.emit("stopped", reason=reason, message=message, **_bill(run))

    try:
        yield
    except (asyncio.CancelledError, KeyboardInterrupt):
        record("interrupted", "Interrupted.")
        raise
    except OSError as error:
        record("error", str(error))
        raise RunStopped(f"The run stopped: {error}.") from error
    except Exception as error:
        record(error.reason if isinstance(error, AutoresearchError) else "error", str(error))
        raise


def _bill(run: Run, **facts: Any) -> dict[str, Any]:
    return {"spent": round(run.caller.ledger.total, 6), "facts": facts | {"cost": run.caller.ledger.by_model()}}


def _finish(job: Job, run: Run) -> Result:
    # The run counts as finished only once its files are written, so that a crash here leaves it resumable.
    last = _bill(run, **job.conclude(run))
    log = changelog.build([*run.journal.events, run.journal.event("finished", **last)])
    result = Result(log, job.home / f"changelog-{run.folder.name}.json", job.home / f"report-{run.folder.name}.md")
    changelog.save(log, result.changelog_path)
    reporter.generate_report(log, result.report_path)
    run.journal.emit("finished", **last)
    return result
