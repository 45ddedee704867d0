"""The files that an input's workspace starts with."""

import base64
import os
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path, PurePosixPath
from typing import Annotated, Any

from pydantic import AfterValidator, PlainSerializer, PlainValidator

from autoresearch.core.text import plain
from autoresearch.suite.criteria import listed
from autoresearch.suite.notes import LeftOut
from autoresearch.suite.validation import Invalid

MAX_BYTES, MAX_FILES = 25_000_000, 2000
"""Of one input."""
NOT_COPIED = {".git", ".DS_Store", "__pycache__"}


class Program(bytes):
    """The content of a file that is executable."""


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


@lru_cache(maxsize=MAX_FILES)
def workspace_path(name: str) -> str:
    path = PurePosixPath(plain(name).replace("\\", "/"))
    if path.is_absolute() or not path.parts or ".." in path.parts or "\0" in name or name.startswith("~/"):
        raise Invalid(f"the file name '{name}' is not a path inside the workspace. Write it as data/sales.csv")
    return str(path)


Attachment = Annotated[bytes, PlainValidator(_content, json_schema_input_type=str), PlainSerializer(_saved)]
"""A file's bytes. Saved as its text, or as `{"base64": …}` if it is binary."""
WorkspacePath = Annotated[str, AfterValidator(workspace_path)]


def refuse_clashes(files: dict[str, bytes]) -> None:
    folders = {name[:end] for name in files for end, letter in enumerate(name) if letter == "/"}
    if both := folders & files.keys():
        raise Invalid(f"'{min(both)}' is both a file and a folder. Rename one", "files")


class Fixtures:
    """Reads the files and folders that the cases of one test file name."""

    def __init__(self, test_file: Path, skill: Path, shared_root: Path | None = None) -> None:
        """Files come only from the `skill`'s folder, and from `shared_root` if the test file lies there instead."""
        self._test_file, self._skill = test_file.resolve(), skill.resolve()
        self._roots = [self._skill, *([shared_root.resolve()] if shared_root else [])]
        self._starts = [skill, skill / "evals", test_file.parent, *self._roots[1:]]
        self.read: dict[Path, bytes] = {}
        self.copy = cache(self._copy)  # many cases name one folder

    def of(self, given: Any, start: Path | None = None) -> dict[str, Any]:
        """The workspace for a case's `files`: paths, objects with `path` and `content`, or contents by path."""
        if isinstance(given, dict) and "path" not in given:
            return given
        files: dict[str, Any] = {}
        for entry in listed(given):
            name, content = (entry.get("path"), entry.get("content")) if isinstance(entry, dict) else (entry, None)
            if not isinstance(name, str) or not isinstance(content, str | None):
                raise LeftOut("file_entry")
            files |= self.copy(name, start) if content is None else {_place(name): content}
            _check_size(sum(map(len, files.values())), len(files))
        return files

    def _copy(self, name: str, start: Path | None = None) -> dict[str, bytes]:
        """A file, or every file of a folder. In the workspace it has the path that the case gives."""
        path, files, size = self.find(name, start), {}, 0
        if path == self._test_file or path in self._test_file.parents:
            raise LeftOut("file_has_tests", name=name)
        for file in _files_in(path):
            real = self._inside(file, name)
            size += real.stat().st_size
            _check_size(size, len(files) + 1)
            files[plain(str(PurePosixPath(_place(name), file.relative_to(path).as_posix())))] = self._bytes(real, name)
        return files

    def find(self, name: str, start: Path | None = None) -> Path:
        """The real path of what a case names, from `start` or else from the usual places."""
        typed = name.strip().replace("\\", "/")
        spellings = [typed, *(unicodedata.normalize(form, typed) for form in ("NFC", "NFD"))]
        places = (folder / spelling for folder in ([start] if start else self._starts) for spelling in spellings)
        found = next(filter(os.path.lexists, places), None)
        path = found and self._inside(found, name)
        if not path or not (path.is_file() or path.is_dir()):
            raise LeftOut("file_missing", name=name)
        # A plugin's folder is often a checkout, with its owner's .env in it.
        hidden = [part for part in path.relative_to(self._root_of(path)).parts if part.startswith(".")]
        if hidden and not path.is_relative_to(self._skill):
            raise LeftOut("file_hidden", name=name)
        return path

    def text(self, path: Path) -> str:
        """Of a file that is a part of the tests."""
        real = self._inside(path, path.name)
        _check_size(real.stat().st_size, 1)
        text = as_text(self._bytes(real, path.name))
        if text is None:
            raise LeftOut("file_unreadable", name=path.name, error="not UTF-8")
        return plain(text.removeprefix("\ufeff"))

    def _root_of(self, real: Path) -> Path:
        return next((root for root in self._roots if real.is_relative_to(root)), self._roots[-1])

    def _inside(self, path: Path, name: str) -> Path:
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(root := self._root_of(real)):
            raise Invalid(f"the file {name} leads outside {root}. Put the file itself there, not a link to it")
        return real

    def _bytes(self, real: Path, name: str) -> bytes:
        if real not in self.read:
            try:
                self.read[real] = (Program if real.stat().st_mode & 0o100 else bytes)(real.read_bytes())
            except OSError as error:
                raise LeftOut("file_unreadable", name=name, error=error.strerror) from None
        return self.read[real]


def _place(name: str) -> str:
    """Where in the workspace a file goes. One that is named from above, or from the root, goes at its top."""
    path = PurePosixPath(plain(name.strip()).replace("\\", "/"))
    return path.name if path.is_absolute() else "/".join(part for part in path.parts if part != "..")


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(set(folders) - NOT_COPIED)
        yield from (file for name in sorted(set(names) - NOT_COPIED) if (file := Path(folder, name)).is_file())


def _check_size(size: int, count: int) -> None:
    if size > MAX_BYTES or count > MAX_FILES:
        raise LeftOut("files_too_large", size=MAX_BYTES // 10**6, count=MAX_FILES)
