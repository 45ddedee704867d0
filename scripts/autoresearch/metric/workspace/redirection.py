"""How a command is started so that it finds the workspace wherever it looks for the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

from autoresearch.core.files import write_text
from autoresearch.core.templating import render
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.inventory import remove
from autoresearch.metric.workspace.relocation import Relocation


def mount_command(experiment: Experiment, objects: Path, relocation: Relocation, wanted: bool) -> list[str]:
    """What goes before a command to mount the workspace over the checkout. Empty where bubblewrap cannot do that.

    All else stays as it is: the network, the home folder and the devices.
    """
    view, bubblewrap = experiment.checkout_view, shutil.which("bwrap")
    remove(view)
    if wanted and bubblewrap and not relocation.is_partial:
        view.mkdir()
        mounts = [("--dev-bind", "/", "/"), ("--ro-bind", objects, experiment.objects_view)]
        mounts += [("--ro-bind", experiment.checkout, view)] if experiment.shared else []
        mounts += [("--bind", experiment.root, experiment.checkout)]
        command = [bubblewrap, *(str(word) for mount in mounts for word in mount), "--"]
        if subprocess.run([*command, "true"], cwd=experiment.root, capture_output=True).returncode == 0:
            return command
        view.rmdir()
    if experiment.shared:
        view.symlink_to(experiment.checkout)
    return []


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
