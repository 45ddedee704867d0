"""Shorthands for tests of `eval`."""

import subprocess
from collections import Counter

from autoresearch import EvalOptions, evaluate
from support.model import SKILL, ScriptedBackend


def score(skill, backend=None, **options):
    return evaluate(EvalOptions(skill=str(skill), **options), backend=backend or ScriptedBackend())


def teach(skill, *words):
    (skill / "SKILL.md").write_text(SKILL + "".join(f"Say {word}.\n" for word in words))


def calls_since(backend):
    """How many calls each role has made since this was last asked."""
    roles = Counter(request.role for request in backend.requests)
    backend.requests.clear()
    return roles


def judged(backend):
    """All that the judge was sent, a text a call."""
    return ["".join(each.system) + "\n" + each.prompt for each in backend.requests if each.role == "judge"]


def git(folder, *arguments):
    command = ["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(folder):
    git(folder, "init", "-q", "-b", "main")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "A commit", "--allow-empty")
