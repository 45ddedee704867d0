"""Change the settings file, keeping the user's comments and every other line."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from autoresearch.capturing import records
from autoresearch.config import settings
from autoresearch.config.rules import Mode
from autoresearch.core.files import read_text, write_text


@contextmanager
def _editing() -> Iterator[MutableMapping[str, Any]]:
    path = settings.config_path().resolve()
    with records.locked(path.parent):
        settings.from_file()  # refuses a file that is not TOML
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        yield document
        if text := tomlkit.dumps(document).strip():
            write_text(path, text + "\n", mode=0o600)
        else:
            path.unlink(missing_ok=True)


def save(values: dict[str, Any]) -> None:
    """None removes a setting."""
    with _editing() as document:
        for name, value in values.items():
            key = next((key for key in document if key.replace("-", "_") == name), name)
            if value is None:
                document.pop(key, None)
            else:
                document[key] = str(value) if isinstance(value, Path) else value


def enrol(keys: list[Path], mode: Mode) -> None:
    """A key that covers a folder of skills leaves the keys of single skills as they are."""
    with _editing() as document:
        table = document.setdefault("enrolled", tomlkit.table())
        for key in keys:
            table[str(key)] = mode
