import json
from pathlib import Path

from autoresearch import EvalOptions
from autoresearch.suite.suite import load_suite
from support.model import SKILL


def tree(root, files):
    """Write these files. What is neither text nor bytes is written as JSON."""
    for name, content in files.items():
        content = content if isinstance(content, str | bytes) else json.dumps(content)
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return root


def skill_with(root, files):
    return tree(root / "demo", {"SKILL.md": SKILL} | files)


def plugin_with(root, files, skills=("demo",)):
    """Returns the folder of its first skill."""
    own = {f"skills/{name}/SKILL.md": SKILL for name in skills}
    return tree(root, {".claude-plugin/plugin.json": {"name": "kit"}} | own | files) / "skills" / skills[0]


def load(folder, **options):
    return load_suite(folder, EvalOptions(skill=str(folder), **options))


def questions(entry):
    return [item.question for item in entry.items]


def install_plugin(version, **row):
    """The plugin `kit`, as Claude Code installs or updates it. Returns the folder of its skill."""
    plugins = Path.home() / ".claude/plugins"
    root = plugins / "cache/shop/kit" / version
    tree(
        plugins, {"installed_plugins.json": {"version": 2, "plugins": {"kit@shop": [{"installPath": str(root)} | row]}}}
    )
    return plugin_with(root, {})
