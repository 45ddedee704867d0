"""Places outside the workspace that the user's commands write, and that no experiment may leave changed.

Under mounts, commands get a copy in its place. Otherwise they write the real one, and it is put back from the copy.
"""

import json
import math
import os
import shutil
import stat
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from autoresearch.core.files import read_text, write_text
from autoresearch.metric.outside.access import ROOT
from autoresearch.metric.workspace import inventory
from autoresearch.metric.workspace.inventory import FOLDER, Inventory, is_file, stamp_of
from autoresearch.metric.workspace.supplies import SMALL

MOST_ENTRIES = 2000
LARGEST_PUT_BACK = 5_000_000
"""What is taken out is set aside, after every run."""


def can_copy(place: Path, mounted: bool) -> bool:
    """A folder with a socket or a pipe in it is a running program's."""
    inside = list(islice(place.rglob("*"), MOST_ENTRIES + 1))
    files = {path: stamp for path in (place, *inside) if (stamp := stamp_of(path))}
    plain = all(is_file(stamp) and (path.is_symlink() or os.access(path, os.R_OK)) for path, stamp in files.items())
    room = LARGEST_PUT_BACK if not mounted else SMALL if inside else math.inf
    return plain and len(inside) <= MOST_ENTRIES and sum(stamp[1] for stamp in files.values()) <= room


class Copies:
    def __init__(self, base: Path, set_aside: Callable[[Path], None]) -> None:
        self._top = base / ".copies"
        self._record = base / ".to-put-back.json"
        self._set_aside = set_aside
        self._mounted: set[Path] = set()
        self._in_use: set[Path] = set(map(Path, json.loads(read_text(self._record)) if self._record.exists() else ()))
        """The real places that commands may have written, even in a run that was killed."""

    def mounted(self, places: Iterable[Path]) -> dict[Path, Path]:
        """The copy to mount on each. It stays as commands leave it until it is taken back."""
        places = set(places)
        for place in places - self._mounted:
            _mirror(ROOT, self._top, place)
        self._mounted |= places
        return {place: self._top / place.relative_to(ROOT) for place in places}

    def back_up(self, places: Iterable[Path]) -> None:
        """Before commands write the real ones."""
        if new := set(places) - self._in_use:
            for place in new:
                _mirror(ROOT, self._top, place)
            self._in_use |= new
            write_text(self._record, json.dumps(list(map(str, self._in_use))))

    def take_back(self) -> None:
        for place in sorted(self._in_use):
            _mirror(self._top, ROOT, place, self._set_aside)
        self._record.unlink(missing_ok=True)
        self._mounted, self._in_use = set(), set()

    def written(self) -> set[Path]:
        """The files that commands have written, by their real paths."""
        return {
            ROOT / path
            for places, top in ((self._mounted, self._top), (self._in_use, ROOT))
            for place in places
            for path in inventory.differences(_listing(ROOT, place), _listing(self._top, place))
            if is_file(stamp_of(top / path))
        }

    def empty_unless_written(self, files: list[Path]) -> None:
        """So that no check takes an earlier run's output for this one's."""
        for file in set(files) - self.written() if files else ():
            for places, top in ((self._mounted, self._top), (self._in_use, ROOT)):
                seen = top / file.relative_to(ROOT)
                if places.intersection((file, *file.parents)) and seen.resolve() == seen and seen.is_file():
                    os.truncate(seen, 0)


def _listing(top: Path, place: Path) -> Inventory:
    """Without the times of change, which a copy does not share."""
    found = inventory.scan(top, str(place.relative_to(ROOT)))
    return {path: stamp[:3] for path, stamp in found.items() if stamp == FOLDER or is_file(stamp)}


def _mirror(source: Path, target: Path, place: Path, set_aside: Callable[[Path], None] | None = None) -> None:
    """Make the place under `target` what it is under `source`. A file stays the same file, in case it is open."""
    wanted, present = _listing(source, place), _listing(target, place)
    unlike = inventory.differences(wanted, present)
    for path in inventory.topmost(unlike & present.keys()):
        with suppress(PermissionError):  # then it is another user's
            if set_aside:
                set_aside(target / path)
            if not (_is_plain(source / path) and _is_plain(target / path) and os.access(target / path, os.W_OK)):
                inventory.remove(target / path)
    for path in sorted(unlike & wanted.keys()):
        (target / path).parent.mkdir(parents=True, exist_ok=True)
        with suppress(PermissionError):
            if wanted[path] == FOLDER:
                (target / path).mkdir((source / path).stat().st_mode | stat.S_IRWXU, exist_ok=True)
            else:
                shutil.copy2(source / path, target / path, follow_symlinks=False)


def _is_plain(path: Path) -> bool:
    return path.is_file(follow_symlinks=False)
