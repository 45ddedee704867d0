"""Running git, with none of the user's hooks, signing or colours in the way."""

import os
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from autoresearch.core.errors import AutoresearchError, RunStopped

LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
SETTINGS = ("core.hooksPath=/dev/null", "core.quotePath=false", "core.safecrlf=false", "diff.relative=false")
PLAIN_DIFF = ("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}


class GitFailed(RunStopped):
    pass


@dataclass(frozen=True)
class Status:
    """Paths are relative to the top of the working tree, as everywhere in this package."""

    head: str
    branch: str | None
    changed: frozenset[str]
    """Tracked files that differ from HEAD, staged or not."""
    untracked: frozenset[str]
    staged: bool


def nul_joined(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in sorted(paths))


class Git:
    def __init__(self, root: Path, **variables: str) -> None:
        self.root = root
        inherited = {name: value for name, value in os.environ.items() if name not in LOCATING_VARIABLES}
        self._environment = inherited | {"GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"} | variables

    @classmethod
    def around(cls, folder: Path) -> "Git":
        """The user's checkout. Looking at it does not so much as refresh its index."""
        try:
            top = cls(folder)("rev-parse", "--show-toplevel")
        except GitFailed as error:
            plain = f"{folder} is not in a git repository. Go to one, or run `git init` and commit."
            raise AutoresearchError(plain if "not a git repository" in str(error) else str(error)) from None
        except FileNotFoundError:
            raise AutoresearchError("The metric loop needs git, which is not on the PATH. Install it.") from None
        return cls(Path(top), GIT_OPTIONAL_LOCKS="0")

    # An editor that polls the repository holds the index's lock for a moment.
    @retry(
        retry=retry_if_exception(lambda error: ".lock': File exists" in str(error)),
        stop=stop_after_delay(3),
        wait=wait_fixed(0.1),
        reraise=True,
    )
    def __call__(self, *arguments: str, stdin: str = "", **variables: str) -> str:
        done = subprocess.run(
            ["git", *(word for setting in SETTINGS for word in ("-c", setting)), *arguments],
            cwd=self.root,
            env=self._environment | variables,
            input=os.fsencode(stdin),
            capture_output=True,
            start_new_session=True,  # so that it finishes its step, and frees its locks, even if we are killed
        )
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise GitFailed(f"git {arguments[0]} failed: {cause.rstrip('.')}.")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def ask(self, *arguments: str) -> str | None:
        """For a question that git answers with its exit status."""
        try:
            return self(*arguments)
        except GitFailed:
            return None

    def names(self, command: str, *arguments: str) -> list[str]:
        return self(command, "-z", *arguments).split("\0")[:-1]

    def resolve(self, name: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def branch(self) -> str | None:
        name = self.ask("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def tree(self, commit: str) -> str:
        return self("rev-parse", f"{commit}^{{tree}}")

    def own_path(self, *arguments: str) -> Path:
        return (self.root / self("rev-parse", *arguments)).resolve()

    def paths_between(self, old: str, new: str) -> list[str]:
        return self.names("diff-tree", "-r", "--name-only", old, new)

    def diff(self, old: str, new: str) -> str:
        return os.fsencode(self("diff-tree", "-p", *PLAIN_DIFF, old, new)).decode(errors="replace")

    def status(self, untracked: bool = True) -> Status:
        """A repository inside this one is no file, and is left out."""
        which = "--untracked-files=" + ("all" if untracked else "no")
        flags = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty", which)
        headers: dict[str, str] = {}
        paths: dict[str, set[str]] = {kind: set() for kind in FIELDS_BEFORE_PATH}
        staged = False
        for line in self.names("status", *flags):
            if line[0] == "#":
                _, name, headers[name] = line.split(" ", 2)
            elif not line.endswith("/"):
                paths[line[0]].add(line.split(" ", FIELDS_BEFORE_PATH[line[0]])[-1])
                staged |= line[0] != "?" and line[2] != "."
        branch = None if headers["branch.head"] == "(detached)" else headers["branch.head"]
        return Status(headers["branch.oid"], branch, frozenset(paths["1"] | paths["u"]), frozenset(paths["?"]), staged)

    def stage(self, paths: Iterable[str], **variables: str) -> str:
        """Put these files in the index as they stand, present or not. Returns the index's tree."""
        self("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_joined(paths), **variables)
        return self("write-tree", **variables)

    def entries_to_match(self, commit: str) -> dict[str, str | None]:
        """Where the index differs from a commit: the commit's mode and object, or None if it lacks the file."""
        listing = self.names("diff-index", "--cached", "--raw", commit)
        changes = ((path, line[1:].split()) for line, path in zip(listing[::2], listing[1::2], strict=True))
        return {path: f"{old[0]} {old[2]}" if int(old[0]) else None for path, old in changes}

    def set_entries(self, entries: dict[str, str | None]) -> None:
        if gone := [path for path, entry in entries.items() if entry is None]:
            self("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(gone))
        if lines := [f"{entry}\t{path}" for path, entry in entries.items() if entry]:
            self("update-index", "-z", "--index-info", stdin=nul_joined(lines))

    def commit(self, tree: str, parent: str, message: str) -> str:
        """Makes the commit, and moves no branch."""
        text = os.fsdecode(message.replace("\0", "").encode(errors="replace"))
        return self("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=text + "\n", **self._identity)

    @cached_property
    def _identity(self) -> dict[str, str]:
        if self.ask("var", "GIT_COMMITTER_IDENT") and self.ask("var", "GIT_AUTHOR_IDENT"):
            return {}
        ours = {"NAME": "autoresearch", "EMAIL": "autoresearch@localhost"}
        return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in ours.items()}
