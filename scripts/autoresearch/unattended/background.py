"""Go on in the background, in a new process that is given the same command line.

The first process waits until the second lets it go. So the checks are the real run's own, and the run holds its lock
by the time the prompt returns.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

from autoresearch.config.options.layers import flag
from autoresearch.core import processes
from autoresearch.core.errors import RunStopped

HANDED_OVER = "AUTORESEARCH_BACKGROUND"
"""In the new process: the descriptors of the pipe to the first, and of the terminal."""
ARRIVED = b"."


def detach(log: Path, answers: Mapping[str, Any] | None = None) -> Callable[[str], None]:
    """Returns only in the new process, whose output goes to `log`. Errors reach the terminal until it calls the result.

    The first process then prints what that call was given, and exits. If the new one ends first, the first has its
    status. `answers` are options that were asked for in the terminal.
    """
    processes.refuse_windows("--background")
    if HANDED_OVER not in os.environ:
        _start(log, [*sys.argv[1:], *_flags(answers or {})])
    pipe, terminal = map(int, os.environ.pop(HANDED_OVER).split())
    os.write(pipe, ARRIVED)
    os.dup2(terminal, 2)
    os.close(terminal)

    def let_go(message: str) -> None:
        os.dup2(1, 2)
        with suppress(BrokenPipeError), os.fdopen(pipe, "wb") as first:
            first.write(os.fsencode(message))

    return let_go


def _flags(answers: Mapping[str, Any]) -> list[str]:
    given = {name: value if isinstance(value, list | tuple) else [value] for name, value in answers.items()}
    return [f"{flag(name)}={value}" for name, values in given.items() for value in values if value is not None]


def _start(log: Path, arguments: list[str]) -> NoReturn:
    output, terminal, (reading, writing) = processes.open_log(log), os.dup(2), os.pipe()
    child = subprocess.Popen(
        [*processes.command(), *arguments],
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=output,
        pass_fds=(writing, terminal),
        env=os.environ | {HANDED_OVER: f"{writing} {terminal}"},
        start_new_session=True,
    )
    for descriptor in (output, terminal, writing):
        os.close(descriptor)
    signal.signal(signal.SIGINT, lambda *_: child.send_signal(signal.SIGINT))
    with os.fdopen(reading, "rb") as pipe:
        said = pipe.read()
    if not said:
        raise RunStopped(f"The background process ended as it started. Its error is in {log}.")
    if said == ARRIVED:
        sys.exit(abs(child.wait()))
    with suppress(OSError):
        print(os.fsdecode(said.removeprefix(ARRIVED)), flush=True)
    sys.exit(0)
