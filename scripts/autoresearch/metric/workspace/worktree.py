"""The working tree under experiment. Each step is written down first, so that a kill at any point can be undone."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from glob import escape
from pathlib import Path

from pydantic import BaseModel

from autoresearch.core.errors import RunStopped
from autoresearch.core.files import read_text
from autoresearch.metric.workspace.backups import Backups, Signature, signature
from autoresearch.metric.workspace.experiment import Experiment, save_state
from autoresearch.metric.workspace.git import Git, Status, nul_joined
from autoresearch.metric.workspace.scope import Scope
from autoresearch.metric.workspace.snapshot import snapshot, unfinished_work

INTERRUPTED = "an interrupted proposal"


class Pending(BaseModel):
    """How the working tree may differ from the accepted commit."""

    accepted: str
    paths: list[str] = []
    commit: str | None = None
    subject: str = INTERRUPTED
    watched: dict[str, Signature] | None = None
    """While an agent is at work: the files that git does not hold, as they were."""


@dataclass(frozen=True)
class Change:
    """An experiment's commit. It has no paths, and no commit, if nothing that git holds has changed."""

    commit: str = ""
    tree: str = ""
    paths: tuple[str, ...] = ()
    diff: str = ""
    undone: tuple[str, ...] = ()
    """Files outside git that the proposal changed, and that have been put back."""


class Workspace:
    def __init__(self, experiment: Experiment, scope: Scope, note: Callable[[str], None]) -> None:
        self.experiment = experiment
        self.scope = scope
        self.root = experiment.root
        self.git = Git(self.root)
        self._note = note
        self._shown: str | None = None
        self._backups = Backups(self.root, experiment.home)
        self._record = experiment.home / "pending.json"
        self._pending = Pending.model_validate(json.loads(read_text(self._record))) if self._record.exists() else None
        self.accepted = self._pending.accepted if self._pending else self.git("rev-parse", "HEAD")

    def files(self) -> list[str]:
        return self.git.names("ls-files")

    def tidy(self) -> None:
        """Between experiments: what has changed is committed as the user's work, or in a worktree set aside."""
        status = self._status(untracked=False)
        self.accepted = status.head
        work = unfinished_work(status, self.scope) - set(self.experiment.outputs)
        if work and self.experiment.in_place:
            self.move_to(snapshot(self.git, self.experiment, status.head, work))
            self._note(f"Your edits to {', '.join(sorted(work))} are now in commit {self.accepted[:7]}.")
        elif work:
            self._rescue(work, in_worktree_too=True)
            self._put(status.head, work)

    def move_to(self, commit: str) -> None:
        """Put the branch, HEAD and the index at a commit, and leave the files as they are."""
        self._advance(commit)
        self.git("symbolic-ref", "HEAD", f"refs/heads/{self.experiment.branch}")
        self.git("reset", "--quiet")
        if not self._pending:
            self.accepted = commit

    def write(self, texts: Mapping[str, str | None], subject: str) -> Change | None:
        """Commit these files, deleting those without a text. None if the user has just edited one of them."""
        if self.experiment.in_place and self._status(untracked=False).changed & set(texts):
            return None
        self._intend(paths=sorted({*self._open().paths, *texts}))
        self._overwrite(texts)
        return self._commit(texts, subject)

    def watch(self) -> str:
        """Before an agent starts. Returns HEAD."""
        status, session = self._status(), self.experiment.session
        ours = [*session.rules(), *self._logs()]
        kept = {str(path.relative_to(self.root)) for path in ours if path.is_relative_to(self.root)}
        self._intend(watched=self._backups.remember(kept | self._unheld(status)))
        return status.head

    def collect(self, subject: str, until: float | None = None) -> Change:
        """Make one commit of all that the agent did. What changed after `until` is not its doing."""
        pending, status = self._open(), self.git.status()
        watched, since = pending.watched or {}, self._record.stat().st_mtime
        if status.staged or (status.branch, status.head) != (self.experiment.branch, pending.commit or self.accepted):
            self.move_to(pending.commit or self.accepted)
            status = self.git.status()

        def its_doing(path: str, start: float = 0) -> bool:
            with suppress(FileNotFoundError, NotADirectoryError):
                return start <= (self.root / path).lstat().st_ctime <= (until or float("inf"))
            return True

        # An old file that is newly untracked was ignored until now. It is not the agent's to commit, or ours to revert.
        paths = {path for path in self._unheld(status) if its_doing(path, since * (path in status.untracked))}
        undone = self._undo({path: was for path, was in watched.items() if its_doing(path)})
        return self._commit(paths - set(watched), subject, undone)

    def keep(self) -> None:
        self.accepted = self._open().commit or self.accepted
        self._close()

    def revert(self) -> None:
        """Take the open experiment back, and check that its files are as they were before it."""
        if not (pending := self._pending):
            return
        self._put(self.accepted, pending.paths)
        tree, head = self.git("write-tree"), self.git("rev-parse", "HEAD")
        if left := set(self.git.paths_between(self.accepted, tree)) & set(pending.paths):
            raise RunStopped(f"{', '.join(sorted(left))} could not be restored to commit {self.accepted[:7]}.")
        if pending.commit and (head == pending.commit or set(self.git.paths_between(head, tree)) & set(pending.paths)):
            message = f'Revert "experiment: {pending.subject}"\n\nThis reverts commit {pending.commit}.'
            self._advance(head := self.git.commit(tree, head, message))
        self.accepted = head
        self._close()

    def recover(self, kept: str = "", killed_at: float | None = None) -> None:
        """Finish what was interrupted. The open experiment is taken back, unless `kept` names its commit."""
        if not (pending := self._pending):
            return
        if killed_at:
            self._unlock(self._record.stat().st_mtime, killed_at)
        if pending.watched is not None:
            if killed_at:
                self._check_branch(self.git.branch())
            if killed_at and int(self.git("log", "-1", "--format=%ct")) > killed_at:
                self._close()  # the user has made commits since, so what is there is theirs
                return
            if change := self.collect(INTERRUPTED, killed_at).commit:
                self._note(f"What the interrupted agent had changed is in commit {change[:7]}, which is reverted.")
        if kept and (pending.commit or "").startswith(kept):
            self.keep()
        else:
            self.revert()

    @contextmanager
    def showing(self, commit: str, paths: Iterable[str]) -> Iterator[None]:
        """For a while, these files are as they are in another commit."""
        was_open, outer, paths = self._pending, self._shown, sorted(paths)
        if not was_open:
            self._intend(paths=paths)
        try:
            self._shown = commit
            self._put(commit, paths)
            yield
        finally:
            self._shown = outer
            self._put(outer or self._open().commit or self.accepted, paths)
            if not was_open:
                self._close()

    @contextmanager
    def spoiled(self, paths: list[str], text: str) -> Iterator[None]:
        """For a while, these files hold nothing but this text."""
        self._intend(paths=paths)
        try:
            self._overwrite(dict.fromkeys(paths, text))
            yield
        finally:
            self.revert()

    def _unlock(self, start: float, end: float) -> None:
        """Remove the locks of a git that was killed with the command that ran between these times."""
        for name in ("index", "HEAD", f"refs/heads/{self.experiment.branch}"):
            lock = self.git.own_path("--git-path", f"{name}.lock")
            with suppress(FileNotFoundError):
                if start <= lock.stat().st_mtime <= end:
                    lock.unlink()

    def _overwrite(self, texts: Mapping[str, str | None]) -> None:
        for path, text in texts.items():
            if text is None:
                with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
                    (self.root / path).unlink()
                self._prune((self.root / path).parent)
            else:
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                (self.root / path).write_bytes(text.encode(errors="replace"))
        self._forget_bytecode(texts)

    def _prune(self, folder: Path) -> None:
        """Remove the folders that a deletion has emptied, as git does."""
        with suppress(OSError):
            while folder not in (self.root, self.experiment.session.folder):
                folder.rmdir()
                folder = folder.parent

    def _forget_bytecode(self, paths: Iterable[str]) -> None:
        """Python trusts a .pyc whose source has the same size and was written in the same second."""
        for source in (self.root / path for path in paths if path.endswith(".py")):
            for compiled in source.parent.glob(f"__pycache__/{escape(source.stem)}.*.pyc"):
                compiled.unlink(missing_ok=True)

    def _commit(self, paths: Iterable[str], subject: str, undone: tuple[str, ...] = ()) -> Change:
        """A repair takes the place of the commit that it mends."""
        paths, earlier = set(paths), self._open()
        self._forget_bytecode(paths)
        tree = self.git.stage(paths)
        changed = [path for path in self.git.paths_between(self.accepted, tree) if path in {*paths, *earlier.paths}]
        subject = earlier.subject if earlier.commit else subject
        commit = self.git.commit(tree, self.accepted, f"experiment: {subject}") if changed else None
        self._intend(paths=changed, commit=commit, subject=subject, watched=None)
        self._advance(commit or self.accepted)
        if not commit:
            return Change(undone=undone)
        return Change(commit, tree, tuple(changed), self.git.diff(self.accepted, commit), undone)

    def _undo(self, watched: dict[str, Signature]) -> tuple[str, ...]:
        """Returns the files whose change spoils the experiment. Agents used to pi write to its log; that does not."""
        changed = [path for path, was in watched.items() if self._backups.differs(path, was)]
        spoiling = tuple(path for path in changed if self.root / path not in self._logs())
        self._rescue(spoiling)
        if lost := [path for path in changed if not self._backups.restore(path, watched[path])]:
            self._intend(watched={path: was for path, was in watched.items() if path not in changed})
            raise RunStopped(f"The agent changed {', '.join(lost)}, too large to have been copied. Check the file.")
        self._forget_bytecode(changed)
        return spoiling

    def _put(self, commit: str, paths: Iterable[str]) -> None:
        """Make these files, in the index and on disk, as they are in the commit."""
        paths = set(paths)
        if not paths:
            return
        # `git restore` would do, but its time grows with the square of the number of paths.
        held = paths.intersection(self.files())
        if self.experiment.in_place:
            self._check_branch(self.git.branch())
            self._rescue((paths - held) | (held & set(self.git.names("diff", "--name-only", "--no-renames"))))
        entries = {path: entry for path, entry in self.git.entries_to_match(commit).items() if path in paths}
        gone = {path for path in paths if (entries[path] is None if path in entries else path not in held)}
        self.git.set_entries(entries)
        self._overwrite(dict.fromkeys(gone))
        self.git("checkout-index", "--force", "--index", "-z", "--stdin", stdin=nul_joined(paths - gone))
        self._forget_bytecode(paths)

    def _rescue(self, paths: Iterable[str], in_worktree_too: bool = False) -> None:
        paths = sorted(path for path in paths if (self.root / path).is_file())
        if paths and (self.experiment.in_place or in_worktree_too):
            folder = self._backups.rescue(paths)
            self._note(
                f"{', '.join(paths)} was edited, and is being restored. The edited version is saved in {folder}."
            )

    def _unheld(self, status: Status) -> set[str]:
        paths = (status.changed | status.untracked) - set(self.experiment.outputs)
        return {path for path in paths if not self.scope.ignores(path)}

    def _logs(self) -> list[Path]:
        return [self.experiment.session.path("log"), self.experiment.results]

    def _status(self, untracked: bool = True) -> Status:
        status = self.git.status(untracked)
        self._check_branch(status.branch)
        return status

    def _check_branch(self, branch: str | None) -> None:
        if branch != self.experiment.branch:
            raise RunStopped(
                f"{self.root} has left the experiment's branch. Run `git switch {self.experiment.branch}`."
            )

    def _advance(self, commit: str) -> None:
        self.git("update-ref", "-m", "autoresearch", f"refs/heads/{self.experiment.branch}", commit)

    def _open(self) -> Pending:
        return self._pending or Pending(accepted=self.accepted)

    def _intend(self, **fields: object) -> None:
        pending = self._open().model_copy(update=fields)
        save_state(self._record, pending)
        self._pending = pending

    def _close(self) -> None:
        self._record.unlink(missing_ok=True)
        self._pending = None


def signatures(git: Git) -> dict[str, Signature]:
    """Of the files that differ from HEAD. Two of these tell what a command wrote."""
    status = git.status()
    return {path: signature(git.root / path) for path in status.changed | status.untracked}
