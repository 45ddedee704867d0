"""What an experiment has kept, over all its runs and those of pi before them."""

import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from autoresearch.metric.pi.history import History, Iteration
from autoresearch.metric.workspace.git import Git, GitFailed
from autoresearch.metric.workspace.scope import Scope


@dataclass(frozen=True)
class Group:
    entries: list[Iteration]
    paths: set[str]


@dataclass(frozen=True)
class Stretch:
    """Of the branch, from one commit to another."""

    start: str
    end: str
    keeps: int


def kept_changes(history: History, git: Git, scope: Scope) -> list[Group]:
    """One for each keep whose commit is in the repository. pi's log does not name a keep's files."""
    changes = []
    for entry in history.kept:
        if entry.commit and git.resolve(f"{entry.commit}^"):
            paths = entry.files or git.paths_between(f"{entry.commit}^", entry.commit)
            changes.append(Group([entry], {path for path in paths if not scope.ignores(path)}))
    return changes


def origin(history: History, changes: list[Group], git: Git) -> str:
    """The code before the first keep: the baseline's commit, unless the user changed something in between."""
    first = git.parent(changes[0].entries[0].commit)
    logged = git.resolve(history.entries[0].commit or first)
    return logged if logged and git.tree(logged) == git.tree(first) else first


def with_files_of(git: Git, commit: str, source: str, paths: set[str], message: str) -> str:
    """A commit on `commit`, with these files as `source` has them."""
    entries = git.entries(source)
    return git.amend(commit, {path: entries.get(path) for path in paths}, message)


def last_stretch(git: Git, changes: list[Group]) -> Stretch:
    """The last keeps, as far back as the user has edited nothing between them."""
    commits = [change.entries[0].commit for change in changes]
    start = git.parent(end := commits.pop())
    while commits and git.tree(commits[-1]) == git.tree(start):
        start = git.parent(commits.pop())
    return Stretch(start, git.resolve(end) or end, len(changes) - len(commits))


def without_keeps(history: History, git: Git, scope: Scope, head: str) -> str:
    """The branch as it would be had nothing been kept. What the user has since done in the same files stays."""
    if not (changes := kept_changes(history, git, scope)):
        return head
    stretch = last_stretch(git, changes)
    if stretch.keeps == len(changes) and git.tree(stretch.end) == git.tree(head):
        return origin(history, changes, git)
    entries: dict[str, str | None] = dict(git.entries(head))
    for change in reversed(changes):
        commit = change.entries[0].commit
        after, before = git.entries_between(git.parent(commit), commit), git.entries_between(commit, git.parent(commit))
        for path in change.paths & after.keys():
            now = entries.get(path)
            entries[path] = before[path] if now == after[path] else _merged(git, now, after[path], before[path])
    paths = {path for change in changes for path in change.paths}
    return git.amend(head, {path: entries.get(path) for path in paths}, "without the kept changes")


def _merged(git: Git, now: str | None, after: str | None, before: str | None) -> str | None:
    """`now`, with the step from `after` back to `before` wherever the two do not clash."""
    if not (now and after and before):
        return now
    with tempfile.TemporaryDirectory() as folder, suppress(GitFailed):  # a binary file cannot be merged
        files = [Path(folder, name) for name in ("now", "after", "before")]
        for file, entry in zip(files, (now, after, before), strict=True):
            file.write_bytes(git.content(entry.split()[1]))
        git("merge-file", "--ours", *map(str, files))
        return f"{now.split()[0]} {git('hash-object', '-w', '--no-filters', str(files[0]))}"
    return now


def grouped(changes: list[Group]) -> list[Group]:
    """Changes that share a file belong together, so that no file is in two groups. In the order of their first."""
    groups: list[Group] = []
    for change in changes:
        joined = [*(group for group in groups if group.paths & change.paths), change]
        entries = sorted((entry for group in joined for entry in group.entries), key=lambda entry: entry.run)
        groups = [group for group in groups if group not in joined]
        groups.append(Group(entries, {path for group in joined for path in group.paths}))
    return sorted(groups, key=lambda group: group.entries[0].run)
