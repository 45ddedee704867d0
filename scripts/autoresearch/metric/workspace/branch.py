"""The experiment's branch. It moves once a round, in one step, so that a kill leaves nothing to undo."""

from contextlib import suppress

from autoresearch.core.errors import RunStopped
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Git, GitFailed
from autoresearch.metric.workspace.scope import MANIFEST, Scope
from autoresearch.metric.workspace.snapshot import snapshot, unfinished_work


class Branch:
    """In place, the user's checkout is on the branch, and gets each change once it is kept."""

    def __init__(self, experiment: Experiment, scope: Scope, voice: Voice, start: str | None = None) -> None:
        """`start` stands in for a branch that is yet to be made."""
        self.git = Git.around(experiment.checkout)
        self._experiment = experiment
        self._scope = scope
        self._voice = voice
        self._ref = f"refs/heads/{experiment.branch}"
        self.accepted = start or self._head()

    def begin(self) -> None:
        self._move(self.accepted)
        if self._experiment.in_place:
            self.git("symbolic-ref", "HEAD", self._ref)
            self.git("reset", "--quiet")
            if self.git("ls-files", "--", MANIFEST):
                self.git("checkout-index", "--force", "--index", "--", MANIFEST)

    def refresh(self) -> None:
        """Between rounds: take up the user's commits and, in place, commit their edits."""
        self.accepted = self._head(to_move=True)
        if self._experiment.in_place and (work := unfinished_work(self.git.status(untracked=False), self._scope)):
            self._move(snapshot(self.git, self._experiment, self.accepted, work))
            self.git("reset", "--quiet")
            self._voice.note("metric_edits_committed", files=listed(work), commit=self.accepted[:7])

    def is_overtaken(self, commit: str) -> bool:
        """Whether the user has made a commit, or in place edited a file of this one, since the round began."""
        if self._head() != self.accepted:
            return True
        if not self._experiment.in_place:
            return False
        # The files are read whatever the index says, since it may have been told to assume them unchanged.
        before = self.git.entries_between(commit, self.accepted)
        with self.git.scratch_index() as scratch, suppress(GitFailed):
            scratch.set_entries(before)
            return scratch("write-tree") != scratch.stage(before)
        return True

    def settle(self, commit: str, kept: bool) -> None:
        """Add an experiment's commit and, unless it is kept, its revert. Doing so twice changes nothing."""
        if not commit or self.git.resolve(f"{commit}^") != self._head(to_move=True):
            return
        behind = kept and self._experiment.in_place and not self._update_checkout(commit)
        self._move(commit if kept else self.git.revert(commit))
        if behind:  # the user's files stay as they are, and count as edits in the next round
            self.git("reset", "--quiet")

    def _update_checkout(self, commit: str) -> bool:
        if self.is_overtaken(commit):
            return False
        merge = ("read-tree", "-m", "-u", self.accepted, commit)
        if self.git.ask(*merge) is None:  # it may only have found a file's time changed
            self.git.ask("update-index", "-q", "--refresh")
            return self.git.ask(*merge) is not None
        return True

    def _head(self, to_move: bool = False) -> str:
        """Moving a branch that someone has checked out would leave their files behind it."""
        experiment, say = self._experiment, self._voice.say
        facts = self.git("for-each-ref", "--format=%(refname)%00%(objectname)%00%(HEAD)%00%(worktreepath)", self._ref)
        if not facts.startswith(f"{self._ref}\0"):
            raise RunStopped(say("metric_branch_gone", branch=experiment.branch, tag=experiment.tag))
        _, head, here, checked_out_in = facts.split("\0")
        if to_move and experiment.in_place and here != "*":
            raise RunStopped(say("metric_left_branch", checkout=self.git.root, branch=experiment.branch))
        if to_move and not experiment.in_place and checked_out_in:
            raise RunStopped(say("metric_branch_in_use", branch=experiment.branch))
        return head

    def _move(self, commit: str) -> None:
        self.git("update-ref", "-m", "autoresearch", self._ref, commit)
        self.accepted = commit
