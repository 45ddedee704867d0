"""Run the original and the result once each on inputs that the mutator never saw, and say whether it is a gain."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from autoresearch.core.errors import BudgetExhausted
from autoresearch.core.events import Json
from autoresearch.core.journal import last
from autoresearch.core.phrases import say
from autoresearch.core.review_events import HARMFUL
from autoresearch.core.skill_events import Confirmation, Prepared
from autoresearch.core.text import one_line, printable
from autoresearch.mutator import Edit
from autoresearch.skill.execute.missing import missing_in, packages_missed, scripts_given_up
from autoresearch.skill.score.blind import become_alike
from autoresearch.skill.search.answer_reading import doubts_about_gain
from autoresearch.skill.search.evidence import Evidence, Scores, evidence_on, fingerprint, proposal_of
from autoresearch.skill.search.known_answers import KnownAnswers
from autoresearch.skill.search.pairs import (
    Pair,
    as_read,
    counted,
    figures,
    refusals,
    required_failures,
    score_of,
    unanswered,
)
from autoresearch.skill.search.testbed import Testbed
from autoresearch.skill_executor import Output
from autoresearch.skill_loader import Version
from autoresearch.stats.betting import FEWEST_PAIRS
from autoresearch.stats.losses import chance_of_losses, mean_fell
from autoresearch.suite.inputs import Input

LEAST_EXPECTED_GAIN = 0.05
RUNS_A_PROPOSAL = 4
"""A proposal is tested again by later runs until it has had the pairs of this many."""
REPEATS, MOST_REPEATED = 2, 8
"""Inputs that raise a doubt are run this many more times, since other inputs cannot settle it."""
REQUIRED_LEVEL = 0.13  # three losses and no gain
UNANSWERED_LEVEL = 0.05  # five and none, since a provider fails now and then whatever the skill says
BROKEN_LEAD, CLEARED_LEAD, MOST_LOOKS = 6, -3, 24
"""The original's passes less its failures on an input that the result keeps failing.

If both are alike, chance gives the first on under one input in 2,500.
"""
BLIND_LEVEL = 0.05  # five losses and no gain
MOST_READ = 32
MOST_DOUBTS = 5
MOST_CRITERIA, MOST_QUOTED = 3, 120


async def confirm(bed: Testbed, result: Version, edits: list[Edit], gain: float) -> Confirmation:
    """`result` is the original with these edits, and `gain` is what the search expects of it."""
    expected = max(gain, LEAST_EXPECTED_GAIN), bed.budget.variance
    evidence = evidence_on(bed.earlier, bed.subject, proposal_of(result, bed.sampler), edits, *expected)
    evidence.used = sorted({*evidence.used, *map(_fingerprint, bed.inputs)})
    evidence.captured = list(bed.privacy.captured)
    return await _Test(bed, result, evidence).run()


class _Test:
    def __init__(self, bed: Testbed, result: Version, evidence: Evidence) -> None:
        self._bed, self._result, self._evidence = bed, result, evidence
        self._known = KnownAnswers(bed.original, evidence.edits, bed.inputs)
        self._dropped = 0
        """How many inputs had an answer that an edit knows."""
        unused = self._new(bed.held_back)
        self._held_back = sorted(unused, key=lambda entry: (entry.model_written, bed.rng.random()))
        self._pairs: list[Pair] = []
        self._preferred: dict[str, str] = {}
        self._unread = 0
        """How many pairs the blind reader refused."""
        self._unswept = 0
        """On how many of the user's own inputs the result's required items were not checked."""
        self._falls: list[Pair] = []
        """Pairs besides those above in which only the result failed a required item."""
        self._privacy_checked = False

    async def run(self) -> Confirmation:
        bed, evidence = self._bed, self._evidence
        bed.sampler.executor.forget_cache()
        try:
            outcome = await self._outcome()
            if outcome in ("not_confirmed", "original_cut_off") and self._required_worse:
                outcome = "required_item_worse"
            if outcome not in HARMFUL:  # whoever applies it, now or later, needs no --force
                outcome = await self._after_privacy_check(outcome)
        except BudgetExhausted:
            outcome = "no_budget"
        room = RUNS_A_PROPOSAL * bed.most_pairs - len(evidence.pairs)
        unsettled = outcome in ("no_budget", "not_confirmed")
        evidence.open = unsettled and evidence.wager.promising(evidence.differences, room)
        evidence.save(bed.journal.folder)
        return self._event(outcome)

    async def _outcome(self) -> str:
        evidence = self._evidence
        while count := self._wanted():
            if not (inputs := await self._unseen(count)):
                break
            new = await self._measure(f"confirm/{len(self._pairs)}", inputs)
            self._record(new)
            confirmed = evidence.wager.confirms(evidence.differences)
            # The user's own inputs come first, and are checked before much is spent on written ones.
            if not evidence.objection and (confirmed or not self._held_back) and await self._own_inputs_fell():
                evidence.objection = "held_back_worse"
            if confirmed and not evidence.objection:
                evidence.objection = await self._other_objection() or await self._required_objection()
            if confirmed or evidence.objection:
                # A reader who gave no answer may give one in a later run.
                return evidence.objection or ("not_read" if 2 * self._unread > len(self._preferred) else "confirmed")
        if self._bed.cut_off_fails and 2 * sum(pair.before.output.cut_off for pair in self._pairs) > len(self._pairs):
            return "original_cut_off"
        if len(evidence.pairs) >= FEWEST_PAIRS:
            return "not_confirmed"
        return "no_unseen_inputs" if self._bed.writer.kept_answers or self._dropped else "too_few_inputs"

    def _wanted(self) -> int:
        """A proposal that earlier runs gave up on, or confirmed, is still measured afresh."""
        bed, evidence = self._bed, self._evidence
        if len(self._pairs) >= 2 * FEWEST_PAIRS and not self._counted:
            return 0
        wanted = evidence.wager.next_pairs(evidence.differences, bed.most_pairs - len(self._pairs), bed.boldness)
        wanted = max(wanted, FEWEST_PAIRS - len(self._pairs))
        if wanted > 0 and not bed.budget.pairs_left:
            raise BudgetExhausted("The cap has no room for another pair.")
        return min(wanted, bed.budget.pairs_left)

    async def _unseen(self, count: int) -> list[Input]:
        bed = self._bed
        inputs, self._held_back = self._held_back[:count], self._held_back[count:]
        if len(inputs) < count:
            place = f"confirm/{len(self._pairs)}"
            written = await bed.writer.unseen(place, bed.inputs, bed.held_back, count - len(inputs))
            inputs += self._new(written)
        return inputs

    def _new(self, inputs: Sequence[Input]) -> list[Input]:
        self._dropped += sum(entry in self._known for entry in inputs)
        return [
            entry for entry in inputs if _fingerprint(entry) not in self._evidence.used and entry not in self._known
        ]

    async def _measure(self, place: str, inputs: Sequence[Input]) -> list[Pair]:
        versions = (self._bed.original, self._result)
        samples = await self._bed.sampler.measure(place, [(each, entry) for each in versions for entry in inputs])
        return [Pair(*both) for both in zip(samples[: len(inputs)], samples[len(inputs) :], strict=True)]

    @property
    def _counted(self) -> list[Pair]:
        return list(counted(self._pairs, self._bed.cut_off_fails))

    @property
    def _required_worse(self) -> list[str]:
        evidence = self._evidence
        tallies = (evidence.required, REQUIRED_LEVEL), (evidence.required_unanswered, UNANSWERED_LEVEL)
        fell = [item for tally, level in tallies for item in tally if chance_of_losses(tally[item]) <= level]
        return list(dict.fromkeys(fell + evidence.broken))

    def _record(self, pairs: list[Pair]) -> None:
        """Saved at once, so that a run that is stopped now still counts."""
        evidence, known = self._evidence, len(self._counted)
        self._pairs += pairs
        new = self._counted[known:]
        evidence.pairs += [Scores(score_of(p.before), score_of(p.after), not p.input.model_written) for p in new]
        evidence.used += [_fingerprint(pair.input) for pair in pairs]
        self._record_required(pairs)
        missing = (self._missing(pair.before.output, pair.after.output) for pair in new if pair.difference > 0)
        evidence.missing = sorted(set(evidence.missing).union(*missing))
        evidence.save(self._bed.journal.folder)
        if evidence.pairs:
            own = sum(each.own for each in evidence.pairs)
            self._bed.say("run_confirming", gain=fmean(evidence.differences), pairs=len(evidence.pairs), own=own)

    def _missing(self, before: Output, after: Output) -> set[str]:
        original = self._bed.original
        lacks = missing_in(before, original) | packages_missed(before, self._bed.lacking)
        return lacks or scripts_given_up(before, after, original)

    def _record_required(self, pairs: Sequence[Pair]) -> None:
        evidence = self._evidence
        for pair in pairs:
            for item, change in pair.required_changes:
                is_unanswered = unanswered(pair.after if change < 0 else pair.before, self._bed.cut_off_fails)
                tally = evidence.required_unanswered if is_unanswered else evidence.required
                tally.setdefault(item, []).append(change)

    async def _own_inputs_fell(self) -> bool:
        """A gain on model-written inputs does not count if the user's own got worse."""
        evidence = self._evidence
        differences = [pair.after - pair.before for pair in evidence.pairs if pair.own]
        own = len(differences)
        if evidence.own_checked == own or sum(differences) > -1e-9:
            return False
        if own <= MOST_REPEATED and not (own > 2 and max(differences) < 0):
            inputs = [e for e in self._bed.held_back if not e.model_written and e not in self._held_back]
            again = await self._measure("confirm/own", inputs[:MOST_REPEATED] * REPEATS)
            differences += [pair.difference for pair in counted(again, self._bed.cut_off_fails)]
        evidence.own_checked = own
        return mean_fell(differences)

    async def _other_objection(self) -> str | None:
        doubtful = {(item, -1) for item, changes in self._evidence.required.items() if sum(changes) < 0}
        inputs = [pair.input for pair in self._pairs if doubtful & set(pair.required_changes)]
        if inputs and not self._required_worse:
            await self._repeat_required("confirm/required", inputs, REPEATS)
        if self._required_worse:
            return "required_item_worse"
        if doubts := doubts_about_gain(self._counted, self._bed.original, self._result):
            self._bed.say("run_doubtful_code", findings=printable("; ".join(doubts[:MOST_DOUBTS])))
            return "may_read_answers"
        if not self._bed.reader:
            return None
        pairs = self._counted[:MOST_READ]
        texts = [
            (pair.input.with_files_as_text().text, as_read(pair.before.output), as_read(pair.after.output))
            for pair in pairs
        ]
        choices = await self._bed.reader.compare("confirm/blind", texts, self._bed.rng)
        self._preferred = {pair.input.id: choice for pair, choice in zip(pairs, choices, strict=True) if choice}
        self._unread = choices.count(None)
        votes = [{"before": -1, "same": 0, "after": 1}[choice] for choice in self._preferred.values()]
        return "reads_worse" if chance_of_losses(votes) <= BLIND_LEVEL else None

    async def _repeat_required(self, place: str, inputs: list[Input], times: int) -> None:
        self._record_required(await self._measure(place, inputs[: MOST_REPEATED // REPEATS] * times))

    async def _required_objection(self) -> str | None:
        swept = await self._sweep()
        self._falls = [pair for pair in swept if pair.required_falls]
        if self._falls:  # they were picked for a failure, so only fresh pairs count
            await self._repeat_required("confirm/sweep/again", [pair.input for pair in self._falls], 1 + REPEATS)
        if not self._required_worse:
            await self._follow_failures(self._pairs + swept)
        return "required_item_worse" if self._required_worse else None

    async def _sweep(self) -> list[Pair]:
        """Look for a broken required item on the user's other inputs, since a few pairs easily miss a rare one."""
        bed, paired = self._bed, {pair.input.id for pair in self._pairs}
        inputs = [e for e in (*bed.held_back, *bed.inputs) if bed.sampler.suite.must_check(e) and e.id not in paired]
        if not inputs:
            return []
        self._unswept = len(inputs)
        if len(inputs) * bed.sampler.sample_cost > bed.budget.left:
            raise BudgetExhausted("The cap has no room to check the required items.")
        after = await bed.sampler.measure("confirm/sweep", [(self._result, entry) for entry in inputs])
        self._unswept = 0
        if not (failed := list(filter(required_failures, after))):
            return []
        before = await bed.sampler.measure("confirm/sweep/original", [(bed.original, each.input) for each in failed])
        return list(map(Pair, before, failed, strict=True))

    async def _follow_failures(self, pairs: list[Pair]) -> None:
        """An item that only the result keeps failing on one input is broken there, whatever it gains elsewhere."""
        leads = {(pair.input.id, item): 0 for pair in pairs for item in required_failures(pair.after)}
        falls: dict[str, Pair] = {}
        for look in range(MOST_LOOKS):
            falls |= {pair.input.id: pair for pair in pairs if pair.required_falls}
            leads = {
                (pair.input.id, item): lead
                for pair in pairs
                for item in required_failures(pair.after)
                if (pair.input.id, item) in leads
                and (lead := leads[pair.input.id, item] + (1 if item in pair.required_falls else -1)) > CLEARED_LEAD
            }
            if not leads:
                return
            # By the last look, an original that is not cleared has passed about half of the time, and the result never.
            if broken := [key for key, lead in leads.items() if lead >= BROKEN_LEAD or look == MOST_LOOKS - 1]:
                self._falls = [falls[name] for name in dict(broken)]
                self._evidence.broken = sorted({item for _, item in broken})
                return
            followed = {name for name, _ in leads}
            pairs = await self._measure(f"confirm/falls/{look}", [p.input for p in pairs if p.input.id in followed])

    async def _after_privacy_check(self, outcome: str) -> str:
        gives_away = await self._bed.privacy.gives_away("confirm/privacy", self._evidence.edits)
        self._privacy_checked = gives_away is not None
        if gives_away:
            self._evidence.objection = "gives_away"
            return "gives_away"
        return "privacy_unchecked" if outcome == "confirmed" and gives_away is None else outcome

    def _event(self, outcome: str) -> Confirmation:
        evidence, pairs, tally = self._evidence, self._counted, Counter(self._preferred.values())
        answers = [pair.before.output.answer for pair in pairs], [pair.after.output.answer for pair in pairs]
        found: Json = {
            "outcome": outcome,
            "pairs": 0,
            "open": evidence.open,
            "required_worse": self._required_worse,
            "required_falls": [pair.as_json() for pair in self._falls],
            "required_unchecked": self._unswept,
            "privacy_checked": self._privacy_checked,
            "refused": refusals(self._pairs),
            "blind": {"better": tally["after"], "worse": tally["before"], "same": tally["same"]} if tally else None,
            "alike": self._bed.reader and become_alike(*answers),
        }
        if not evidence.pairs:
            return Confirmation(confirmation=found)
        before, after, _ = map(fmean, zip(*evidence.pairs, strict=True))
        found |= figures(evidence, pairs, self._preferred)
        return Confirmation(confirmation=found, initial_score=before, final_score=after, unmeasured=self._unmeasured())

    def _unmeasured(self) -> str | None:
        """What these edits may have broken without the pairs showing it."""
        evidence, unscored = self._evidence, self._bed.sampler.not_measurable
        if (prepared := last(self._bed.journal.events, Prepared)) and prepared.unmeasured:
            return None  # that reason stands, and a missing package's remedy would not lift it
        if evidence.missing:
            return say(self._bed.lang, "run_missing", names=", ".join(evidence.missing))
        if unscored and any(edit.old_text not in edit.new_text for edit in evidence.edits):
            named = "; ".join(f"'{one_line(each)[:MOST_QUOTED]}'" for each in unscored[:MOST_CRITERIA])
            named += "; …" * (len(unscored) > MOST_CRITERIA)
            return say(self._bed.lang, "run_rewrites_unscored", names=named)
        return None


def _fingerprint(entry: Input) -> str:
    files = (hashlib.sha256(content).hexdigest() for content in entry.files.values())
    return fingerprint(entry.text.casefold(), entry.user or "", *files)
