"""Git's index of the workspace. In a large repository each rewrite of it takes 10 ms, so they are kept few."""

from collections.abc import Collection
from pathlib import Path

from autoresearch.metric.workspace.git import Entries, Git, nul_joined

FEW_FILES = 100
"""The times of so few need not be noted: git reads them again faster."""


class Index:
    def __init__(self, git: Git, root: Path, path: Path) -> None:
        self.path = path
        self.git = git.for_folder(root, path)
        self._copies: dict[str, bytes] = {}
        """For the last two trees, between which pairs of runs go back and forth."""

    def reset(self, commit: str) -> None:
        """Whatever an earlier run left, even one that was killed."""
        self.path.with_name(f"{self.path.name}.lock").unlink(missing_ok=True)
        self.git("read-tree", "--reset", commit)
        self.git.ask("update-index", "-q", "--refresh")

    def switch(self, commit: str, differing: Entries) -> None:
        if len(differing) <= FEW_FILES and (copy := self._copies.get(self.git.tree(commit))):
            self.path.unlink()
            self.path.write_bytes(copy)
        else:
            self.git.set_entries(differing)

    def check_out(self, paths: Collection[str]) -> None:
        noting = ["--index"] if len(paths) > FEW_FILES else []
        self.git("checkout-index", "--force", *noting, "-z", "--stdin", stdin=nul_joined(paths))

    def remember(self, commit: str) -> None:
        """It now holds this commit."""
        tree = self.git.tree(commit)
        others = [each for each in self._copies.items() if each[0] != tree]
        self._copies = dict([*others[-1:], (tree, self.path.read_bytes())])
