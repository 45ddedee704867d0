"""Ask a model yes-or-no questions about one output. It never learns which version of the skill ran."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Literal

from autoresearch.core.events import Json
from autoresearch.core.templating import render
from autoresearch.core.text import plain
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.suite.checklist import Item

LEAST_CACHED_CHARACTERS = 16_000  # about 4,096 tokens, below which the default judge caches nothing


@dataclass(frozen=True)
class Verdict:
    item: Item
    passed: bool
    feedback: str
    by: Literal["judge", "check", "empty", "user"] = "judge"
    """What decided it: the judge, the item's check, the rule that nothing passes by being empty, or a correction."""


@dataclass(frozen=True)
class Exhibit:
    """All that the judge is shown of one output."""

    input: str
    answer: str
    cut_off: bool = False
    work: str = ""
    """An agent's actions and files."""


@dataclass(frozen=True)
class Briefing:
    """What the judge needs for one question, besides its words."""

    passages: tuple[str, ...] = ()
    """Of the original skill."""
    guidance: str = ""
    """Drawn from the user's corrections."""
    about_actions: bool = False


class JudgedItem(ReplyModel):
    id: str
    feedback: str
    passed: bool


class JudgeReply(ReplyModel):
    items: list[JudgedItem]


@dataclass(frozen=True)
class Judge:
    caller: Caller
    model: str
    briefings: Mapping[str, Briefing] = field(default_factory=dict)
    """By question, and by theme for criteria that were written later."""
    insists: bool = True
    """A reply that cannot be used is asked for again, and in the end stops the run. Otherwise it has no verdicts."""

    def briefing(self, item: Item) -> Briefing:
        return self.briefings.get(item.question) or self.briefings.get(item.theme or "") or Briefing()

    async def verdicts(self, place: str, items: Sequence[Item], exhibit: Exhibit) -> list[Verdict]:
        """One call for all the items. Raises `Refusal` if the model will not read the output."""
        briefings = {item.id: self.briefing(item) for item in items}
        system = render(
            "judge_system.j2",
            passages=list(dict.fromkeys(passage for each in briefings.values() for passage in each.passages)),
            guidance={name: each.guidance for name, each in briefings.items() if each.guidance},
            actions=exhibit.work or any(each.about_actions for each in briefings.values()),
        )
        answers = await self.ask(place, system, render("judge.j2", items=items, exhibit=exhibit), list(briefings))
        return [Verdict(item, each.passed, each.feedback) for item in items if (each := answers.get(item.id))]

    async def ask(self, place: str, system: str, prompt: str, ids: Sequence[str]) -> dict[str, JudgedItem]:
        small = self.caller.backend(self.model).small

        def parse(reply: Reply) -> dict[str, JudgedItem]:
            try:
                answers = parse_json(reply, JudgeReply).items
                if sorted(plain(answer.id) for answer in answers) != sorted(ids):
                    raise BadReply("the judge did not give exactly one verdict for each item.")
            except BadReply:
                if self.insists or (reply.stop == "max_tokens" and not small):  # then it lacked room to think
                    raise
                return {}
            return {plain(answer.id): answer for answer in answers}

        schema = _schema_for(ids) if small else schema_of(JudgeReply)
        cached = int(len(system) >= LEAST_CACHED_CHARACTERS)
        request = Request("judge", self.model, (system,), prompt, 2000 + 150 * len(ids), schema, cached)
        return await self.caller.ask(place, request, parse)


def _schema_for(ids: Sequence[str]) -> Json:
    """A small model is held to these ids as it writes. With guidance, it may otherwise not keep to them."""
    schema = deepcopy(schema_of(JudgeReply))
    schema["properties"]["items"] |= {"minItems": len(ids), "maxItems": len(ids)}
    schema["$defs"][JudgedItem.__name__]["properties"]["id"]["enum"] = list(ids)
    return schema
