"""Measure how often skills are chosen when they should be, and when they should not. Nothing is bought twice."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from autoresearch.config.skill_places import lasting_path
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import PRIVATE, state_dir, write_text
from autoresearch.core.phrases import say
from autoresearch.models.backend import Refusal, Usage
from autoresearch.models.caller import Caller, together
from autoresearch.skill.requirements import require_instructions
from autoresearch.skill.trigger.chooser import Chooser
from autoresearch.skill.trigger.listing import Entry, Listing
from autoresearch.skill.trigger.request_writer import RequestWriter
from autoresearch.skill.trigger.user_requests import UserRequest, by_label, known_requests
from autoresearch.skill_loader import load_skill
from autoresearch.stats.intervals import score_interval

EACH_WAY = 10
"""Requests that should trigger a skill, and as many that should not. A model writes those that are lacking."""


class Choice(NamedTuple):
    request: UserRequest
    chosen: list[str]


@dataclass(frozen=True)
class Triggering:
    """What the model chose for one skill's requests. A rate is None if no request of its kind could be had."""

    name: str
    choices: list[Choice]
    refused: int
    """Requests that the provider refused. They are in no rate."""
    fits: bool
    """The list has room for its description."""

    @property
    def hits(self) -> list[bool]:
        return [self.name in each.chosen for each in self.choices if each.request.should_trigger]

    @property
    def false_hits(self) -> list[bool]:
        return [self.name in each.chosen for each in self.choices if not each.request.should_trigger]

    @property
    def recall(self) -> float | None:
        return sum(self.hits) / len(self.hits) if self.hits else None

    @property
    def false_rate(self) -> float | None:
        return sum(self.false_hits) / len(self.false_hits) if self.false_hits else None

    @property
    def mistakes(self) -> list[Choice]:
        return [each for each in self.choices if (self.name in each.chosen) != each.request.should_trigger]

    @property
    def score(self) -> float:
        """The share of requests that went right. Each kind counts the same, however many there are of it."""
        kinds = self.hits, [not hit for hit in self.false_hits]
        return fmean(fmean(right) for right in kinds if right)

    def misses(self, target: float) -> bool:
        return self.score < target - 1e-9

    @property
    def confusions(self) -> Iterator[tuple[str, str]]:
        """For each request that went to the wrong skill: the skill it was meant for, and the one that took it."""
        for request, chosen in self.mistakes:
            if request.should_trigger:
                yield from ((self.name, other) for other in chosen)
            elif request.neighbour:
                yield request.neighbour, self.name

    @property
    def summary(self) -> Json:
        return {
            "skill_name": self.name,
            "recall": self.recall,
            "recall_interval": score_interval(self.hits) if self.hits else None,
            "false_rate": self.false_rate,
            "false_rate_interval": score_interval(self.false_hits) if self.false_hits else None,
            "should_trigger": len(self.hits),
            "should_not_trigger": len(self.false_hits),
            "refused": self.refused,
            "fits": self.fits,
            "requests": [request._asdict() | {"chosen": chosen} for request, chosen in self.choices],
        }


class Confused(NamedTuple):
    meant_for: str
    taken_by: str
    requests: int


def confused_pairs(results: Sequence[Triggering]) -> list[Confused]:
    counts = Counter(pair for result in results for pair in result.confusions)
    return [Confused(*pair, count) for pair, count in counts.most_common()]


class Checker:
    """`model` chooses, and `writer` writes requests. At most `most_each_way` of a user's own requests are used."""

    def __init__(
        self,
        caller: Caller,
        listing: Listing,
        model: str,
        writer: str,
        most_each_way: int = EACH_WAY,
        fresh: bool = False,
    ) -> None:
        self._caller, self._listing, self._writer, self._most = caller, listing, writer, most_each_way
        self._chooser = Chooser(caller, model, listing)
        blank = self._chooser.request("")
        self._identity = _digest(caller.identity(model), blank.system, blank.tools, blank.schema)
        self._is_warm, self._fresh = False, fresh

    async def check(self, entry: Entry) -> Triggering:
        """If the cap or an error ends it, what was measured is stored for the next call."""
        with _stored(entry) as store:
            requests = await self._requests(entry, store)
            if not self._has_choices(store):
                store |= {"chooser": self._identity, "choices": {}}
            known: dict[str, list[str] | None] = store["choices"]
            new = [request.text for request in requests if _digest(request.text) not in known]
            if new and not self._is_warm:
                await self._chooser.warm("check")
                self._is_warm = True
            await together(self._choose(text, known) for text in new)
        listed = {each.name for each in self._listing.entries}  # a name that the model made up loads no skill
        choices = [
            Choice(request, [name for name in chosen if name in listed])
            for request in requests
            if (chosen := known[_digest(request.text)]) is not None
        ]
        if not choices:
            why = "trigger_all_refused" if requests else "trigger_no_requests"
            raise AutoresearchError(say(self._caller.lang, why))
        return Triggering(entry.name, choices, len(requests) - len(choices), entry.name not in self._listing.name_only)

    def likely_cost(self, entry: Entry) -> float:
        """In dollars, from what is stored and from usual lengths, without a call."""
        store = _load(entry)
        if self._has_choices(store):
            return 0.0
        choosing, writing = self._usual_costs
        return choosing if store.get("written") else choosing + writing

    def _has_choices(self, store: Json) -> bool:
        return not self._fresh and store.get("chooser") == self._identity and bool(store["choices"])

    @cached_property
    def _usual_costs(self) -> tuple[float, float]:
        """Of a skill's choices, and of writing its requests."""
        call = Usage(input=50, output=40, cache_read=600 + len(self._listing.text.encode()) // 4)
        price = self._caller.price
        return 2 * EACH_WAY * price(self._chooser.model).of(call), price(self._writer).of(Usage(3500, 900))

    async def _requests(self, entry: Entry, store: Json) -> list[UserRequest]:
        neighbours = self._listing.neighbours(entry)
        known = known_requests(entry, neighbours)
        skill = load_skill(str(entry.folder))
        require_instructions(skill, self._caller.lang)
        about = _digest(skill.body, sorted(other.name for other in neighbours))
        if store.get("about") != about:
            store |= {"about": about, "written": [], "asked": [0, 0]}
        own = by_label(known)
        lacking = [max(0, EACH_WAY - len(kind)) for kind in own]
        more = [max(0, wanted - asked) for wanted, asked in zip(lacking, store["asked"], strict=True)]
        if any(more):
            seen = [text for text, *_ in (*known, *store["written"])]
            writer = RequestWriter(self._caller, self._writer, entry.name, skill.body, neighbours, seen)
            store["written"] += await writer.write(f"check/{entry.name}", *more)
            store["asked"] = list(map(max, lacking, store["asked"], strict=False))
        written = by_label([UserRequest(*row) for row in store["written"]])
        return [each for kind in (0, 1) for each in own[kind][: self._most] + written[kind][: lacking[kind]]]

    async def _choose(self, text: str, known: dict[str, list[str] | None]) -> None:
        try:
            known[_digest(text)] = await self._chooser.choose("check", text)
        except Refusal:
            known[_digest(text)] = None


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:20]


def _path(entry: Entry) -> Path:
    return state_dir() / "triggers" / f"{_digest(str(lasting_path(entry.folder)))}.json"


def _load(entry: Entry) -> Json:
    with suppress(FileNotFoundError, ValueError):
        return json.loads(_path(entry).read_bytes())
    return {}


@contextmanager
def _stored(entry: Entry) -> Iterator[Json]:
    store = _load(entry)
    before = json.dumps(store)
    try:
        yield store
    finally:
        if (after := json.dumps(store)) != before:
            _path(entry).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_text(_path(entry), after, PRIVATE)
