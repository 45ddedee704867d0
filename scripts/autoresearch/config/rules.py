"""The settings of capture and of unattended runs, for the hook and `status`, which have no time for pydantic."""

import re
from datetime import datetime
from typing import Any, Literal, NamedTuple

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError

Mode = Literal["off", "capture", "propose", "apply"]
"""What may happen to a skill by itself. Each includes the one before."""


class Rules(NamedTuple):
    capture_limit: int = 20
    auto_after: int = 5
    auto_cooldown: float = 24.0
    auto_hours: str = "0-24"
    daily_cost: float = 10.0
    daily_calls: int = 600


def load() -> Rules:
    saved = settings.load()
    values: dict[str, Any] = {}
    for name, default in Rules._field_defaults.items():
        try:
            values[name] = type(default)(saved.get(name, default))
        except TypeError, ValueError:
            raise AutoresearchError(f"The setting {name} is not a number. Mend {settings.config_path()}.") from None
    return Rules(**values)


def allowed_hours(span: str) -> list[int]:
    """The hours of the day in a span such as 1-6 or 22-7. The last one is left out."""
    found = re.fullmatch(r"\s*(\d\d?)(?::00)?\s*[-–~]\s*(\d\d?)(?::00)?\s*", span)
    if not found or max(map(int, found.groups())) > 24 or int(found[1]) == int(found[2]):
        raise ValueError(f"'{span}' is not a span of whole hours. Write it as 1-6, 22-7 or 0-24")
    start, end = map(int, found.groups())
    return [hour % 24 for hour in range(start, end if end > start else end + 24)]


def within_hours(rules: Rules, now: datetime) -> bool:
    return now.hour in allowed_hours(rules.auto_hours)
