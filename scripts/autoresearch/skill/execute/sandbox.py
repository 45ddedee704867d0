"""A sandbox that lasts for one run of a skill. Its commands and its file tools pass the same boundary."""

import asyncio
import os
import re
import shutil
import subprocess
import tempfile
import time
import weakref
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from autoresearch.core.errors import RunStopped
from autoresearch.core.text import one_line
from autoresearch.skill.execute.confinement import PYTHON, Bubblewrap, Confinement, Srt, View, confinement_for
from autoresearch.skill.execute.workplace import DISK_BYTES, SKILLS, WORKSPACE, Stamp, ToolError
from autoresearch.skill_executor import CommandResult
from autoresearch.skill_loader import File

WATCH_EVERY = 0.3  # seconds
ANSWER_SECONDS = 60
STOPPED = 137
OWN_FILES = {
    "/etc/passwd": b"user:x:1000:1000::/tmp/home:/bin/bash\n",
    "/etc/group": b"user:x:1000:\n",
    "/etc/hosts": b"127.0.0.1 localhost\n",
}
FOR_CHECKS = 'export HOME="$(mktemp -d)" PYTHONSAFEPATH=1 PYTHONNOUSERSITE=1 PYTHONPATH=/opt/checks'
"""A check reads no settings that the skill left, and imports as check_imports.py says."""
CHECK_MODULES = {"sitecustomize": "check_imports", "check_witness": "check_witness", "check_source": "check_source"}
"""The modules that a check's Python is given, and their sources beside this file."""
OWN_PATH = re.compile(rf"(?<![\w./~}})-])(?=(?:{WORKSPACE}|{SKILLS}|/tmp|/opt/checks)(?![\w.-]))".encode())


@dataclass(frozen=True)
class Limits:
    memory: int = 2 * 2**30
    processes: int = 256


class SandboxLost(Exception):
    """The sandbox has ended, and its files with it."""


class Sandboxes:
    """Opens sandboxes for the versions of one skill. `files` are a version's, by their paths in the sandbox."""

    def __init__(self, confinement: Confinement, skill: str, limits: Limits | None = None) -> None:
        self._confinement, self._skill, self._limits = confinement, skill, limits or Limits()
        self._shared: dict[frozenset[str], tuple[Path, Mapping[str, File]]] = {}
        source = Path(__file__).with_name("sandbox_init.py").read_text()
        numbers = (self._limits.memory, DISK_BYTES, 2 * self._limits.processes)
        self._program = [str(PYTHON), "-I", "-S", "-c", source, *map(str, numbers)]

    @asynccontextmanager
    async def open(self, files: Mapping[str, File]) -> AsyncIterator[Sandbox]:
        with self._prepared(files) as (command, place):
            pipe = asyncio.subprocess.PIPE
            process = await asyncio.create_subprocess_exec(
                *command, stdin=pipe, stdout=pipe, stderr=pipe, process_group=0, **place
            )
            sandbox = Sandbox(process, self._limits, place["cwd"] if isinstance(self._confinement, Srt) else None)
            try:
                yield sandbox
            except SandboxLost as error:
                raise RunStopped(f"A sandbox failed as it started ({error}). Free some memory, and go on.") from None
            finally:
                await sandbox.close()

    def problem(self) -> str | None:
        """Why a sandbox does not start, if so."""
        with self._prepared({}) as (command, place):
            done = subprocess.run(command, input=b"", capture_output=True, timeout=ANSWER_SECONDS, **place)
        said = one_line(done.stderr.decode(errors="replace"))[-300:]
        return (said or f"it ended with status {done.returncode}") if done.returncode else None

    @contextmanager
    def _prepared(self, files: Mapping[str, File]) -> Iterator[tuple[list[str], dict[str, Any]]]:
        """The command that starts a sandbox, and its folder and environment."""
        with tempfile.TemporaryDirectory(prefix="autoresearch-", ignore_cleanup_errors=True) as private:
            folder = Path(private).resolve()
            if isinstance(self._confinement, Bubblewrap):
                shared, copied = self._shared_copy(files)
                edited = {path: file for path, file in files.items() if file != copied[path]}
                _write_out(folder, edited)
                over = {path: f"{folder}{path}" for path in edited}
                command = self._confinement.command(shared, over, self._skill, self._program)
            else:
                _lay_out(folder, files)
                command = self._confinement.command(folder, self._skill, self._program)
            yield command, {"cwd": folder, "env": {"PATH": os.environ.get("PATH", os.defpath), "HOME": str(folder)}}

    def _shared_copy(self, files: Mapping[str, File]) -> tuple[Path, Mapping[str, File]]:
        """Versions with the same paths share one copy on disk, over which each has its edited files mounted."""
        if (paths := frozenset(files)) not in self._shared:
            folder = Path(tempfile.mkdtemp(prefix="autoresearch-"))
            weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
            _lay_out(folder, files)
            self._shared[paths] = folder, files
        return self._shared[paths]


def try_out(view: View) -> Confinement | str:
    """This system's confinement, or why it does not work."""
    try:
        confinement = confinement_for(view)
        return Sandboxes(confinement, "skill").problem() or confinement
    except subprocess.TimeoutExpired:
        return "it did not start within a minute"
    except OSError as error:
        return str(error)


def check_modules() -> dict[str, bytes]:
    """By their paths in the sandbox."""
    folder = Path(__file__).parent
    return {f"/opt/checks/{name}.py": (folder / f"{source}.py").read_bytes() for name, source in CHECK_MODULES.items()}


def _lay_out(folder: Path, files: Mapping[str, File]) -> None:
    own = OWN_FILES | check_modules()
    _write_out(folder, {path: File(content) for path, content in own.items()} | dict(files), "/opt/bin", SKILLS)
    for name in ("python", "python3"):
        (folder / "opt/bin" / name).symlink_to(PYTHON)


def _write_out(folder: Path, files: Mapping[str, File], *empty: str) -> None:
    """Readable by the sandbox's user, whatever the umask. `folder` itself stays private."""
    for parent in sorted({parent for path in files for parent in Path(path).parents[:-1]} | set(map(Path, empty))):
        Path(f"{folder}{parent}").mkdir(exist_ok=True)
        Path(f"{folder}{parent}").chmod(0o755)
    for path, file in files.items():
        with Path(f"{folder}{path}").open("wb") as copy:
            copy.write(file.content)
            os.fchmod(copy.fileno(), 0o755 if file.executable else 0o644)


class Sandbox:
    """`root` is the folder of this machine that stands for the sandbox's `/`, where paths cannot be mounted."""

    def __init__(self, process: asyncio.subprocess.Process, limits: Limits, root: Path | None) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._limits, self._root = process, limits, root
        self._requests, self._answers, self._errors = process.stdin, process.stdout, process.stderr

    async def read(self, path: str, limit: int) -> bytes:
        return self._as_shown((await self._ask(b"read", self._as_real(path), b"%d" % limit))[0])

    async def write(self, path: str, content: bytes | str, executable: bool = False) -> None:
        content = self._as_real(content) if isinstance(content, str) else content
        await self._ask(b"write", self._as_real(path), content, b"1" * executable)

    async def files(self, top: str) -> dict[str, Stamp]:
        return self._stamps(*await self._ask(b"list", self._as_real(top)))

    async def clear(self, paths: Sequence[str]) -> dict[str, Stamp]:
        """Remove these, and break every link that could lead to what comes later. Gives the files still linked."""
        return self._stamps(*await self._ask(b"clear", *map(self._as_real, (WORKSPACE, "/tmp", *paths))))

    async def run(self, command: str, seconds: float) -> CommandResult:
        """Whatever the command starts ends with it."""
        deadline, reason = time.monotonic() + seconds, None
        answer = asyncio.ensure_future(self._ask(b"run", self._as_real(command), seconds=seconds + ANSWER_SECONDS))
        try:
            while not reason and not (await asyncio.wait([answer], timeout=WATCH_EVERY))[0]:
                late = time.monotonic() > deadline
                if reason := f"it ran for over {seconds:g} seconds" if late else await asyncio.to_thread(self._excess):
                    self._send(b"stop")
            status, output, flooded = await answer
        finally:
            answer.cancel()
        reason = reason or (flooded and "it printed too much")
        text = self._as_shown(output).decode(errors="replace").replace("\0", "")
        return CommandResult(STOPPED, f"{text}\nStopped: {reason}.") if reason else CommandResult(int(status), text)

    async def close(self) -> None:
        """The end of its input ends the first process, and so all the others."""
        if self._root:
            for process in self._members():
                with suppress(psutil.Error):
                    process.kill()
        self._requests.close()
        try:
            await asyncio.wait_for(self._process.communicate(), 5)
        except TimeoutError:
            self._process.kill()
            await self._process.wait()

    def _members(self) -> list[psutil.Process]:
        members = set()
        with suppress(psutil.Error):
            members = set(psutil.Process(self._process.pid).children(recursive=True))
        if self._root:  # without a process namespace, one whose parent has ended is known only by its folder
            workspace = Path(f"{self._root}{WORKSPACE}")
            members |= {p for p in psutil.process_iter(["cwd"]) if Path(p.info["cwd"] or "").is_relative_to(workspace)}
        return list(members)

    def _excess(self) -> str | None:
        """The kernel limits each process and each file. These limits are on all of them together."""
        members, memory = self._members(), 0
        if len(members) > self._limits.processes:
            return f"it started over {self._limits.processes} processes"
        for process in members:
            with suppress(psutil.Error):
                memory += process.memory_info().rss
        if memory > self._limits.memory:
            return f"it used over {self._limits.memory // 2**20} MB of memory"
        if self._root and _size_of(self._root) > 3 * DISK_BYTES:
            return "it filled the disk"
        return None

    def _stamps(self, listing: bytes) -> dict[str, Stamp]:
        rows = (row.split(" ", 3) for row in self._as_shown(listing).decode(errors="replace").split("\0") if row)
        return {path: Stamp(int(size), int(time), executable != "0") for size, time, executable, path in rows}

    def _as_real(self, text: str) -> bytes:
        content = text.encode(errors="replace")
        return OWN_PATH.sub(lambda _: bytes(self._root or Path()), content) if self._root else content

    def _as_shown(self, content: bytes) -> bytes:
        return content.replace(bytes(self._root), b"") if self._root else content

    def _send(self, *fields: bytes) -> None:
        self._requests.write(b" ".join(b"%d" % len(field) for field in fields) + b"\n" + b"".join(fields))

    async def _ask(self, *fields: bytes, seconds: float = ANSWER_SECONDS) -> list[bytes]:
        self._send(*fields)
        try:
            async with asyncio.timeout(seconds):
                sizes = (await self._answers.readline()).split()
                status, *answer = [await self._answers.readexactly(int(size)) for size in sizes]
        except TimeoutError:
            raise SandboxLost("it does not answer") from None
        except ValueError, EOFError:
            self._requests.close()
            raise SandboxLost(one_line((await self._errors.read(300)).decode(errors="replace")) or "it ended") from None
        if status != b"0":
            raise ToolError(answer[0].decode())
        return answer


def _size_of(folder: Path) -> int:
    size = 0
    for top, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                size += Path(top, name).lstat().st_blocks * 512
    return size
