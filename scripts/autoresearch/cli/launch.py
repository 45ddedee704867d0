"""Carry out a job of any kind from the command line."""

import asyncio
import json
import os
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cyclopts import Parameter

from autoresearch import runner
from autoresearch.cli.progress import Progress
from autoresearch.config.options import Settings
from autoresearch.core import processes
from autoresearch.core.errors import NOT_RESUMABLE, AutoresearchError, CapTooSmall, RunStopped
from autoresearch.core.events import Attached, Event
from autoresearch.core.phrases import say
from autoresearch.runner import Job
from autoresearch.unattended import background, stop_reasons
from autoresearch.unattended.notify import messages
from autoresearch.unattended.notify.channels import open_channel


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Launch:
    json: bool = False
    """Print one JSON summary on standard output."""
    background: bool = False
    """Check the options, then go on in the background. Output goes to autoresearch-stdout.log."""
    notify: bool = False
    """Send the verdict and the report to Telegram, or the cause if the run fails."""


def launch(job: Job, how: Launch, resume_command: str, answers: Mapping[str, Any] | None = None) -> int:
    """Returns the exit status. `answers` are options that were asked for in the terminal."""
    if how.background and job.temporary:
        raise AutoresearchError("A dry run leaves no log or report behind. Leave out --background or --dry-run.")
    channel = open_channel(Settings()) if how.notify else None
    let_go = detach(processes.home_log(job.home), how, job.lang, answers) if how.background else None
    progress = Progress(job.lang, stderr=how.json and not how.background)

    def observe(event: Event) -> None:
        progress(event)
        if let_go and isinstance(event, Attached):
            let_go(event.run_id)

    try:
        with progress:
            result = asyncio.run(runner.execute(job, observe))
    except (KeyboardInterrupt, Exception) as error:
        if isinstance(error, CapTooSmall):
            resume_command += f" {error.option}"
        can_resume = progress.attached and not job.temporary
        hint = say(job.lang, "progress_resume", command=resume_command) if can_resume else ""
        if isinstance(error, KeyboardInterrupt):
            progress.say(f"{say(job.lang, 'progress_stopped')} {hint}".strip())
            raise
        if isinstance(error, RunStopped) and (why := stop_reasons.in_language(job.lang, error.reason, str(error))):
            error.add_note(why)
        if hint and isinstance(error, RunStopped) and error.reason not in NOT_RESUMABLE:
            error.add_note(hint)
        if channel and progress.attached:
            messages.deliver(channel, messages.failed_text(job.name, error, job.lang))
        raise
    if how.json:
        print(json.dumps(result.summary))
    else:
        progress.close_with(result)
    if channel:
        messages.deliver(channel, messages.finished_text(result, job.lang), messages.report(result))
    return result.changelog.get("exit_status", 0)


def detach(
    log: Path, how: Launch, lang: str = "en", answers: Mapping[str, Any] | None = None
) -> Callable[[str | None], None]:
    """Go on in the background. Call the result with the run's id, if there is one, to give the prompt back."""
    let_go = background.detach(log, answers)

    def announce(run_id: str | None) -> None:
        named = [run_id] if run_id else []
        lines = [
            say(lang, "background_run" if run_id else "background_work", run=run_id, log=log),
            say(lang, "background_watch", command=shlex.join(["autoresearch", "status", *named, "--watch"])),
            say(lang, "background_end", command=shlex.join(["autoresearch", "stop", *named])),
        ]
        let_go(json.dumps({"run_id": run_id, "pid": os.getpid(), "log": str(log)}) if how.json else "\n".join(lines))

    return announce
