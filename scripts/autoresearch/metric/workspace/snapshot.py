"""Commits of the user's unfinished work, made without touching their files, index or branch."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git, Status
from autoresearch.metric.workspace.scope import MANIFEST, Scope


def unfinished_work(status: Status, scope: Scope) -> set[str]:
    """An untracked file may be private, so it counts only if the scope names it."""
    changed = {path for path in status.changed if not scope.ignores(path)}
    return changed | set(filter(scope.names, status.untracked))


def snapshot(git: Git, experiment: Experiment, head: str, paths: set[str], checksums: bool = False) -> str:
    """The commit that holds `paths` as they stand: HEAD itself, if nothing is unfinished.

    In place, the index is about to be replaced, so what is staged gets a commit of its own first.
    """
    with tempfile.TemporaryDirectory(dir=experiment.home) as scratch:
        index = str(Path(scratch) / "index")
        shutil.copy2(git.own_path("--git-path", "index"), index)
        trees = {"staged work": git("write-tree", GIT_INDEX_FILE=index)} if experiment.in_place else {}
        if checksums and paths:
            blob = git("hash-object", "-w", "--stdin", stdin=_manifest(git.root, paths - {MANIFEST}))
            git("update-index", "--add", "--cacheinfo", f"100644,{blob},{MANIFEST}", GIT_INDEX_FILE=index)
        trees["wip snapshot"] = git.stage(paths - {MANIFEST}, GIT_INDEX_FILE=index)
    for name, tree in trees.items():
        if tree != git.tree(head):
            head = git.commit(tree, head, f"chore: {name} before autoresearch ({experiment.tag})")
    return head


def altered_work(git: Git, start: str, changed_on_purpose: Iterable[str]) -> list[str]:
    """Files of the user's unfinished work that no longer have the checksums in the snapshot."""
    if MANIFEST not in git.paths_between(f"{start}^" if git.resolve(f"{start}^") else start, start):
        return []
    recorded = git("cat-file", "blob", f"{start}:{MANIFEST}").split("\n")
    paths = {line[66:]: line for line in recorded}
    now = _manifest(git.root, paths).split("\n")
    return sorted({path for path, line in paths.items() if line and line not in now} - set(changed_on_purpose))


def _manifest(root: Path, paths: Iterable[str]) -> str:
    """In the format of sha256sum."""
    lines = []
    for path in sorted(paths):
        if os.path.isfile(root / path) and "\n" not in path:  # noqa: PTH113  (it never raises)
            with (root / path).open("rb") as file:
                lines.append(f"{hashlib.file_digest(file, 'sha256').hexdigest()}  {path}\n")
    return "".join(lines)
