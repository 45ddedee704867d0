"""Score an output against items: in code where an item has a check, else in one call to the judge."""

from dataclasses import dataclass

from autoresearch.evals.checklist import Item
from autoresearch.evals.checks import Check
from autoresearch.models.base import BadReply, Reply, Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import Shape, parse_json, schema_of
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import plain
from autoresearch.templating import render


@dataclass(frozen=True)
class Verdict:
    item: Item
    passed: bool
    feedback: str


class Answer(Shape):
    id: str
    feedback: str
    passed: bool


class Answers(Shape):
    items: list[Answer]


def request_for(model: str, items: list[Item], text: str, output: Output) -> Request:
    """The judge never sees the skill, or which version ran."""
    prompt = render("judge.j2", items=items, input=text, output=output)
    system = render("judge_system.j2")
    return Request("judge", model, (system,), prompt, 2000 + 150 * len(items), schema_of(Answers))


async def judge(caller: Caller, model: str, place: str, items: list[Item], text: str, output: Output) -> list[Verdict]:
    asked = [item for item in items if item.check is None]

    def parse(reply: Reply) -> dict[str, Answer]:
        answers = parse_json(reply, Answers).items
        if sorted(plain(answer.id) for answer in answers) != sorted(item.id for item in asked):
            raise BadReply("the judge did not give exactly one verdict for each item.")
        return {plain(answer.id): answer for answer in answers}

    answers = await caller.ask(place, request_for(model, asked, text, output), parse) if asked else {}

    def verdict(item: Item) -> Verdict:
        if item.check is None:
            return Verdict(item, answers[item.id].passed, answers[item.id].feedback)
        if isinstance(item.check, Check):
            failures = " ".join(item.check.failures(output.text))
            return Verdict(item, not failures, failures)
        return Verdict(item, bool(item.check(output.text)), "")

    return [verdict(item) for item in items]
