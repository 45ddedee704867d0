"""Have a model read a suite's questions once: for their themes, and for what each needs if it is to be judged.

An input's own criteria need themes because, taken one by one, none is seen often enough to learn from.
"""

import re
from dataclasses import dataclass, field

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.judge import Judge
from autoresearch.models.backend import BadReply, Refusal, Reply, Request
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill.score.store import Memory, key_of
from autoresearch.suite.checklist import Item
from autoresearch.suite.suite import Suite

NAMES_THE_SKILL = re.compile(r"\bskill\b|스킬|\breferences/", re.IGNORECASE)


class Theme(ReplyModel):
    name: str
    criteria: list[int]


class Condition(ReplyModel):
    criterion: int
    applies_if: str


class Themes(ReplyModel):
    not_measurable: list[int]
    needs_skill: list[int] = []
    conditional: list[Condition] = []
    themes: list[Theme]


@dataclass(frozen=True)
class Sorting:
    """Each part is by question."""

    themes: dict[str, str] = field(default_factory=dict)
    about_actions: set[str] = field(default_factory=set)
    conditions: dict[str, str] = field(default_factory=dict)
    needs_skill: set[str] | None = None
    """None if the model did not say."""

    def shows_skill(self, item: Item) -> bool:
        if item.sees_skill is not None:
            return item.sees_skill
        if self.needs_skill is None:
            return bool(NAMES_THE_SKILL.search(item.question))
        return item.question in self.needs_skill


async def sort_questions(judge: Judge, suite: Suite, memory: Memory) -> Sorting:
    unsorted = list(dict.fromkeys(item.question for entry in suite.inputs for item in entry.items if _unsorted(item)))
    small = judge.caller.backend(judge.model).small  # such a model is asked only what cannot be done without
    others = [] if small else [item.question for item in suite.all_items if item.check is None]
    numbered = dict(enumerate(dict.fromkeys(unsorted + others), 1))
    if not numbered:
        return Sorting()
    prompt = render("skill/score/themes.j2", criteria=numbered.values(), unsorted=len(unsorted), small=small)
    request = Request("sort", judge.model, (), prompt, 3000 + 10 * len(numbered), schema_of(Themes))
    key = key_of("themes", judge.caller.identity(judge.model), prompt)
    answer = Themes.model_validate(await memory.once(key, lambda: _ask(judge, request, bool(unsorted))))

    def questions(numbers: list[int]) -> set[str]:
        return {numbered[number] for number in numbers if number in numbered}

    conditions = {q: one_line(each.applies_if) for each in answer.conditional for q in questions([each.criterion])}
    return Sorting(
        {question: one_line(theme.name) for theme in answer.themes for question in questions(theme.criteria)},
        questions(answer.not_measurable),
        {} if small else conditions,
        questions(answer.needs_skill) if "needs_skill" in answer.model_fields_set and not small else None,
    )


async def _ask(judge: Judge, request: Request, needs_themes: bool) -> Json:
    nothing = Themes(not_measurable=[], themes=[])

    def parse(reply: Reply) -> Themes:
        try:
            answer = parse_json(reply, Themes)
        except BadReply:
            if needs_themes or reply.stop == "max_tokens":
                raise
            return nothing
        if needs_themes and not answer.themes and not answer.not_measurable:
            raise BadReply("the criteria were not sorted.")
        return answer

    try:
        return (await judge.caller.ask("themes", request, parse)).model_dump(exclude_unset=True)
    except Refusal:
        return nothing.model_dump(exclude_unset=True)


def sorted_suite(suite: Suite, sorting: Sorting, acts: bool) -> tuple[Suite, list[str]]:
    """The suite with its themes and conditions, and the questions that ask for an action where none can be taken."""

    def left_out(item: Item) -> bool:
        return not acts and _unsorted(item) and item.question in sorting.about_actions

    def with_theme(item: Item) -> Item:
        theme = sorting.themes.get(item.question) or "other"
        return item.model_copy(update={"theme": theme}) if _unsorted(item) else item

    def with_condition(item: Item) -> Item:
        """Only its author can exempt an input from a required item."""
        condition = item.applies_if or (None if item.required or item.check else sorting.conditions.get(item.question))
        return item.model_copy(update={"applies_if": condition or None})

    shared = [with_condition(item) for item in suite.items]
    inputs = [
        entry.model_copy(update={"items": [with_theme(item) for item in entry.items if not left_out(item)]})
        for entry in suite.inputs
    ]
    inputs = [entry for entry in inputs if any(item.weight for item in shared + entry.items)]
    if not inputs:
        raise AutoresearchError(
            "Every criterion asks for an action that a run without tools cannot take. "
            "Give --executor agent, or add some about the output itself."
        )
    dropped = [item for entry in suite.inputs for item in entry.items if left_out(item)]
    measurable = Suite(items=shared, inputs=inputs, notes=suite.notes, sources=suite.sources)
    return measurable, list(dict.fromkeys(item.question for item in dropped))


def _unsorted(item: Item) -> bool:
    return item.check is None and item.theme is None
