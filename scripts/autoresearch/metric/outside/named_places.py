"""The places outside the workspace that code spells out."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from autoresearch.metric.workspace.worktree import Workspace

FULL_PATH = re.compile(
    r"""(?<![\w./\\}~)*<-])(?:~|\$HOME|\$\{HOME\})?(?:/[\w.+@-]+){2,}|(?:~|\$HOME|\$\{HOME\})/[\w.+@-]+"""
    r"""|(?<=["'=])/tmp\b(?!/\w)"""
)
MAYBE_A_PATH = r"""(^|[^[:alnum:]./<])(~|\$\{?HOME\}?)?/[^/[:space:]"'][^[:space:]"']*"""
"""What git picks out of the tracked files, so that FULL_PATH has less to read."""


def full_paths(code: str) -> list[str]:
    """Of two names or more, since /home is as likely to be a route; and /tmp as a string, unless TMPDIR comes first."""
    return [path for line in code.split("\n") if "TMPDIR" not in line for path in FULL_PATH.findall(line)]


def expanded(path: str) -> Path:
    return Path(re.sub(r"^[^/]+", lambda _: str(Path.home()), path))


def named_places(workspace: Workspace, commands: str, environment: Mapping[str, str]) -> set[Path]:
    """By a full path, by a variable that holds one, or by the name of a folder in the home folder."""
    code = workspace.git.ask("grep", "-ohIE", "-e", MAYBE_A_PATH) or ""
    by_word = {name: Path(value) for name, value in environment.items() if re.fullmatch(r"/[^:\n]+", value)}
    with suppress(OSError):
        by_word |= {path.name: path for path in Path.home().iterdir() if os.path.isdir(path)}  # noqa: PTH112
    words = words_in(workspace, by_word) | set(re.findall(r"\w+", commands)).intersection(by_word)
    return {*map(expanded, set(full_paths(f"{commands}\n{code}"))), *(by_word[word] for word in words)}


def words_in(workspace: Workspace, words: Iterable[str]) -> set[str]:
    """Those that the tracked files hold."""
    words = set(words)
    found = workspace.git.ask("grep", "-ohwIF", "-f", "-", stdin="\n".join(words)) if words else None
    return words.intersection((found or "").split("\n"))
