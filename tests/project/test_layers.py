import ast
import subprocess
import sys
from collections import Counter, defaultdict
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import pytest

import autoresearch

ROOT = Path(autoresearch.__file__).parent
PACKAGES = sorted(path.parent for path in ROOT.rglob("__init__.py"))
LAYERS = """__main__ __init__ cli unattended library runner report reporter metric skill mutator judge skill_executor
    skill_loader hook capture capturing suite models stats changelog config core""".split()  # noqa: SIM905


def imports(path):
    """The path of each module or package of ours that this file imports, anywhere but in its `__main__` block."""
    tree = ast.parse(path.read_text())
    as_script = [node for node in tree.body if isinstance(node, ast.If) and "__main__" in ast.dump(node.test)]
    for node in (node for top in tree.body if top not in as_script for node in ast.walk(top)):
        assert not (isinstance(node, ast.ImportFrom) and node.level), f"{path} has a relative import"
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "autoresearch":
            module = ROOT.joinpath(*node.module.split(".")[1:])
            for alias in node.names:
                named = module / alias.name
                is_module = named.is_dir() or named.with_suffix(".py").exists()
                yield named if is_module else module / "__init__" if module.is_dir() else module


def graph(package):
    """Which of a package's modules and subpackages import which."""
    edges = defaultdict(set)
    for path in package.rglob("*.py"):
        source = path.relative_to(package).with_suffix("").parts[0]
        edges[source] |= {t.relative_to(package).parts[0] for t in imports(path) if package in t.parents} - {source}
    return edges


@pytest.mark.parametrize("package", PACKAGES, ids=lambda path: str(path.relative_to(ROOT.parent)))
def test_a_package_has_no_cycle(package):
    try:
        TopologicalSorter(graph(package)).prepare()
    except CycleError as error:
        pytest.fail(" is imported by ".join(error.args[1]))


def test_imports_point_down_the_layers():
    edges = graph(ROOT)
    assert "changelog" in edges["runner"]
    assert set(edges) <= set(LAYERS)
    assert not [(a, b) for a, targets in edges.items() for b in targets if LAYERS.index(a) > LAYERS.index(b)]


def test_the_top_is_small_and_no_module_name_stands_twice():
    assert len(list(ROOT.glob("*.py"))) <= 13
    names = Counter(path.stem for path in ROOT.rglob("*.py") if path.stem != "__init__")
    assert not [name for name, count in names.items() if count > 1]


def test_help_imports_nothing_heavy():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "autoresearch", "--help"], capture_output=True, text=True, check=True
    )
    assert "Optimize a skill" in done.stdout
    assert not {"numpy", "anthropic", "pydantic"} & {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
