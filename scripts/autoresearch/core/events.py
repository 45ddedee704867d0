"""The events of every kind of run. The changelog, the terminal and the page are views of them.

A field that is added later needs a default, so that stored journals still open.
"""

from dataclasses import dataclass, field
from typing import Any, ClassVar, dataclass_transform

Json = dict[str, Any]
TYPES: dict[str, type[Event]] = {}
"""By the name under which each is stored."""


@dataclass_transform(frozen_default=True, kw_only_default=True, field_specifiers=(field,))
class _Typed:
    stored_as: ClassVar[str]

    def __init_subclass__(cls, stored_as: str = "") -> None:
        dataclass(frozen=True, kw_only=True)(cls)
        if stored_as:
            cls.stored_as, TYPES[stored_as] = stored_as, cls  # pyright: ignore[reportArgumentType]


class Event(_Typed):
    """The journal fills in the time, and the dollars spent so far."""

    time: str = ""
    spent: float = 0.0

    def fields(self) -> Json:
        return {name: value for name, value in vars(self).items() if name not in ("time", "spent")}


class Finding(Event):
    """Its fields are top-level fields of the changelog."""


class Round(Event):
    """An edit and its verdict. It replaces an earlier event of the same number: new evidence can change a verdict."""

    round_num: int
    mutation_description: str
    decision: str
    reason: str


class Started(Event, stored_as="started"):
    format_version: int
    kind: str
    run_id: str
    name: str
    lang: str
    options: Json


class Attached(Event, stored_as="attached"):
    """A process has begun to carry out the run, or has resumed it."""

    pid: int
    run_id: str
    resumed: bool
    options: Json


class Note(Event, stored_as="note"):
    """A line for whoever watches the run."""

    text: str


class Progress(Event, stored_as="progress"):
    phase: str
    round_num: int = 0
    best: float | None = None
    on_trial: list[str] = field(default_factory=list)


class SearchEnded(Finding, stored_as="search_ended"):
    stop_reason: str


class Ended(Event):
    cost: Json
    """The bill, by model."""


class Finished(Ended, stored_as="finished"):
    pass


class Stopped(Ended, stored_as="stopped"):
    reason: str
    message: str
