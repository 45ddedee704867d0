"""What no commit may hold: secrets from untracked files, logins and variables, and copies of those files."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from autoresearch.core.redaction import secret_spans
from autoresearch.metric.workspace.inventory import Inventory, is_under
from autoresearch.metric.workspace.supplies import is_environment
from autoresearch.metric.workspace.worktree import Workspace

LARGEST_FILE, MOST_FILES = 16_000, 200
"""Settings and keys are small, and lie near the top. The rest is data."""
LOGINS = (".npmrc", ".netrc", ".pypirc", ".git-credentials", ".env", ".aws/credentials", ".ssh/id_*")
"""In the home folder."""
SHORTEST_FILE = 20
ORDINARY = re.compile(r".{0,5}|[a-z_]{0,11}")
"""A password such as `postgres` is a word that code has for other reasons."""


class PrivateText:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._read_for: Inventory | None = None
        self._texts: dict[str, str] = {}

    def source_in(self, path: str) -> str | None:
        """The file or variable whose private text this file of the workspace holds."""
        file = self._workspace.root / path
        if not self._workspace.holds_file(path) or file.is_symlink():
            return None
        return next((self._sources[text] for text in self._found_in(os.fsdecode(file.read_bytes()))), None)

    def masked(self, words: str) -> str:
        """Less the private text, and whatever else looks like a secret."""
        alike = (words[start:end] for start, end in secret_spans(words))
        others = (text for text in alike if not ORDINARY.fullmatch(text))
        for text in sorted({*self._found_in(words), *others}, key=len, reverse=True):
            words = words.replace(text, "…")
        return words

    def _found_in(self, content: str) -> Iterator[str]:
        return (text for text in self._sources if text in content and not self._is_committed(text))

    def _is_committed(self, text: str) -> bool:
        git, accepted = self._workspace.git, self._workspace.branch.accepted
        lines = filter(str.strip, text.replace("\0", "\n").splitlines())
        return all(git.ask("grep", "-qF", "-f", "-", accepted, stdin=line) is not None for line in lines)

    @property
    def _sources(self) -> dict[str, str]:
        """Each private text, with its file or variable."""
        if self._read_for is not self._workspace.supplied:
            self._read_for, self._texts = self._workspace.supplied, self._read()
        return self._texts

    def _read(self) -> dict[str, str]:
        files = {str(file): os.fsdecode(file.read_bytes()).strip() for file in self._files()}
        variables = {f"${name}": f"{name}={value}" for name, value in os.environ.items() if not value.startswith("/")}
        secrets = {text[a:b]: source for source, text in (files | variables).items() for a, b in secret_spans(text)}
        whole = {text: source for source, text in files.items() if len(text) >= SHORTEST_FILE}
        return whole | {secret: source for secret, source in secrets.items() if not ORDINARY.fullmatch(secret)}

    def _files(self) -> list[Path]:
        workspace, experiment = self._workspace, self._workspace.experiment
        installed = {top for top in experiment.supplies if is_environment(experiment.checkout / top)}
        paths = {*workspace.branch.git.names("ls-files", "--others", "--directory"), *workspace.supplied}
        paths = (path for path in paths - workspace.tracked if not is_under(path, installed))
        nearest = sorted(paths, key=lambda path: ("/." not in f"/{path}", path.count("/"), path))
        files = (experiment.checkout / path for path in nearest if not workspace.scope.ignores(path))
        logins = (file for pattern in LOGINS for file in Path.home().glob(pattern))
        readable = (file for file in chain(logins, files) if os.access(file, os.R_OK) and file.is_file())
        return list(islice((file for file in readable if file.stat().st_size <= LARGEST_FILE), MOST_FILES))
