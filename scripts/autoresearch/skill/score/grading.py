"""Give an output its verdicts: from checks, the user's corrections, stored verdicts and, for the rest, the judge."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, replace

from autoresearch.core.events import Json
from autoresearch.core.templating import render
from autoresearch.judge import Exhibit, Judge, Verdict
from autoresearch.models.backend import Refusal
from autoresearch.skill.score.checking import NO_ANSWER, checked, is_blank
from autoresearch.skill.score.corrections import Correction
from autoresearch.skill.score.store import key_of
from autoresearch.skill.score.work import work_of
from autoresearch.skill_executor import Output
from autoresearch.suite.checklist import Item
from autoresearch.suite.inputs import Input


def exhibit_of(entry: Input, output: Output, acts: bool, withheld: Collection[str]) -> Exhibit:
    """Without real tools (`acts`), a model can only have read files of the skill. Then only their names are shown."""
    if acts:
        work = work_of(output, withheld) or "There were no actions and no files."
    else:
        reads = tuple(replace(step, text="") for step in output.transcript if step.kind == "tool")
        work = work_of(Output("", transcript=reads))
    return Exhibit(entry.with_files_as_text().text, output.answer, output.cut_off, work)


class Grader:
    def __init__(self, judge: Judge, acts: bool, corrections: Mapping[str, Sequence[Correction]] | None = None) -> None:
        """`corrections` are by question."""
        self.judge = judge
        self._acts = acts
        self._corrections = corrections or {}
        self._keys: dict[str, str] = {}

    def key(self, item: Item) -> str:
        """Names all that decides the judge's verdict on this item, besides the output."""
        if item.question not in self._keys:
            system = render("judge_system.j2", passages=[], guidance={}, actions=True)
            judge = self.judge.caller.identity(self.judge.model)
            self._keys[item.question] = key_of(judge, system, item.question, astuple(self.judge.briefing(item)))
        return self._keys[item.question]

    def settled(self, item: Item, sample_id: str, entry: Input, output: Output) -> Verdict | None:
        """The verdict, unless it takes the judge."""
        if output.refusal:
            return Verdict(item, False, f"The model refused: {output.refusal}", "empty")
        if is_blank(output.answer) and not self._has_work_for(item, output):
            return Verdict(item, False, NO_ANSWER, "empty")
        if item.check is not None:
            return checked(item, output)
        for each in reversed(self._corrections.get(item.question, ())):
            if each.is_on(entry.text, output.answer, sample_id):
                return Verdict(item, each.passed, each.note, "user")
        return None

    async def judged(self, place: str, items: Sequence[Item], exhibit: Exhibit, known: Json) -> list[Verdict] | str:
        """The judge's verdicts, or its reason for refusing. It is asked only what `known` lacks, which gains that."""
        if missing := [item for item in items if self.key(item) not in known]:
            try:
                verdicts = await self.judge.verdicts(place, missing, exhibit)
                known |= {self.key(each.item): {"passed": each.passed, "feedback": each.feedback} for each in verdicts}
            except Refusal as error:
                known |= {self.key(item): {"refusal": error.refusal} for item in missing}
        answers = [known[self.key(item)] for item in items]
        refusal = next((answer["refusal"] for answer in answers if "refusal" in answer), None)
        return refusal or [Verdict(item, **answer) for item, answer in zip(items, answers, strict=True)]

    def _has_work_for(self, item: Item, output: Output) -> bool:
        """Whether an agent that gave no answer did something that this item may be about."""
        made = any(file.made and file.size for file in output.files.values())
        acted = any(step.kind == "tool" and step.tool != "!" for step in output.transcript)
        return self._acts and (made or (acted and (item.check is not None or self.judge.briefing(item).about_actions)))
