"""Running the user's commands: with a time limit, a log, none of our secrets, and no process left behind."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO

import psutil

from autoresearch.config import settings
from autoresearch.core import processes
from autoresearch.core.text import printable
from autoresearch.metric.workspace.git import LOCATING_VARIABLES

LOG_LIMIT = 64_000_000
MARK = "_AUTORESEARCH_COMMAND"
GRACE_SECONDS = 2
# It reads end-of-file only if we are killed outright. Then it ends the command, and leaves word of when.
WATCHDOG = 'read _ || { kill -KILL -- "-$1"; : > "$2"; }'


@dataclass(frozen=True)
class Execution:
    status: int
    cut_short: str | None
    """`timeout` or `log_limit`."""
    seconds: float
    stdout: str
    stderr: str
    log: Path

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.cut_short

    @property
    def ending(self) -> str:
        if self.cut_short == "timeout":
            return f"timed out after {self.seconds:.3g} s"
        if self.cut_short:
            return f"printed more than the limit of {LOG_LIMIT // 1_000_000} MB"
        return f"exited with status {self.status}"

    def tail(self, lines: int = 30) -> str:
        ends = (text[-4000:].strip().splitlines()[-lines:] for text in (self.stdout, self.stderr))
        return printable("\n".join(line for end in ends for line in end))


def clean_environment(passed: list[str]) -> dict[str, str]:
    """Our environment, less our settings and any variable that holds one of their secrets."""
    secrets = settings.secrets()

    def ours(name: str, value: str) -> bool:
        return name.startswith(settings.PREFIX) or name in LOCATING_VARIABLES or value in secrets

    return {name: value for name, value in os.environ.items() if name in passed or not ours(name, value)}


class Shell:
    def __init__(self, folder: Path, logs: Path, environment: dict[str, str]) -> None:
        self.folder = folder
        self.logs = logs
        self.environment = environment | {"PWD": str(folder), processes.TRIAL: "1"}
        self._stamp = logs / ".killed"

    def killed_at(self) -> float | None:
        """When the process that ran the last command was killed, if it was."""
        return self._stamp.stat().st_mtime if self._stamp.exists() else None

    async def run(self, command: str, name: str, timeout: float, stdin: str = "") -> Execution:
        """Run a command under bash. Its output goes to NAME.log."""
        mark = os.urandom(8).hex()
        with ExitStack() as stack:
            path, log = self._new_log(name)
            output = stack.enter_context(_Output(stack.enter_context(log)))
            given = stack.enter_context(tempfile.TemporaryFile(dir=self.logs))
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            started = time.perf_counter()
            process = subprocess.Popen(
                ["bash", "-c", command],
                cwd=self.folder,
                env=self.environment | {MARK: mark},
                stdin=given,
                stdout=output.inlets[0],
                stderr=output.inlets[1],
                start_new_session=True,
            )
            ended = asyncio.ensure_future(asyncio.to_thread(lambda: (process.wait(), time.perf_counter())))
            with self._watched(process.pid):
                try:
                    await asyncio.wait([ended, output.full], timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    unfinished = not ended.done()
                    if unfinished:
                        _end_tree(process.pid, mark)
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
            status, finished = await ended
            stdout, stderr = output.texts()
            cut_short = "log_limit" if output.full.done() else "timeout" if unfinished else None
            return Execution(status, cut_short, finished - started, stdout, stderr, path)

    def _new_log(self, name: str) -> tuple[Path, BinaryIO]:
        """A log is never overwritten, not even when an interrupted iteration is done again."""
        self.logs.mkdir(exist_ok=True)
        self._stamp.unlink(missing_ok=True)
        paths = (self.logs / (f"{name}-again{number}.log" if number else f"{name}.log") for number in count())
        path = next(path for path in paths if not path.exists())
        return path, path.open("xb")

    @contextmanager
    def _watched(self, group: int) -> Iterator[None]:
        arguments = ["bash", "-c", WATCHDOG, "watchdog", str(group), str(self._stamp)]
        quiet = subprocess.DEVNULL
        environment = {"PATH": os.environ.get("PATH", os.defpath)}
        watchdog = subprocess.Popen(
            arguments, env=environment, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
        )
        try:
            yield
        finally:
            watchdog.communicate(b"\n")


class _Output:
    """Copies two pipes to the log as they fill, and keeps them apart so that neither breaks the other's lines."""

    def __init__(self, log: BinaryIO) -> None:
        self._log = log
        self._loop = asyncio.get_running_loop()
        pipes = [os.pipe(), os.pipe()]
        self.inlets = [inlet for _, inlet in pipes]
        self._kept = {outlet: bytearray() for outlet, _ in pipes}
        self._error: OSError | None = None
        self.full: asyncio.Future[None] = self._loop.create_future()

    def __enter__(self) -> "_Output":
        for outlet in self._kept:
            os.set_blocking(outlet, False)
            self._loop.add_reader(outlet, self._copy, outlet)
        return self

    def __exit__(self, *_: object) -> None:
        for outlet, inlet in zip(self._kept, self.inlets, strict=True):
            self._loop.remove_reader(outlet)
            os.close(outlet)
            os.close(inlet)

    def texts(self) -> list[str]:
        for outlet in self._kept:
            while self._copy(outlet):
                pass
        if self._error:
            raise self._error  # a full disk is not the benchmark's failure
        return [kept.decode(errors="replace") for kept in self._kept.values()]

    def _copy(self, outlet: int) -> bool:
        if self.full.done():
            return False
        try:
            chunk = os.read(outlet, 1 << 16)
            self._kept[outlet] += chunk
            self._log.write(chunk)
            self._log.flush()
        except BlockingIOError:
            return False
        except OSError as error:
            self._error = error
        if self._error or sum(map(len, self._kept.values())) > LOG_LIMIT:
            self.full.set_result(None)
        return True


def _end_tree(pid: int, mark: str) -> None:
    """Also ends what has left the process group. SIGTERM comes first, so that a remote job can be cancelled."""
    tree = {process for process in psutil.process_iter() if _has_mark(process, mark)}
    with suppress(psutil.Error):
        tree |= {psutil.Process(pid), *psutil.Process(pid).children(recursive=True)}
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    for process in processes.survivors(tree, GRACE_SECONDS):
        with suppress(psutil.Error):
            process.kill()


def _has_mark(process: psutil.Process, mark: str) -> bool:
    with suppress(psutil.Error):
        return process.environ().get(MARK) == mark
    return False
