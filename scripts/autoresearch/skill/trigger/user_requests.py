"""Requests that a skill should, or should not, be chosen for."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, zip_longest
from typing import NamedTuple

from autoresearch.capture import captured_requests
from autoresearch.core.errors import AutoresearchError
from autoresearch.skill.trigger.listing import Entry
from autoresearch.suite import trigger_requests
from autoresearch.suite.suite import same_text


class UserRequest(NamedTuple):
    text: str
    should_trigger: bool
    neighbour: str = ""
    """The skill that it is meant for instead."""
    model_written: bool = False


def known_requests(entry: Entry, neighbours: Sequence[Entry]) -> list[UserRequest]:
    """From the skill's trigger files and its captured use, then from those of its neighbours, in turn."""
    theirs: list[list[UserRequest]] = []
    for other in neighbours:
        with suppress(AutoresearchError):  # its own check reports the fault
            theirs.append([UserRequest(each.text, False, other.name) for each in _own(other) if each.should_trigger])
    return distinct([*_own(entry), *in_turn(*theirs)])


def captured_by(entries: Iterable[Entry]) -> list[str]:
    texts: list[str] = []
    for entry in entries:
        with suppress(AutoresearchError):  # as above
            texts += captured_requests(entry.folder)
    return texts


def _own(entry: Entry) -> list[UserRequest]:
    labelled = [UserRequest(text, label) for text, label in trigger_requests.load(entry.folder)]
    return labelled + [UserRequest(text, True) for text in captured_requests(entry.folder)]


def distinct(requests: Iterable[UserRequest]) -> list[UserRequest]:
    first: dict[str, UserRequest] = {}
    for request in requests:
        first.setdefault(same_text(request.text), request)
    return list(first.values())


def by_label(requests: Sequence[UserRequest]) -> tuple[list[UserRequest], list[UserRequest]]:
    """Those that should trigger the skill, and those that should not."""
    return [each for each in requests if each.should_trigger], [each for each in requests if not each.should_trigger]


def in_turn(*groups: Sequence[UserRequest]) -> list[UserRequest]:
    return [request for request in chain(*zip_longest(*groups)) if request]
