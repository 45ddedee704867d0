"""The home folder as a measurement sees it: links to all that the user has, and nothing that an experiment added.

What a measurement makes beside those links is thrown away, and what an agent made in the real folder is left out.
"""

import json
import posixpath
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

from autoresearch.core.files import PRIVATE, read_text, state_dir, write_text
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.worktree import Workspace

SHARED_BY_PROGRAMS = (
    *("", ".cache", ".config", ".local", ".local/share", ".local/state"),
    *("Library", "Library/Caches", "Library/Application Support"),
)
MOST_ENTRIES = 500
"""A larger folder is linked whole."""


class HomeView:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._home = Path.home()
        self._view = workspace.experiment.base / ".home"
        self._kept = workspace.experiment.base / ".downloads"
        self._record = state_dir() / "made-by-agents.json"
        self._folders = set(SHARED_BY_PROGRAMS)
        """These are real folders in the view, so that it can hold other entries than they do."""
        self._links: dict[str, Path] = {}
        self._built: inventory.Inventory = {}

    def find_own_folders(self) -> None:
        """Those of the project, such as ~/.cache/NAME, are the ones whose names its files hold."""
        self._folders = set(SHARED_BY_PROGRAMS)
        paths = {path for path in self._entries(self._home) - self._folders if path.startswith((".", "Library/"))}
        names = "\n".join(Path(path).name for path in paths)
        named = set((self._workspace.git.ask("grep", "-ohwIF", "-f", "-", stdin=names) or "").split("\n"))
        for place in (self._home / path for path in paths if Path(path).name in named):
            inside = list(islice(place.rglob("*"), MOST_ENTRIES + 1))
            if len(inside) <= MOST_ENTRIES and not self._workspace.root.is_relative_to(place.resolve()):
                folders = (each for each in (place, *inside) if inventory.stamp_of(each) == inventory.FOLDER)
                self._folders.update(str(each.relative_to(self._home)) for each in folders)

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        places = {name: Path(value) for name, value in environment.items() if name.startswith("XDG_")}
        inside = {name: place for name, place in places.items() if place.is_relative_to(self._home)}
        moved = {name: str(self._view / place.relative_to(self._home)) for name, place in inside.items()}
        return moved | {"HOME": str(self._view)}

    def renew(self) -> None:
        left_out = self._left_out()
        links = {path: self._kept / path for path in self._entries(self._kept)}
        links |= {
            path: self._home / path for path in self._entries(self._home) if not inventory.is_under(path, left_out)
        }
        if self._built and (links, self._scan()) == (self._links, self._built):
            return
        inventory.remove(self._view)
        self._view.mkdir(0o700)
        for path, target in sorted(links.items()):
            if path in self._folders and target.is_dir():
                (self._view / path).mkdir(0o700)
            else:
                (self._view / path).symlink_to(target)
        self._links, self._built = links, self._scan()

    def keep_new_entries(self) -> None:
        """Those of the user's own code, where it could not make them in the real folder."""
        for path in inventory.topmost(self._entries(self._view) - self._links.keys()):
            (self._kept / path).parent.mkdir(parents=True, exist_ok=True)
            (self._view / path).rename(self._kept / path)

    @contextmanager
    def leaving_out_new_entries(self) -> Iterator[None]:
        """An agent needs the real folder for its login, and may well run the changed code there."""
        before, left_out = self._entries(self._home), self._left_out()
        try:
            yield
        finally:
            if left_out := left_out | (self._entries(self._home) - before):
                self._record.parent.mkdir(parents=True, exist_ok=True)
                write_text(self._record, json.dumps({path: self._changed_at(path) for path in left_out}), PRIVATE)

    def _left_out(self) -> set[str]:
        """Also for later experiments, until something else has changed them: then they are the user's."""
        made = json.loads(read_text(self._record)) if self._record.exists() else {}
        return {path for path, time in made.items() if time and time == self._changed_at(path)}

    def _changed_at(self, path: str) -> int | None:
        with suppress(OSError):
            return (self._home / path).lstat().st_ctime_ns
        return None

    def _scan(self) -> inventory.Inventory:
        return inventory.scan(self._view.parent, self._view.name)

    def _entries(self, top: Path) -> set[str]:
        entries: set[str] = set()
        for folder in self._folders:
            with suppress(OSError):
                entries.update(posixpath.join(folder, entry.name) for entry in (top / folder).iterdir())
        return entries
