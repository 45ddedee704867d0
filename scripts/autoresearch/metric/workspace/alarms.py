"""Linux can say in which folders a file has been written, so that the others need no look. See inotify(7)."""

import sys
from contextlib import suppress
from pathlib import Path

from inotify_simple import INotify, flags

FIRST_WRITE = flags.MODIFY | flags.ATTRIB | flags.CLOSE_WRITE | flags.ONESHOT | flags.ONLYDIR | flags.DONT_FOLLOW
"""Of a file that is mapped into memory, only the closing is told."""
QUOTA = Path("/proc/sys/fs/inotify/max_user_watches")
OUR_SHARE = 0.25
"""The user's editor needs the rest."""


class Alarms:
    """One is not set off from another machine, nor by way of a hard link in another folder."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._kernel: INotify | None = None
        self._room = 0.0
        self._numbers: dict[str, int] = {}

    def open(self) -> None:
        """Without this, or where it fails, no folder is ever silent."""
        with suppress(OSError):
            if sys.platform == "linux":
                self._room, self._kernel = int(QUOTA.read_text()) * OUR_SHARE, INotify()

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()
        self._kernel, self._numbers = None, {}

    def set(self, folder: str) -> None:
        self._numbers.pop(folder, None)
        if self._kernel and len(self._numbers) < self._room:
            with suppress(OSError):
                self._numbers[folder] = self._kernel.add_watch(self._root / folder, FIRST_WRITE)

    def forget(self) -> None:
        self._numbers = {}

    def silent(self) -> frozenset[str]:
        """The folders whose alarm has not gone off since it was set."""
        events = self._kernel.read(timeout=0) if self._kernel else []
        if any(event.mask & flags.Q_OVERFLOW for event in events):
            self.forget()
        gone_off = {event.wd for event in events}
        self._numbers = {folder: number for folder, number in self._numbers.items() if number not in gone_off}
        return frozenset(self._numbers)
