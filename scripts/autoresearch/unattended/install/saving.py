"""Change the settings file, keeping the user's comments and every other line."""

from collections.abc import Iterator, MutableMapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomlkit

from autoresearch.capturing import records
from autoresearch.config import settings
from autoresearch.config.rules import Mode
from autoresearch.core.files import PRIVATE, keep_out_of_git, read_text, write_text


@contextmanager
def _editing(path: Path) -> Iterator[MutableMapping[str, Any]]:
    path = path.resolve()
    with records.locked(path.parent):
        settings.from_file()  # refuses a file that is not TOML
        document = tomlkit.parse(read_text(path) if path.exists() else "")
        yield document
        if text := tomlkit.dumps(document).strip():
            write_text(path, text + "\n", mode=PRIVATE)
        else:
            path.unlink(missing_ok=True)


def place_of(name: str) -> Path:
    """A settings file that is a link, or lies in a repository, may be shared. Keys and their servers stay out of it."""
    config = settings.config_path()
    shared = config.resolve() != config or any((folder / ".git").exists() for folder in config.parents)
    private = name.endswith(("_key", "_token")) or any(name == each.url for each in settings.SERVICES.values())
    return settings.keys_path() if shared and private else config


def save(values: dict[str, Any]) -> None:
    """None removes a setting."""
    keys = settings.keys_path()
    for path in (keys, settings.config_path()):
        here = {name: value if place_of(name) == path else None for name, value in values.items()}
        if not path.exists() and all(value is None for value in here.values()):
            continue
        if path == keys:
            keys.parent.mkdir(0o700, parents=True, exist_ok=True)
            keep_out_of_git(keys.parent, "*")
        with _editing(path) as document:
            for name, value in here.items():
                key = next((key for key in document if key.replace("-", "_") == name), name)
                if value is None:
                    document.pop(key, None)
                else:
                    document[key] = str(value) if isinstance(value, Path) else value


def enrol(keys: list[Path], mode: Mode) -> None:
    """A key that covers a folder of skills leaves the keys of single skills as they are."""
    with _editing(settings.config_path()) as document:
        table = document.setdefault("enrolled", tomlkit.table())
        for key in keys:
            table[str(key)] = mode
