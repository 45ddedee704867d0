"""The search for a description: one edit at a time, tried first on the requests that still go wrong."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from math import ceil

from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.core.errors import CapTooSmall, RunStopped
from autoresearch.core.events import Progress, SearchEnded
from autoresearch.core.journal import last
from autoresearch.core.patches import Refused
from autoresearch.core.phrases import say
from autoresearch.core.skill_events import Baseline, Estimate, Outputs, SkillRound, TargetCheck
from autoresearch.models.backend import Usage
from autoresearch.mutator import Edit, Tried
from autoresearch.skill.propose.targets import target
from autoresearch.skill.score.sampler import Sample, by_input, by_item, mean_score
from autoresearch.skill.search.confirmation import confirm
from autoresearch.skill.search.rounds import Decision, Trial
from autoresearch.skill.search.testbed import Testbed, Writer
from autoresearch.skill.trigger.describer import Describer
from autoresearch.skill.trigger.description_guards import DescriptionGuards
from autoresearch.skill.trigger.sampling import FIRES, should_trigger
from autoresearch.skill_loader import Version
from autoresearch.stats.intervals import score_interval
from autoresearch.stats.losses import chance_of_losses
from autoresearch.suite.inputs import Input

PATIENCE = 3
"""The search ends when this many steps in a row have kept nothing."""
HARM_LEVEL = 0.25  # two losses and no gain
USEFUL_SAMPLES = 500
"""About what a run takes that keeps a few edits and confirms them."""


def decision(before: Sequence[Sample], after: Sequence[Sample]) -> Decision:
    """`after` may cover only some of the requests. One that the provider refused counts for neither version."""
    old = {sample.input.id: sample.score for sample in before}
    changes = [(new.input, new.score - old[new.input.id]) for new in after if not new.output.refusal]
    effect = {"gain": sum(change for _, change in changes) / len(before)}
    if sum(change for entry, change in changes if not should_trigger(entry)) < 0:
        return Decision("reverted", "fires_wrongly", effect)
    if effect["gain"] <= 0:
        return Decision("reverted", "lower_score" if effect["gain"] else "no_gain", effect)
    return Decision("kept", "higher_score", effect)


@dataclass
class Candidate:
    trial: Trial
    version: Version | None
    """None if the edit was refused."""


@dataclass(frozen=True)
class Parts:
    bed: Testbed
    describer: Describer
    guards: DescriptionGuards
    unseen: Callable[[float], Writer]
    """Writes requests for the confirmation, of which this share should trigger the skill."""
    near_misses: int
    """How many new ones the result must keep away from. A plain gain is confirmed on too few to show a theft."""
    carried: Sequence[Edit]
    """An earlier run's proposal, to be tested further in place of a search."""


class DescriptionSearch:
    def __init__(self, parts: Parts, options: TriggerOptions) -> None:
        self.best = parts.bed.original
        self.near_misses: list[Sample] = []
        """Of the result, on requests that the search did not have."""
        self._parts, self._bed, self._options = parts, parts.bed, options
        self._trials: list[Trial] = []
        self._samples: list[Sample] = []
        """Of the best version."""
        self._first_score = 0.0
        self._steps = self._last_kept = 0
        self._tokens = Usage()

    @property
    def _score(self) -> float:
        return mean_score(self._samples)

    async def baseline(self) -> None:
        bed = self._bed
        self._progress("baseline")
        samples = await self._measure("baseline", self.best, bed.inputs)
        self._samples = [sample for sample in samples if not sample.output.refusal]
        if len({should_trigger(sample.input) for sample in self._samples}) < 2:
            raise RunStopped(say(bed.lang, "trigger_too_few_requests"), "baseline")
        self._first_score = score = self._score
        outputs = [{"id": each.input.id, "input": each.input.text} | each.as_json() for each in self._samples]
        baseline = {"score": score, "items": by_item(self._samples), "inputs": outputs}
        bed.journal.emit(Baseline(baseline=baseline, initial_score=score, final_score=score))
        bed.say("trigger_baseline", right=sum(sample.score == 1 for sample in self._samples), count=len(self._samples))
        self._estimate()
        self._carry()

    def stop_reason(self) -> str | None:
        if self._parts.carried:
            return "carried"
        if self._score >= self._options.target_score - 1e-9:
            return "target"
        if len(self._trials) >= self._options.rounds:
            return "rounds"
        if self._steps - self._last_kept >= PATIENCE:
            return "plateau"
        samples = len(self._samples) + 2 * self._parts.near_misses
        return None if self._bed.budget.affords(samples, self._score - self._first_score) else "cost"

    async def propose(self) -> Candidate | None:
        self._steps += 1
        self._tokens = self._bed.budget.ledger.tokens
        targets = [target(item["id"], 1 - item["score"], self._samples) for item in by_item(self._samples)]
        targets = sorted((each for each in targets if each.failures), key=lambda each: -len(each.failures))
        tried = [Tried(edit, "reverted", "rejected_by_the_user") for edit in self._parts.guards.rejected]
        tried += [Tried(each.edit, each.decision.status, each.decision.reason) for each in self._trials]
        edit = await self._parts.describer.edit(f"propose/{self._steps}", self.best.skill, targets, tried)
        return edit and self._admit(edit)

    async def measure(self, candidate: Candidate | None) -> list[Sample]:
        if not candidate:
            return []
        trial, ledger = candidate.trial, self._bed.budget.ledger
        if candidate.version:
            self._progress("search", [trial.edit.description])
            trial.samples = await self._try(f"round/{trial.number}", candidate.version)
        trial.tokens = Usage(ledger.tokens.input - self._tokens.input, ledger.tokens.output - self._tokens.output)
        return trial.samples

    def decide(self, candidate: Candidate | None, samples: list[Sample]) -> list[SkillRound]:
        if not candidate:
            return []
        return [candidate.trial.event(decision(self._samples, samples) if samples else candidate.trial.decision, False)]

    async def settle(self, candidate: Candidate | None, rounds: Sequence[SkillRound]) -> None:
        if not candidate:
            return
        trial = candidate.trial
        trial.decision = Decision(rounds[0].decision, rounds[0].reason, rounds[0].effect)
        if candidate.version and trial.decision.status == "kept":
            new = {sample.input.id: sample for sample in trial.samples if not sample.output.refusal}
            self._samples = [new.get(sample.input.id, sample) for sample in self._samples]
            self.best, self._last_kept = candidate.version, self._steps
        self._estimate()

    async def confirm(self) -> None:
        bed = self._bed
        for trial in self._trials:
            if trial.decision.status == "on_trial":  # the cap ended the search in the middle of this round
                bed.journal.emit(trial.event(Decision("reverted", "unproven"), False))
        ended = last(bed.journal.events, SearchEnded)
        if ended and ended.stop_reason == "cost" and not any(trial.samples for trial in self._trials):
            raise self._cap_too_small()
        # The user's own requests that must not trigger it would swamp the confirmation, if there are many.
        should, should_not = ([e for e in bed.held_back if should_trigger(e) == label] for label in (True, False))
        if self.best != bed.original:
            self._progress("confirmation")
            if not self._parts.carried and (reason := await self._harm(should_not[len(should) :])):
                self._revert_all(reason)
        if kept := [trial.edit for trial in self._trials if trial.decision.status == "kept"]:
            # Requests on which the edits cannot gain are there to show harm, and a third is enough for that.
            share = 2 / 3 if all(edit.target_item == FIRES for edit in kept) else 1 / 2
            bed = replace(bed, held_back=should + should_not[: len(should)], writer=self._parts.unseen(share))
            bed.journal.emit(await confirm(bed, self.best, kept, self._score - self._first_score))
        bed.journal.emit(Outputs(outputs=bed.sampler.outputs, cut_off=0))

    def _cap_too_small(self) -> CapTooSmall:
        bed, ledger = self._bed, self._bed.budget.ledger
        if self._options.max_calls and ledger.budget_used > ledger.bill_replayed:
            calls = max(USEFUL_SAMPLES, 2 * self._options.max_calls)
            return CapTooSmall(say(bed.lang, "run_calls_too_few", calls=calls), calls=True)
        needed = max(USEFUL_SAMPLES * bed.sampler.sample_cost, 1.5 * bed.budget.cap)
        return CapTooSmall(say(bed.lang, "run_cap_too_small", dollars=ceil(needed * 10) / 10))

    async def _harm(self, own: list[Input]) -> str | None:
        """The reason to give up the result, if it fires on new near misses more than the original does."""
        bed, count = self._bed, self._parts.near_misses
        inputs = own[:count] + await self._parts.unseen(0).unseen("near-misses", [], [], count - len(own))
        after = [
            each for each in await self._measure("near-misses/after", self.best, inputs) if not each.output.refusal
        ]
        self.near_misses = after
        if not after:
            return "unproven"
        if all(sample.score for sample in after):
            return None
        before = await self._measure("near-misses/before", bed.original, [sample.input for sample in after])
        changes = [new.score - old.score for old, new in zip(before, after, strict=True) if not old.output.refusal]
        return "fires_wrongly" if chance_of_losses(changes) <= HARM_LEVEL else None

    def _revert_all(self, reason: str) -> None:
        self.best = self._bed.original
        for trial in self._trials:
            if trial.decision.status == "kept":
                trial.decision = Decision("reverted", reason, trial.decision.effect)
                self._bed.journal.emit(trial.event(trial.decision, False))

    def _admit(self, edit: Edit) -> Candidate:
        trial, version = Trial(len(self._trials) + 1, edit, None, self._score), None
        try:
            version = self._parts.guards.changed(self.best, edit, [each.edit for each in self._trials])
        except Refused as refusal:
            trial.decision = Decision("reverted", f"refused_{refusal}")
        self._trials.append(trial)
        return Candidate(trial, version)

    def _carry(self) -> None:
        if self._parts.carried:
            self._bed.say("run_carried")
        for candidate in map(self._admit, self._parts.carried):
            if candidate.version:
                self.best, candidate.trial.decision = candidate.version, Decision("kept", "carried")
            self._bed.journal.emit(candidate.trial.event(candidate.trial.decision, True))

    async def _try(self, place: str, version: Version) -> list[Sample]:
        """An edit that mends no mistake is measured no further. A new wrong trigger gets a second call to show luck."""
        wrong, right = ([each.input for each in self._samples if each.score == score] for score in (0, 1))
        mended = await self._measure(f"{place}/wrong", version, wrong)
        if not any(sample.score for sample in mended):
            return mended
        rest = await self._measure(f"{place}/right", version, right)
        doubted = [sample.input for sample in rest if not sample.score and not should_trigger(sample.input)]
        again = await self._measure(f"{place}/again", version, doubted) if len(doubted) == 1 else []
        return list({sample.input.id: sample for sample in mended + rest + again}.values())

    async def _measure(self, place: str, version: Version, inputs: Sequence[Input]) -> list[Sample]:
        return await self._bed.sampler.measure(place, [(version, entry) for entry in inputs])

    def _progress(self, phase: str, on_trial: Sequence[str] = ()) -> None:
        best = self._score if self._last_kept else None
        self._bed.journal.emit(Progress(phase=phase, round_num=len(self._trials), best=best, on_trial=list(on_trial)))

    def _estimate(self) -> None:
        journal, score = self._bed.journal, self._score
        low, high = score_interval([sample.score for sample in self._samples])
        journal.emit(Estimate(round_num=len(self._trials), score=score, low=low, high=high))
        if self._trials:
            held = score >= self._options.target_score - 1e-9
            journal.emit(TargetCheck(score=score, held=held, in_a_row=int(held), inputs=by_input(self._samples)))
