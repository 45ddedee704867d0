"""Requests as inputs, and a choice of skill as an output, so that the sampler and the confirmation can score them."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean

from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.models.backend import Refusal
from autoresearch.models.caller import Caller, together
from autoresearch.skill.trigger.chooser import NONE, Chooser
from autoresearch.skill.trigger.listing import Entry, Listing, line_text
from autoresearch.skill.trigger.request_writer import RequestWriter
from autoresearch.skill.trigger.user_requests import UserRequest, by_label
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import Version
from autoresearch.suite.cases import MAX_INPUT_CHARACTERS
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import Input

FIRES, NEAR_MISS, NEIGHBOUR = "fires", "near_miss", "neighbour"
WRITTEN_AT_ONCE = 18


def items_for(name: str, lang: str) -> dict[str, Item]:
    """A request has one of these. The two that keep the skill quiet are required, so no gain can make up for them."""
    fired, quiet = Check(contains=[_shown(name)]), Check(not_contains=[_shown(name)])
    return {
        kind: Item(id=kind, question=say(lang, f"trigger_item_{kind}"), required=kind != FIRES, check=check)
        for kind, check in ((FIRES, fired), (NEAR_MISS, quiet), (NEIGHBOUR, quiet))
    }


def as_input(request: UserRequest, items: dict[str, Item]) -> Input:
    kind = FIRES if request.should_trigger else NEIGHBOUR if request.neighbour else NEAR_MISS
    name = f"{kind}-{hashlib.sha256(request.text.encode(errors='replace')).hexdigest()[:8]}"
    text = request.text[:MAX_INPUT_CHARACTERS]
    return Input(id=name, text=text, items=[items[kind]], model_written=request.model_written)


def should_trigger(entry: Input) -> bool:
    return entry.items[0].id == FIRES


def rates(samples: Sequence[Json]) -> dict[str, float | None]:
    """Of samples as the changelog has them."""
    verdicts = [verdict for sample in samples if not sample["refusal"] for verdict in sample["items"]]
    hits = [verdict["passed"] for verdict in verdicts if verdict["id"] == FIRES]
    false_hits = [not verdict["passed"] for verdict in verdicts if verdict["id"] != FIRES]
    return {"recall": fmean(hits) if hits else None, "false_rate": fmean(false_hits) if false_hits else None}


def _shown(name: str) -> str:
    return f"Skill({name})"


class ChoiceExecutor:
    """Puts a version's description on the list, and asks which skill the model would use."""

    acts = runs_commands = False

    def __init__(self, caller: Caller, model: str, listing: Listing, own: Entry) -> None:
        self.identity = f"choice {caller.identity(model)} {listing.text}"
        self._caller, self._model, self._listing, self._own = caller, model, listing, own
        self._choosers: dict[str, Chooser] = {}
        self._warm: set[str] = set()

    def listing(self, version: Version) -> Listing:
        return self._listing.with_entry(replace(self._own, text=line_text(version.skill)))

    async def prepare(self, place: str, runs: Sequence[tuple[Version, Input]]) -> None:
        cold = {version.skill.head: version for version, _ in runs if version.skill.head not in self._warm}
        await together(self._chooser(version).warm(place) for version in cold.values())
        self._warm.update(cold)

    async def run(self, place: str, version: Version, entry: Input) -> Output:
        try:
            chosen = await self._chooser(version).choose(place, entry.text)
        except Refusal as error:
            return Output("", refusal=error.refusal)
        return Output(" ".join(map(_shown, chosen)) or NONE)

    def dearest_call(self, version: Version, entry: Input) -> float:
        return self._caller.greatest_cost(self._chooser(version).request(entry.text))

    def forget_cache(self) -> None:
        self._warm.clear()

    def _chooser(self, version: Version) -> Chooser:
        head = version.skill.head
        if head not in self._choosers:
            self._choosers[head] = Chooser(self._caller, self._model, self.listing(version))
        return self._choosers[head]


class UnseenRequests:
    """For the confirmation. Each is drawn to be one that should trigger the skill with the chance `share`."""

    kept_answers = 0

    def __init__(self, writer: RequestWriter, items: dict[str, Item], rng: random.Random, share: float) -> None:
        self._writer, self._items, self._share, self._rng = writer, items, share, rng
        self._stock: dict[bool, list[UserRequest]] = {True: [], False: []}

    async def unseen(self, place: str, seen: Sequence[Input], held_back: Sequence[Input], count: int) -> list[Input]:
        labels, stock = [self._rng.random() < self._share for _ in range(count)], self._stock
        if any(labels.count(label) > len(stock[label]) for label in stock):
            usual = round(WRITTEN_AT_ONCE * self._share)
            wanted = {True: max(labels.count(True), usual), False: max(labels.count(False), WRITTEN_AT_ONCE - usual)}
            written = await self._writer.write(place, *(wanted[label] - len(stock[label]) for label in stock))
            for label, more in zip(stock, by_label(written), strict=True):
                stock[label] += more
        if any(labels.count(label) > len(stock[label]) for label in stock):
            return []  # a gain on one kind alone is none
        return [as_input(stock[label].pop(0), self._items) for label in labels]
