"""Go on in the background, once the checks have passed.

The process forks before it checks anything. So the checks are the real run's own, the run holds its lock by the time
the prompt returns, and answers given in the terminal carry over.
"""

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError


def detach(log: Path) -> Callable[[str], None]:
    """Returns only in the child, whose output goes to `log`. Its errors reach the terminal until it calls the result.

    The parent then prints what that call was given, and exits. If the child ends first, the parent has its status.
    """
    if not hasattr(os, "fork"):
        raise AutoresearchError("--background needs Linux, macOS or WSL. Leave it out here.")
    output = processes.open_log(log)
    reading, writing = os.pipe()
    sys.stdout.flush()
    if child := os.fork():
        os.close(writing)
        _wait(child, reading)
    os.close(reading)
    os.setsid()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(output, 1)

    def let_go(message: str) -> None:
        os.dup2(output, 2)
        with suppress(BrokenPipeError), os.fdopen(writing, "wb") as pipe:
            pipe.write(os.fsencode(message))

    return let_go


def _wait(child: int, reading: int) -> NoReturn:
    signal.signal(signal.SIGINT, lambda *_: os.kill(child, signal.SIGINT))
    with os.fdopen(reading, "rb") as pipe:
        message = os.fsdecode(pipe.read())
    # os._exit, because whatever is to be cleaned up now belongs to the child.
    if not message:
        os._exit(abs(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])))
    with suppress(OSError):
        print(message, flush=True)
    os._exit(0)
