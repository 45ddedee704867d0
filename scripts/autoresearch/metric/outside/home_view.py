"""The home folder as a measurement sees it: links to all that the user has, and nothing that an experiment added.

What a measurement makes beside those links is thrown away, and what an agent made in the real folder is left out.
"""

import json
import os
import posixpath
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path

from autoresearch.core.files import PRIVATE, read_text, state_dir, write_text
from autoresearch.metric.outside.named_places import words_in
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.worktree import Workspace

SHARED_BY_PROGRAMS = (
    *("", ".cache", ".config", ".local", ".local/share", ".local/state"),
    *("Library", "Library/Caches", "Library/Application Support"),
)
CACHE_FOLDERS = (".cache", "Library/Caches")
MOST_ENTRIES = 500
"""Of a larger folder, only the top is a real folder in the view."""
MOST_LINKS = 20_000
"""A folder with more entries at its top is linked whole."""


class HomeView:
    def __init__(self, workspace: Workspace, writable: Sequence[Path]) -> None:
        """What is written to the `writable` places stays."""
        self._workspace = workspace
        self._writable = writable
        self._home = Path.home()
        self._view = workspace.experiment.base / ".home"
        self._kept = workspace.experiment.base / ".downloads"
        self._folders = set(SHARED_BY_PROGRAMS)
        """These are real folders in the view, so that it can hold other entries than they do."""
        self._hidden: set[str] = set()
        self._links: dict[str, Path] = {}
        self._in_code = cache(partial(words_in, workspace))
        self._built: object = None
        self._lent = False

    def find_own_folders(self) -> list[Path]:
        """Those of the project, such as ~/.cache/NAME, are the ones whose names its code holds."""
        self._folders, self._built = set(SHARED_BY_PROGRAMS), None
        paths = {path for path in self._entries(self._home) - self._folders if path.startswith((".", "Library/"))}
        named = words_in(self._workspace, (Path(path).name for path in paths))
        own = [self._home / path for path in paths if Path(path).name in named]
        for place in own:
            if not self._workspace.root.is_relative_to(place.resolve()):
                self._folders.update(str(each.relative_to(self._home)) for each in _folders_of(place))
        real = {path: (self._home / path).resolve() for path in self._folders}
        self._folders = {path for path in real if not any(map(real[path].is_relative_to, self._writable))}
        return own

    def lend(self, environment: Mapping[str, str], without: Collection[Path]) -> dict[str, str]:
        """Returns the variables that lead to the view. It stays as commands leave it until it is taken back."""
        self._hidden = (
            {path for path, place in self._entries_at_top().items() if place in without} if without else set()
        )
        if not self._lent and self._built != self._state():
            self._build()
        self._lent = True
        places = {name: Path(value) for name, value in environment.items() if name.startswith("XDG_")}
        inside = {name: place for name, place in places.items() if place.is_relative_to(self._home)}
        moved = {name: str(self._view / place.relative_to(self._home)) for name, place in inside.items()}
        return moved | {"HOME": str(self._view)}

    def take_back(self) -> None:
        self._lent = False

    def own_entries(self, used: Collection[Path]) -> set[Path]:
        """The real places of the hidden entries that hold these files, and of the caches whose names the code holds."""
        entries = self._entries_at_top()
        caches = {place for path, place in entries.items() if posixpath.dirname(path) in CACHE_FOLDERS}
        named = self._in_code(frozenset(place.name for place in caches))
        holding = {place for place in entries.values() if any(file.is_relative_to(place) for file in used)}
        return holding.union(place for place in caches if place.name in named)

    def _entries_at_top(self) -> dict[str, Path]:
        """Those in the folders that programs share."""
        places = {path: top / path for top in (self._kept, self._home) for path in self._entries(top)}
        tops = (path for path in places.keys() - SHARED_BY_PROGRAMS if posixpath.dirname(path) in SHARED_BY_PROGRAMS)
        return {path: places[path].resolve() for path in tops}

    def takes_new(self, file: Path) -> bool:
        """Whether a measurement can make this file, in the view."""
        return any(file.parent == (self._home / folder).resolve() for folder in self._folders)

    def new_entries(self) -> list[str]:
        """Those that commands have made in the view."""
        return inventory.topmost(self._entries(self._view) - self._links.keys()) if self._lent else []

    def keep_new_entries(self) -> None:
        """Those of the user's own code, where it could not make them in the real folder."""
        for path in self.new_entries():
            (self._kept / path).parent.mkdir(parents=True, exist_ok=True)
            (self._view / path).rename(self._kept / path)

    @contextmanager
    def leaving_out_new_entries(self) -> Iterator[None]:
        """An agent needs the real folder for its login, and may well run the changed code there."""
        before, left_out = self._entries(self._home), made_by_agents()
        try:
            yield
        finally:
            if left_out := left_out | (self._entries(self._home) - before):
                _record().parent.mkdir(parents=True, exist_ok=True)
                times = {path: changed_at(self._home / path) for path in left_out}
                write_text(_record(), json.dumps(times), PRIVATE)

    def _build(self) -> None:
        left_out = made_by_agents()
        self._links = {path: self._kept / path for path in self._entries(self._kept)}
        self._links |= {
            path: self._home / path for path in self._entries(self._home) if not inventory.is_under(path, left_out)
        }
        self._links = {path: place for path, place in self._links.items() if not inventory.is_under(path, self._hidden)}
        inventory.remove(self._view)
        self._view.mkdir(0o700)
        for path, target in sorted(self._links.items()):
            if path in self._folders and target.is_dir():
                (self._view / path).mkdir(0o700)
            else:
                (self._view / path).symlink_to(target)
        self._built = self._state()

    def _state(self) -> object:
        """It changes whenever the view would be built otherwise, or a command has changed it."""
        tops = (self._home, self._kept, self._view)
        return made_by_agents() | self._hidden, [
            changed_at(f"{top}/{folder}/") for top in tops for folder in self._folders
        ]

    def _entries(self, top: Path) -> set[str]:
        entries: set[str] = set()
        for folder in self._folders:
            with suppress(OSError):
                entries.update(posixpath.join(folder, name) for name in os.listdir(top / folder))  # noqa: PTH208
        return entries


def made_by_agents() -> set[str]:
    """Entries of the home folder. Once something else has changed one, it is the user's."""
    made = json.loads(read_text(_record())) if _record().exists() else {}
    return {path for path, time in made.items() if time and time == changed_at(Path.home() / path)}


def _record() -> Path:
    return state_dir() / "made-by-agents.json"


def changed_at(path: str | Path) -> int | None:
    with suppress(OSError):
        return os.lstat(path).st_ctime_ns
    return None


def _folders_of(place: Path) -> list[Path]:
    """Those that are to be real folders in the view. git would not know a repository that was made of links."""
    if inventory.stamp_of(place) != inventory.FOLDER:
        return []
    inside = list(islice(place.rglob("*"), MOST_ENTRIES + 1))
    if len(inside) > MOST_ENTRIES:
        inside = []
        if next(islice(place.iterdir(), MOST_LINKS, None), None):
            return []
    repositories = [each.parent for each in inside if each.name == "HEAD"]
    folders = (each for each in (place, *inside) if inventory.stamp_of(each) == inventory.FOLDER)
    return [each for each in folders if not any(map(each.is_relative_to, repositories))]
