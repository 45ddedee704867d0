"""Reading and writing the user's files so that nothing is lost. Light enough for the capture hook."""

import json
import os
import re
import stat
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import platformdirs

from autoresearch.core.errors import AutoresearchError

PRIVATE = 0o600
"""The mode of every file of ours that holds inputs, outputs or keys."""


def read_text(path: Path, limit: int | None = None, encoding: str = "utf-8-sig") -> str:
    """The file's text, with its line ends as they are. `limit` is in bytes."""
    try:
        if limit is not None and path.stat().st_size > limit:
            raise AutoresearchError(f"{path} is larger than the limit of {limit:,} bytes. Shorten or split it.")
        return path.read_bytes().decode(encoding)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise AutoresearchError(f"{path}, line {line}: the file is not UTF-8. Save it as UTF-8.") from None
    except OSError as error:
        raise AutoresearchError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def line_end(text: str) -> str:
    """The one that most of its lines have."""
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def write_text(path: Path, text: str, mode: int | None = None) -> None:
    write_bytes(path, text.encode("utf-8", "surrogateescape"), mode)


def write_bytes(path: Path, content: bytes, mode: int | None = None) -> None:
    """Replace the file in one step: a reader, or a crash, finds the old text or the new, whole.

    The file keeps its permissions unless `mode` is given. A symbolic link at `path` is replaced, not followed.
    """
    if mode is None and path.exists():
        mode = stat.S_IMODE(path.stat().st_mode)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode or 0o666)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if mode is not None:
            draft.chmod(mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def literal_pattern(path: str) -> str:
    """As a line of .gitignore, which can hold neither a line break nor a last space."""
    return "/" + re.sub(r"\n|\s\Z", "?", re.sub(r"[*?\[\]\\]", r"\\\g<0>", os.path.normpath(path)))


def exclude_from_git(exclude: Path, paths: Iterable[str], undo: bool = False) -> None:
    """In a repository's info/exclude, by their paths from its top. The file's other lines stay."""
    ours = [os.fsencode(literal_pattern(path)) for path in paths]
    theirs = [line for line in (exclude.read_bytes() if exclude.exists() else b"").splitlines() if line not in ours]
    exclude.parent.mkdir(exist_ok=True)
    write_bytes(exclude.resolve(), b"".join(line + b"\n" for line in (theirs if undo else theirs + ours)))


def keep_out_of_git(folder: Path, *patterns: str) -> None:
    """Have these patterns in the folder's .gitignore, below any `!` line that could undo them. Its other lines stay."""
    path = inside(folder, folder / ".gitignore")
    text = read_text(path, encoding="utf-8") if path.exists() else "# These hold inputs and model outputs.\n"
    in_force = re.split(r"(?m)^!.*", text)[-1].splitlines()
    if missing := [pattern for pattern in patterns if pattern not in in_force]:
        start = text if text.endswith("\n") or not text else text + line_end(text)
        write_text(path, start + "".join(pattern + line_end(text) for pattern in missing))


def inside(folder: Path, path: Path) -> Path:
    """`path`, once it is known that neither `..` nor a link takes it out of `folder`."""
    if not path.resolve().is_relative_to(folder.resolve()):
        raise AutoresearchError(f"{path} leads outside {folder}. Put the file itself there, not a link to it.")
    return path


def read_lines(path: Path) -> list[dict[str, Any]]:
    """The records of a JSON Lines file of ours. A last line that a crash cut short is left out."""
    if not path.exists():
        return []
    records = []
    for number, line in enumerate(path.read_bytes().split(b"\n")[:-1], 1):
        try:
            records.append(json.loads(line))
        except ValueError:
            raise AutoresearchError(f"{path}, line {number} is damaged. Restore or remove that line.") from None
    return records


def json_line(record: dict[str, Any]) -> bytes:
    return json.dumps(record, ensure_ascii=False).encode("utf-8", "backslashreplace") + b"\n"


def append_line(path: Path, record: dict[str, Any]) -> None:
    """Add a record to a JSON Lines file of ours, in place of a last line that a crash cut short."""
    with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, PRIVATE)) as file:
        if file.tell():
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":
                file.seek(0)
                file.truncate(file.read().rfind(b"\n") + 1)
        file.write(json_line(record))


def check_writable(path: Path, other_way: str = ", or run with --apply never") -> None:
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise AutoresearchError(f"{path} is read-only. Make it writable (chmod u+w){other_way}.")


def state_dir() -> Path:
    """Where autoresearch keeps what belongs to no one skill or repository."""
    return platformdirs.user_state_path("autoresearch")


def new_run_id() -> str:
    """A timestamp, to the millisecond, that sorts by age and fits in a file name."""
    return datetime.now(UTC).strftime("%Y%m%d-%H%M%S-%f")[:-3]


def run_folders(home: Path) -> list[Path]:
    """The runs kept under `home` (a skill's evals/, or an experiment's folder), oldest first."""
    return sorted(path.parent for path in home.glob("runs/*/journal.jsonl"))
