"""Commands are started by a small process. Confining one takes a fork, which in our own takes 10 to 100 ms."""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from autoresearch.core.errors import RunStopped
from autoresearch.metric.outside.seccomp import Filter

PROGRAM = [sys.executable, "-I", "-S", str(Path(__file__).with_name("launcher_program.py"))]


class Process:
    """It leads a session of its own."""

    def __init__(self, channel: socket.socket) -> None:
        self._replies = channel.makefile("rb")
        self.pid = self._reply()

    def wait(self) -> int:
        with self._replies:
            return self._reply()

    def _reply(self) -> int:
        try:
            reply = pickle.load(self._replies)
        except EOFError:
            raise RunStopped("The process that starts our commands was killed, perhaps by one of them.") from None
        if isinstance(reply, Exception):
            raise reply
        return reply


class Launcher:
    """For one command at a time. Its program runs from the first one until it is closed."""

    def __init__(self) -> None:
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def start(
        self,
        command: Sequence[str],
        folder: Path,
        variables: Mapping[str, str] = os.environ,
        seccomp: Filter | None = None,
        **files: int | None,
    ) -> Process:
        """The descriptors in `files` are `stdin`, `stdout`, `stderr` and Landlock's `ruleset`."""
        files["sentry"] = seccomp and seccomp.sentry
        given = {name: descriptor for name, descriptor in files.items() if descriptor is not None}
        environment = {os.fsencode(name): os.fsencode(value) for name, value in variables.items()}
        how = {"args": list(map(os.fsencode, command)), "cwd": os.fsencode(folder), "env": environment}
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                socket.send_fds(self._orders(), [b"."], [theirs.fileno(), *given.values()])
            ours.sendall(pickle.dumps((list(given), seccomp and (seccomp.call, seccomp.instructions), how)))
            return Process(ours)

    def close(self) -> None:
        if self._running:
            (program, orders), self._running = self._running, None
            orders.close()
            program.wait()

    def _orders(self) -> socket.socket:
        if not self._running:
            ours, theirs = socket.socketpair()
            with theirs:
                quiet = subprocess.DEVNULL
                program = subprocess.Popen(
                    PROGRAM, stdin=theirs.fileno(), stdout=quiet, stderr=quiet, start_new_session=True
                )
            self._running = program, ours
        return self._running[1]
