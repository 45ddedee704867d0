"""Leave out the items that an agent would pass or fail whatever it did, because it lacks the tool for them."""

import re
from collections.abc import Collection

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.templating import render
from autoresearch.judge import Judge
from autoresearch.models.backend import Refusal, Request
from autoresearch.models.replies import parse_json, schema_of
from autoresearch.skill.execute.needs import lacks_tool
from autoresearch.skill.score.store import Memory, key_of
from autoresearch.skill.score.themes import Themes
from autoresearch.suite.checklist import Item
from autoresearch.suite.suite import Suite

ABOUT_COMMANDS = re.compile(
    r"(?i)\b(?:runs|ran|executes|invokes|(?:it|never|not|avoids?|without) (?:run|running|execut\w+|invok\w+))\b"
    r"|실행[하한했]"
)
"""Stands in for a model that is too small to ask, or refuses."""


async def measurable(suite: Suite, tools: Collection[str], judge: Judge, memory: Memory) -> tuple[Suite, list[str]]:
    """The rest of the suite, and the questions left out."""
    judged = list(dict.fromkeys(item.question for item in suite.all_items if item.check is None))
    about_commands = await _about_commands(judged, judge, memory) if judged and "Bash" not in tools else []

    def is_kept(item: Item) -> bool:
        return not lacks_tool(item, tools) if item.check else item.question not in about_commands

    shared = list(filter(is_kept, suite.items))
    inputs = [entry.model_copy(update={"items": list(filter(is_kept, entry.items))}) for entry in suite.inputs]
    inputs = [entry for entry in inputs if any(item.weight for item in shared + entry.items)]
    if not inputs:
        raise AutoresearchError(
            f"Every item is about a tool that the agent lacks. It has only {', '.join(tools)}. Add other items."
        )
    rest = Suite(items=shared, inputs=inputs, notes=suite.notes, sources=suite.sources)
    return rest, list(dict.fromkeys(item.question for item in suite.all_items if not is_kept(item)))


async def _about_commands(questions: list[str], judge: Judge, memory: Memory) -> list[str]:
    by_words = list(filter(ABOUT_COMMANDS.search, questions))
    if judge.caller.backend(judge.model).small:
        return by_words
    prompt = render("skill/score/measurable.j2", criteria=questions)
    request = Request("sort", judge.model, (), prompt, 3000 + 10 * len(questions), schema_of(Themes))

    async def ask() -> list[str]:
        try:
            answer = await judge.caller.ask("commands", request, lambda reply: parse_json(reply, Themes))
        except Refusal:
            return by_words
        return [question for number, question in enumerate(questions, 1) if number in answer.not_measurable]

    return await memory.once(key_of("commands", judge.caller.identity(judge.model), prompt), ask)
