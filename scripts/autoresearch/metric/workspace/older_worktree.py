"""Taking over an experiment of the first format, which worked in a git worktree and kept a trial on its branch."""

import json
import os
import shutil
from pathlib import Path

from autoresearch.core.events import Json
from autoresearch.core.files import read_text
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git, nul_joined
from autoresearch.metric.workspace.inventory import is_file, scan, stamp_of
from autoresearch.metric.workspace.rescue import set_aside
from autoresearch.metric.workspace.scope import Scope


def take_over(experiment: Experiment, voice: Voice) -> None:
    git = Git.around(experiment.checkout)
    for pointer in git.own_path("--git-common-dir").glob("worktrees/*/gitdir"):
        # In a copied repository, the entry still names the original's worktree.
        worktree = Path(os.fsdecode(pointer.read_bytes()).strip()).parent
        is_ours = worktree == experiment.root or worktree.parent.name.rpartition("-")[0] == experiment.tag
        if is_ours and worktree.parents[1].name == "worktrees":
            shutil.rmtree(pointer.parent)
            _unlink_checkout(experiment)
    if (pending := experiment.home / "pending.json").exists():
        trial = json.loads(read_text(pending))
        if experiment.in_place and git.branch() == experiment.branch:
            _restore_checkout(experiment, git, trial, voice)
        _revert_open_trial(experiment, git, trial.get("commit"))
        pending.unlink()


def _unlink_checkout(experiment: Experiment) -> None:
    """Large supplies were links into the checkout."""
    for path in (experiment.root / path for path in (scan(experiment.root) if experiment.root.is_dir() else ())):
        if path.is_symlink() and path.readlink() == experiment.checkout / path.relative_to(experiment.root):
            path.unlink()


def _restore_checkout(experiment: Experiment, git: Git, trial: Json, voice: Voice) -> None:
    """In place, a kill left a trial's files in the checkout, where they would pass for the user's work."""
    scope, agent_was_at_work = Scope(experiment.prefix, experiment.options["scope"], []), trial["watched"] is not None
    changed = git.status(untracked=False).changed
    if left := {path for path in changed if path in trial["paths"] or (agent_was_at_work and scope.matches(path))}:
        set_aside(experiment, git.root, (path for path in left if is_file(stamp_of(git.root / path))), voice)
        restore = (
            "restore",
            "--source=HEAD",
            "--staged",
            "--worktree",
            "--pathspec-from-file=-",
            "--pathspec-file-nul",
        )
        git(*restore, stdin=nul_joined(left))


def _revert_open_trial(experiment: Experiment, git: Git, commit: str | None) -> None:
    ref = f"refs/heads/{experiment.branch}"
    if not commit or git.resolve(ref) != commit or commit[:12] in [each.commit for each in experiment.history().kept]:
        return
    revert = git.revert(commit)
    if git.branch() == experiment.branch:
        git.ask("update-index", "-q", "--refresh")
        git("read-tree", "-m", "-u", commit, revert)
    git("update-ref", ref, revert)
