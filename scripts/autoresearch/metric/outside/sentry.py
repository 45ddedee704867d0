"""What mounts and Landlock cannot see to: a command's connections, its changes of permissions, the files it uses."""

import errno
import os
import platform
import stat
import subprocess
import sys
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import Future
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from autoresearch.metric.outside import seccomp
from autoresearch.metric.outside.access import ROOT, Rules, allows, real
from autoresearch.metric.outside.launcher import Launcher
from autoresearch.metric.outside.network import Connections

OF_THE_NETWORK = ("bind", "connect")
OF_PERMISSIONS = ("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "fchownat")
OF_FILES = (
    *("open", "openat", "rename", "renameat", "renameat2"),
    *("access", "faccessat", "faccessat2", "stat", "lstat", "fstatat", "statx"),
)
OF_LINKS = ("link", "linkat")
NOT_THROUGH_A_LINK = 0x100
SECONDS_HELD, MANY_CALLS, NOTICEABLE_SHARE = 0.0003, 50, 0.02


type How = Literal["write", "read", "look"]


class Use(NamedTuple):
    """Of a file, whether or not it succeeded."""

    how: How
    path: str
    changed_ns: int
    """When the file had last been changed. 0 if there was none, or a folder, which changes with each entry."""


@dataclass(frozen=True)
class Orders:
    open_ports: Collection[int] | None = None
    """None leaves the network open."""
    rules: Rules | None = None
    """Permissions can be changed only where these allow a write."""
    trace: list[Use] | None = None
    absent: set[str] = field(default_factory=set)
    """These files seem not to exist, until they are written."""
    unheld: Collection[str] = ()
    """These calls get no look. Changes of permissions are then skipped, and the others go ahead."""


class Sentry:
    """For one command."""

    def __init__(self, orders: Orders) -> None:
        self.refused_server: Future[str] = Future()
        self._orders = orders
        self._calls: Counter[str] = Counter()
        self._connections = Connections(orders.open_ports or (), self._note_refusal)
        names = (OF_THE_NETWORK + OF_LINKS) * (orders.open_ports is not None) + OF_PERMISSIONS * bool(orders.rules)
        names += OF_FILES * (orders.trace is not None or bool(orders.absent))
        self._skipped = set(OF_PERMISSIONS).intersection(orders.unheld)
        self._names = set(names).difference(orders.unheld) | self._skipped

    def posted(self) -> AbstractContextManager[seccomp.Filter | None]:
        return seccomp.answered(self._names, self._answer, self._skipped) if self._names else nullcontext()

    def needless_delays(self, seconds: float) -> frozenset[str]:
        """The kinds of call that were held so often that it shows in a run of this length."""
        many = max(MANY_CALLS, seconds * NOTICEABLE_SHARE / SECONDS_HELD)
        # There are rules where there are no mounts, and then nothing else could keep a command from a server.
        kinds = (OF_LINKS, OF_PERMISSIONS if self._orders.rules else OF_THE_NETWORK)
        return frozenset(name for kind in kinds if self._count(kind) >= many for name in kind)

    def writes_openly(self) -> bool:
        """Whether the command can have written a file only by its own name, and on this machine."""
        return self._names.issuperset(OF_LINKS) and not self._count(OF_LINKS)

    def _count(self, kind: Collection[str]) -> int:
        return sum(self._calls[name] for name in kind)

    def _answer(self, call: seccomp.Call) -> int:
        self._calls[call.name] += 1
        try:
            if call.name in OF_LINKS:
                return 0
            if call.name in OF_THE_NETWORK:
                return self._connections.answer(call)
            if call.name in OF_PERMISSIONS and self._orders.rules:
                path = Path(call.path)
                changed = real(path.parent) / path.name if call.flags & NOT_THROUGH_A_LINK else real(path)
                return 0 if allows(self._orders.rules, changed) else errno.EACCES
            return self._use(_how(call), call.path)
        except OSError, ValueError:  # it has ended, hides its memory, or gave an argument that leads nowhere
            return 0 if call.name in (*OF_FILES, "bind") else errno.EACCES

    def _use(self, how: How, path: str) -> int:
        if self._orders.trace is not None:
            self._orders.trace.append(Use(how, path, _changed_ns(path)))
        if how == "write":
            self._orders.absent.discard(os.path.normpath(path))
        return errno.ENOENT if os.path.normpath(path) in self._orders.absent else 0

    def _note_refusal(self, server: str) -> None:
        if not self.refused_server.done():
            self.refused_server.set_result(server)


def _how(call: seccomp.Call) -> How:
    if call.name.startswith("open"):
        return "write" if call.flags & (os.O_WRONLY | os.O_RDWR | os.O_CREAT) else "read"
    return "write" if call.name.startswith("rename") else "look"


def _changed_ns(path: str) -> int:
    with suppress(OSError):
        facts = Path(path).stat()
        return facts.st_ctime_ns if stat.S_ISREG(facts.st_mode) else 0
    return 0


def works(launcher: Launcher, prefix: Sequence[str]) -> bool:
    """For commands that start with these words."""
    if sys.platform != "linux" or platform.machine() not in seccomp.ARCHITECTURES:
        return False
    trace: list[Use] = []
    with suppress(OSError, subprocess.SubprocessError), Sentry(Orders(trace=trace)).posted() as watch:
        status = launcher.start([*prefix, "bash", "-c", "[ -e /usr ]"], ROOT, seccomp=watch).wait()
        return status == 0 and Use("look", "/usr", 0) in trace
    return False
