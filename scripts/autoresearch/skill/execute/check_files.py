"""Which files check the work, and so must be as their author left them when a check's command runs."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatch
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside
from autoresearch.core.text import plain
from autoresearch.skill.execute.workplace import WORKSPACE
from autoresearch.skill_loader import File, Skill
from autoresearch.suite import CHECKLIST, HARDER, INPUTS, PRIVATE_INPUTS
from autoresearch.suite.checks import matching_paths
from autoresearch.suite.discovery import OTHER_TOOLS_FILES
from autoresearch.suite.inputs import Input

MAX_BYTES = 100_000_000
NOT_FOR_CHECKS = (
    *OTHER_TOOLS_FILES,
    *(CHECKLIST, INPUTS, PRIVATE_INPUTS, HARDER, "corrections*.yaml", "preferences.jsonl", "runs"),
    *("report-*", "changelog-*.json", "backup-original*", "autoresearch-*.log"),
)
"""At the top of evals/. These hold every input's answers, or would make stored outputs stale as they change."""
IN_EVALS = re.compile(r"(?<![\w-])evals(?![\w-])(?:/[\w./-]*)?")
RUNNER = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|(?:npm|pnpm|yarn|make|go|cargo|node) (?:run |--)?(?:test|check))\b"
    r"(?![./])"
)
SEARCH = re.compile(r"\bgrep\b[^;&|\n]*")
"""It may name a runner, and runs none."""
PROGRAM = re.compile(
    r"(?:^|[;&|(]|(?<!\S)(?=\./)|\b(?:python[\d.]*|bash|sh|node|ruby|uv run)(?: +-\S+)* )(?= *([\w./-]+))", re.MULTILINE
)
PLAIN_START = re.compile(
    r"\s*((?:(?:python[\d.]*|bash|sh|node|ruby|uv run|make)\b|\./)[\w ./<>=,:-]*)((?:&&|;).*)", re.DOTALL
)
"""A program with plain arguments, which leaves nothing in the shell but its status, and what follows it."""
COMPARISON = re.compile(r"\s*(?:(?:cd|cmp|diff|grep|test) [\w ./*-]*)?")
"""A step of a command that starts no other program."""
TEST = re.compile(
    r"(?:^|/)(?:(?:tests?|__tests__)/"
    r"|(?:(?:check|verify|test|run_tests)(?:[_-][^/]*)?|[^/]*[_.](?:test|spec))\.(?:py|sh|[cm]?[jt]sx?|rb|go)$)"
)
PYTEST_SETTINGS = re.compile(r"(?:^|/)(?:conftest\.py|\.?pytest\.(?:ini|toml)|pyproject\.toml|setup\.cfg|tox\.ini)$")


class CheckFiles:
    """Paths are those in the workspace."""

    def __init__(self, skill: Skill, commands: Collection[str]) -> None:
        self.evals = _read_evals(skill, " ".join(commands)) if any(map(IN_EVALS.search, commands)) else {}

    def identity(self, inputs: Sequence[Input]) -> list[tuple[str, str]]:
        """Without the inputs' own files, so that a new input leaves the others' stored outputs valid."""
        attached = {content for entry in inputs for content in entry.files.values()}
        own = {name: file.content for name, file in self.evals.items() if file.content not in attached}
        return [(name, hashlib.sha256(content).hexdigest()) for name, content in own.items()]

    def uses_evals(self, command: str) -> bool:
        """A path that the skill's evals/ lacks is one that the agent is to make."""
        return any(name.startswith(start) for start in IN_EVALS.findall(command) for name in self.evals)

    def split(self, command: str) -> tuple[str, str] | None:
        """A first step that can run before evals/ is there, as in `python solve.py > out && cmp out evals/want`."""
        found = PLAIN_START.fullmatch(command)
        return (found[1], found[2]) if found and self.uses_evals(found[2]) and not self.uses_evals(found[1]) else None

    def work_in_evals(self, command: str, given: Collection[str], names: Collection[str]) -> list[str]:
        """An input may have its files there. Those are the agent's, and so is what it made in a subfolder of theirs."""
        closed = {"evals", *map(os.path.dirname, _run_by(command, self.evals))}
        folders = set(map(os.path.dirname, given)) - closed
        in_evals = (name for name in names if name.startswith("evals/"))
        return [name for name in in_evals if name in given or name.rpartition("/")[0] in folders]

    def protected(self, command: str, entry: Input, given: Collection[str], names: Collection[str]) -> list[str]:
        """Those of `names` whose changes the command must not see. `given` is what the workspace started with."""
        scripts = (self.evals[name].content.decode(errors="replace") for name in _run_by(command, self.evals))
        text, found = SEARCH.sub("", "\n".join([command, *scripts])), set()
        if RUNNER.search(text) or any(map(TEST.search, _run_by(command, given))):
            found = set(filter(TEST.search, given))
            if "pytest" in text and (found or self.uses_evals(command)):
                found |= set(filter(PYTEST_SETTINGS.search, names))
        for glob in entry.protected:
            matched = set(matching_paths(glob.removeprefix("!"), names))
            found = found - matched if glob.startswith("!") else found | matched
        return sorted(found)


def runs_code_beside_evals(command: str) -> bool:
    """Whether the command may run the agent's code while evals/ is there."""
    found = PLAIN_START.fullmatch(command)
    rest = found[2] if found and not IN_EVALS.search(found[1]) else command
    return bool(IN_EVALS.search(rest)) and not all(map(COMPARISON.fullmatch, re.split(r"&&|\|\||;", rest)))


def paths_in_evals(skill: Skill) -> list[str]:
    """Below evals/, of the files that are there for the checks."""
    return [plain(path.relative_to(skill.evals).as_posix()) for top in _usual(skill) for path in _files_in(top)]


def _run_by(command: str, names: Collection[str]) -> list[str]:
    """Those that it seems to run as programs, from whichever folder."""
    endings = tuple(os.path.normpath(f"/{path.removeprefix('/')}") for path in PROGRAM.findall(command))
    return [name for name in names if f"{WORKSPACE}/{name}".endswith(endings)]


def _read_evals(skill: Skill, commands: str) -> dict[str, File]:
    """A file of cases is left out unless a command or a script names it."""
    usual = _usual(skill)
    paths = [inside(skill.folder, path) for top in usual for path in _files_in(top)]
    if sum(path.stat().st_size for path in paths) > MAX_BYTES:
        raise AutoresearchError(f"{skill.evals} has over {MAX_BYTES // 10**6} MB for the checks. Move some files out.")
    contents = {path: path.read_bytes() for path in paths}
    texts = [commands.encode(), *contents.values()]
    for top in sorted(skill.evals.glob("[!.]*")):
        if top not in usual and top.is_file() and any(os.fsencode(top.name) in text for text in texts):
            contents[top] = inside(skill.folder, top).read_bytes()
    return {plain(path.relative_to(skill.folder).as_posix()): File(content, True) for path, content in contents.items()}


def _usual(skill: Skill) -> list[Path]:
    tops = sorted(skill.evals.glob("[!.]*"))
    return [top for top in tops if not any(fnmatch(top.name, pattern) for pattern in NOT_FOR_CHECKS)]


def _files_in(top: Path) -> Iterator[Path]:
    for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
        if path.is_file() and not any(part.startswith((".", "__pycache__")) for part in path.relative_to(top).parts):
            yield path
