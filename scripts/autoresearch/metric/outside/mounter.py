"""A program that stands in for bubblewrap where that is not installed. It knows only a few of its options.

It is run by its path, in front of each command, so it imports nothing slow.
"""

import ctypes
import os
import signal
import struct
import sys

BINDS = ("--dev-bind", "--dev-bind-try", "--bind", "--ro-bind", "--ro-bind-try")
MOUNT_RECURSIVE, MOUNT_SLAVE = 0x4000, 0x80000
OPEN_TREE, MOVE_MOUNT, MOUNT_SETATTR = 428, 429, 442  # system calls
AT_CWD, AT_RECURSIVE, CLONE, FROM_DESCRIPTOR, READ_ONLY = -100, 0x8000, 1, 4, 1
INET, DATAGRAM, SET_INTERFACE_FLAGS, UP = 2, 2, 0x8914, 1
LIBC = ctypes.CDLL(None, use_errno=True)


def main(arguments: list[str]) -> None:
    end, folder = arguments.index("--"), os.getcwd()  # noqa: PTH109
    own_network = arguments[end - 1] == "--unshare-net"
    _enter_namespace()
    if own_network:
        _enter_network()
    binds = []
    for start in range(0, end - own_network, 3):  # as in bubblewrap, each source is taken as it was before any mount
        option, source, target = arguments[start : start + 3]
        if option not in BINDS:
            sys.exit(f"{option} needs bubblewrap")
        if os.path.exists(source) or not option.endswith("-try"):  # noqa: PTH110
            tree = _call(OPEN_TREE, AT_CWD, os.fsencode(source), CLONE | AT_RECURSIVE | os.O_CLOEXEC)
            binds.append((option, tree, os.fsencode(os.path.realpath(target))))
    for option, tree, target in binds:
        if target != b"/":
            _call(MOVE_MOUNT, tree, b"", AT_CWD, target, FROM_DESCRIPTOR)
        if option.startswith("--ro"):
            _call(MOUNT_SETATTR, AT_CWD, target, AT_RECURSIVE, struct.pack("=4Q", READ_ONLY, 0, 0, 0), 32)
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
    private = ctypes.c_ulong(MOUNT_RECURSIVE | MOUNT_SLAVE)  # or all would see our mounts
    _checked(LIBC.mount(None, b"/", None, private, None))


def _enter_network() -> None:
    os.unshare(os.CLONE_NEWNET)
    handle = _checked(LIBC.socket(INET, DATAGRAM | os.O_CLOEXEC, 0))
    _checked(LIBC.ioctl(handle, ctypes.c_ulong(SET_INTERFACE_FLAGS), struct.pack("16sH22x", b"lo", UP)))


def _call(*arguments: int | bytes) -> int:
    return _checked(LIBC.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments)))


def _checked(result: int) -> int:
    if result < 0:
        sys.exit(f"cannot mount: {os.strerror(ctypes.get_errno())}")
    return result


if __name__ == "__main__":
    main(sys.argv[1:])
