"""Which files an experiment may change."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pathspec import GitIgnoreSpec

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import literal_pattern
from autoresearch.metric.pi import session

MANIFEST = ".autoresearch-user-wip.sha256"
CACHES = ("__pycache__/", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".DS_Store", ".aider*")
TESTS = ("tests/", "test/", "__tests__/", "test_*.py", "conftest.py", "*_test.*", "*.test.*", "*.spec.*")
JUDGING_FOLDER = re.compile(r"(^|/)(tests?|specs?|checks?|evals?|bench\w*)$")
WORD = re.compile(r"""'([^']*)'|"([^"]*)"|((?:\\.|[^\s'"`;&|<>()=])+)""")
WILDCARD = re.compile(r"[*?\[]")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _spec(patterns: Iterable[str]) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(map(_composed, patterns))
    except (ValueError, re.error) as error:
        raise AutoresearchError(f"A pattern in --scope or --protect is not valid: {error}. Mend it.") from None


_CACHES = _spec(CACHES)


def is_cache(path: str) -> bool:
    return _CACHES.match_file(path)


def words(command: str) -> set[str]:
    """Whatever in a shell command could be a path, also inside quotation marks."""
    found: set[str] = set()
    for single, double, bare in WORD.findall(command):
        quoted = single or double
        found |= {quoted, *words(quoted)} if quoted else {re.sub(r"\\(.)", r"\1", bare)}
    return found - {""}


def named_in(command: str, prefix: str, files: Iterable[str]) -> set[str]:
    """The files that a command names, as paths or as Python modules, and those in a folder of tests that it names."""
    names = words(_composed(command))
    names |= {name.replace(".", "/") + ending for name in names for ending in (".py", "/__main__.py")}
    paths = {posixpath.normpath(posixpath.join(_composed(prefix), name)) for name in names}
    folders = tuple(f"{path}/" for path in paths if JUDGING_FOLDER.search(path))
    return {file for file in files if _composed(file) in paths or _composed(file).startswith(folders)}


@dataclass(frozen=True)
class Scope:
    """Patterns are relative to `prefix`, the folder in which the commands run."""

    prefix: str
    patterns: list[str]
    protected: list[str]
    """Patterns from the top, for the benchmark's and the checks' files."""

    @classmethod
    def guarding(
        cls, prefix: str, patterns: list[str], protect: list[str], commands: str, checked: bool, files: list[str]
    ) -> Scope:
        """Protects what the commands name and, if there are checks, the tests. Naming a file in the scope frees it."""
        scope = cls(prefix, patterns, [])
        inside = {file for file in files if scope.matches(file)}
        tests = _spec(TESTS if checked else ())
        test_files = {file for file in inside if tests.match_file(file)}
        only_tests = test_files == inside  # then they are what is being optimized
        named = [literal_pattern(file) for file in sorted(named_in(commands, prefix, files))]
        protected = [*(TESTS if checked and not only_tests else ()), *named]
        freed = [f"!/{_composed(file)}" for file in inside if scope.names(file)]
        return cls(prefix, patterns, [*protected, *sorted(freed), *map(scope.anchored, protect)])

    def anchored(self, pattern: str) -> str:
        """A pattern without a slash, such as *.py, holds at any depth. Any other starts at the prefix."""
        if pattern.startswith("!"):
            return "!" + self.anchored(pattern[1:])
        depth = "**" if "/" not in pattern and WILDCARD.search(pattern) else ""
        path = posixpath.normpath(posixpath.join(self.prefix, depth, pattern))
        if path.startswith(("/", "../")):
            raise AutoresearchError(
                f"'{pattern}' is not a relative path inside the repository. Give one like 'src/**'."
            )
        return _composed("/**" if path == "." else f"/{path}")

    def matches(self, path: str) -> bool:
        return self._specs[0].match_file(_composed(path)) and not self.ignores(path)

    def names(self, path: str) -> bool:
        """Whether a pattern is this very file, with no wildcard."""
        return f"/{_composed(path)}" in self._exact

    def protects(self, path: str) -> bool:
        return self._specs[1].match_file(_composed(path))

    def ignores(self, path: str) -> bool:
        """Notes, logs and caches, which belong to no experiment."""
        return self._specs[2].match_file(_composed(path))

    def allows(self, path: str) -> bool:
        return self.matches(path) and not self.protects(path)

    @cached_property
    def _exact(self) -> set[str]:
        return {self.anchored(pattern) for pattern in self.patterns if not WILDCARD.search(pattern)}

    @cached_property
    def _specs(self) -> tuple[GitIgnoreSpec, GitIgnoreSpec, GitIgnoreSpec]:
        ours = [literal_pattern(posixpath.join(self.prefix, name)) for name in session.PATTERNS]
        fixed = [literal_pattern(posixpath.join(self.prefix, session.PROGRAM)), f"/{MANIFEST}", ".git"]
        return _spec(map(self.anchored, self.patterns)), _spec([*self.protected, *fixed]), _spec([*ours, *CACHES])
