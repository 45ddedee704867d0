"""The files of `eval --markdown` and `--junit`. They replace nothing but an earlier result."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TextIO

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE
from autoresearch.report.unstaged import hide_from_git
from autoresearch.skill.score import pull_request
from autoresearch.skill.score.scorecard import Evaluation
from autoresearch.suite.captured import CAPTURED


class Form(NamedTuple):
    scored: Callable[[Evaluation], str]
    unscored: Callable[[str, str], str]


FORMS = (
    Form(pull_request.as_markdown, pull_request.unscored_markdown),
    Form(pull_request.as_junit, pull_request.unscored_junit),
)


class ResultFiles:
    def __init__(self, markdown: Path | None, junit: Path | None) -> None:
        paths = [path and path.expanduser() for path in (markdown, junit)]
        self._files = [(path, form) for path, form in zip(paths, FORMS, strict=True) if path]
        plain = [path for path, _ in self._files if _is_plain_file(path)]
        if len({path.resolve() for path in plain}) < len(plain):
            raise AutoresearchError("--markdown and --junit name the same file. Give each its own.")
        for path, _ in self._files:
            _check(path)

    def begin(self, skill: str, lang: str) -> None:
        """Until there is a result they say that there is none, which stays true after an error or a kill."""
        for path, form in self._files:
            if _is_plain_file(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                _write(path, form.unscored(skill, lang))

    def write(self, result: Evaluation) -> None:
        is_private = any(entry.id.startswith(CAPTURED) for entry in result.inputs)  # the judge's reasons may quote one
        for path, form in self._files:
            if is_private and _is_plain_file(path):
                hide_from_git(path)
            _write(path, form.scored(result))


def _check(path: Path) -> None:
    if path.is_dir():
        raise AutoresearchError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and _is_plain_file(path):
        with path.open("rb") as file:
            start = file.read(100)
        if start and pull_request.MARK.encode() not in start:
            raise AutoresearchError(f"{path} exists, and is not a result of `eval`. Give another file, or remove it.")


def _is_plain_file(path: Path) -> bool:
    """Or will be one."""
    return not path.exists() or (path.is_file() and not _stream(path))


def _stream(path: Path) -> TextIO | None:
    """The one that a name such as /dev/stdout stands for. Opening it anew would empty a log that it leads to."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(stream.fileno())):
                return stream
    return None


def _write(path: Path, text: str) -> None:
    """In place, since CI often names a file of its own."""
    if stream := _stream(path):
        stream.write(text)
        return
    with open(path, "wb", opener=lambda name, flags: os.open(name, flags, PRIVATE)) as file:
        file.write(text.encode(errors="replace"))
