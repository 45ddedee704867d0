"""Linux's Landlock, which lets any process give up the right to write. See landlock(7)."""

import os
import stat
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autoresearch.metric.outside.launcher_program import system_call

CREATE_RULESET, ADD_RULE = 444, 445  # system calls
ASK_VERSION = PATH_BENEATH = 1

WRITE_FILE, TRUNCATE = 1 << 1, 1 << 14
OF_A_FOLDER = sum(1 << bit for bit in range(4, 14))
"""Removing entries, making those of each kind, and moving them."""
CHANGE = WRITE_FILE | TRUNCATE | OF_A_FOLDER
FIRST_VERSION = 3
"""That of Linux 6.2. Earlier ones cannot keep a file from being emptied."""


@contextmanager
def ruleset_for(allowed: Iterable[Path]) -> Iterator[int]:
    """A process that takes it on, and all that it starts, can write only under these paths."""
    if system_call(CREATE_RULESET, None, 0, ASK_VERSION) < FIRST_VERSION:
        raise OSError("this kernel's Landlock is too old")
    ruleset = system_call(CREATE_RULESET, struct.pack("=Q", CHANGE), 8, 0)
    try:
        for path in allowed:
            with suppress(OSError):  # it has gone meanwhile, or is out of our reach anyway
                _allow(ruleset, path)
        yield ruleset
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: Path) -> None:
    """A link is not followed, so it opens no way to its target."""
    place = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    try:
        rights = CHANGE if stat.S_ISDIR(os.fstat(place).st_mode) else WRITE_FILE | TRUNCATE
        system_call(ADD_RULE, ruleset, PATH_BENEATH, struct.pack("=Qi", rights, place), 0)
    finally:
        os.close(place)
