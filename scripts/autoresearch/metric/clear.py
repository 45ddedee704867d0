"""Remove an experiment's state. Its branch stays."""

import shutil
from contextlib import suppress

from autoresearch.core.locks import lock_home
from autoresearch.metric.bench import Note, remove_worktree
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.scope import Scope
from autoresearch.metric.workspace.worktree import Workspace


def clear(experiment: Experiment, git: Git, note: Note) -> None:
    """In place, only the session files that we made are removed. Files that were rescued for the user stay too."""
    with lock_home(experiment.home):
        if experiment.start and experiment.root.is_dir():
            workspace = Workspace(experiment, Scope(experiment.prefix, [], []), note)
            workspace.recover(experiment.last_keep())
            if not experiment.in_place:
                workspace.tidy()
        if experiment.in_place:
            for path in experiment.created:
                path.unlink(missing_ok=True)
            with suppress(OSError):
                (experiment.session.folder / ".auto").rmdir()
        else:
            remove_worktree(experiment, git)
        for path in experiment.home.iterdir():
            if path.name == "rescued":
                note(f"Files that were set aside for you remain in {path}.")
            elif path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
    with suppress(OSError):
        experiment.home.rmdir()
