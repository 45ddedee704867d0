"""Find the passages of the original skill that the judge needs for a question that refers to it."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

from autoresearch.core.events import Json
from autoresearch.core.templating import render
from autoresearch.core.text import clip, plain
from autoresearch.judge import Judge
from autoresearch.models.backend import Refusal, Request
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from autoresearch.skill.score.store import Memory, key_of
from autoresearch.skill.score.work import PROSE
from autoresearch.skill_loader import MAIN, Version

# In characters.
SHORT_SKILL = 4_000  # shown whole, since choosing would cost more than it saves
LONGEST_SECTION = 2_500
MOST_FOR_A_QUESTION = 10_000
LONGEST_FILE = 40_000
PREVIEW = 160
MOST_SECTIONS = 600


class Choice(ReplyModel):
    question: int
    sections: list[int]


class Choices(ReplyModel):
    passages: list[Choice]


async def passages_for(
    judge: Judge, original: Version, questions: Sequence[str], memory: Memory, choose: bool
) -> dict[str, tuple[str, ...]]:
    """By question. With `choose`, the model picks sections of a long skill. Where none is picked, SKILL.md serves."""
    if not questions:
        return {}
    texts = {MAIN: plain(original.skill.body).strip()} | {
        name: plain(file.content.decode(errors="replace")).strip()
        for name, file in original.files.items()
        if name.endswith(PROSE)
    }
    if sum(map(len, texts.values())) <= SHORT_SKILL:
        return dict.fromkeys(questions, tuple(f"({name})\n{text}" for name, text in texts.items()))
    small = judge.caller.backend(judge.model).small
    chosen = await _choose(judge, texts, questions, memory) if choose and not small else {}

    def whole(question: str) -> tuple[str, ...]:
        names = [name for name in texts if name == MAIN or name.rpartition("/")[2] in question]
        return tuple(f"({name})\n{clip(texts[name], SHORT_SKILL if small else LONGEST_FILE)}" for name in names)

    return {question: chosen.get(question) or whole(question) for question in questions}


async def _choose(
    judge: Judge, texts: dict[str, str], questions: Sequence[str], memory: Memory
) -> dict[str, tuple[str, ...]]:
    sections = [f"({name})\n{section}" for name, text in texts.items() for section in _sections(text)][:MOST_SECTIONS]
    prompt = render("skill/score/passages.j2", questions=questions, sections=sections, preview=PREVIEW)
    request = Request("sort", judge.model, (), prompt, 2000 + 40 * len(questions), schema_of(Choices))

    async def ask() -> Json:
        try:
            return (await judge.caller.ask("passages", request, lambda reply: parse_json(reply, Choices))).model_dump()
        except Refusal:
            return {"passages": []}

    answer = Choices.model_validate(await memory.once(key_of(judge.caller.identity(judge.model), prompt), ask))
    chosen = {}
    for choice in (each for each in answer.passages if 0 < each.question <= len(questions)):
        picked = [sections[number - 1] for number in choice.sections if 0 < number <= len(sections)]
        sizes = zip(picked, accumulate(map(len, picked)), strict=True)
        chosen[questions[choice.question - 1]] = tuple(text for text, size in sizes if size <= MOST_FOR_A_QUESTION)
    return chosen


def _sections(text: str) -> Iterator[str]:
    """A heading starts a section, unless it is in a code block or follows another. A long one goes on in the next."""
    section, heading, in_code, has_text = "", "", False, False
    for line in text.splitlines(keepends=True):
        in_code ^= line.lstrip().startswith("```")
        is_heading = not in_code and bool(re.match(r"#{1,6} ", line))
        if has_text and (is_heading or len(section + line) > LONGEST_SECTION):
            yield section.strip()
            section, has_text = "" if is_heading else heading, False
        heading = line if is_heading else heading
        has_text |= bool(line.strip()) and not is_heading
        section += clip(line, LONGEST_SECTION)
    if section.strip():
        yield section.strip()
