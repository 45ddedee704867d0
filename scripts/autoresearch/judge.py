"""Score an output against items: in code where an item has a check, else in one call to the judge."""

from dataclasses import dataclass
from typing import Literal

from autoresearch.core.templating import render
from autoresearch.core.text import plain
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill_executor import Output
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import Input


@dataclass(frozen=True)
class Verdict:
    item: Item
    passed: bool
    feedback: str
    by: Literal["judge", "check", "empty", "user"] = "judge"
    """What decided it: the judge, the item's check, the rule that nothing passes by being empty, or a correction."""


class Answer(ReplyModel):
    id: str
    feedback: str
    passed: bool


class Answers(ReplyModel):
    items: list[Answer]


@dataclass(frozen=True)
class Judge:
    """It never learns which version ran."""

    caller: Caller
    model: str

    async def verdicts(self, place: str, items: list[Item], entry: Input, output: Output) -> list[Verdict]:
        asked = [item for item in items if item.check is None]
        answers = await self._ask(place, asked, entry, output) if asked else {}
        return [_verdict(item, answers, output) for item in items]

    async def _ask(self, place: str, items: list[Item], entry: Input, output: Output) -> dict[str, Answer]:
        def parse(reply: Reply) -> dict[str, Answer]:
            answers = parse_json(reply, Answers).items
            if sorted(plain(answer.id) for answer in answers) != sorted(item.id for item in items):
                raise BadReply("the judge did not give exactly one verdict for each item.")
            return {plain(answer.id): answer for answer in answers}

        system, prompt = render("judge_system.j2"), render("judge.j2", items=items, input=entry.text, output=output)
        request = Request("judge", self.model, (system,), prompt, 2000 + 150 * len(items), schema_of(Answers))
        return await self.caller.ask(place, request, parse)


def _verdict(item: Item, answers: dict[str, Answer], output: Output) -> Verdict:
    if item.check is None:
        return Verdict(item, answers[item.id].passed, answers[item.id].feedback)
    if isinstance(item.check, Check):
        failures = " ".join(item.check.failures(output.answer))
        return Verdict(item, not failures, failures, "check")
    return Verdict(item, bool(item.check(output.answer)), "", "check")
