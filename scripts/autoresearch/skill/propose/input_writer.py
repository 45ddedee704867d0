"""Model-written inputs. The writer sees the skill's description and some inputs, never an edit."""

import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from pydantic import ValidationError

from autoresearch.core.templating import render
from autoresearch.core.text import plain
from autoresearch.models.backend import Refusal, Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill_loader import Skill
from autoresearch.suite.attachments import as_text
from autoresearch.suite.checklist import Item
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


class WrittenFile(ReplyModel):
    path: str
    content: str


class Variant(Written):
    criteria: list[str] = []
    files: list[WrittenFile] = []
    user: str = ""


class Variants(ReplyModel):
    inputs: list[Variant]


class InputWriter:
    """An input that is only text gets others like it. One with criteria, files or a user gets variants of itself."""

    def __init__(
        self, caller: Caller, model: str, skill: Skill, known: Sequence[Input], rng: random.Random, shared: bool = True
    ) -> None:
        """`shared` says that a checklist scores every input, also one that has no criteria of its own."""
        self.kept_answers = 0
        self._caller = caller
        self._model = model
        self._about = skill.description or skill.name
        self._rng = rng
        self._shared = shared
        self._known = {same_text(entry.text) for entry in known}
        self._written: list[Input] = []
        self._barren: set[str] = set()
        """The ids of inputs that gave no usable variant."""

    async def write(self, place: str, like: Sequence[Input], count: int) -> list[Input]:
        """Up to `count` inputs that differ from every known one. A variant of a case keeps its criteria."""
        return await self._write(place, [], like, count)

    async def unseen(self, place: str, seen: Sequence[Input], held_back: Sequence[Input], count: int) -> list[Input]:
        """New cases with answers of their own, since an edit could hold an old one.

        Only where the writer gives none are held-back cases reworded instead.
        """
        written = await self._write(place, [*seen, *held_back], [], count)
        return written or await self._write(f"{place}/reworded", [], held_back, count)

    async def _write(self, place: str, anew: Sequence[Input], reworded: Sequence[Input], count: int) -> list[Input]:
        start, kept = len(self._written), {entry.id for entry in reworded}
        like = [entry for entry in (*anew, *reworded) if not entry.chosen_for_failing] or [*anew, *reworded]
        for attempt in range(TRIES):
            usable = [entry for entry in like if entry.id in kept or entry.id not in self._barren]
            orders = self._orders(usable, start + count - len(self._written)) if usable else []
            replies = await together(
                self._ask(f"{place}/{attempt}/{n}", examples, wanted, examples[0].id not in kept)
                for n, (examples, wanted) in enumerate(orders)
            )
            for (examples, wanted), variants in zip(orders, replies, strict=True):
                self._keep(variants, wanted, examples[0], examples[0].id not in kept)
        return self._written[start:]

    def _orders(self, like: Sequence[Input], count: int) -> list[tuple[list[Input], int]]:
        """The calls to make: the examples that each is shown, and how many inputs it is to write."""
        shuffled = self._rng.sample(like, len(like))
        sources = Counter(index % len(shuffled) for index in range(count))
        orders = [([shuffled[index]], wanted) for index, wanted in sources.items() if not _only_text(shuffled[index])]
        count -= sum(wanted for _, wanted in orders)
        if count:
            free = list(filter(_only_text, like))
            length = sum(len(entry.text[:EXAMPLE_CHARACTERS].encode()) for entry in free) / len(free)
            size = max(1, min(4 if self._caller.backend(self._model).small else 16, int(BYTES_A_CALL / length)))
            for done in range(0, count, size):
                orders.append((self._rng.sample(free, min(EXAMPLES, len(free))), min(size, count - done)))
        return orders

    async def _ask(self, place: str, examples: list[Input], count: int, anew: bool) -> list[Variant]:
        source, small = examples[0], self._caller.backend(self._model).small
        # A file that is long or binary, or any file for a small model, goes to the variants as it is.
        texts = {name: as_text(content) for name, content in source.files.items()}
        files = {name: text for name, text in texts.items() if text and len(text) <= EXAMPLE_CHARACTERS and not small}
        criteria = [item.question for item in source.items if item.check is None or not anew]
        shown = {"examples": examples, "length": EXAMPLE_CHARACTERS, "written": self._written[-16:], "files": files}
        prompt = render(
            "skill/propose/input_writer.j2", about=self._about, count=count, criteria=criteria, anew=anew, **shown
        )
        longest = max(len(entry.text[:EXAMPLE_CHARACTERS].encode()) for entry in examples)
        room = min(16_000, 2000 + count * (longest + len("".join([*criteria, *files.values()]).encode())))
        schema = schema_of(Variants if files or (criteria and anew) or source.user else WrittenInputs)
        try:
            request = Request("write", self._model, (), prompt, room, schema)
            return (await self._caller.ask(place, request, lambda reply: parse_json(reply, Variants))).inputs
        except Refusal:
            return []

    def _keep(self, variants: list[Variant], wanted: int, source: Input, anew: bool) -> None:
        start = len(self._written)
        for variant in variants:
            items = _new_items(source, variant) if anew else source.items
            if not items and source.items and not self._shared:
                self.kept_answers += 1
            elif (key := same_text(plain(variant.text))) not in self._known and len(self._written) < start + wanted:
                files = source.files | {f.path: f.content.encode() for f in variant.files if f.path in source.files}
                changes = {"id": f"written-{len(self._written) + 1}", "text": variant.text, "items": items}
                changes |= {"files": files, "user": source.user and (variant.user or source.user)}
                with suppress(ValidationError):  # an empty text, or one that is too long
                    self._written.append(Input.model_validate(dict(source) | changes | {"model_written": True}))
                    self._known.add(key)
        if source.items and len(self._written) == start:
            self._barren.add(source.id)


def _only_text(entry: Input) -> bool:
    return not (entry.items or entry.files or entry.user)


def _new_items(source: Input, variant: Variant) -> list[Item]:
    """The source's judged items in the variant's words. None if they are unchanged, since then so is the answer."""
    judged = [item for item in source.items if item.check is None]
    old, new = [same_text(item.question) for item in judged], [same_text(plain(each)) for each in variant.criteria]
    if len(new) != len(old) or new == old or not all(new):
        return []
    return [
        item.model_copy(update={"question": plain(question).strip(), "theme": item.group})
        for item, question in zip(judged, variant.criteria, strict=True)
    ]
