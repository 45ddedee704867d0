"""Which items apply to an input. That is decided once and without any output, so that no edit can dodge an item."""

from collections.abc import Iterable, Sequence

from autoresearch.core.templating import render
from autoresearch.core.text import data, one_line
from autoresearch.judge import Judge
from autoresearch.models.backend import Refusal
from autoresearch.models.caller import together
from autoresearch.skill.score.store import Memory, key_of
from autoresearch.suite.checklist import Item
from autoresearch.suite.inputs import Input

ALWAYS = "always"


class Applicability:
    def __init__(self, judge: Judge, memory: Memory) -> None:
        self._judge = judge
        self._memory = memory
        self._false: dict[tuple[str, ...], list[str]] = {}

    async def decide(self, inputs: Iterable[tuple[Input, Sequence[Item]]]) -> None:
        """One short call for each new input that has an item with a condition."""
        topics = dict.fromkeys(_topic(entry, items) for entry, items in inputs)
        await together(self._decide(topic) for topic in topics if topic and topic not in self._false)

    def applying(self, entry: Input, items: Sequence[Item]) -> list[Item]:
        false = self._false.get(_topic(entry, items), ())
        return [item for item in items if item.applies_if not in false]

    async def _decide(self, topic: tuple[str, ...]) -> None:
        text, *conditions = topic
        numbered = {str(number): condition for number, condition in enumerate(conditions, 1)}
        lines = [f"- {number}: {one_line(condition)}" for number, condition in numbered.items()]
        system, prompt = render("skill/score/applicability.j2"), "\n".join([data(text, "input"), "Questions:", *lines])

        async def ask() -> list[str]:
            try:
                answers = await self._judge.ask("applies", system, prompt, list(numbered))
            except Refusal:
                return []
            return [condition for number, condition in numbered.items() if not answers[number].passed]

        key = key_of(self._judge.caller.identity(self._judge.model), system, topic)
        self._false[topic] = await self._memory.once(key, ask)


def _topic(entry: Input, items: Sequence[Item]) -> tuple[str, ...]:
    """The input's text followed by the items' conditions, or nothing if they have none."""
    conditions = {item.applies_if for item in items if item.applies_if and item.applies_if.casefold() != ALWAYS}
    return (entry.with_files_as_text().text, *sorted(conditions)) if conditions else ()
