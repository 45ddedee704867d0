"""Write a page where the user asks: privately, out of git's sight, and over nothing but an earlier page."""

import re
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, write_bytes
from autoresearch.report.unstaged import hide_from_git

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
        hide_from_git(path)
        write_bytes(path.resolve(), content, PRIVATE)
    except OSError as error:
        raise AutoresearchError(f"Cannot write {path}: {error.strerror}. Give --html another file.") from None
