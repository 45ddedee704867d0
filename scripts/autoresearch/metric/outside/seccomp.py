"""Linux can hold a command at certain system calls until we have answered. See seccomp_unotify(2)."""

import ctypes
import fcntl
import os
import platform
import select
import socket
import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Thread
from typing import NamedTuple


class Kind(NamedTuple):
    """A system call's numbers, and the positions of its arguments."""

    x86_64: int
    aarch64: int | None
    descriptor: int | None = None
    path: int | None = None
    flags: int | None = None
    mode: int | None = None


KINDS = {
    "seccomp": Kind(317, 277),
    "bind": Kind(49, 200, descriptor=0),
    "connect": Kind(42, 203, descriptor=0),
    "chmod": Kind(90, None, path=0, mode=1),
    "fchmod": Kind(91, 52, descriptor=0, mode=1),
    "fchmodat": Kind(268, 53, descriptor=0, path=1, mode=2),
    "fchmodat2": Kind(452, 452, descriptor=0, path=1, flags=3, mode=2),
    "chown": Kind(92, None, path=0),
    "fchown": Kind(93, 55, descriptor=0),
    "fchownat": Kind(260, 54, descriptor=0, path=1, flags=4),
    "link": Kind(86, None),
    "linkat": Kind(265, 37),
    "open": Kind(2, None, path=0, flags=1),
    "openat": Kind(257, 56, descriptor=0, path=1, flags=2),
    "rename": Kind(82, None, path=1),
    "renameat": Kind(264, 38, descriptor=2, path=3),
    "renameat2": Kind(316, 276, descriptor=2, path=3),
    "access": Kind(21, None, path=0),
    "faccessat": Kind(269, 48, descriptor=0, path=1),
    "faccessat2": Kind(439, 439, descriptor=0, path=1),
    "stat": Kind(4, None, path=0),
    "lstat": Kind(6, None, path=0),
    "fstatat": Kind(262, 79, descriptor=0, path=1),
    "statx": Kind(332, 291, descriptor=0, path=1),
}
ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

LOAD, IF_EQUAL, IF_ANY_BIT, RETURN = 0x20, 0x15, 0x45, 0x06  # the instructions of a filter
NUMBER, ARCHITECTURE, ARGUMENTS = 0, 4, 16  # where it finds these
ALLOW, NOTIFY, PRETEND = 0x7FFF0000, 0x7FC00000, 0x00050000  # the last is a failure with the error 0
EXECUTABLE = 0o111
RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1
NOTIFICATION, RESPONSE = struct.Struct("=QIIiIQ6Q"), struct.Struct("=QqiI")
AT_CWD, LONGEST_PATH = -100, 4096


class Call(NamedTuple):
    name: str
    pid: int
    arguments: list[int]

    @property
    def flags(self) -> int:
        position = KINDS[self.name].flags
        return 0 if position is None else self.arguments[position]

    @property
    def opened(self) -> Path:
        """Leads to what the call's descriptor stands for, or else to the working folder."""
        position = KINDS[self.name].descriptor
        descriptor = AT_CWD if position is None else ctypes.c_int(self.arguments[position]).value
        return Path(f"/proc/{self.pid}", "cwd" if descriptor == AT_CWD else f"fd/{descriptor}")

    @property
    def path(self) -> str:
        """The full one, with its links as they are."""
        position = KINDS[self.name].path
        name = "" if position is None else os.fsdecode(self.memory(position, LONGEST_PATH).partition(b"\0")[0])
        path = name if name.startswith("/") else f"{self.opened.readlink()}/{name}"
        return path.replace("/proc/self/", f"/proc/{self.pid}/")

    def memory(self, position: int, size: int) -> bytes:
        """What an argument points to."""
        memory = os.open(f"/proc/{self.pid}/mem", os.O_RDONLY)
        try:
            return os.pread(memory, size, self.arguments[position] & (1 << 56) - 1)  # the top byte may be a tag
        finally:
            os.close(memory)


type Answer = Callable[[Call], int]
"""0 lets the call go on. Any other number is the error with which it fails."""


class Filter(NamedTuple):
    """What a command needs to put itself under our watch, with all that it starts."""

    call: int
    """The number of seccomp(2)."""
    instructions: bytes
    sentry: int
    """The socket on which it hands us the listener."""


@contextmanager
def answered(names: Collection[str], answer: Answer, skipped: Collection[str]) -> Iterator[Filter]:
    """For one command. The `skipped` among the calls succeed at once and do nothing, unless they make a program."""
    machine = platform.machine()
    calls = {number: name for name in names if (number := getattr(KINDS[name], machine)) is not None}
    ours, theirs = socket.socketpair()
    thread = Thread(target=_serve, args=(ours, calls, answer), daemon=True)
    thread.start()
    try:
        yield Filter(
            getattr(KINDS["seccomp"], machine), _filter(ARCHITECTURES[machine], calls, skipped), theirs.fileno()
        )
    finally:
        theirs.close()
        thread.join()


def _filter(architecture: int, calls: dict[int, str], skipped: Collection[str]) -> bytes:
    """Each instruction has a code, how many to jump over if it is true and if not, and a value."""
    allow, notify, pretend = ((RETURN, 0, 0, action) for action in (ALLOW, NOTIFY, PRETEND))
    instructions = [(LOAD, 0, 0, ARCHITECTURE), (IF_EQUAL, 1, 0, architecture), allow, (LOAD, 0, 0, NUMBER)]
    for number, name in calls.items():
        steps = [pretend if name in skipped else notify]
        if name in skipped and (mode := KINDS[name].mode):
            steps = [(LOAD, 0, 0, ARGUMENTS + 8 * mode), (IF_ANY_BIT, 0, 1, EXECUTABLE), notify, pretend]
        instructions += [(IF_EQUAL, 0, len(steps), number), *steps]
    instructions.append(allow)
    return b"".join(struct.pack("=HBBI", *instruction) for instruction in instructions)


def _serve(channel: socket.socket, calls: dict[int, str], answer: Answer) -> None:
    """Until the command or the channel ends."""
    with channel:
        for descriptor in socket.recv_fds(channel, 1, 1)[1]:
            with os.fdopen(descriptor, "rb", buffering=0) as listener:
                waiting = select.poll()
                for each in (listener, channel):
                    waiting.register(each, select.POLLIN)
                while waiting.poll() == [(descriptor, select.POLLIN)]:
                    with suppress(FileNotFoundError, InterruptedError):  # a signal came first
                        _answer_one(descriptor, calls, answer)


def _answer_one(listener: int, calls: dict[int, str], answer: Answer) -> None:
    received = bytearray(NOTIFICATION.size)
    fcntl.ioctl(listener, RECEIVE, received)
    identity, pid, _, number, _, _, *arguments = NOTIFICATION.unpack(received)
    error = answer(Call(calls[number], pid, arguments))
    fcntl.ioctl(listener, SEND, RESPONSE.pack(identity, 0, -error, 0 if error else CONTINUE))
