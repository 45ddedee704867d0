"""Ask whether edits give away a fact of a captured input. The guards go by the words, and miss a paraphrase."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from autoresearch.core.templating import render
from autoresearch.models.backend import BadReply, Reply, Request, TooLong
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.mutator import Edit

MAX_TOKENS = 1000
EDITS_BYTES = 8000
"""What the cap allows for the edits, before they are known."""


class Disclosure(ReplyModel):
    reason: str
    gives_away: bool


@dataclass(frozen=True)
class PrivacyReader:
    caller: Caller
    model: str
    captured: Sequence[str]

    @property
    def dearest_call(self) -> float:
        """What a search must leave of the cap."""
        if not self.captured or self.caller.backend(self.model).small:
            return 0
        cost = self.caller.greatest_cost(self._request([("", " " * EDITS_BYTES)]))
        return max(cost, self.caller.ledger.least_draw)

    async def gives_away(self, place: str, edits: Sequence[Edit]) -> bool | None:
        """None if there is no usable answer. It asks once, and only if there is something to give away."""
        changes = [(edit.old_text, edit.new_text) for edit in edits if edit.new_text.strip()]
        if not (self.captured and changes):
            return False
        if not self.caller.backend(self.model).small:
            with suppress(TooLong):
                return await self.caller.ask(place, self._request(changes), _answer)
        return None

    def _request(self, changes: Sequence[tuple[str, str]]) -> Request:
        """Nothing is clipped, since the mutator may have been shown any part of an input."""
        prompt = render("skill/score/privacy.j2", captured=self.captured, changes=changes)
        system = render("skill/score/privacy_system.j2")
        return Request("privacy", self.model, (system,), prompt, MAX_TOKENS, schema_of(Disclosure))


def _answer(reply: Reply) -> bool | None:
    with suppress(BadReply):
        return parse_json(reply, Disclosure).gives_away
    return None
