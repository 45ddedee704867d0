"""The variables of a command, set so that it finds the workspace where they named the checkout."""

import os

from autoresearch.core.files import write_text
from autoresearch.core.templating import render
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.relocation import Relocation


def redirected(environment: dict[str, str], experiment: Experiment, relocation: Relocation) -> dict[str, str]:
    moved = {name: relocation.command(value) for name, value in environment.items()}
    python_path = [*experiment.python_path, moved.get("PYTHONPATH")]
    if not relocation.is_partial:
        hook = experiment.base / ".python"
        hook.mkdir(exist_ok=True)
        places = {"checkout": ascii(str(experiment.checkout)), "root": ascii(str(experiment.root))}
        write_text(hook / "sitecustomize.py", render("metric/workspace/sitecustomize.py.j2", **places) + "\n")
        python_path.insert(0, str(hook))
    return moved | {
        "PYTHONPATH": os.pathsep.join(filter(None, python_path)),
        "PWD": str(experiment.folder),
        "OLDPWD": str(experiment.folder),
        "GIT_CEILING_DIRECTORIES": str(experiment.base),
    }
