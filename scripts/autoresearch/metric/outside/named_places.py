"""The places outside the workspace that code spells out."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from autoresearch.metric.workspace.git import GitFailed
from autoresearch.metric.workspace.worktree import Workspace

FULL_PATH = re.compile(
    r"""(?<![\w./\\}~)*<-])(?:~|\$HOME|\$\{HOME\})?(?:/[\w.+@-]+){2,}|(?:~|\$HOME|\$\{HOME\})/[\w.+@-]+"""
    r"""|(?<=["'=])/tmp\b(?!/\w)"""
)
MAYBE_A_PATH = r"""(^|[^[:alnum:]./<])(~|\$\{?HOME\}?)?/[^/[:space:]"'][^[:space:]"']*"""
"""What git picks out of the tracked files, so that FULL_PATH has less to read."""
OF_A_PROGRAM = re.compile(r"^XDG_|_HOME$|CONFIG_DIR$")
"""The variables by which programs are told where to keep their state."""
LARGEST_SETTINGS = 64_000
NO_CODE = ("*.md", "*.rst", ".*ignore")


def full_paths(code: str) -> list[str]:
    """Of two names or more, since /home is as likely to be a route; and /tmp as a string, unless TMPDIR comes first."""
    return [path for line in code.split("\n") if "TMPDIR" not in line for path in FULL_PATH.findall(line)]


def expanded(path: str) -> Path:
    return Path(re.sub(r"^[^/]+", lambda _: str(Path.home()), path))


def named_places(workspace: Workspace, commands: str, environment: Mapping[str, str]) -> set[Path]:
    """By a full path in the commands, the tracked files or a file such as .env, or by a variable that holds one."""
    copies = (path for path in workspace.experiment.supplies if workspace.holds_file(path))
    small = (workspace.root / path for path, size in workspace.sizes(copies).items() if size <= LARGEST_SETTINGS)
    settings = (file.read_text(errors="replace") for file in small if not file.is_symlink())
    code = "\n".join([commands, _search(workspace, "-E", MAYBE_A_PATH), *settings])
    variables = {name for name, value in environment.items() if re.fullmatch(r"/[^:\n]+", value)} - {"TMPDIR"}
    variables = words_in(workspace, variables) | variables.intersection(re.findall(r"\w+", commands))
    values = (environment[name] for name in variables if not OF_A_PROGRAM.search(name))
    return set(map(expanded, {*full_paths(code), *values}))


def words_in(workspace: Workspace, words: Iterable[str]) -> set[str]:
    """Those that the code holds."""
    words = set(words)
    found = _search(workspace, "-wF", "\n".join(words)) if words else ""
    return words.intersection(found.split("\n"))


def _search(workspace: Workspace, how: str, patterns: str) -> str:
    """What matches in the code, a line each."""
    left_out = (f":(exclude,glob)**/{pattern}" for pattern in NO_CODE)
    with suppress(GitFailed):  # nothing matches
        return workspace.git("grep", "-ohI", how, "-f", "-", "--", *left_out, stdin=patterns, GIT_LITERAL_PATHSPECS="0")
    return ""
