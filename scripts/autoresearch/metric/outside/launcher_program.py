"""The program behind `Launcher`. It is run by its path and imports nothing of ours, so that it stays small."""

import ctypes
import os
import pickle
import socket
import struct
import subprocess
from contextlib import suppress
from functools import partial

SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS = 36, 38
LANDLOCK_RESTRICT_SELF = 446
SET_FILTER, KEEP_SPECULATION, NEW_LISTENER = 1, 4, 8
LIBC = ctypes.CDLL(None, use_errno=True)


def main() -> None:
    """An order is a socket of its own, with the descriptors that go with it."""
    with suppress(OSError), open("/proc/self/comm", "w") as name:  # noqa: PTH123
        name.write("autoresearch")  # or a benchmark's `pkill python` would end it
    orders = socket.socket(fileno=0)
    while descriptors := socket.recv_fds(orders, 1, 6)[1]:
        with socket.socket(fileno=descriptors.pop(0)) as channel:
            names, seccomp, how = pickle.load(channel.makefile("rb"))
            files = dict(zip(names, descriptors, strict=True))
            how |= {name: files.get(name, subprocess.DEVNULL) for name in ("stdin", "stdout", "stderr")}
            confine = partial(_confine, files, seccomp)
            try:
                process = subprocess.Popen(**how, start_new_session=True, preexec_fn=confine)
            except (OSError, subprocess.SubprocessError) as error:
                channel.sendall(pickle.dumps(error))
                continue
            finally:
                for descriptor in descriptors:
                    os.close(descriptor)
            channel.sendall(pickle.dumps(process.pid))
            channel.sendall(pickle.dumps(process.wait()))


def _confine(files: dict[str, int], seccomp: tuple[int, bytes] | None) -> None:
    if "ruleset" in files or seccomp:
        # Ubuntu lets us read the memory only of descendants, which a daemon stays if the command adopts it.
        for option in (SET_CHILD_SUBREAPER, SET_NO_NEW_PRIVS):
            LIBC.prctl(*map(ctypes.c_ulong, (option, 1, 0, 0, 0)))
    if "ruleset" in files:
        system_call(LANDLOCK_RESTRICT_SELF, files["ruleset"], 0)
    if seccomp:
        number, instructions = seccomp
        program = ctypes.create_string_buffer(instructions)
        header = struct.pack("HP", len(instructions) // 8, ctypes.addressof(program))
        listener = system_call(number, SET_FILTER, KEEP_SPECULATION | NEW_LISTENER, header)
        socket.send_fds(socket.socket(fileno=files["sentry"]), [b"."], [listener])


def system_call(*arguments: int | bytes | None) -> int:
    if (result := LIBC.syscall(*(ctypes.c_long(each) if isinstance(each, int) else each for each in arguments))) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


if __name__ == "__main__":
    main()
