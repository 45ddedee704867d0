"""Running git, with none of the user's hooks, signing or colours in the way."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.files import exclude_from_git

LOCATING_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
SETTINGS = ("core.hooksPath=/dev/null", "core.quotePath=false", "core.safecrlf=false", "diff.relative=false")
WHOLE_AND_PLAIN = (
    *("core.sparseCheckout=false", "index.sparse=false", "core.splitIndex=false", "core.ignoreStat=false"),
    *("core.fsmonitor=false", "core.untrackedCache=false", "core.trustctime=true", "core.checkStat=default"),
    "submodule.recurse=false",
)
"""For an index of our own, whatever the user has set for theirs."""
PLAIN_DIFF = ("--no-renames", "--no-color", "--no-ext-diff", "--no-textconv")
NO_INDEX = {"GIT_INDEX_FILE": "/nonexistent"}
"""diff-tree reads the whole index although it has no use for it."""
FIELDS_BEFORE_PATH = {"1": 8, "u": 10, "?": 1}
BY_ID = re.compile(r"[0-9a-f]{7,}\^")

type Entries = dict[str, str | None]
"""Each file's mode and object, or None for one that is not there."""


class GitFailed(RunStopped):
    pass


@dataclass(frozen=True)
class Status:
    """Paths are relative to the top of the working tree, as everywhere in this package."""

    head: str
    changed: frozenset[str]
    """Tracked files that differ from HEAD, staged or not."""
    untracked: frozenset[str]


def nul_joined(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in sorted(paths))


@dataclass
class _Known:
    """What git has said about objects, which never change. A call takes 3 ms, and a round would repeat a dozen."""

    ids: dict[str, str] = field(default_factory=dict)
    """By names such as `1a2b3c4^`."""
    subjects: dict[str, str] = field(default_factory=dict)
    changes: dict[tuple[str, str], Entries] = field(default_factory=dict)
    """From one tree to another."""


class Git:
    def __init__(self, root: Path, **variables: str) -> None:
        self.root = root
        self._variables = variables
        self._known = _Known()
        self._settings = SETTINGS + (WHOLE_AND_PLAIN if "GIT_INDEX_FILE" in variables else ())
        inherited = {name: value for name, value in os.environ.items() if name not in LOCATING_VARIABLES}
        self._environment = inherited | {"GIT_LITERAL_PATHSPECS": "1", "LC_ALL": "C"} | variables

    @classmethod
    def around(cls, folder: Path) -> Git:
        """The user's checkout. Looking at it does not so much as refresh its index."""
        try:
            top = cls(folder)("rev-parse", "--show-toplevel")
        except GitFailed as error:
            plain = f"{folder} is not in a git repository. Go to one, or run `git init` and commit."
            raise AutoresearchError(plain if "not a git repository" in str(error) else str(error)) from None
        except FileNotFoundError:
            raise AutoresearchError("The metric loop needs git, which is not on the PATH. Install it.") from None
        return cls(Path(top), GIT_OPTIONAL_LOCKS="0")

    def for_folder(self, folder: Path, index: Path) -> Git:
        """This repository, with another folder as its working tree."""
        own = str(self.own_path("--git-dir"))
        other = Git(folder, GIT_DIR=own, GIT_WORK_TREE=str(folder), GIT_INDEX_FILE=str(index))
        other._known = self._known
        return other

    @contextmanager
    def scratch_index(self) -> Iterator[Git]:
        with tempfile.TemporaryDirectory() as folder:
            yield Git(self.root, **self._variables | {"GIT_INDEX_FILE": f"{folder}/index"})

    # An editor that polls the repository holds the index's lock for a moment.
    @retry(
        retry=retry_if_exception(lambda error: ".lock': File exists" in str(error)),
        stop=stop_after_delay(3),
        wait=wait_fixed(0.1),
        reraise=True,
    )
    def __call__(self, *arguments: str, stdin: str = "", **variables: str) -> str:
        return os.fsdecode(self._output(arguments, stdin, variables)).removesuffix("\n")

    def content(self, blob: str) -> bytes:
        return self._output(("cat-file", "blob", blob), "", {})

    def _output(self, arguments: tuple[str, ...], stdin: str, variables: dict[str, str]) -> bytes:
        done = subprocess.run(
            ["git", *(word for setting in self._settings for word in ("-c", setting)), *arguments],
            cwd=self.root,
            env=self._environment | variables,
            input=os.fsencode(stdin),
            capture_output=True,
            start_new_session=True,  # so that it finishes its step, and frees its locks, even if we are killed
        )
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())
            raise GitFailed(f"git {arguments[0]} failed: {cause.rstrip('.')}.")
        return done.stdout

    def ask(self, *arguments: str, stdin: str = "") -> str | None:
        """For a question that git answers with its exit status."""
        try:
            return self(*arguments, stdin=stdin)
        except GitFailed:
            return None

    def names(self, command: str, *arguments: str, **variables: str) -> list[str]:
        return self(command, "-z", *arguments, **variables).split("\0")[:-1]

    def resolve(self, name: str) -> str | None:
        with suppress(GitFailed):
            return self._id(f"{name}^{{commit}}")
        return None

    def branch(self) -> str | None:
        name = self.ask("symbolic-ref", "--quiet", "HEAD")
        return name and name.removeprefix("refs/heads/")

    def tree(self, commit: str) -> str:
        return self._id(f"{commit}^{{tree}}")

    def parent(self, commit: str) -> str:
        return self._id(f"{commit}^^{{commit}}")

    def own_path(self, *arguments: str) -> Path:
        return (self.root / self("rev-parse", *arguments)).resolve()

    def paths_between(self, old: str, new: str) -> list[str]:
        return list(self.entries_between(old, new))

    def diff(self, old: str, new: str) -> str:
        return os.fsencode(self("diff-tree", "-p", *PLAIN_DIFF, old, new, **NO_INDEX)).decode(errors="replace")

    def status(self, untracked: bool = True) -> Status:
        """A repository inside this one is no file, and is left out."""
        which = "--untracked-files=" + ("all" if untracked else "no")
        flags = ("--porcelain=v2", "--branch", "--no-ahead-behind", "--no-renames", "--ignore-submodules=dirty", which)
        headers: dict[str, str] = {}
        paths: dict[str, set[str]] = {kind: set() for kind in FIELDS_BEFORE_PATH}
        for line in self.names("status", *flags):
            if line[0] == "#":
                _, name, headers[name] = line.split(" ", 2)
            elif not line.endswith("/"):
                paths[line[0]].add(line.split(" ", FIELDS_BEFORE_PATH[line[0]])[-1])
        return Status(headers["branch.oid"], frozenset(paths["1"] | paths["u"]), frozenset(paths["?"]))

    def stage(self, paths: Iterable[str], **variables: str) -> str:
        """Put these files in the index as they stand, present or not. Returns the index's tree."""
        self("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=nul_joined(paths), **variables)
        return self("write-tree", **variables)

    def entries(self, commit: str) -> dict[str, str]:
        """Each file's mode and object."""
        lines = (line.split("\t", 1) for line in self.names("ls-tree", "-r", commit))
        return {path: f"{facts[:6]} {facts.split()[2]}" for facts, path in lines}

    def entries_between(self, old: str, new: str) -> Entries:
        """Those of `new` that differ."""
        old, new, known = self.tree(old), self.tree(new), self._known.changes
        if (old, new) not in known:
            listing = self.names("diff-tree", "-r", "--raw", old, new, **NO_INDEX) if old != new else []
            rows = list(zip(listing[1::2], (line[1:].split() for line in listing[::2]), strict=True))
            for side, key in enumerate([(new, old), (old, new)]):
                known[key] = {path: f"{row[side]} {row[side + 2]}" if int(row[side]) else None for path, row in rows}
        return dict(known[old, new])

    def set_entries(self, entries: Mapping[str, str | None]) -> None:
        if gone := [path for path, entry in entries.items() if entry is None]:
            self("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(gone))
        if lines := [f"{entry}\t{path}" for path, entry in entries.items() if entry]:
            self("update-index", "-z", "--index-info", stdin=nul_joined(lines))

    def amend(self, commit: str, entries: Mapping[str, str | None], message: str) -> str:
        """A commit on this one that has these entries, and lacks the files that have none."""
        with self.scratch_index() as git:
            git("read-tree", commit)
            git.set_entries(entries)
            return self.commit(git("write-tree"), commit, message)

    def revert(self, commit: str) -> str:
        subject = self._known.subjects.get(commit) or self("log", "-1", "--no-show-signature", "--format=%s", commit)
        tree = self.tree(self.parent(commit))
        return self.commit(tree, commit, f'Revert "{subject}"\n\nThis reverts commit {commit}.')

    def exclude(self, files: Iterable[Path], undo: bool = False) -> None:
        """Keep these out of `git add`, without touching a .gitignore."""
        paths = (str(file.relative_to(self.root)) for file in files)
        exclude_from_git(self.own_path("--git-path", "info/exclude"), paths, undo)

    def commit(self, tree: str, parent: str, message: str) -> str:
        """Makes the commit from full ids, and moves no branch."""
        text = os.fsdecode(message.replace("\0", "").encode(errors="replace"))
        made = self("commit-tree", "--no-gpg-sign", "-p", parent, tree, stdin=text + "\n", **self._identity)
        self._known.ids |= {f"{made}^{{tree}}": tree, f"{made}^^{{commit}}": parent}
        self._known.subjects[made] = text.partition("\n")[0]
        return made

    def _id(self, name: str) -> str:
        found = self._known.ids.get(name) or self("rev-parse", "--verify", "--end-of-options", name)
        if BY_ID.match(name):
            self._known.ids[name] = found
        return found

    @cached_property
    def _identity(self) -> dict[str, str]:
        if self.ask("var", "GIT_COMMITTER_IDENT") and self.ask("var", "GIT_AUTHOR_IDENT"):
            return {}
        ours = {"NAME": "autoresearch", "EMAIL": "autoresearch@localhost"}
        return {f"GIT_{role}_{part}": value for role in ("AUTHOR", "COMMITTER") for part, value in ours.items()}
