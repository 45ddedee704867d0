"""Sort the inputs' own criteria into themes. Taken one by one, none is seen often enough to learn from."""

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.models.backend import BadReply, Reply, Request
from autoresearch.models.caller import Caller
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.suite.checklist import Item
from autoresearch.suite.suite import Suite


class Theme(ReplyModel):
    name: str
    criteria: list[int]


class Themes(ReplyModel):
    not_measurable: list[int]
    themes: list[Theme]


async def sort_criteria(caller: Caller, model: str, suite: Suite) -> tuple[Suite, list[str]]:
    """The suite with a theme on each judged item of an input, and the criteria left out as not measurable.

    Those ask for an action that the executor cannot take. An output could pass them only by pretending.
    """

    def unsorted(item: Item) -> bool:
        return item.check is None and item.theme is None

    criteria = list(dict.fromkeys(i.question for entry in suite.inputs for i in entry.items if unsorted(i)))
    if not criteria:
        return suite, []

    def parse(reply: Reply) -> Themes:
        answer = parse_json(reply, Themes)
        if not answer.themes and not answer.not_measurable:
            raise BadReply("the criteria were not sorted.")
        return answer

    prompt = render("skill/score/themes.j2", criteria=criteria)
    request = Request("sort", model, (), prompt, 3000 + 10 * len(criteria), schema_of(Themes))
    answer = await caller.ask("themes", request, parse)
    numbered = dict(enumerate(criteria, 1))
    left_out = [numbered[number] for number in sorted(numbered.keys() & answer.not_measurable)]
    themes = {numbered.get(number): one_line(theme.name) for theme in answer.themes for number in theme.criteria}

    inputs = []
    for entry in suite.inputs:
        items = [
            item.model_copy(update={"theme": themes.get(item.question) or "other"}) if unsorted(item) else item
            for item in entry.items
            if not (unsorted(item) and item.question in left_out)
        ]
        if any(item.weight for item in suite.items + items):
            inputs.append(entry.model_copy(update={"items": items}))
    if not inputs:
        raise AutoresearchError(
            "Every criterion asks for an action that a run without tools cannot take. Add some about the output itself."
        )
    return Suite(items=suite.items, inputs=inputs, notes=suite.notes), left_out
