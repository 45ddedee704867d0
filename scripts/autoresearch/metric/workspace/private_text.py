"""What no commit may hold: secrets from untracked files, logins and variables, and copies of those files."""

import os
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from autoresearch.core.redaction import ORDINARY, secret_spans, without_secrets
from autoresearch.metric.workspace.inventory import is_under
from autoresearch.metric.workspace.supplies import is_environment
from autoresearch.metric.workspace.worktree import Workspace

LARGEST_FILE, MOST_FILES = 16_000, 200
"""Settings and keys are small, and lie near the top. The rest is data."""
LOGINS = (".npmrc", ".netrc", ".pypirc", ".git-credentials", ".env", ".aws/credentials", ".ssh/id_*")
"""In the home folder."""
SHORTEST_FILE = 20

type Sources = dict[str, str]
"""Private texts, each with its file or variable."""


class PrivateText:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._read_for: tuple[object, object] = (None, None)
        self._texts: tuple[Sources, Sources] = ({}, {})

    def source_in(self, path: str) -> str | None:
        """The file or variable whose private text this file of the workspace holds."""
        file = self._workspace.root / path
        if not self._workspace.holds_file(path) or file.is_symlink():
            return None
        copies, secrets = self._sources
        sources = copies | secrets
        return next((sources[text] for text in self._found_in(os.fsdecode(file.read_bytes()), sources)), None)

    def masked(self, words: str) -> str:
        """Less private files, and secrets."""
        for text in self._found_in(words, self._sources[0]):
            words = words.replace(text, "…")
        return self.without_secrets(words)

    def without_secrets(self, words: str) -> str:
        return without_secrets(words, self._found_in(words, self._sources[1]))

    def _found_in(self, content: str, texts: Iterable[str]) -> Iterator[str]:
        return (text for text in texts if text in content and not self._is_committed(text))

    def _is_committed(self, text: str) -> bool:
        git, accepted = self._workspace.git, self._workspace.branch.accepted
        lines = sorted(filter(str.strip, text.replace("\0", "\n").splitlines()), key=len)
        found = git.ask("grep", "-zlF", "-f", "-", accepted, stdin="".join(lines[-1:])) or ""
        contents = (os.fsdecode(git.content(name)) for name in found.split("\0")[:-1])
        return any(all(line in content for line in lines) for content in contents)

    @property
    def _sources(self) -> tuple[Sources, Sources]:
        """Whole files, and the secrets in them or in variables."""
        supplied, used = self._workspace.supplied, self._workspace.experiment.used
        if self._read_for[0] is not supplied or self._read_for[1] is not used:
            self._read_for, self._texts = (supplied, used), self._read()
        return self._texts

    def _read(self) -> tuple[Sources, Sources]:
        files = {str(file): os.fsdecode(file.read_bytes()).strip() for file in self._files()}
        variables = {f"${name}": f"{name}={value}" for name, value in os.environ.items() if not value.startswith("/")}
        secrets = {text[a:b]: source for source, text in (files | variables).items() for a, b in secret_spans(text)}
        whole = {text: source for source, text in files.items() if len(text) >= SHORTEST_FILE}
        return whole, {secret: source for secret, source in secrets.items() if not ORDINARY.fullmatch(secret)}

    def _files(self) -> list[Path]:
        workspace, experiment = self._workspace, self._workspace.experiment
        installed = {top for top in experiment.supplies if is_environment(experiment.checkout / top)}
        paths = {*workspace.branch.git.names("ls-files", "--others", "--directory"), *workspace.supplied}
        paths = (path for path in paths - workspace.tracked if not is_under(path, installed))
        nearest = sorted(paths, key=lambda path: ("/." not in f"/{path}", path.count("/"), path))
        files = (experiment.checkout / path for path in nearest if not workspace.scope.ignores(path))
        logins = (file for pattern in LOGINS for file in Path.home().glob(pattern))
        readable = (
            file for file in chain(logins, experiment.used, files) if os.access(file, os.R_OK) and file.is_file()
        )
        return list(islice((file for file in readable if file.stat().st_size <= LARGEST_FILE), MOST_FILES))
