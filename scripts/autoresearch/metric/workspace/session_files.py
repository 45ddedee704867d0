"""The session's files, such as the log and measure.sh, which no commit of ours holds and no command may spoil."""

import json
import os
import posixpath
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from autoresearch.core.files import read_text, write_bytes
from autoresearch.metric.pi import session as pi
from autoresearch.metric.voice import Voice
from autoresearch.metric.workspace.experiment import Experiment
from autoresearch.metric.workspace.inventory import make_folder, remove, scan
from autoresearch.metric.workspace.relocation import Relocation
from autoresearch.metric.workspace.rescue import set_aside

Contents = dict[str, tuple[int, bytes]]
"""Each file's permissions and bytes, by its path in the session's folder."""
NOT_A_FILE = (0, b"")
LOGS = (*pi.NAMES["log"], pi.RESULTS)
NOTES = (*pi.NAMES["brief"], *pi.NAMES["ideas"])


class SessionFiles:
    """They are kept in the workspace or, in place, in the checkout. Commands always see them in the workspace."""

    def __init__(self, experiment: Experiment, relocation: Relocation, voice: Voice) -> None:
        self._experiment = experiment
        self._relocation = relocation
        self._voice = voice
        self._record = experiment.home / "lent.json"

    def paths(self) -> set[str]:
        """From the top of the workspace."""
        return {self._from_top(name) for name in self._names()}

    def read(self, folder: Path, more: Iterable[str] = ()) -> Contents:
        """Links are followed in the checkout alone, where the user made them."""
        follow = folder != self._experiment.folder
        contents: Contents = {}
        for name in {*self._names(), *more}:
            through_link = follow and (folder / name).is_dir()
            found = scan(folder / name) if through_link else scan(folder, name, ours=not follow)
            for path in (f"{name}/{path}" if through_link else path for path, stamp in found.items() if stamp):
                file = folder / path
                readable = file.is_file() and os.access(file, os.R_OK) and (follow or not file.is_symlink())
                contents[path] = (stat.S_IMODE(file.stat().st_mode), file.read_bytes()) if readable else NOT_A_FILE
        return contents

    def bring(self) -> None:
        """Start a new workspace with the checkout's. Only an adopted session brings its history along."""
        experiment = self._experiment
        theirs = self._relocated(self.read(experiment.checkout / experiment.prefix))
        self._put({path: each for path, each in theirs.items() if experiment.adopted or path not in LOGS}, {})

    def lend(self) -> None:
        """Before a command. They are written down, so that even after a kill its changes can be undone."""
        contents = self.read(self._experiment.folder)
        if self._experiment.in_place:
            contents, present = self._relocated(self.read(self._experiment.session.folder)), contents
            self._put(contents, present)
        record = {path: (mode, content.decode("latin-1")) for path, (mode, content) in contents.items()}
        draft = self._record.with_suffix(".tmp")
        draft.write_text(json.dumps(record))
        draft.replace(self._record)

    def take_back(self, trusted: bool = False, after_kill: bool = False) -> list[str]:
        """Undo a command's changes, except to the brief and the ideas. Returns the rules that it changed.

        A `trusted` command is a hook of the user's, which may also keep files of its own among them.
        """
        if not self._record.exists():
            return []
        experiment = self._experiment
        lent = {
            path: (mode, text.encode("latin-1")) for path, (mode, text) in json.loads(read_text(self._record)).items()
        }
        make_folder(experiment.root, self._from_top(""))
        now = self.read(experiment.folder, lent.keys() & {pi.RESULTS})
        changed = {path for path, _ in lent.items() ^ now.items()}
        rules = changed & set(pi.RULES)
        written = {path for path in changed if now.get(path, NOT_A_FILE) != NOT_A_FILE and path not in LOGS}
        free = {path for path in written - rules if trusted or path in NOTES}
        set_aside(experiment, experiment.folder, written - free if after_kill else written & rules, self._voice)
        self._put(lent | {path: now[path] for path in free}, now)
        self._remove_empty_folders()
        if experiment.in_place:
            self._hand_over({path: now[path] for path in free}, lent)
        self._record.unlink()
        return sorted(map(self._from_top, rules))

    def _remove_empty_folders(self) -> None:
        folder = self._experiment.folder
        inside = (path for name in self._names() for path, stamp in scan(folder, name).items() if not stamp)
        for path in sorted(inside, reverse=True):
            with suppress(OSError):
                (folder / path).rmdir()

    def _hand_over(self, written: Contents, lent: Contents) -> None:
        folder = self._experiment.session.folder
        theirs = self._relocated(self.read(folder)) if written else {}
        edited_too = [path for path in written if path in theirs and theirs[path] != lent.get(path)]
        set_aside(self._experiment, folder, edited_too, self._voice)
        for path, (mode, content) in written.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            write_bytes((folder / path).resolve(), self._relocation.content_back(content), mode)

    def _put(self, wanted: Contents, present: Contents) -> None:
        root = self._experiment.root
        for path in present.keys() - wanted.keys():
            remove(root / self._from_top(path))
        for path, (mode, content) in wanted.items() - present.items():
            make_folder(root, posixpath.dirname(self._from_top(path)))
            remove(root / self._from_top(path))
            write_bytes(root / self._from_top(path), content, mode)

    def _relocated(self, contents: Contents) -> Contents:
        return {path: (mode, self._relocation.content(text)) for path, (mode, text) in contents.items() if mode}

    def _names(self) -> list[str]:
        experiment = self._experiment
        has_results = experiment.start and experiment.results.parent != experiment.home
        return [*pi.TOP_NAMES, pi.PROGRAM, *([pi.RESULTS] if has_results else [])]

    def _from_top(self, path: str) -> str:
        joined = posixpath.normpath(posixpath.join(self._experiment.prefix, path))
        return "" if joined == "." else joined
