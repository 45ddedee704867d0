"""What no commit may hold: the secrets in the user's untracked files and variables, and copies of those files."""

import os
from functools import cached_property
from itertools import islice
from pathlib import Path

from autoresearch.core.redaction import secret_spans
from autoresearch.metric.workspace.inventory import is_under
from autoresearch.metric.workspace.supplies import is_environment
from autoresearch.metric.workspace.worktree import Workspace

LARGEST_FILE, MOST_FILES = 16_000, 200
"""Settings and keys are small, and lie near the top. The rest is data."""
SHORTEST_SECRET, SHORTEST_FILE = 6, 20


class PrivateText:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def is_in(self, path: str) -> bool:
        """Of a file in the workspace."""
        file = self._workspace.root / path
        if not self._workspace.holds_file(path) or file.is_symlink():
            return False
        content = file.read_bytes()
        return any(os.fsencode(text) in content and not self._is_committed(text) for text in self._texts)

    def _is_committed(self, text: str) -> bool:
        git, accepted = self._workspace.git, self._workspace.branch.accepted
        lines = filter(str.strip, text.replace("\0", "\n").splitlines())
        return all(git.ask("grep", "-qF", "-f", "-", accepted, stdin=line) is not None for line in lines)

    @cached_property
    def _texts(self) -> set[str]:
        files = [os.fsdecode(file.read_bytes()).strip() for file in self._files()]
        variables = [f"{name}={value}" for name, value in os.environ.items() if not value.startswith("/")]
        secrets = {text[start:end] for text in (*files, *variables) for start, end in secret_spans(text)}
        whole = {text for text in files if len(text) >= SHORTEST_FILE}
        return whole | {secret for secret in secrets if len(secret) >= SHORTEST_SECRET}

    def _files(self) -> list[Path]:
        workspace, experiment = self._workspace, self._workspace.experiment
        installed = {top for top in experiment.supplies if is_environment(experiment.checkout / top)}
        paths = {*workspace.branch.git.names("ls-files", "--others", "--directory"), *workspace.supplied}
        paths = (path for path in paths - workspace.tracked if not is_under(path, installed))
        nearest = sorted(paths, key=lambda path: ("/." not in f"/{path}", path.count("/"), path))
        files = (experiment.checkout / path for path in nearest if not workspace.scope.ignores(path))
        readable = (file for file in files if os.access(file, os.R_OK) and file.is_file())
        return list(islice((file for file in readable if file.stat().st_size <= LARGEST_FILE), MOST_FILES))
