import ast
import subprocess
import sys
from pathlib import Path

import autoresearch

PACKAGE = Path(autoresearch.__file__).parent
LAYERS = [
    {"__init__", "__main__"},
    {"cli"},
    {"unattended"},
    {"runner", "skill_job", "evaluation", "drafting"},
    {"search", "metric"},
    None,  # the parts: every other module
    {"models", "evals", "stats"},
    {"errors", "files", "settings", "options", "templating", "processes", "rules"},
]


def layer(name):
    return next((rank for rank, names in enumerate(LAYERS) if names and name in names), LAYERS.index(None))


def imported(path):
    tree = ast.parse(path.read_text())
    as_script = [node for node in tree.body if isinstance(node, ast.If) and "__main__" in ast.dump(node.test)]
    for node in (node for top in tree.body if top not in as_script for node in ast.walk(top)):
        if isinstance(node, ast.ImportFrom) and node.module == "autoresearch":
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("autoresearch."):
            yield node.module.split(".")[1]


def test_imports_point_one_way():
    edges = {
        (path.relative_to(PACKAGE).parts[0].removesuffix(".py"), name)
        for path in PACKAGE.rglob("*.py")
        for name in imported(path)
    }
    assert ("runner", "changelog") in edges
    assert not {(source, name) for source, name in edges if layer(source) > layer(name)}


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "autoresearch", "--help"], capture_output=True, text=True, check=True
    )
    assert "Optimize a skill" in done.stdout
    assert not {"numpy", "anthropic", "pydantic"} & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
