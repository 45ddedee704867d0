"""The folder that commands get as TMPDIR."""

import os
import tempfile
from pathlib import Path

from autoresearch.metric.workspace.inventory import remove

PREFIX = "autoresearch-"


class Scratch:
    """Its path is short, as that of a socket must be.

    Nothing can be renamed from one mount to another. So where a program could move a temporary file into the workspace,
    the path is a link to a folder in the workspace's mount.
    """

    def __init__(self, base: Path, mounted: bool) -> None:
        self._top = Path(tempfile.gettempdir())
        self._target = base / ".tmp" if mounted and base.stat().st_dev == self._top.stat().st_dev else None
        self.path = self._new_path()
        self.remove()

    def make(self) -> None:
        if self._made:
            return
        if self._target:
            self._target.mkdir()
            self.path.symlink_to(self._target)
        else:
            self.path.mkdir(0o700)
        self._made = True

    def remove(self) -> None:
        for path in filter(None, [self.path, self._target]):
            remove(path)
        self.path, self._made = self._new_path(), False

    def _new_path(self) -> Path:
        return self._top / f"{PREFIX}{os.urandom(4).hex()}"
