"""The folder in which every command runs: one commit's files, copies of the supplies, and nothing else.

Whatever a command does there is undone before the next measurement, so each sees what a clean checkout has.
"""

import json
import os
import posixpath
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autoresearch.core.errors import RunStopped
from autoresearch.core.files import read_text, write_text
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace import inventory, supplies
from autoresearch.metric.workspace.alarms import Alarms
from autoresearch.metric.workspace.branch import Branch
from autoresearch.metric.workspace.expected import Expected
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.git import Entries
from autoresearch.metric.workspace.index import Index
from autoresearch.metric.workspace.inventory import FOLDER, Inventory, is_file, is_under, parents, stamp_of
from autoresearch.metric.workspace.relocation import Relocation
from autoresearch.metric.workspace.rescue import set_aside
from autoresearch.metric.workspace.scope import Scope, is_cache
from autoresearch.metric.workspace.session_files import SessionFiles
from autoresearch.metric.workspace.throwaway_git import ThrowawayGit


class Workspace:
    def __init__(self, experiment: Experiment, scope: Scope, branch: Branch, voice: Voice) -> None:
        self.experiment = experiment
        self.scope = scope
        self.branch = branch
        self.root = experiment.root
        self.objects = branch.git.own_path("--git-path", "objects")
        self.relocation = Relocation(
            experiment.checkout, self.root, branch.git.names("ls-tree", "--name-only", branch.accepted)
        )
        self.session_files = SessionFiles(experiment, self.relocation, voice)
        self.throwaway_git = ThrowawayGit(experiment)
        self._index = Index(branch.git, self.root, experiment.base / ".index")
        self.git = self._index.git
        self.shown = ""
        """The commit whose files are there, and in the index."""
        self.tracked: set[str] = set()
        self.spoiled_rules: list[str] = []
        """The session's rules that the last command changed. They have been put back."""
        self.learning = False
        """While this is set, what commands write is added to the experiment's outputs."""
        self._voice = voice
        self._record = experiment.base / ".inventory.json"
        saved = json.loads(read_text(self._record)) if self._record.exists() else {}
        self.made_at: int = saved.get("made_at", time.time_ns())
        self._alarms = Alarms(self.root)
        stamps = {path: tuple(stamp) for path, stamp in saved.get("expected", {}).items()}
        self._expected = Expected(self.root, stamps, self._alarms)
        self.supplied: Inventory = {path: tuple(stamp) for path, stamp in saved.get("supplied", {}).items()}
        """The supplies as they were in the checkout when they were copied."""
        self._used = False
        self._made_beside: set[Path] = set()
        """By commands, as ../build."""

    def open(self) -> None:
        """Make it, or take it up as it was left."""
        self.experiment.base.mkdir(0o700, parents=True, exist_ok=True)
        self.experiment.base.chmod(0o700)
        self.root.mkdir(exist_ok=True)
        self._alarms.open()
        self.throwaway_git.prepare(self.branch.git, self.objects)
        self._restore(self.rescue_edits())
        self.supply()

    def close(self) -> None:
        """Leave the accepted code, and a record from which the next run can tell what the user has done since."""
        self._alarms.close()
        self.show(self.branch.accepted)
        self._save()

    def rescue_edits(self) -> set[str]:
        """Set aside what has been written since the last run. Returns all that is not as the accepted commit has it."""
        self.session_files.take_back(after_kill=True)
        self._index.reset(self.branch.accepted)
        self.shown, self.tracked = self.branch.accepted, set(self.git.names("ls-files"))
        inventory.make_folder(self.root, "")
        before, now = self._expected.whole(), inventory.scan(self.root, skip=self._not_code(), ours=True)
        unlike = {*self.git.names("diff-files", "--name-only", "--ignore-submodules"), *(self.tracked - now.keys())}
        foreign = {path for path, stamp in now.items() if stamp and path not in self.tracked}
        written = (path for path in unlike | foreign if now.get(path, FOLDER)[:3] != before.get(path, FOLDER)[:3])
        theirs = [path for path in written if is_file(now.get(path)) and not is_cache(path)]
        set_aside(self.experiment, self.root, theirs, self._voice)
        self._expected = Expected(self.root, now, self._alarms)
        changed = inventory.differences(now, before)
        return unlike | (foreign - self.supplied.keys()) | (changed - self.tracked - self._folders(changed))

    def supply(self) -> None:
        """Bring the copies up to date with the checkout."""
        self.show(self.shown)
        supplies.check_submodules(self.experiment, self.git.entries(self.shown), self._voice)
        sources = {path: stamp for path, stamp in supplies.sources(self.experiment).items() if path not in self.tracked}
        outdated = inventory.differences(sources, self.supplied) | set(self.experiment.shared)
        copies = {path: sources[path] for path in outdated if sources.get(path)}
        supplies.check_room(self.experiment, copies, self._voice)
        if copies:
            tops = {top for path in copies for top in (path, *parents(path))}.intersection(self.experiment.supplies)
            self._voice.note("metric_copying", files=listed(tops), megabytes=max(supplies.size_of(copies) / 1e6, 0.1))
        self.supplied = sources
        self._restore(outdated - self._folders(outdated - sources.keys()))
        self._save()

    def show(self, commit: str, look: bool = False) -> None:
        """Make it hold this commit. `look` looks for changes although no command has run, as after a long wait."""
        while self._made_beside:
            inventory.remove(self._made_beside.pop())
        strays = self.strays() if self._used or look else set()
        self._set_aside_unexpected(strays)
        if commit != self.shown:
            entries = self.git.entries_between(self.shown, commit)
            self._index.switch(commit, entries)
            self._track(commit, entries)
            strays.update(entries)
        if strays or self._used:
            self._restore(strays)

    @contextmanager
    def lent(self, trusted: bool, writes_openly: Callable[[], bool]) -> Iterator[None]:
        """To a command. Afterwards `writes_openly` says whether all its writes must have set off an alarm."""
        self.session_files.lend()
        inventory.wait_for_tick(self.experiment.base / ".clock")
        self._used = True
        beside = set(self.experiment.base.iterdir())
        try:
            yield
        finally:
            if not writes_openly():
                self._alarms.forget()
            self._made_beside |= set(self.experiment.base.iterdir()) - beside
            self.spoiled_rules = self.session_files.take_back(trusted)

    def strays(self) -> set[str]:
        """All that has been made, changed or deleted since we last put things in order."""
        inventory.make_folder(self.root, "")
        strays = self._expected.strays(skip=self._not_code())
        for path in strays:
            if (stamp := stamp_of(self.root / path)) and not stamp[0] & stat.S_IRUSR and self.holds_file(path):
                (self.root / path).chmod(stat.S_IMODE(stamp[0]) | stat.S_IRUSR)
        return strays

    def rewritten_supplies(self) -> list[str]:
        """By the last command. An environment is no output, whatever is installed there."""
        installed = {top for top in self.experiment.supplies if supplies.is_environment(self.root / top)}
        written = (path for path in self.strays() if is_file(self.supplied.get(path)) and self.holds_file(path))
        return sorted(path for path in written if not is_under(path, installed) and not is_cache(path))

    def remove_stale_outputs(self) -> None:
        """The user's copies of what the benchmark should have written, so that no check takes them for its work."""
        for path in self.experiment.rewritten:
            if self.holds_file(path) and stamp_of(self.root / path) == self._expected.get(path):
                self._remove(path)

    def edits_among(self, strays: set[str]) -> set[str]:
        """Those that git would see, less what the benchmark and the checks are known to write."""
        outputs = set(self.experiment.outputs)
        paths = {path for path in strays if not self.scope.ignores(path) and not is_under(path, outputs)}
        new = paths - self.tracked
        return paths - new | new.intersection(
            self.git.names("ls-files", "--others", "--exclude-standard") if new else ()
        )

    def adopt(self, commit: str, paths: Iterable[str]) -> None:
        """The index has been made into this commit. Put these paths in order as it has them."""
        self._track(commit, self.git.entries_between(self.shown, commit))
        self._restore(set(paths))

    def holds_file(self, path: str) -> bool:
        """Not by way of a link."""
        return all(stamp_of(self.root / parent) == FOLDER for parent in parents(path)) and is_file(
            stamp_of(self.root / path)
        )

    def sizes(self, paths: Iterable[str]) -> dict[str, int]:
        """Of those that are files, as they were put there."""
        return {path: stamp[1] for path in paths if (stamp := self._expected.get(path))}

    def links(self) -> list[Path]:
        return [self.root / path for path, stamp in self._expected.whole().items() if stamp and stat.S_ISLNK(stamp[0])]

    def broken_links(self) -> list[str]:
        """Where they lead."""
        return [str(link.readlink()) for link in self.links() if link.is_symlink() and not link.exists()]

    def _set_aside_unexpected(self, strays: set[str]) -> None:
        """The user may have edited a file here while the run went on."""
        edits = self.edits_among(strays)
        if self.learning:
            made = {folder for path in edits for folder in parents(path) if self._expected.get(folder) is None}
            sources = {path for path in edits & self.tracked if self.scope.matches(path) or self.scope.protects(path)}
            self.experiment.outputs = inventory.topmost([*self.experiment.outputs, *made, *(edits - sources)])
        else:
            set_aside(self.experiment, self.root, filter(self.holds_file, edits), self._voice)

    def _track(self, commit: str, entries: Entries) -> None:
        self.shown = commit
        if flipped := {path for path, entry in entries.items() if bool(entry) != (path in self.tracked)}:
            self.tracked = self.tracked ^ flipped

    def _not_code(self) -> set[str]:
        return {".git", *self.session_files.paths()}

    def _folders(self, paths: Iterable[str]) -> set[str]:
        """Those that were and are folders, and in which something belongs."""
        folders = {path for path in paths if self._expected.get(path) == FOLDER == stamp_of(self.root / path)}
        wanted = (*self.tracked, *self.supplied, *self.session_files.paths()) if folders else ()
        return folders & {parent for path in wanted for parent in parents(path)}

    def _restore(self, paths: set[str]) -> None:
        """Remove these, and put back the ones that belong. Parents go first, so that no link is ever followed."""
        ours = self.session_files.paths()
        paths = {path for path in paths if not is_under(path, ours)}
        for path in sorted(paths - self._folders(paths - self.tracked)):
            if all(stamp_of(self.root / parent) == FOLDER for parent in parents(path)):
                self._remove(path)
        if tracked := paths & self.tracked:
            self._index.check_out(tracked)
        for path in tracked:
            self.relocation.apply(path)
        for path in sorted(paths.intersection(self.supplied) - tracked):
            self._copy(path)
        folders = {parent for path in paths for parent in parents(path)}
        for folder in sorted(folders - self.supplied.keys() - self.tracked, reverse=True):
            with suppress(OSError):
                if (self.root / folder).resolve() == self.root / folder:
                    (self.root / folder).rmdir()  # only if it is empty, as git does
        place = "" if self.experiment.prefix == "." else self.experiment.prefix
        inventory.make_folder(self.root, place)
        for path in paths | folders | {*parents(f"{place}/.")}:
            self._expected.accept(path)
        self.throwaway_git.renew(self.shown, self._index.path)
        self._index.remember(self.shown)
        self._used = False

    def _remove(self, path: str) -> None:
        try:
            inventory.remove(self.root / path)
        except PermissionError:
            raise RunStopped(self._voice.say("metric_cannot_delete", path=self.root / path)) from None

    def _copy(self, path: str) -> None:
        source, target = supplies.source_of(self.experiment, path), self.root / path
        if any(parent in self.tracked and self.holds_file(parent) for parent in parents(path)):
            return
        inventory.make_folder(self.root, posixpath.dirname(path))
        if path in self.experiment.shared:
            target.symlink_to(self.experiment.checkout_view / path)
        elif self.supplied[path] == FOLDER:
            target.mkdir(exist_ok=True)
        elif is_file(stamp := stamp_of(source)) and stamp:
            shutil.copy2(source, target, follow_symlinks=False)
            self.relocation.apply(path)
            # A build product that looked newer than the sources would not be built again.
            modified = min(stamp[2], self.made_at)
            os.utime(target, ns=(modified, modified), follow_symlinks=False)

    def _save(self) -> None:
        write_text(
            self._record,
            json.dumps({"made_at": self.made_at, "expected": self._expected.whole(), "supplied": self.supplied}),
        )
