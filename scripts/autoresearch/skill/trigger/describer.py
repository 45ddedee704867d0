"""Ask for one edit to a description. It is shown the search's own mistakes, so never a held-back request."""

from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.core.templating import render
from autoresearch.core.text import clip, language_of, one_line, plain
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import one_text, parse_json, schema_of, text_of
from autoresearch.mutator import Edit, Edits, Tried
from autoresearch.skill import description
from autoresearch.skill.propose.targets import Target
from autoresearch.skill.trigger.listing import WORD, Entry
from autoresearch.skill.trigger.request_writer import BODY_CHARACTERS, lines_about, small_system
from autoresearch.skill.trigger.sampling import FIRES
from autoresearch.skill_loader import Skill

MAX_TOKENS = 2000
MISTAKES_SHOWN = 5
SMALL_DRAFTS, SMALL_TOKENS, SMALL_EXAMPLES = 4, 60, 3


@dataclass(frozen=True)
class Describer:
    caller: Caller
    model: str
    name: str
    neighbours: Sequence[Entry]
    limit: int
    lang: str

    async def edit(self, place: str, skill: Skill, targets: Sequence[Target], tried: Sequence[Tried]) -> Edit | None:
        """`targets` have the worst first."""
        ask = self._one_sentence if self.caller.backend(self.model).small else self._any_edit
        return await ask(place, skill, targets, tried)

    async def _any_edit(
        self, place: str, skill: Skill, targets: Sequence[Target], tried: Sequence[Tried]
    ) -> Edit | None:
        about = {"name": self.name, "neighbours": lines_about(self.neighbours), "lang": self.lang}
        system = render("skill/trigger/describer_system.j2", body=clip(plain(skill.body), BODY_CHARACTERS), **about)
        shown = [(target.id, target.fail_rate, _mistakes(target)) for target in targets]
        text = description.read(skill.head)
        prompt = render("skill/trigger/describer.j2", description=text, limit=self.limit, tried=tried, targets=shown)
        request = Request("mutate", self.model, (system,), prompt, MAX_TOKENS, schema_of(Edits), cached=1)
        reply = await self.caller.ask(place, request, lambda reply: parse_json(reply, Edits))
        for edit in reply.edits:
            item = next((target.id for target in targets if target.id == edit.target_item), targets[0].id)
            return edit.model_copy(update={"file": description.FILE, "target_item": item})
        return None

    async def _one_sentence(
        self, place: str, skill: Skill, targets: Sequence[Target], tried: Sequence[Tried]
    ) -> Edit | None:
        """A small model can add a sentence: by turns on what the skill does and when to use it, or on when not to."""
        target, lang = targets[0], language_of(description.read(skill.head) or skill.body)
        widens, turn = target.id == FIRES, sum(each.edit.target_item == target.id for each in tried)
        mistakes = [sample.input.text for sample, _ in target.failures]
        examples = [] if widens and turn % 2 == 0 else mistakes[:SMALL_EXAMPLES]
        opening = "Not for " if not widens else "Use when " if examples else "Use it to "
        schema = one_text("sentence", opening * (lang == "en") + r'[^\n".<>]{15,}\.')
        system = small_system(skill.body)
        prompt = render("skill/trigger/small_sentence.j2", examples=examples, widens=widens, lang=lang)
        request = Request("mutate", self.model, (system,), prompt, SMALL_TOKENS * (1 if lang == "en" else 2), schema)
        drafts = await together(self.caller.ask(f"{place}/{n}", request, text_of) for n in range(SMALL_DRAFTS))
        # The draft that brings the most words of the skill and of the mistakes to the description.
        wanted = _words(system, *mistakes) - _words(description.read(skill.head))
        text = one_line(max(drafts, key=lambda draft: len(_words(draft) & wanted)))
        about = {"target_item": target.id, "mutation_type": "add_constraint", "file": description.FILE}
        return Edit(description=text, old_text="", new_text=text, **about) if text else None


def _mistakes(target: Target) -> list[str]:
    failed = (sample for sample, _ in target.failures[:MISTAKES_SHOWN])
    return [f"{one_line(clip(sample.input.text, 400))} → {sample.output.answer}" for sample in failed]


def _words(*texts: str) -> set[str]:
    return set(WORD.findall(" ".join(texts).casefold()))
