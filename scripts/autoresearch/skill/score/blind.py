"""Ask which of two outputs serves the user better, of a reader who knows neither the checklist nor the versions."""

import random
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from autoresearch.core.events import Json
from autoresearch.core.templating import render
from autoresearch.models.backend import Refusal, Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, parse_json, schema_of

Preferred = Literal["before", "after", "same"]
MAX_TOKENS = 1000
FEWEST_TO_CALL_ALIKE = 5
ALIKE_RISE = 0.5
"""Outputs have become alike if the share that opens in one way has risen by more than this."""


class Preference(ReplyModel):
    reason: str
    better: Literal["first", "second", "same"]


@dataclass(frozen=True)
class BlindReader:
    caller: Caller
    model: str
    purpose: str

    async def compare(
        self, place: str, pairs: Sequence[tuple[str, str, str]], rng: random.Random
    ) -> list[Preferred | None]:
        """Each pair is a request, the output before, and the output after. One that the reader refuses gives None.

        Each version comes first in a random half of the pairs, so a reader who goes by position gives a tie.
        """
        differing = [number for number, (_, before, after) in enumerate(pairs) if before != after]
        swapped = set(rng.sample(differing, (len(differing) + rng.randrange(2)) // 2))
        return await together(self._read(f"{place}/{n}", *pair, n in swapped) for n, pair in enumerate(pairs))

    async def _read(self, place: str, text: str, before: str, after: str, swapped: bool) -> Preferred | None:
        if before == after:
            return "same"
        first, second = (after, before) if swapped else (before, after)
        system = render("skill/score/blind_system.j2", purpose=self.purpose)
        prompt = render("skill/score/blind.j2", input=text, first=first, second=second)
        request = Request("compare", self.model, (system,), prompt, MAX_TOKENS, schema_of(Preference))
        try:
            better = (await self.caller.ask(place, request, lambda reply: parse_json(reply, Preference))).better
        except Refusal:
            return None
        return "same" if better == "same" else "after" if (better == "first") == swapped else "before"


def become_alike(before: Sequence[str], after: Sequence[str]) -> Json | None:
    """An opening that most outputs have now and few had before: the same first words, or "?" for any question."""
    old, new = (Counter(opening for text in texts for opening in _openings(text)) for texts in (before, after))
    if len(after) >= FEWEST_TO_CALL_ALIKE:
        for opening, rise in (new - old).most_common(1):
            if rise > ALIKE_RISE * len(after):
                return {"opening": opening, "before": old[opening], "after": new[opening], "outputs": len(after)}
    return None


def _openings(text: str) -> list[str]:
    asks = re.match(r"[^.!。]{1,200}?[?？]", text.strip())
    return ["?"] * bool(asks) + [" ".join(re.findall(r"[\w']+", text[:200])[:3])[:40]]
