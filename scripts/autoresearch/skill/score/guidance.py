"""Turn the user's corrections into guidance for the judge, and use it only where it is seen to help."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import chain, zip_longest

from autoresearch.core.events import Json
from autoresearch.core.text import clip, one_line
from autoresearch.judge import Exhibit, Judge
from autoresearch.models.backend import Refusal
from autoresearch.models.caller import together
from autoresearch.skill.score.corrections import Correction, agreement
from autoresearch.skill.score.grading import Grader
from autoresearch.skill.score.store import Memory, key_of
from autoresearch.skill.score.work import work_of
from autoresearch.skill_executor import Output
from autoresearch.stats.intervals import chance_of_wins
from autoresearch.suite.checklist import Item
from autoresearch.suite.suite import Suite

MOST_TESTED = 40  # the latest corrections of an item
MOST_EXAMPLES, MOST_NOTES = 6, 12
FOLDS = 4
LEVEL = 0.15  # three more agreements and no fewer are enough
FEWEST_CONTROLS, MOST_CONTROLS = 3, 6
SAMPLES_SEARCHED = 100


def by_question(corrections: Sequence[Correction], suite: Suite) -> dict[str, list[Correction]]:
    """Under today's wording of their items. Those on no judged item of the suite are left out."""
    if not corrections:
        return {}
    questions = {item.question for item in suite.all_items if item.check is None}
    by_id = {("", item.id): item for item in suite.all_items}
    by_id |= {(entry.text, item.id): item for entry in suite.inputs for item in entry.items}
    found: dict[str, list[Correction]] = {}
    for each in corrections:
        item = by_id.get((each.input, each.item)) or by_id.get(("", each.item))
        question = each.question if each.question in questions else item.question if item else ""
        if question in questions:
            found.setdefault(question, []).append(each)
    return found


def guidance_from(corrections: Sequence[Correction]) -> str:
    """The latest as examples, with passes and failures in turn, and the notes of some more."""
    passes, failures = ([each for each in reversed(corrections) if each.passed == kind] for kind in (True, False))
    mixed = [each for each in chain(*zip_longest(passes, failures)) if each]
    lines = []
    for each in mixed[:MOST_EXAMPLES]:
        lines += [f"Input: {one_line(clip(each.input, 200))}"] if each.input else []
        lines += [f"Output: {one_line(clip(each.output, 700))}"]
        lines += [f"Actions and files: {one_line(clip(each.work, 700))}"] if each.work else []
        lines += [_verdict(each), ""]
    notes = dict.fromkeys(_verdict(each) for each in mixed[MOST_EXAMPLES:] if each.note)
    return "\n".join(lines + list(notes)[:MOST_NOTES]).strip()


def _verdict(correction: Correction) -> str:
    return f"{'Passes' if correction.passed else 'Fails'}. {one_line(clip(correction.note, 400))}".strip()


def guided(judge: Judge, item: Item, guidance: str) -> Judge:
    return replace(
        judge, briefings={**judge.briefings, item.question: replace(judge.briefing(item), guidance=guidance)}
    )


@dataclass(frozen=True)
class GuidanceTest:
    """Does guidance make the judge agree more with the corrections on this item?"""

    judge: Judge
    item: Item
    suite: Suite
    memory: Memory

    async def run(self, corrections: Sequence[Correction]) -> tuple[str, list[Json]]:
        """The guidance to use, if any, and the item's row of agreement. Each quarter is held back in turn."""
        tested = sorted(corrections[-MOST_TESTED:], key=lambda each: each.passed)  # so that each fold has both kinds
        before = await together(self._passes("", self._exhibit(each)) for each in tested)
        rows = agreement(
            each.model_copy(update={"judge": said, "item": self.item.id})
            for each, said in zip(tested, before, strict=True)
        )
        if chance_of_wins(sum(said != each.passed for each, said in zip(tested, before, strict=True)), 0) > LEVEL:
            return "", [row | {"agreed_guided": None, "guided": False} for row in rows]
        folds = [guidance_from([c for n, c in enumerate(tested) if n % FOLDS != fold]) for fold in range(FOLDS)]
        after = await together(self._passes(folds[n % FOLDS], self._exhibit(c)) for n, c in enumerate(tested))
        results = [
            (each.passed, old == each.passed, new == each.passed)
            for each, old, new in zip(tested, before, after, strict=True)
            if old is not None
        ]
        guidance = guidance_from(corrections)
        confused = any(new is None for old, new in zip(before, after, strict=True) if old is not None)
        use = not confused and _agrees_more(results)
        use = use and all(await together(self._can_give(k, guidance, tested) for k in (True, False)))
        facts = {"agreed_guided": sum(new for _, _, new in results), "guided": use}
        return guidance if use else "", [row | facts for row in rows]

    async def _can_give(self, passed: bool, guidance: str, corrections: Sequence[Correction]) -> bool:
        """Corrections that all go one way would favour a judge that always goes that way.

        So it is also shown stored outputs that got the other verdict and were not corrected, and must leave one so.
        """
        if sum(each.passed == passed for each in corrections) > 1:
            return True
        key, corrected = Grader(self.judge, False).key(self.item), {(each.output, each.work) for each in corrections}

        def controls() -> list[Json]:
            samples = self.memory.latest_samples(SAMPLES_SEARCHED)
            same = [each for each in samples if each["verdicts"].get(key, {}).get("passed") == passed]
            outputs = ((each["input"], Output.from_json(each["output"])) for each in same)
            distinct = {(output.answer.strip(), work_of(output)): text for text, output in outputs}
            left_alone = [(text, *shown) for shown, text in distinct.items() if shown not in corrected]
            return [asdict(Exhibit(text, answer, work=work)) for text, answer, work in left_alone[:MOST_CONTROLS]]

        shown = self.memory.recall(key_of("controls", key, passed), controls)
        if len(shown) < FEWEST_CONTROLS:
            return True
        return passed in await together(self._passes(guidance, Exhibit(**each)) for each in shown)

    def _exhibit(self, correction: Correction) -> Exhibit:
        entry = next((entry for entry in self.suite.inputs if entry.text == correction.input), None)
        text = entry.with_files_as_text().text if entry else correction.input
        return Exhibit(text, correction.output, work=correction.work)

    async def _passes(self, guidance: str, exhibit: Exhibit) -> bool | None:
        """None if the judge refuses, or if guidance so confuses it that it gives no verdict."""
        judge = replace(guided(self.judge, self.item, guidance), insists=not guidance)

        async def ask() -> Json:
            verdicts = []
            with suppress(Refusal):
                verdicts = await judge.verdicts("corrections", [self.item], exhibit)
            return {"passed": verdicts[0].passed if verdicts else None}

        return (await self.memory.once(key_of(Grader(judge, False).key(self.item), asdict(exhibit)), ask))["passed"]


def _agrees_more(results: Sequence[tuple[bool, bool, bool]]) -> bool:
    """Each result is a correction's verdict, and whether the judge agreed without guidance and with it.

    Agreement must rise by more than chance, and not by leaning one way: both verdicts must mostly be got right.
    """
    wins, losses = sum(new > old for _, old, new in results), sum(new < old for _, old, new in results)
    kinds = [[new for passed, _, new in results if passed == kind] for kind in (True, False)]
    return chance_of_wins(wins, losses) <= LEVEL and all(2 * sum(kind) >= len(kind) for kind in kinds if len(kind) > 1)
