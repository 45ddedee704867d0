"""Copies of files that git does not hold for us, so that what an agent does to them can be undone."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.files import new_run_id

Signature = tuple[int, int, int] | None
ROOM = 200_000_000


def signature(path: Path) -> Signature:
    try:
        facts = path.lstat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return facts.st_size, facts.st_mtime_ns, facts.st_mode


def copy(source: Path, target: Path) -> None:
    """A link is copied as a link, and the target appears whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(4).hex()}.tmp")
    try:
        shutil.copy2(source, draft, follow_symlinks=False)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


class Backups:
    def __init__(self, root: Path, home: Path) -> None:
        self._root = root
        self._copies = home / "copies"
        self._rescued = home / "rescued"

    def remember(self, paths: Iterable[str]) -> dict[str, Signature]:
        """Copies the files, the smallest first, as far as there is room. One that is absent is remembered as such."""
        signatures = {path: signature(self._root / path) for path in paths}
        room = ROOM
        for now, path in sorted((now, path) for path, now in signatures.items() if now):
            room -= now[0]
            if room >= 0 and signature(self._copies / path) != now:
                copy(self._root / path, self._copies / path)
        return signatures

    def differs(self, path: str, before: Signature) -> bool:
        """A file that was only written again, as `git stash` does, has not changed."""
        now, saved = signature(self._root / path), self._copies / path
        if now and before and now != before and now[2] == before[2] and signature(saved) == before and saved.is_file():
            return saved.read_bytes() != (self._root / path).read_bytes()
        return now != before

    def restore(self, path: str, before: Signature) -> bool:
        """False if there was no room for its copy."""
        if before is None:
            (self._root / path).unlink(missing_ok=True)
        elif signature(self._copies / path) == before:
            copy(self._copies / path, self._root / path)
        else:
            return False
        return True

    def rescue(self, paths: Iterable[str]) -> Path:
        """Set aside the present state of files that are about to be overwritten, since it may be the user's."""
        folder = self._rescued / new_run_id()
        for path in paths:
            copy(self._root / path, folder / path)
        return folder
