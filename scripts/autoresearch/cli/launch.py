"""Carry out a job of any kind from the command line."""

import asyncio
import json
from dataclasses import dataclass

from cyclopts import Parameter

from autoresearch import runner
from autoresearch.cli.progress import Progress
from autoresearch.errors import RunStopped
from autoresearch.protocol import Job


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Launch:
    json: bool = False
    """Print one JSON summary on standard output."""


def launch(job: Job, how: Launch, resume_command: str) -> int:
    """Returns the exit status."""
    hint = f"Nothing is lost. Go on with: {resume_command}"
    with Progress(stderr=how.json) as progress:
        try:
            result = asyncio.run(runner.execute(job, progress))
        except KeyboardInterrupt:
            progress.say(f"Stopped. {hint}" if progress.attached and not job.temporary else "Stopped.")
            raise
        except RunStopped as error:
            if not job.temporary:
                error.add_note(hint)
            raise
    if how.json:
        print(json.dumps(result.summary))
    else:
        progress.close_with(result)
    return result.changelog.get("exit_status", 0)
