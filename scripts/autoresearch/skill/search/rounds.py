"""A run's rounds: each edit that the mutator gave, with its decision and its share of the tokens."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from autoresearch.core.events import Json
from autoresearch.core.patches import Patch, Refused
from autoresearch.core.skill_events import SkillRound
from autoresearch.models.backend import Usage
from autoresearch.mutator import Edit, Tried
from autoresearch.skill.guards import Guards
from autoresearch.skill.propose.proposer import Proposer
from autoresearch.skill.propose.targets import Target
from autoresearch.skill.score.sampler import Sample, by_input, by_item, mean_score
from autoresearch.skill_loader import Version

USELESS_REPLIES = 4


class Decision(NamedTuple):
    status: str = "on_trial"
    reason: str = "on_trial"
    effect: Json | None = None
    """The edit's `gain`. The pooled search adds an interval, and the `chance` that the gain is above 0."""


@dataclass(eq=False)
class Trial:
    """One edit and the evidence on it. A refused edit has no patch."""

    number: int
    edit: Edit
    patch: Patch | None
    score_before: float
    decision: Decision = Decision()
    samples: list[Sample] = field(default_factory=list)
    tokens: Usage = Usage()

    def event(self, decision: Decision, estimated: bool) -> SkillRound:
        gain = decision.effect["gain"] if decision.effect else 0
        return SkillRound(
            round_num=self.number,
            mutation_description=self.edit.description,
            **self.edit.model_dump(exclude={"description"}),
            score_before=self.score_before,
            score_after=min(1.0, max(0.0, self.score_before + gain)),
            estimated=estimated,
            decision=decision.status,
            reason=decision.reason,
            effect=decision.effect,
            items=by_item(self.samples),
            inputs=by_input(self.samples),
            mean_score=mean_score(self.samples) if self.samples else None,
            input_tokens=self.tokens.input,
            output_tokens=self.tokens.output,
        )


class Rounds(list[Trial]):
    def __init__(self, proposer: Proposer, guards: Guards) -> None:
        self.guards = guards
        self.last_cost = 0.0
        """Of asking the mutator."""
        self._proposer = proposer
        self._ledger = proposer.caller.ledger
        self._useless_replies = 0
        self._tokens_shared = Usage()

    @property
    def out_of_ideas(self) -> bool:
        return self._useless_replies >= USELESS_REPLIES

    async def ask(
        self, place: str, version: Version, score: float, targets: list[Target], showable: Collection[str] = ()
    ) -> list[Trial]:
        """Ask for edits to `version`, which has this score. One that a guard refuses is reverted at once."""
        tried = [Tried(edit, "reverted", "rejected_by_the_user") for edit in self.guards.rejected]
        tried += [Tried(each.edit, each.decision.status, each.decision.reason) for each in self]
        before, start = self._ledger.budget_used, len(self)
        edits = await self._proposer.edits_apart(place, version, targets, tried, showable)
        self.last_cost = self._ledger.budget_used - before
        for edit in edits:
            trial = Trial(len(self) + 1, edit, None, score)
            try:
                trial.patch = self.guards.admit(version, edit, [other.edit for other in self if other.patch])
            except Refused as refusal:
                trial.decision = Decision("reverted", f"refused_{refusal}")
            self.append(trial)
        self._useless_replies = 0 if any(each.patch for each in self[start:]) else self._useless_replies + 1
        return self[start:]

    def share_tokens(self, trials: Sequence[Trial]) -> None:
        """Put the tokens used since the last call down to these rounds, equally."""
        now, then = self._ledger.tokens, self._tokens_shared
        for each in trials:
            read, written = (now.input - then.input) // len(trials), (now.output - then.output) // len(trials)
            each.tokens = Usage(each.tokens.input + read, each.tokens.output + written)
        self._tokens_shared = now

    def settle(self, events: Sequence[SkillRound]) -> None:
        for event in events:
            self[event.round_num - 1].decision = Decision(event.decision, event.reason, event.effect)
