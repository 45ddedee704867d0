"""A program that stands in for bubblewrap where that is not installed. It knows only the options that bind a path.

It is run by its path, in front of each command, so it imports nothing slow.
"""

import ctypes
import os
import signal
import struct
import sys

BINDS = ("--dev-bind", "--bind", "--ro-bind", "--ro-bind-try")
BIND, RECURSIVE, SLAVE = 0x1000, 0x4000, 0x80000  # of mount(2)
MOUNT_SETATTR, AT_CWD, AT_RECURSIVE, READ_ONLY = 442, -100, 0x8000, 1
LIBC = ctypes.CDLL(None, use_errno=True)


def main(arguments: list[str]) -> None:
    end, folder = arguments.index("--"), os.getcwd()  # noqa: PTH109
    _enter_namespace()
    for start in range(0, end, 3):
        option, source, target = arguments[start : start + 3]
        if option not in BINDS:
            sys.exit(f"{option} needs bubblewrap")
        if target != "/" and (os.path.exists(source) or not option.endswith("-try")):  # noqa: PTH110
            _bind(os.fsencode(source), os.fsencode(target), read_only=option.startswith("--ro"))
    os.chdir(folder)
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execvp(arguments[end + 1], arguments[end + 1 :])


def _enter_namespace() -> None:
    user, group = os.geteuid(), os.getegid()
    os.unshare(os.CLONE_NEWNS | (os.CLONE_NEWUSER if user else 0))
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items() if user else ():
        with open(f"/proc/self/{name}", "w") as file:  # noqa: PTH123
            file.write(text)
    _check(LIBC.mount(None, b"/", None, ctypes.c_ulong(RECURSIVE | SLAVE), None))  # or all would see our mounts


def _bind(source: bytes, target: bytes, read_only: bool) -> None:
    _check(LIBC.mount(source, target, None, ctypes.c_ulong(BIND | RECURSIVE), None))
    if read_only:
        settings, long = struct.pack("=4Q", READ_ONLY, 0, 0, 0), ctypes.c_long
        _check(LIBC.syscall(long(MOUNT_SETATTR), long(AT_CWD), target, long(AT_RECURSIVE), settings, long(32)))


def _check(result: int) -> None:
    if result:
        sys.exit(f"cannot mount: {os.strerror(ctypes.get_errno())}")


if __name__ == "__main__":
    main(sys.argv[1:])
