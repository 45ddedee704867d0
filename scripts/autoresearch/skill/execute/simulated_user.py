"""The person whom a skill asks. It knows the request and its brief, and never the checklist or the skill."""

import re

from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import clip, data, language_of, plain
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller
from autoresearch.suite.inputs import Input

MAX_ANSWERS = 4
MAX_TOKENS, SMALL_MAX_TOKENS = 2000, 100
MESSAGE_CHARACTERS = 6000
DONE = "DONE"
ASKS = re.compile(r"(?i)[?？][*_)\s]*$|\bplease (tell|provide|share|confirm|specify)\b|알려 ?주", re.MULTILINE)


class SimulatedUser:
    def __init__(self, caller: Caller, model: str, place: str, entry: Input) -> None:
        self._caller, self._model, self._place, self._entry = caller, model, place, entry
        self._exchanges: list[tuple[str, str]] = []
        self._declines = say(language_of(entry.text), "agent_user_declines")

    async def answer(self, question: str) -> str:
        """For a question that is put with a tool, and so must get an answer."""
        knows_more = self._entry.user and len(self._exchanges) < MAX_ANSWERS
        return self._note(question, (knows_more and await self._write(question, may_end=False)) or self._declines)

    async def react(self, message: str) -> str | None:
        """The reply to a message that ends the skill's turn. None if that message is the result."""
        if not message.strip() or len(self._exchanges) >= (MAX_ANSWERS if self._entry.user else 1):
            return None
        if not self._entry.user and not ASKS.search(message):
            return None
        reply = await self._write(message, may_end=True)
        if not reply or re.search(rf"^\W*{DONE}\W*$", reply, re.MULTILINE):
            return None
        return self._note(message, reply if self._entry.user else self._declines)

    def _note(self, question: str, answer: str) -> str:
        self._exchanges.append((question, answer))
        return answer

    async def _write(self, message: str, may_end: bool) -> str:
        parts = [("request", self._entry.text), ("you-know", self._entry.user or "Nothing more.")]
        parts += [part for asked, said in self._exchanges for part in (("assistant", asked), ("you", said))]
        parts.append(("assistant", message))
        prompt = "\n\n".join(data(clip(text, MESSAGE_CHARACTERS), tag) for tag, text in parts)
        system = render("skill/execute/simulated_user.j2", may_end=may_end, done=DONE)
        most = SMALL_MAX_TOKENS if self._caller.backend(self._model).small else MAX_TOKENS
        request = Request("user", self._model, (system,), prompt, most)
        reply = await self._caller.ask(f"{self._place}/{len(self._exchanges)}", request, lambda reply: reply)
        return "" if reply.refusal else plain(reply.text).strip()
