"""Turn the search's own samples into what the mutator is shown. So it never sees a held-back input."""

from collections.abc import Collection
from dataclasses import dataclass

from autoresearch.core.text import one_line, plain
from autoresearch.models.caller import Caller, together
from autoresearch.mutator import Brief, Edit, Tried, ask_for_edits
from autoresearch.skill.propose import one_rule
from autoresearch.skill.propose.targets import Target, examples
from autoresearch.skill_loader import Version
from autoresearch.suite.checklist import Item

SPLIT_FROM = 4


@dataclass(frozen=True)
class Proposer:
    caller: Caller
    model: str
    items: list[Item]
    lang: str

    async def edits(
        self, place: str, version: Version, targets: list[Target], tried: list[Tried], showable: Collection[str] = ()
    ) -> list[Edit]:
        """At most one edit for each target. `showable` has the ids of the inputs to take examples from."""
        body = plain(version.skill.body).strip()
        if self.caller.backend(self.model).small:
            return await one_rule.propose(self.caller, self.model, place, body, targets, tried)
        asked = [(each.id, each.fail_rate, self._feedback(each)) for each in targets]
        shown = [(sample.input.text, sample.output.answer) for sample in examples(targets, showable)]
        return await ask_for_edits(
            self.caller, self.model, place, Brief(body, self.items, asked, shown, tried, self.lang)
        )

    async def edits_apart(
        self, place: str, version: Version, targets: list[Target], tried: list[Tried], showable: Collection[str]
    ) -> list[Edit]:
        """The same in half the time, if there are many targets: two calls at once write half of the edits each."""
        count = 2 if len(targets) >= SPLIT_FROM else 1
        halves = (self.edits(f"{place}/{n}", version, targets[n::count], tried, showable) for n in range(count))
        return [edit for edits in await together(halves) for edit in edits]

    def _feedback(self, target: Target) -> list[str]:
        verdicts = [verdict for _, verdict in target.failures]
        return [
            ("" if each.item in self.items else f"{one_line(each.item.question)} → ") + one_line(each.feedback)[:300]
            for each in verdicts[: 3 if verdicts and verdicts[0].item.theme else 2]
        ]
