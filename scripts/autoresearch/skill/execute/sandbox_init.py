"""The first process inside a sandbox. It runs commands and reads and writes files, as the host asks on its input.

It is started from its source by a bare interpreter, so it imports nothing of ours and as little as it can. A message
is a line of lengths, followed by fields of those lengths. An answer's first field is a status, 0 for success.
"""

# ruff: noqa: PTH103, PTH108, PTH110, PTH112, PTH114, PTH115, PTH116, PTH120, PTH123, PTH208, PTH211

import os
import resource
import select
import stat
import sys
import time

SIGINT, SIGKILL, SIGPIPE, SIGXFSZ = 2, 9, 13, 25
PR_SET_DUMPABLE = 4
KEPT_OUTPUT = 100_000  # bytes, at each end
MAX_OUTPUT = 10_000_000
MAX_LISTED = 20_000
NOT_LISTED = (b".git", b".venv", b"node_modules", b"__pycache__")
IS_INIT = os.getpid() == 1
"""It has a process namespace of its own, where no command can end it or escape from it."""


def run(command: bytes) -> list[bytes]:
    """Status, output, and whether it printed too much. Any message from the host stops the command."""
    reader, writer = os.pipe()
    streams = [(os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0)]
    streams += [(os.POSIX_SPAWN_DUP2, writer, 1), (os.POSIX_SPAWN_DUP2, writer, 2)]
    head, tail, size, ended, status = b"", b"", 0, 0, 0
    try:
        shell = os.posix_spawnp(
            "bash", ["bash", "-c", command], os.environ, file_actions=streams, setpgroup=0, setsigdef=(SIGPIPE, SIGXFSZ)
        )
        pause = 0.0005
        while size <= MAX_OUTPUT:
            ready = select.select([0, reader], [], [], 0 if ended else pause)[0]
            pause = min(0.02, pause * 1.2)
            if 0 in ready or (ended and not ready):
                break
            if ready:
                chunk = os.read(reader, 65536)
                room = KEPT_OUTPUT - len(head)
                head, tail, size = head + chunk[:room], (tail + chunk[room:])[-KEPT_OUTPUT:], size + len(chunk)
            if not ended:
                ended, status = os.waitpid(shell, os.WNOHANG)
        end_all(shell)
    finally:
        os.close(reader)
        os.close(writer)
    code = os.waitstatus_to_exitcode(status) if ended else -SIGKILL
    return [b"%d" % (code if code >= 0 else 128 - code), head + tail, b"1" * (size > MAX_OUTPUT)]


def end_all(shell: int) -> None:
    try:  # noqa: SIM105
        os.kill(-1 if IS_INIT else -shell, SIGKILL)
    except OSError:
        pass
    try:
        while True:
            os.wait()
    except ChildProcessError:
        pass


def open_file(path: bytes, flags: int) -> int:
    """Never waits on a pipe, and never reads a device."""
    descriptor = os.open(path, flags | os.O_NONBLOCK, 0o666)
    mode = os.fstat(descriptor).st_mode
    if not stat.S_ISREG(mode):
        os.close(descriptor)
        raise OSError(0, "Is a directory" if stat.S_ISDIR(mode) else "Not a regular file")
    return descriptor


def read(path: bytes, limit: bytes) -> list[bytes]:
    with open(open_file(path, os.O_RDONLY), "rb") as file:
        return [file.read(int(limit)) or b""]


def write(path: bytes, content: bytes, executable: bytes) -> list[bytes]:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    with open(open_file(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), "wb") as file:
        file.write(content)
        if executable:
            os.fchmod(file.fileno(), 0o755)
    # The kernel's own stamps are milliseconds apart, so two writes could get the same one.
    os.utime(path, ns=(time.time_ns(), time.time_ns()))
    return []


def list_files(top: bytes) -> list[bytes]:
    """The stamp of each file below `top`, nearest first. Links to folders are not followed."""
    found, paths = [], [top]
    for path in paths:
        try:
            about = os.stat(path)
            if stat.S_ISREG(about.st_mode):
                found.append(stamp(path, about))
            elif stat.S_ISDIR(about.st_mode) and (path == top or not os.path.islink(path)):
                names = sorted(name for name in os.listdir(path) if name not in NOT_LISTED)
                paths += [path.rstrip(b"/") + b"/" + name for name in names[: MAX_LISTED - len(paths)]]
        except OSError:
            if path == top:
                raise
    return [b"\0".join(found)]


def stamp(path: bytes, about: os.stat_result) -> bytes:
    return b"%d %d %d %s" % (about.st_size, about.st_mtime_ns, about.st_mode & stat.S_IXUSR, path)


def clear(workspace: bytes, scratch: bytes, *paths: bytes) -> list[bytes]:
    """Remove `paths`, and break for good each link that leads nowhere yet, or to a folder where `paths` will be."""
    for path in paths:
        while os.path.dirname(path) != os.path.realpath(os.path.dirname(path)):
            path = os.path.dirname(path)
        remove(path)
        remove(os.path.dirname(path) + b"/__pycache__")
    linked, folders = [], [workspace, scratch]
    for folder in folders:
        for entry in list(os.scandir(folder)):
            if entry.is_symlink() and leads_on(entry.path, [scratch, *paths]):
                remove(entry.path)
                os.symlink(b"/dev/null/broken", entry.path)
            elif entry.is_dir(follow_symlinks=False):
                folders += [] if os.path.ismount(entry.path) else [entry.path]
            elif entry.is_file() and (entry.is_symlink() or entry.stat().st_nlink > 1):
                linked.append(stamp(entry.path, entry.stat()))
    return [b"\0".join(linked)]


def leads_on(link: bytes, paths: list[bytes]) -> bool:
    """This process works in `/`, so a link through /proc/self/cwd finds nothing of the workspace."""
    real = os.path.realpath(link).rstrip(b"/") + b"/"
    return (
        not os.path.exists(link)
        or real.startswith((b"/proc/", b"/dev/"))
        or any((path + b"/").startswith(real) for path in paths)
    )


def remove(path: bytes) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        import shutil

        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.unlink(path)


def receive(size: int) -> bytes:
    """Unbuffered, so that `select` sees whether a message is waiting."""
    parts = []
    while size:
        parts.append(os.read(0, min(size, 1 << 20)) or sys.exit())
        size -= len(parts[-1])
    return b"".join(parts)


def confine(memory: int, file_size: int, tasks: int) -> None:
    limits = {resource.RLIMIT_FSIZE: file_size, resource.RLIMIT_CORE: 0}
    if IS_INIT:
        import _signal  # pyright: ignore[reportMissingImports]
        import ctypes

        _signal.signal(SIGINT, _signal.SIG_DFL)  # an init gets only the signals that it handles
        with open("/proc/self/oom_score_adj", "wb") as score:
            score.write(b"1000")  # if the machine runs out of memory, the sandbox goes first
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)  # or a command could write to its pipes and memory
        os.chdir("/")
        limits |= {resource.RLIMIT_NPROC: tasks, resource.RLIMIT_DATA: memory}
    for kind, limit in limits.items():
        most = resource.getrlimit(kind)[1]
        allowed = limit if most == resource.RLIM_INFINITY else min(limit, most)
        resource.setrlimit(kind, (allowed, allowed))
    os.nice(5)


def serve() -> None:
    actions = {b"run": run, b"read": read, b"write": write, b"list": list_files, b"clear": clear}
    while True:
        line = b""
        while not line.endswith(b"\n"):
            line += receive(1)
        action, *fields = (receive(int(size)) for size in line.split())
        if action == b"stop":
            continue
        try:
            answer = [b"0", *actions[action](*fields)]
        except (OSError, ValueError, RecursionError) as error:
            answer = [b"1", str(getattr(error, "strerror", error)).encode()]
        sys.stdout.buffer.write(b" ".join(b"%d" % len(field) for field in answer) + b"\n" + b"".join(answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    confine(*map(int, sys.argv[1:]))
    serve()
