"""The packages that a skill's Python scripts import, and which of them the sandbox lacks."""

import ast
import re
import shlex
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from autoresearch.skill.execute.workplace import Workplace
from autoresearch.skill_loader import Version

PRINT_MISSING = "import sys, importlib.util as u; print(*(name for name in sys.argv[1:] if not u.find_spec(name)))"
PROBE_SECONDS = 60


class Import(NamedTuple):
    script: str
    """Its name, without the folder."""
    package: str
    needed: bool
    """The script ends at its start without the package."""


def imports_of(version: Version) -> list[Import]:
    """Of packages that come neither with Python nor with the skill."""
    at_hand = own_names(version) | sys.stdlib_module_names
    scripts = {PurePosixPath(path): file.content for path, file in version.files.items() if path.endswith(".py")}
    found = (each for path, source in scripts.items() for each in _imports_in(path.name, source))
    return [each for each in found if each.package not in at_hand]


async def lacking(imports: list[Import], sandbox: Workplace) -> list[Import]:
    command = shlex.join(["python3", "-c", PRINT_MISSING, *sorted({each.package for each in imports})])
    missing = (await sandbox.run(command, PROBE_SECONDS)).output.split()
    return [each for each in imports if each.package in missing]


def own_names(version: Version) -> set[str]:
    """All by which a command or an import can mean one of the skill's files."""
    return {name for path in map(PurePosixPath, version.files) for name in (str(path), *path.parts, path.stem)}


def _imports_in(script: str, source: bytes) -> list[Import]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source)
    except SyntaxError, ValueError, RecursionError, MemoryError:
        return []
    attempts = [node for node in module.body if isinstance(node, ast.Try) and _gives_up(node)]
    needed = {package for block in (module, *attempts) for package in _packages(block.body)}
    return [Import(script, package, package in needed) for package in sorted(set(_packages(ast.walk(module))))]


def _gives_up(attempt: ast.Try) -> bool:
    return any(re.search(r"\braise\b|\bexit\(", ast.unparse(handler)) for handler in attempt.handlers)


def _packages(nodes: Iterable[ast.AST]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]
