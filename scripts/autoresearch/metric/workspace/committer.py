"""Turning what a proposer wrote in the workspace into one commit on the accepted one. No branch moves."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from autoresearch.metric.workspace.git import nul_joined
from autoresearch.metric.workspace.inventory import is_file, parents, remove, stamp_of
from autoresearch.metric.workspace.private_text import PrivateText
from autoresearch.metric.workspace.worktree import Workspace


@dataclass(frozen=True)
class Change:
    """An experiment's commit. It has no paths, and no commit, if nothing that git holds has changed."""

    commit: str = ""
    tree: str = ""
    paths: tuple[str, ...] = ()
    diff: str = ""
    undone: tuple[str, ...] = ()
    """Files that the proposal changed and that no commit of ours may hold. They have been put back."""
    private: tuple[str, ...] = ()
    """Files into which it copied private text, each with the source. Then nothing is committed."""


class Committer:
    def __init__(self, workspace: Workspace, private: PrivateText) -> None:
        self.workspace = workspace
        self._private = private
        lines = workspace.branch.git.names("ls-files", "-t")
        checkout = workspace.experiment.checkout
        self._tracked_in_checkout = {line[2:] for line in lines}
        self._sparse = {line[2:] for line in lines if line[0] == "S" and stamp_of(checkout / line[2:]) is None}

    def is_off_limits(self, path: str) -> bool:
        """A file that a sparse checkout leaves out, or one of the user's that git does not track."""
        workspace = self.workspace
        if path in workspace.tracked or path in self._tracked_in_checkout:
            return path in self._sparse
        untracked = (each for each in (path, *parents(path)) if each not in self._tracked_in_checkout)
        return any(is_file(stamp_of(workspace.experiment.checkout / each)) for each in untracked)

    def write(self, texts: Mapping[str, str | None], subject: str) -> Change:
        """Commit these files, deleting those without a text."""
        workspace = self.workspace
        workspace.show(workspace.shown, look=True)
        for path, text in texts.items():
            if text is None:
                remove(workspace.root / path)
            else:
                (workspace.root / path).parent.mkdir(parents=True, exist_ok=True)
                (workspace.root / path).write_bytes(text.encode(errors="replace"))
        return self._commit(set(texts), set(texts), subject)

    def collect(self, subject: str) -> Change:
        """Commit all that the last command did."""
        strays = self.workspace.strays()
        edits = self.workspace.edits_among(strays)
        barred = {path for path in edits if self.is_off_limits(path) or self._leads_out(path)}
        notes = set(filter(self._is_agents_own, edits))
        return self._commit(edits - barred - notes, strays, subject, (*self.workspace.spoiled_rules, *sorted(barred)))

    def _is_agents_own(self, path: str) -> bool:
        """A new hidden file outside the scope, such as its history. It is thrown away, and costs the change nothing."""
        workspace = self.workspace
        is_hidden = "/." in f"/{path}"
        return is_hidden and path not in workspace.tracked and not workspace.scope.matches(path)

    def _leads_out(self, path: str) -> bool:
        """A link to something that no other checkout of the branch would have."""
        root = self.workspace.root
        if not (self.workspace.holds_file(path) and (root / path).is_symlink()):
            return False
        target = (root / path).readlink()
        return target.is_absolute() or not Path(os.path.normpath((root / path).parent / target)).is_relative_to(root)

    def _commit(self, edits: set[str], strays: set[str], subject: str, undone: tuple[str, ...] = ()) -> Change:
        workspace = self.workspace
        git, accepted = workspace.git, workspace.branch.accepted
        present = set(filter(workspace.holds_file, edits))
        if private := tuple(f"{path} ({source})" for path in present if (source := self._private.source_in(path))):
            workspace.adopt(workspace.shown, strays)
            return Change(private=private)
        for path in present:
            workspace.relocation.apply(path, back=True)
        if gone := edits - present:
            git("update-index", "--force-remove", "-z", "--stdin", stdin=nul_joined(gone))
        tree = git.stage(present)
        commit = git.commit(tree, accepted, f"experiment: {subject}") if tree != git.tree(accepted) else accepted
        paths = git.paths_between(accepted, commit)
        workspace.adopt(commit, strays)
        return (
            Change(commit, tree, tuple(paths), git.diff(accepted, commit), undone) if paths else Change(undone=undone)
        )
