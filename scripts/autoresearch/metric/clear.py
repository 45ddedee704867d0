"""Remove an experiment's state. Its branch stays, and so does whatever a person or an agent wrote."""

from contextlib import suppress

from autoresearch.core.locks import lock_home
from autoresearch.metric.measure.shell import end_leftovers
from autoresearch.metric.outside.copies import Copies
from autoresearch.metric.outside.leftovers import Leftovers
from autoresearch.metric.pi import brief
from autoresearch.metric.pi.session import NAMES, measure_script
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.branch import Branch
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git
from autoresearch.metric.workspace.older_worktree import take_over
from autoresearch.metric.workspace.rescue import RESCUED, set_aside
from autoresearch.metric.workspace.scope import Scope
from autoresearch.metric.workspace.session_files import LOGS
from autoresearch.metric.workspace.worktree import Workspace


def clear(experiment: Experiment, voice: Voice) -> None:
    """In place, only the session files that we made are removed from the checkout."""
    git, scope = Git.around(experiment.checkout), Scope(experiment.prefix, [], [])
    with lock_home(experiment.home):
        end_leftovers(experiment)
        take_over(experiment, voice)
        Copies(experiment.base, Leftovers(experiment, voice).set_aside).take_back()  # after a kill
        if experiment.start:
            head = git.resolve(f"refs/heads/{experiment.branch}") or git("rev-parse", "HEAD")
            workspace = Workspace(experiment, scope, Branch(experiment, scope, voice, head), voice)
            if experiment.root.is_dir():
                workspace.rescue_edits()
            set_aside(experiment, experiment.session.folder, _written_in_session(workspace), voice)
        if experiment.in_place:
            for path in experiment.created:
                path.unlink(missing_ok=True)
            git.exclude((path for path in experiment.created if path.parent != experiment.home), undo=True)
            with suppress(OSError):
                (experiment.session.folder / ".auto").rmdir()
        inventory.remove(experiment.base)
        for path in experiment.home.iterdir():
            if path.name == RESCUED:
                voice.note("metric_rescued_remain", folder=path)
            else:
                inventory.remove(path)
    with suppress(OSError):
        experiment.home.rmdir()


def _written_in_session(workspace: Workspace) -> list[str]:
    """The session files that are about to go, and that hold something neither ours nor in the checkout."""
    experiment, folder = workspace.experiment, workspace.experiment.session.folder
    theirs = {} if experiment.in_place else workspace.session_files.read(experiment.checkout / experiment.prefix)

    def words_in(path: str, content: bytes) -> str:
        text = workspace.relocation.content_back(content).decode(errors="replace")
        ours = path in NAMES["measure"] and text == measure_script(experiment.options.get("command"))
        return "" if ours else brief.without_our_section(text)

    return [
        path
        for path, (_, content) in workspace.session_files.read(folder).items()
        if path not in LOGS and (folder / path in experiment.created or not experiment.in_place)
        if words_in(path, content) not in ("", words_in(path, theirs.get(path, (0, b""))[1]))
    ]
