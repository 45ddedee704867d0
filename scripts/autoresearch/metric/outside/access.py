"""Where a command may write, and what its output says about where it had to."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from autoresearch.metric.outside.named_places import expanded, full_paths
from autoresearch.metric.workspace.inventory import is_under, topmost

type Rules = dict[Path, bool]
"""Whether a place may be written. The rule of the nearest folder above a file decides, and one is for the root."""

ROOT = Path("/")
REFUSAL = re.compile(
    "permission denied|read-only file system|operation not permitted|resource busy|AccessDeniedException"
    "|허가 거부|읽기전용 파일 시스템|명령을 허용하지 않음|자원이 동작 중",
    re.IGNORECASE,
)
STILL_THERE = re.compile("file exists|파일이 있습니다", re.IGNORECASE)
"""What follows where a refusal to delete was passed over."""
LINES_OF_A_MESSAGE = 4
"""cargo and uv name the path some lines before the cause."""


def real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def allows(rules: Rules, path: Path) -> bool:
    return next(rules[place] for place in (path, *path.parents) if place in rules)


def with_rule(rules: Rules, places: Iterable[Path], writable: bool) -> Rules:
    """The new rule holds for all that is in these places."""
    names = set(map(str, places))
    if str(ROOT) in names:
        return {ROOT: writable}
    rest = {other: rule for other, rule in rules.items() if not is_under(str(other), names)}
    return rest | {place: writable for place in map(Path, topmost(names)) if allows(rest, place) != writable}


def refused_paths(output: str, refusal: re.Pattern[str] = REFUSAL) -> Iterator[Path | None]:
    """One for each write that was refused: its real path, or None if the message has none."""
    lines = output.split("\n") if refusal.search(output) else []
    for end in (number for number, line in enumerate(lines, 1) if refusal.search(line)):
        message = "\n".join(lines[max(end - LINES_OF_A_MESSAGE, 0) : end])
        paths = full_paths(message)
        yield _whole_path(paths[-1], message) if paths else None


def _whole_path(start: str, message: str) -> Path:
    """A space may end the path or lie within it. The reading of which more exists is the right one."""
    longer = re.split(r"""['"‘’`\n]|: """, message[message.rindex(start) :])[0]
    readings = (real(expanded(text)) for text in (start, longer))
    return max(readings, key=lambda path: len(_existing(path).parts))


def _existing(path: Path) -> Path:
    return next(each for each in (path, *path.parents) if os.path.lexists(each))


def place_to_open(path: Path, opened: Collection[Path]) -> Path:
    """As little as will do: the path alone, unless that was not enough, as for one that is replaced."""
    return path.parent if path in opened else _existing(path)
