"""New inputs for the confirmation. The writer sees the skill's description and some inputs, never an edit."""

import random
from collections import Counter
from collections.abc import Sequence

from autoresearch.core.templating import render
from autoresearch.core.text import plain
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill_loader import Skill
from autoresearch.suite.cases import MAX_INPUT_CHARACTERS
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import same_text

TRIES = 3
EXAMPLES = 5
EXAMPLE_CHARACTERS = 4000
BYTES_A_CALL = 4000


class Written(ReplyModel):
    text: str


class WrittenInputs(ReplyModel):
    inputs: list[Written]


class InputWriter:
    def __init__(self, caller: Caller, model: str, skill: Skill, known: Sequence[Input], rng: random.Random) -> None:
        self._caller = caller
        self._model = model
        self._about = skill.description or skill.name
        self._rng = rng
        self._seen = {same_text(entry.text) for entry in known}
        self._written: list[Input] = []

    async def write(self, place: str, like: Sequence[Input], count: int) -> list[Input]:
        """Up to `count` inputs that differ from every known one. A variant of an input keeps that input's items."""
        start = len(self._written)
        for attempt in range(TRIES):
            orders = self._orders(like, start + count - len(self._written))
            replies = await together(self._ask(f"{place}/{attempt}/{n}", *order) for n, order in enumerate(orders))
            for (examples, wanted), texts in zip(orders, replies, strict=True):
                self._keep(texts, wanted, examples[0])
        return self._written[start:]

    def _orders(self, like: Sequence[Input], count: int) -> list[tuple[list[Input], int]]:
        """The calls to make: the examples that each is shown, and how many inputs it is to write."""
        shuffled = self._rng.sample(like, len(like))
        sources = Counter(index % len(shuffled) for index in range(count))
        orders = [([shuffled[index]], wanted) for index, wanted in sources.items() if shuffled[index].items]
        count -= sum(wanted for _, wanted in orders)
        if count:
            free = [entry for entry in like if not entry.items]
            length = sum(len(entry.text[:EXAMPLE_CHARACTERS].encode()) for entry in free) / len(free)
            size = max(1, min(4 if self._caller.backend(self._model).small else 16, int(BYTES_A_CALL / length)))
            for done in range(0, count, size):
                orders.append((self._rng.sample(free, min(EXAMPLES, len(free))), min(size, count - done)))
        return orders

    async def _ask(self, place: str, examples: list[Input], count: int) -> list[str]:
        shown = {"examples": examples, "length": EXAMPLE_CHARACTERS, "written": self._written[-16:]}
        prompt = render("skill/propose/input_writer.j2", about=self._about, count=count, **shown)
        longest = max(len(entry.text[:EXAMPLE_CHARACTERS].encode()) for entry in examples)
        room = min(16_000, 2000 + count * longest)
        request = Request("write", self._model, (), prompt, room, schema_of(WrittenInputs))
        reply = await self._caller.ask(place, request, lambda reply: parse_json(reply, WrittenInputs))
        return [plain(entry.text).strip() for entry in reply.inputs]

    def _keep(self, texts: list[str], wanted: int, source: Input) -> None:
        end = len(self._written) + wanted
        for text in texts:
            if 0 < len(text) <= MAX_INPUT_CHARACTERS and same_text(text) not in self._seen and len(self._written) < end:
                self._seen.add(same_text(text))
                name = f"written-{len(self._written) + 1}"
                self._written.append(Input(id=name, text=text, items=source.items, model_written=True))
