"""What has been paid for and can be used again: samples, and what models decided about a suite.

It is one private SQLite file in the state folder. Nothing depends on an entry being there, so the oldest make room for
new ones, and a store that cannot be read or written only costs money.
"""

import hashlib
import json
import sqlite3
import time
import weakref
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.core.files import PRIVATE, append_line, keep_out_of_git, read_lines, state_dir

MAX_BYTES = 250_000_000
MAX_DAYS = 30  # the model behind a name changes in time
WAIT_SECONDS = 10
RECALLED = "recalled.jsonl"
SCHEMA = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, skill TEXT, written REAL, value TEXT);
CREATE INDEX IF NOT EXISTS by_age ON entries (written);
CREATE INDEX IF NOT EXISTS by_skill ON entries (skill, written);
"""


def key_of(*parts: Any) -> str:
    """A name for whatever these JSON values decide."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:24]


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._written = 0
        self._prune()

    def get(self, key: str) -> Any:
        rows = self._run("SELECT value FROM entries WHERE key = ?", [(key,)])
        return json.loads(rows[0][0]) if rows else None

    def put(self, entries: Mapping[str, Any], skill: str = "") -> None:
        """Samples name their `skill`, by which `latest` finds them."""
        rows = [(key, skill, time.time(), json.dumps(value)) for key, value in entries.items()]
        self._run("INSERT OR REPLACE INTO entries VALUES (?, ?, ?, ?)", rows)
        self._written += sum(len(row[-1]) for row in rows)
        if self._written > MAX_BYTES / 20:
            self._prune()

    def latest(self, skill: str, count: int) -> list[Any]:
        rows = self._run("SELECT value FROM entries WHERE skill = ? ORDER BY written DESC LIMIT ?", [(skill, count)])
        return [json.loads(value) for (value,) in rows]

    def _prune(self) -> None:
        self._written = 0
        self._run("DELETE FROM entries WHERE written < ?", [(time.time() - MAX_DAYS * 86_400,)])
        in_use = "(SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, "
        in_use += "pragma_page_size)"
        oldest = "SELECT rowid FROM entries ORDER BY written LIMIT (SELECT count(*) / 20 + 1 FROM entries)"
        while self._run(f"DELETE FROM entries WHERE {in_use} > ? AND rowid IN ({oldest}) RETURNING 1", [(MAX_BYTES,)]):
            pass

    def _run(self, statement: str, rows: list[Any]) -> list[Any]:
        """Run the statement for each row, in one transaction."""
        try:
            with self._open() as database:
                return [found for row in rows for found in database.execute(statement, row)]
        except sqlite3.OperationalError, OSError:  # a full disk, or a home folder that is read-only
            return []
        except sqlite3.DatabaseError:  # damaged, so the next use starts it anew
            self._database = None
            for ending in ("", "-wal", "-shm"):
                with suppress(OSError):
                    Path(f"{self._path}{ending}").unlink()
            return []

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            keep_out_of_git(self._path.parent, "*")
            if not self._path.exists():
                self._path.touch(PRIVATE)
            database = sqlite3.connect(self._path, timeout=WAIT_SECONDS, check_same_thread=False)
            weakref.finalize(self, database.close)
            database.executescript(SCHEMA)
            self._database = database
        return self._database


_in_use: weakref.WeakValueDictionary[Path, Store] = weakref.WeakValueDictionary()


def open_store() -> Store:
    """All samplers that are at work share one connection."""
    path = state_dir() / "samples" / "store.sqlite"
    return _in_use.get(path) or _in_use.setdefault(path, Store(path))


class Memory:
    """One sampler's use of the store.

    A run writes what it found there, or failed to find, to its own folder. Resumed, it goes the same way, whatever has
    happened to the store since.
    """

    def __init__(
        self, store: Store | None = None, skill: str = "", run_folder: Path | None = None, fresh: bool = False
    ) -> None:
        """With `fresh`, nothing stored is used, and what is bought takes its place."""
        self._store = store
        self._skill = skill
        self._fresh = fresh
        self._path = run_folder and run_folder / RECALLED
        self._recalled = {line["key"]: line["value"] for line in read_lines(self._path)} if self._path else {}

    def get(self, key: str) -> Any:
        return self._store.get(key) if self._store and not self._fresh else None

    def put(self, key: str, value: Any) -> None:
        if self._store:
            self._store.put({key: value})

    def put_samples(self, samples: Mapping[str, Any]) -> None:
        if self._store:
            self._store.put(samples, self._skill)

    def latest_samples(self, count: int) -> list[Any]:
        return self._store.latest(self._skill, count) if self._store else []

    def recall(self, key: str, look: Callable[[], Any]) -> Any:
        """What `look` gave the first time."""
        if key not in self._recalled:
            self._recalled[key] = look()
            if self._path:
                append_line(self._path, {"key": key, "value": self._recalled[key]})
        return self._recalled[key]

    async def once(self, key: str, buy: Callable[[], Awaitable[Any]]) -> Any:
        """The stored JSON value, or else a new one, which is stored."""
        if self.recall(key, lambda: self.get(key)) is None:
            self._recalled[key] = await buy()
            self.put(key, self._recalled[key])
        return self._recalled[key]
