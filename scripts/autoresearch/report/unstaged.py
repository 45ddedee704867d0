"""Keeping a file that the user asked for out of `git add -A`. `git add -f` still takes it."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import exclude_from_git, keep_out_of_git, literal_pattern


def hide_from_git(path: Path) -> None:
    """info/exclude comes first, since no tracked file changes. A `!` line in a .gitignore outranks it."""
    path = path.resolve()
    pattern = literal_pattern(path.name)
    try:
        found = _git(path.parent, "rev-parse", "--git-path", "info/exclude", "--show-prefix")
    except FileNotFoundError, subprocess.CalledProcessError:  # no git, or no repository yet
        with suppress(AutoresearchError, PermissionError):  # a linked .gitignore, or another user's in /tmp
            keep_out_of_git(path.parent, pattern)
        return
    place, _, prefix = found.removesuffix(b"\n").partition(b"\n")
    exclude_from_git(path.parent / os.fsdecode(place), [os.fsdecode(prefix) + path.name])
    try:
        _git(path.parent, "check-ignore", "--quiet", "--no-index", f"./{path.name}")
    except subprocess.CalledProcessError:
        keep_out_of_git(path.parent, pattern)


def _git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout
