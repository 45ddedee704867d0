"""Settle how a suite is scored, from its questions, its inputs, the original skill and the user's corrections."""

from dataclasses import dataclass, replace

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.phrases import say
from autoresearch.judge import Briefing, Judge
from autoresearch.models.caller import together
from autoresearch.skill.execute.toolbox import tool_names
from autoresearch.skill.score import corrections
from autoresearch.skill.score.applicability import Applicability
from autoresearch.skill.score.grading import Grader
from autoresearch.skill.score.guidance import GuidanceTest, by_question, guided
from autoresearch.skill.score.measurable import measurable
from autoresearch.skill.score.passages import passages_for
from autoresearch.skill.score.store import Memory
from autoresearch.skill.score.themes import Sorting, sort_questions, sorted_suite
from autoresearch.skill_executor import Executor
from autoresearch.skill_loader import Version
from autoresearch.suite.suite import Suite


@dataclass(frozen=True)
class SamplerSetup:
    """What a sampler needs in order to prepare, and to name and store its samples."""

    original: Version
    memory: Memory
    model: str
    """The one that runs the skill."""
    seed: int | None
    lang: str


@dataclass(frozen=True)
class Preparation:
    suite: Suite
    grader: Grader
    not_measurable: list[str]
    unchecked: list[str]
    """The required items among those."""
    notes: list[str]
    agreement: list[Json]


async def prepare(
    setup: SamplerSetup, given: Suite, judge: Judge, executor: Executor, applicability: Applicability
) -> Preparation:
    memory, folder = setup.memory, setup.original.skill.folder
    saved = memory.recall("corrections", lambda: [each.model_dump() for each in corrections.load(folder)])
    tools = tool_names(executor.runs_commands, judge.caller.backend(setup.model).small)
    suite, not_measurable = await measurable(given, tools, judge, memory) if executor.acts else (given, [])
    sorting = await sort_questions(judge, suite, memory)
    suite, needing_actions = sorted_suite(suite, sorting, executor.acts)
    not_measurable += needing_actions
    unchecked = sorted({name for _, name in _required(given) - _required(suite)})
    notes = _left_out(setup.lang, "score_nothing_measurable", given, suite)
    suite, exemptions = await _applicable(setup.lang, suite, applicability)
    judge = await _briefed(judge, setup, suite, sorting)

    corrected = by_question([corrections.Correction(**each) for each in saved], suite)
    if unused := len(saved) - sum(map(len, corrected.values())):
        notes.append(say(setup.lang, "score_corrections_unused", count=unused))
    first_items = {item.question: item for item in reversed(suite.all_items)}
    items = [first_items[question] for question in corrected]
    tests = await together(GuidanceTest(judge, item, suite, memory).run(corrected[item.question]) for item in items)
    for item, (guidance, _) in zip(items, tests, strict=True):
        judge = guided(judge, item, guidance)
    agreement = [row for _, rows in tests for row in rows]
    grader = Grader(judge, executor.acts, corrected)
    return Preparation(suite, grader, not_measurable, unchecked, notes + exemptions, agreement)


def _required(suite: Suite) -> set[tuple[str, str]]:
    """The ids of each input and of its required items."""
    return {(entry.id, item.id) for entry in suite.inputs for item in suite.items_of(entry) if item.required}


async def _applicable(lang: str, suite: Suite, applicability: Applicability) -> tuple[Suite, list[str]]:
    """The suite without the inputs to which no item applies, and lines that say where items do not."""
    await applicability.decide((entry, suite.items_of(entry)) for entry in suite.inputs)
    applying = {entry.id: applicability.applying(entry, suite.items_of(entry)) for entry in suite.inputs}
    notes = [
        say(lang, "score_not_applicable", item=item.id, condition=item.applies_if, count=count, inputs=len(applying))
        for item in suite.items
        if item.applies_if and (count := sum(item not in items for items in applying.values()))
    ]
    inputs = [entry for entry in suite.inputs if any(item.weight for item in applying[entry.id])]
    if not inputs:
        raise AutoresearchError(
            "No item applies to any input. Add inputs to which they apply, or give an item `applies_if: always`."
        )
    rest = Suite(items=suite.items, inputs=inputs, notes=suite.notes, sources=suite.sources)
    return rest, notes + _left_out(lang, "score_nothing_applies", suite, rest)


async def _briefed(judge: Judge, setup: SamplerSetup, suite: Suite, sorting: Sorting) -> Judge:
    items = [item for item in suite.all_items if item.check is None]
    questions = list(dict.fromkeys(item.question for item in items if sorting.shows_skill(item)))
    # A model that did not say which questions need the skill is not asked for their passages either.
    passages = await passages_for(judge, setup.original, questions, setup.memory, sorting.needs_skill is not None)
    briefings, themes = {}, {}
    for item in items:
        briefing = Briefing(passages.get(item.question, ()), about_actions=item.question in sorting.about_actions)
        briefings[item.question] = briefing
        if item.theme and briefing != Briefing():
            themes.setdefault(item.theme, briefing)
    return replace(judge, briefings=themes | briefings)


def _left_out(lang: str, key: str, before: Suite, after: Suite) -> list[str]:
    kept = {entry.id for entry in after.inputs}
    dropped = [entry.id for entry in before.inputs if entry.id not in kept]
    return [say(lang, key, inputs=", ".join(dropped))] if dropped else []
