"""The files that an input's workspace starts with."""

import base64
import os
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator

from autoresearch.core.text import plain
from autoresearch.suite.validation import Invalid, LeftOut

MAX_BYTES, MAX_FILES = 25_000_000, 2000
"""Of one input."""
NOT_COPIED = {".git", ".DS_Store", "__pycache__"}


def as_text(content: bytes) -> str | None:
    """None if it is not UTF-8 text."""
    with suppress(UnicodeDecodeError):
        if b"\0" not in content and not content.startswith(b"%PDF"):
            return content.decode()
    return None


def _content(value: Any) -> bytes:
    if isinstance(value, dict) and value.keys() == {"base64"}:
        return base64.b64decode(str(value["base64"]))
    if not isinstance(value, bytes | str):
        raise Invalid("a file's content must be text. Write it as a block, after `|`")
    return value if isinstance(value, bytes) else value.encode()


def _saved(content: bytes) -> str | dict[str, str]:
    text = as_text(content)
    return {"base64": base64.b64encode(content).decode()} if text is None else text


def workspace_path(name: str) -> str:
    path = PurePosixPath(plain(name).replace("\\", "/"))
    if path.is_absolute() or not path.parts or ".." in path.parts or "\0" in name or name.startswith("~/"):
        raise Invalid(f"the file name '{name}' is not a path inside the workspace. Write it as data/sales.csv")
    return str(path)


Attachment = Annotated[bytes, PlainValidator(_content, json_schema_input_type=str), PlainSerializer(_saved)]
"""A file's bytes. Saved as its text, or as `{"base64": …}` if it is binary."""
WorkspacePath = Annotated[str, AfterValidator(workspace_path)]


def refuse_clashes(files: dict[str, bytes]) -> None:
    folders = {str(parent) for name in files for parent in PurePosixPath(name).parents}
    if both := folders & files.keys():
        raise Invalid(f"'{min(both)}' is both a file and a folder. Rename one", "files")


class Fixtures:
    """Reads the files and folders that cases name. Nothing comes from outside `root`."""

    def __init__(self, root: Path, tests: Sequence[Path] = ()) -> None:
        """`tests` are files with expected answers, which no case gets as part of a folder."""
        self.root, self._tests = root.resolve(), {path.resolve() for path in tests}
        self.read: dict[Path, bytes] = {}

    def of(self, names: Sequence[str], starts: Sequence[Path]) -> dict[str, bytes]:
        """Each name is looked for below each of `starts`, and keeps that name in the workspace."""
        files, size = {}, 0
        for name in names:
            path = self.find(name, starts)
            written = PurePosixPath(plain(name.strip()).replace("\\", "/"))
            top = PurePosixPath(*(part for part in written.parts if part != ".."))
            for file in self._files(path, name):
                place = PurePosixPath(path.name) if top.is_absolute() else top
                real = self._inside(file, name)
                size += real.stat().st_size
                if size > MAX_BYTES or len(files) >= MAX_FILES:
                    raise LeftOut(f"its files are over {MAX_BYTES // 10**6} MB, or over {MAX_FILES:,} in number")
                files[plain(str(place / file.relative_to(path).as_posix()))] = self._bytes(real, name)
        return files

    def find(self, name: str, starts: Sequence[Path]) -> Path:
        typed = name.strip().replace("\\", "/")
        spellings = [typed, *(unicodedata.normalize(form, typed) for form in ("NFC", "NFD"))]
        found = next(filter(os.path.lexists, (start / each for start in starts for each in spellings)), None)
        if not found or not self._inside(found, name).exists():
            raise LeftOut(f"{name} is not in the skill's folder")
        return self._inside(found, name)

    def _files(self, path: Path, name: str) -> Iterator[Path]:
        if path.is_file():
            yield path
            return
        if not path.is_dir() or any(path in test.parents for test in self._tests):
            raise LeftOut(f"{name} is not a file, or a folder without the tests themselves")
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - NOT_COPIED)
            yield from (file for each in sorted(set(names) - NOT_COPIED) if (file := Path(folder, each)).is_file())

    def _inside(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            raise Invalid(f"the file {name} leads outside {self.root}. Put the file itself there, not a link to it")
        return real

    def _bytes(self, path: Path, name: str) -> bytes:
        if path not in self.read:
            try:
                self.read[path] = path.read_bytes()
            except OSError as error:
                raise LeftOut(f"{name} cannot be read ({error.strerror})") from None
        return self.read[path]
