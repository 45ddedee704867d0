"""Running the user's commands: with a time limit, a log, none of our secrets, and no process left behind."""

import asyncio
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import BinaryIO

import psutil

from autoresearch.config import settings
from autoresearch.config.options import MetricOptions
from autoresearch.core import processes
from autoresearch.core.files import PRIVATE
from autoresearch.core.text import printable
from autoresearch.metric.outside.boundary import Boundary
from autoresearch.metric.outside.permissions import Role
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import LOCATING_VARIABLES
from autoresearch.metric.workspace.private_text import PrivateText
from autoresearch.metric.workspace.redirection import redirected
from autoresearch.metric.workspace.worktree import Workspace

LOG_LIMIT = 64_000_000
MARK = "_AUTORESEARCH_COMMAND"
GRACE_SECONDS = 2
# It reads end-of-file only if we are killed outright. Then it ends the command.
WATCHDOG = 'read _ || kill -KILL -- "-$1"'
# `bench | tail` fails if `bench` does. Unlike pipefail, this lets `yes | bench` pass (141 is SIGPIPE), and never turns
# the failure of `! tests | grep FAILED` into a pass.
STRICT_PIPES = (
    '_pipeline() { local s; [ "${!#}" = 0 ] || return 0; for s; do [ $s = 0 -o $s = 141 ] || '
    '{ trap - DEBUG EXIT; echo "bash: a command before a | exited with status $s" >&2; exit $s; }; done; }; '
    """trap '_pipeline "${PIPESTATUS[@]:-0}"' DEBUG EXIT; """
)


@dataclass(frozen=True)
class Execution:
    status: int
    cut_short: str | None
    """`timeout`, `log_limit` or `server`."""
    seconds: float
    stdout: str
    stderr: str
    log: Path
    ending: str
    """How it ended, in words that follow "The benchmark"."""
    masked: Callable[[str], str]
    delays: frozenset[str]
    """The system calls at which the sentry slowed it down for nothing."""

    @property
    def ok(self) -> bool:
        return self.status == 0 and not self.cut_short

    def tail(self, lines: int = 30) -> str:
        """Without secrets, since it goes to the proposer, into the report and to Telegram."""
        texts = (self.masked(text[-40_000:]) for text in (self.stdout, self.stderr))
        ends = (text[-4000:].strip().splitlines()[-lines:] for text in texts)
        return printable("\n".join(line for end in ends for line in end))


def clean_environment(options: MetricOptions) -> dict[str, str]:
    """Our environment, less our settings and any variable that holds one of their secrets."""
    secrets = settings.secrets([] if options.agent else [options.model_mutate])

    def ours(name: str, value: str) -> bool:
        return name.startswith(settings.PREFIX) or name in LOCATING_VARIABLES or value in secrets

    return {name: value for name, value in os.environ.items() if name in options.pass_env or not ours(name, value)}


class Shell:
    def __init__(self, workspace: Workspace, options: MetricOptions, voice: Voice) -> None:
        experiment = workspace.experiment
        self.workspace = workspace
        self.voice = voice
        self.logs = experiment.home / "logs"
        self._inherited = clean_environment(options) | {processes.TRIAL: "1"}
        self.environment = redirected(self._inherited, experiment, workspace.relocation)
        self.boundary = Boundary(workspace, options, voice)
        self.private = PrivateText(workspace)

    def set_python_path(self, folders: list[str]) -> None:
        self.workspace.experiment.python_path = folders
        self.environment = redirected(self._inherited, self.workspace.experiment, self.workspace.relocation)

    async def run(
        self, command: str, name: str, timeout: float, stdin: str = "", on: str | None = None, role: Role = "measure"
    ) -> Execution:
        """Run a command under bash, in the workspace. Its output goes to NAME.log.

        It starts afresh `on` a commit, with an empty TMPDIR. Without one, it finds what the last command left.
        """
        if on:
            self.workspace.show(on)
            self.boundary.clear()
        mark, older = self.workspace.experiment.base.name, set(psutil.pids())
        with ExitStack() as stack:
            start, sentry = stack.enter_context(self.boundary.starter(role, self.environment | {MARK: mark}))
            stack.enter_context(self.workspace.lent(role == "hook", sentry.writes_openly))
            path, log = self._new_log(name)
            output = stack.enter_context(_Output(stack.enter_context(log)))
            given = stack.enter_context(tempfile.TemporaryFile(dir=self.logs))
            given.write(stdin.encode(errors="replace"))
            given.seek(0)
            process = start(
                ["bash", "-c", STRICT_PIPES + self.workspace.relocation.command(command)],
                stdin=given.fileno(),
                stdout=output.inlets[0],
                stderr=output.inlets[1],
            )
            started = time.perf_counter()
            ended = asyncio.ensure_future(asyncio.to_thread(lambda: (process.wait(), time.perf_counter())))
            limits = {"server": sentry.refused_server if role == "measure" else Future(), "log_limit": output.full}
            with self._watched(process.pid):
                try:
                    waited = [ended, *map(asyncio.wrap_future, limits.values())]
                    await asyncio.wait(waited, timeout=timeout, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    unfinished = not ended.done()
                    _end_tree(process.pid if unfinished else None, mark, set() if unfinished else older)
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
            status, finished = await ended
            stdout, stderr = output.texts()
            cut_short = next((name for name, met in limits.items() if met.done()), "timeout" if unfinished else None)
            seconds = finished - started
            facts = {"status": status, "seconds": seconds, "megabytes": LOG_LIMIT // 1_000_000}
            facts["server"] = sentry.refused_server.result() if sentry.refused_server.done() else ""
            if facts["server"] and role == "agent":
                self.voice.note("metric_agent_kept_from", **facts)
            ending = self.voice.say(f"metric_ended_{cut_short or 'status'}", **facts)
            delays = sentry.needless_delays(seconds)
            return Execution(status, cut_short, seconds, stdout, stderr, path, ending, self.private.masked, delays)

    def _new_log(self, name: str) -> tuple[Path, BinaryIO]:
        """A log is never overwritten, not even when an interrupted iteration is done again."""
        self.logs.mkdir(0o700, exist_ok=True)
        paths = (self.logs / (f"{name}-again{number}.log" if number else f"{name}.log") for number in count())
        path = next(path for path in paths if not path.exists())
        return path, open(path, "xb", opener=lambda name, flags: os.open(name, flags, PRIVATE))

    @contextmanager
    def _watched(self, group: int) -> Iterator[None]:
        arguments = ["bash", "-c", WATCHDOG, "watchdog", str(group)]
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

    def __enter__(self) -> _Output:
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


def end_leftovers(experiment: Experiment) -> None:
    """The processes that had left their command's group when an earlier run was killed."""
    _end_tree(None, experiment.base.name, {os.getpid()})


def _end_tree(pid: int | None, mark: str, older: set[int]) -> None:
    """Also ends what has left the process group. SIGTERM comes first, so that a remote job can be cancelled."""
    tree = set(_marked(set(psutil.pids()) - older, mark))
    with suppress(psutil.Error):
        tree |= {psutil.Process(pid), *psutil.Process(pid).children(recursive=True)} if pid else set()
    for process in tree:
        with suppress(psutil.Error):
            process.terminate()
    for process in processes.survivors(tree, GRACE_SECONDS):
        with suppress(psutil.Error):
            process.kill()


def _marked(pids: set[int], mark: str) -> Iterator[psutil.Process]:
    for pid in pids:
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).environ().get(MARK) == mark:
                yield process
