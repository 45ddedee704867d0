"""Where an agent works: a workspace beside a read-only skill. And the kind that has no sandbox, and runs nothing."""

import posixpath
from collections.abc import Mapping
from itertools import count
from typing import NamedTuple, Protocol

from autoresearch.skill_executor import CommandResult
from autoresearch.skill_loader import File

WORKSPACE = "/workspace"
SKILLS = "/skills"
DISK_BYTES = 256 * 2**20


class ToolError(Exception):
    """Something that the model asked for cannot be done. It is told why, and goes on."""


class Stamp(NamedTuple):
    """Changes whenever its file is written."""

    size: int
    time: int
    executable: bool = False


class Workplace(Protocol):
    """Paths are absolute, and the same in every run. Each method can raise `ToolError`."""

    async def read(self, path: str, limit: int) -> bytes:
        """The first `limit` bytes."""
        ...

    async def write(self, path: str, content: bytes | str, executable: bool = False) -> None:
        """Bytes are kept exactly. Text is the model's, and the paths in it must work when it is run."""
        ...

    async def files(self, top: str) -> dict[str, Stamp]:
        """The files below a folder, or the one file that `top` is."""
        ...

    async def run(self, command: str, seconds: float) -> CommandResult: ...


class FilesOnly:
    """Holds its files in memory, so that no path leads to this machine's."""

    def __init__(self, read_only: Mapping[str, File]) -> None:
        self._files = {path: (file.content, 0) for path, file in read_only.items()}
        self._clock = count(1)

    async def read(self, path: str, limit: int) -> bytes:
        if (path := posixpath.normpath(path)) not in self._files:
            await self.files(path)
            raise ToolError("Is a directory")
        return self._files[path][0][:limit]

    async def write(self, path: str, content: bytes | str, executable: bool = False) -> None:
        path, content = posixpath.normpath(path), content.encode() if isinstance(content, str) else content
        if not path.startswith((f"{WORKSPACE}/", "/tmp/")):
            raise ToolError("Read-only file system")
        if any(name.startswith(f"{path}/") or path.startswith(f"{name}/") for name in self._files):
            raise ToolError("A file and a directory cannot have the same name")
        if len(content) + sum(len(kept) for kept, _ in self._files.values()) > DISK_BYTES:
            raise ToolError("No space left on device")
        self._files[path] = content, next(self._clock)

    async def files(self, top: str) -> dict[str, Stamp]:
        start = posixpath.normpath(top).rstrip("/") + "/"
        found = {path: Stamp(len(c), time) for path, (c, time) in self._files.items() if f"{path}/".startswith(start)}
        if not found and start != f"{WORKSPACE}/":
            raise ToolError("No such file or directory")
        return found

    async def run(self, command: str, seconds: float) -> CommandResult:
        raise ToolError("Commands cannot be run here")
