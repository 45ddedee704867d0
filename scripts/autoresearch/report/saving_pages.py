"""Write a page where the user asks: privately, out of git's sight, and over nothing but an earlier page."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, keep_out_of_git, literal_pattern, write_bytes

OUR_PAGE = re.compile(r"\A<!doctype html>.* · autoresearch</title>".encode(), re.DOTALL)


def check_page_path(path: Path) -> None:
    if path.suffix.lower() == ".md":
        raise AutoresearchError(f"{path} names a Markdown file. Give --html another file, such as run.html.")
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(4096)
        if start and not OUR_PAGE.match(start):
            raise AutoresearchError(f"{path} exists, and is not a page of autoresearch. Give --html another file.")


def save_page(path: Path, content: bytes) -> None:
    path = path.expanduser()
    try:
        check_page_path(path)
        if path.exists() and not path.is_file():  # such as /dev/stdout
            path.write_bytes(content)
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        _hide_from_git(path.resolve())
        write_bytes(path.resolve(), content, PRIVATE)
    except OSError as error:
        raise AutoresearchError(f"Cannot write {path}: {error.strerror}. Give --html another file.") from None


def _hide_from_git(path: Path) -> None:
    """`git add -f` still takes it."""
    if not _excluded(path):
        keep_out_of_git(path.parent, re.sub(r"\n|\s$", "?", literal_pattern(path.name)))


def _excluded(path: Path) -> bool:
    """Try the repository's info/exclude, with which no tracked file changes. A `!` line in a .gitignore outranks it."""
    with suppress(FileNotFoundError, subprocess.CalledProcessError):  # no git, no repository, or not ignored
        command = ["git", "rev-parse", "--git-path", "info/exclude", "--show-prefix"]
        found = subprocess.run(command, cwd=path.parent, capture_output=True, check=True).stdout
        place, _, prefix = found.removesuffix(b"\n").partition(b"\n")
        exclude = path.parent / os.fsdecode(place)
        pattern = b"/" + re.sub(rb"[\\*?\[ ]", rb"\\\g<0>", prefix + os.fsencode(path.name)).replace(b"\n", b"?")
        known = exclude.read_bytes() if exclude.exists() else b""
        if pattern not in known.splitlines():
            exclude.parent.mkdir(exist_ok=True)
            write_bytes(exclude.resolve(), known + b"\n" * (known[-1:] not in b"\n") + pattern + b"\n")
        command = ["git", "check-ignore", "--quiet", "--no-index", f"./{path.name}"]
        subprocess.run(command, cwd=path.parent, capture_output=True, check=True)
        return True
    return False
