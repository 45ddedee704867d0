"""New requests for a skill. The writer sees the skill's body and its neighbours, never its description or an edit."""

import re
from collections.abc import Iterable, Sequence
from itertools import count as counting
from math import ceil
from string import ascii_letters

from autoresearch.core.templating import render
from autoresearch.core.text import clip, language_of, one_line, plain
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, one_text, parse_json, schema_of, text_of
from autoresearch.skill.trigger.listing import OPENING_CHARACTERS, Entry
from autoresearch.skill.trigger.user_requests import UserRequest, in_turn
from autoresearch.suite.suite import same_text

TRIES = 3
BODY_CHARACTERS, NEIGHBOUR_CHARACTERS = 5000, 400
SHOWN_AS_WRITTEN = 20
SMALL_TOKENS = 45
NAMED_EVERY, STEM = 4, 5  # requests, letters
NO_SKILL = "Answers everyday questions on travel, cooking, health or history."
"""Only for a skill that is alone. Among several, a small model gives such a request to any, whatever they say."""
SMALL_SPARE = 1.1  # some of its requests run on, or repeat
ONE_CLAUSE = r'([^\n".?!]{15,80}[.?!]|[^\n".?!]{80}[^\n".?!,]*[.?!,])'  # a long sentence ends at its next comma
# Left to itself a small model writes the same request every time. An English one can be made to start differently.
OPENINGS = ("Please", "I need", "We need", "Help me", "I want", "Can you", "Give me", "We have to", "Let's")


class WrittenRequest(ReplyModel):
    text: str
    skill: str = ""


class WrittenRequests(ReplyModel):
    inputs: list[WrittenRequest]


def lines_about(skills: Sequence[Entry]) -> str:
    return "\n".join(f"- {each.name}: {one_line(each.text)[:NEIGHBOUR_CHARACTERS]}" for each in skills)


def small_system(body: str) -> str:
    """A small model reads slowly, so all its prompts about a skill start with the same short part of it."""
    opening = plain(body).strip()[: OPENING_CHARACTERS + 1]
    whole_lines = opening.rpartition("\n")[0] if len(opening) > OPENING_CHARACTERS else opening
    return render("skill/trigger/small_system.j2", about=whole_lines or opening)


def clause_without(words: Sequence[str]) -> str:
    """Like ONE_CLAUSE. A small model that is told to avoid a word uses it, so the grammar leaves it out."""
    word = _not_beginning_with([each[:STEM] for each in words])
    return rf'({word}[^a-zA-Z\n".?!]){{4,16}}({word}[^a-zA-Z\n".?!,])*{word}[.?!,]'


def _not_beginning_with(stems: Sequence[str]) -> str:
    """A grammar cannot look ahead, so the pattern branches at each letter."""
    rests = {first: [stem[1:] for stem in stems if stem[0] == first] for first in sorted({stem[0] for stem in stems})}
    others = "".join(letter for letter in ascii_letters if letter.lower() not in rests)
    branches = (f"|[{first}{first.upper()}]{_not_beginning_with(rest)}" for first, rest in rests.items() if all(rest))
    return f"([{others}][a-zA-Z]*{''.join(branches)})?"


class RequestWriter:
    def __init__(
        self, caller: Caller, model: str, name: str, body: str, neighbours: Sequence[Entry], known: Iterable[str] = ()
    ) -> None:
        self._caller, self._model = caller, model
        self._name_words = re.findall(r"[a-z]{3,}", name.rpartition(":")[2].lower())
        """A request that has these is matched by the name alone, and so says nothing of the description."""
        self._body, self._neighbours = plain(body).strip(), neighbours
        self._seen = {same_text(text) for text in known}
        self._written: dict[bool, list[UserRequest]] = {True: [], False: []}
        self._turns = {True: counting(), False: counting()}

    async def write(self, place: str, should: int, should_not: int) -> list[UserRequest]:
        """Up to so many of each kind, in turn, which differ from every known request."""
        kinds = ((True, should), (False, should_not))
        return in_turn(*await together(self._of_kind(f"{place}/{label}", label, wanted) for label, wanted in kinds))

    async def _of_kind(self, place: str, label: bool, wanted: int) -> list[UserRequest]:
        ask = self._one_by_one if self._caller.backend(self._model).small else self._together
        written = self._written[label]
        start = len(written)
        for attempt in range(TRIES):
            missing = start + wanted - len(written)
            for request in await ask(f"{place}/{attempt}", label, missing) if missing > 0 else []:
                if request.text and same_text(request.text) not in self._seen and len(written) < start + wanted:
                    self._seen.add(same_text(request.text))
                    written.append(request)
        return written[start:]

    async def _together(self, place: str, label: bool, wanted: int) -> list[UserRequest]:
        system = render("skill/trigger/request_writer_system.j2", body=clip(self._body, BODY_CHARACTERS))
        others = {each.name for each in self._neighbours}
        prompt = render(
            "skill/trigger/request_writer.j2",
            should_trigger=label,
            count=wanted,
            name_words=self._name_words,
            neighbours=lines_about(self._neighbours),
            written=[request.text[:100] for request in self._written[label][-SHOWN_AS_WRITTEN:]],
        )
        request = Request("write", self._model, (system,), prompt, 1000 + 150 * wanted, schema_of(WrittenRequests), 1)
        reply = await self._caller.ask(place, request, lambda reply: parse_json(reply, WrittenRequests))
        return [
            UserRequest(plain(each.text).strip(), label, each.skill if each.skill in others and not label else "", True)
            for each in reply.inputs
        ]

    async def _one_by_one(self, place: str, label: bool, wanted: int) -> list[UserRequest]:
        """A small model cannot write what a skill is not for. Its near misses are requests for the neighbours."""
        turns = [next(self._turns[label]) for _ in range(ceil(wanted * SMALL_SPARE))]
        return await together(self._one(f"{place}/{turn}", label, turn) for turn in turns)

    async def _one(self, place: str, label: bool, turn: int) -> UserRequest:
        lang = language_of(self._body)
        others = [(each.name, each.text or each.name) for each in self._neighbours] or [("", NO_SKILL)]
        neighbour, about = ("", "") if label else others[turn % len(others)]
        system = (small_system(self._body),) if label else ()
        unnamed = label and turn % NAMED_EVERY > 0
        prompt = render(
            "skill/trigger/small_request.j2", about=about[:NEIGHBOUR_CHARACTERS], unnamed=unnamed, lang=lang
        )
        opening = OPENINGS[turn % len(OPENINGS)] + " " if lang == "en" else ""
        clause = clause_without(self._name_words) if unnamed and lang == "en" else ONE_CLAUSE
        schema = one_text("message", opening + clause)
        request = Request("write", self._model, system, prompt, SMALL_TOKENS * (1 if lang == "en" else 2), schema)
        text = await self._caller.ask(place, request, text_of)
        return UserRequest(one_line(text).removesuffix(","), label, neighbour, True)
