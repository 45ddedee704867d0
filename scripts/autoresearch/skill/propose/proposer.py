"""Turn the search's own samples into what the mutator is shown. So it never sees a held-back input."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, zip_longest

from autoresearch.core.text import one_line, plain
from autoresearch.models.backend import Refusal
from autoresearch.models.caller import Caller, together
from autoresearch.mutator import Brief, Edit, Example, Need, Tried, ask_for_edits
from autoresearch.skill.propose import one_rule
from autoresearch.skill.propose.excerpts import excerpt, told
from autoresearch.skill.propose.targets import Target, examples
from autoresearch.skill.score.sampler import Sample
from autoresearch.skill_executor import read_reference
from autoresearch.skill_loader import Version
from autoresearch.suite.checklist import Item
from autoresearch.suite.inputs import Input

SPLIT_FROM = 4
INPUT_CHARACTERS, OUTPUT_CHARACTERS = 2000, 10_000
REFERENCE_CHARACTERS, EDITABLE_CHARACTERS = 12_000, 60_000
"""Of all the files of each kind together."""
MOST_FILES, MOST_CRITERIA = 12, 50


@dataclass(frozen=True)
class Proposer:
    caller: Caller
    model: str
    items: list[Item]
    inputs: Sequence[Input]
    lang: str
    editable: Sequence[str] = ()
    """Files besides SKILL.md."""

    async def edits(
        self, place: str, version: Version, targets: list[Target], tried: list[Tried], showable: Collection[str] = ()
    ) -> list[Edit]:
        """At most one edit for each target. `showable` has the ids of the inputs to take examples from."""
        body = plain(version.skill.body).strip()
        if self.caller.backend(self.model).small:
            return await one_rule.propose(self.caller, self.model, place, body, targets, tried)
        brief = Brief(
            body=body,
            files=self._files(version),
            editable=self.editable,
            items=self.items,
            criteria=self._criteria(),
            needs=[Need(each.id, each.fail_rate, self._feedback(each)) for each in targets],
            examples=[_example(sample) for sample in examples(targets, showable)],
            tried=tried,
            lang=self.lang,
        )
        with suppress(Refusal):
            return await ask_for_edits(self.caller, self.model, place, brief)
        return []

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

    def _criteria(self) -> dict[str, list[str]]:
        """The inputs' own criteria by theme. Of too many, each theme has its share."""
        themes: dict[str, dict[str, Item]] = {}
        for item in (item for entry in self.inputs for item in entry.items):
            themes.setdefault(item.group, {})[item.question] = item
        in_turn = filter(None, chain.from_iterable(zip_longest(*(each.values() for each in themes.values()))))
        shown: dict[str, list[str]] = {}
        for item in list(in_turn)[:MOST_CRITERIA]:
            shown.setdefault(item.group, []).append(one_line(item.question)[:200])
        return shown

    def _files(self, version: Version) -> dict[str, str]:
        """Those that may be edited, and those that SKILL.md names. The same in every call, so that it caches."""
        about = " ".join([*(item.question for item in self.items), *chain(*self._criteria().values())])
        named = [name for name in version.files if name in plain(version.skill.body) and name not in self.editable]
        shown = {}
        for names, room in ((self.editable, EDITABLE_CHARACTERS), (named[:MOST_FILES], REFERENCE_CHARACTERS)):
            for left, name in zip(
                range(len(names), 0, -1), sorted(names, key=lambda n: len(version.files[n].content)), strict=True
            ):
                with suppress(LookupError):
                    shown[name] = excerpt(read_reference(version, name), about, room // left)
                    room -= len(shown[name])
        return shown


def _example(sample: Sample) -> Example:
    about = " ".join(["FAILED", *(f"{v.item.question} {v.feedback}" for v in sample.verdicts if not v.passed)])
    text = sample.input.with_files_as_text().text
    return Example(excerpt(text, about, INPUT_CHARACTERS), excerpt(told(sample.output), about, OUTPUT_CHARACTERS))
