"""The pooled search: several one-change edits are on trial at once, and each run teaches something about all."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from math import ceil
from statistics import fmean

import numpy as np

from autoresearch.core.skill_events import Estimate, SkillRound
from autoresearch.skill.edits import edited
from autoresearch.skill.propose.targets import Target, target
from autoresearch.skill.score.sampler import Sample
from autoresearch.skill.search import tuning
from autoresearch.skill.search.lab import Lab
from autoresearch.skill.search.pool import Combination, Pool, patches
from autoresearch.skill.search.rounds import Trial
from autoresearch.skill_loader import Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import same_text


@dataclass(frozen=True)
class Wave:
    runs: list[tuple[Combination, Input]]
    new: list[Trial]
    checks_target: bool = False


class PooledSearch:
    def __init__(self, lab: Lab) -> None:
        self._lab, self._options = lab, lab.assignment.options
        self._pool = Pool(lab.sampler.suite, lab.inputs, lab.rounds.guards.allow_together, self._options.seed)
        self._pace = tuning.IN_BATCHES if lab.batched else tuning.AT_ONCE
        order = lab.rng.sample(lab.inputs, len(lab.inputs))
        self._next_inputs = cycle(order)
        # An edit that suits only the inputs that the mutator saw shows itself on the others, so most are not shown.
        shown = max(tuning.BASELINE_INPUTS, int(len(order) * tuning.SHOWN_SHARE))
        self._showable = {entry.id for entry in order[:shown]}
        self._history: list[tuple[Combination, float]] = []
        """After each wave: the kept edits, and the dollars used."""
        self._proposing_waves = self._settling_waves = self._wave_size = 0
        self._score = self._gain = 0.0
        """Estimates, of the best version."""
        self._ended: str | None = None
        """Why nothing more is proposed."""
        self._holds, self._missed_target = 0, False

    @property
    def best(self) -> Version:
        return self._version(self._pool.kept)

    @property
    def _measured(self) -> float | None:
        """The mean of the outputs that had all the kept edits. Unlike the estimate, it owes nothing to the prior."""
        kept = set(self._pool.kept)
        scores = [sample.score for edits, sample in self._pool.runs if sample.verdicts and kept.issubset(edits)]
        return fmean(scores) if len(scores) >= 3 or (scores and not kept) else None

    @property
    def _planned_gain(self) -> float:
        """What to save for. Saving for a small early gain would end the search before it can find a larger one."""
        return max(self._gain, tuning.PLANNED_SHARE * (1 - self._score + self._gain))

    async def baseline(self) -> None:
        for sample in await self._lab.baseline(self._take(min(self._pace.baseline, len(self._lab.inputs)))):
            self._pool.record([], sample)
        self._pool.refit()
        # Where outputs are dear, smaller waves leave room for more edits.
        sizes = [self._pace.versions * inputs for inputs in self._pace.inputs]
        self._wave_size = next((n for n in sizes if self._lab.budget.affords(n * self._pace.waves, 0)), sizes[-1])
        self._estimate()

    def stop_reason(self) -> str | None:
        if self._holds >= self._options.consecutive:
            return "target"
        if len(self._history) > self._pace.most_waves:
            return "batches"
        if not self._lab.budget.affords(self._wave_size, self._planned_gain):
            return self._ended or "cost"
        if self._ended in (None, "cost"):  # a larger gain needs fewer pairs, and a resumed run may have a higher cap
            self._ended = self._reason_to_settle()
        if not self._ended or self._target_in_sight():
            return None
        wave = self._wave_size * self._lab.sampler.sample_cost
        sure = self._pool.expected_loss < max(tuning.SETTLED_LOSS, tuning.SETTLING_A_DOLLAR * wave)
        long_enough = self._settling_waves >= self._proposing_waves * tuning.MOST_SETTLING
        return self._ended if self._options.dry_run or not self._pool.live or sure or long_enough else None

    async def propose(self) -> Wave:
        lab, pool, new = self._lab, self._pool, []
        if self._target_in_sight():
            count = min(tuning.MOST_CHECK, max(len(lab.inputs), tuning.LEAST_CHECK))
            return Wave([(pool.kept, entry) for entry in self._take(count)], [], checks_target=True)
        if self._ended:
            self._settling_waves += 1
        else:
            if not self._proposing_waves:
                await self._add_inputs()
            self._proposing_waves += 1
            for turn in range(self._pace.asks):
                if not (targets := self._targets()):
                    break
                place = f"propose/{len(self._history)}/{turn}"
                new += await lab.rounds.ask(place, lab.assignment.original, self._score, targets, self._showable)
            pool.edits += [entry for entry in new if entry.patch]
        refused = new and not any(entry.patch for entry in new) and not pool.live
        inputs = [] if refused else self._take(self._wave_size // self._pace.versions)
        # Few waves must tell many edits apart, so in a batch each input gets versions of its own.
        groups = [[entry] for entry in inputs] if lab.batched else [inputs]
        drawn = [pool.versions(self._pace.versions, self._pace.leave_out[bool(self._ended)]) for _ in groups]
        runs = [
            (each, entry) for group, versions in zip(groups, drawn, strict=True) for each in versions for entry in group
        ]
        return Wave(runs, new)

    async def measure(self, wave: Wave) -> list[Sample]:
        lab, pool = self._lab, self._pool
        on_trial = [entry.edit.description for entry in pool.live if entry.decision.status == "on_trial"]
        lab.progress("target check" if wave.checks_target else "search", self._measured, on_trial)
        runs = [(self._version(edits), entry) for edits, entry in wave.runs]
        samples = await lab.measure(f"wave/{len(self._history)}", runs)
        for (edits, _), sample in zip(wave.runs, samples, strict=True):
            pool.record(edits, sample)
        pool.refit()
        lab.rounds.share_tokens(wave.new or pool.live)
        self._holds = lab.check_target(samples, self._holds) if wave.checks_target else 0
        self._missed_target = wave.checks_target and not self._holds
        return samples

    def decide(self, wave: Wave, samples: list[Sample]) -> list[SkillRound]:
        """A version that is holding the target stays as it is."""
        decided = {} if self._holds else self._pool.decisions()
        changed = {entry: new for entry, new in decided.items() if new[:2] != entry.decision[:2]}
        rounds = {entry: decided.get(entry, entry.decision) for entry in wave.new} | changed
        return [entry.event(rounds[entry], estimated=True) for entry in self._lab.rounds if entry in rounds]

    async def settle(self, wave: Wave, rounds: Sequence[SkillRound]) -> None:
        self._lab.rounds.settle(rounds)
        self._estimate()

    async def confirm(self) -> None:
        self._pool.refit()
        for entry, decision in self._pool.last_decisions().items():
            entry.decision = decision
        self._estimate()
        for entry in self._lab.rounds:
            if entry.decision.status == "kept" and entry.decision.effect:
                entry.score_before = self._score - entry.decision.effect["gain"]
            self._lab.journal.emit(entry.event(entry.decision, estimated=True))
        await self._lab.confirm(self.best, self._measured, self._gain)

    async def _add_inputs(self) -> None:
        """With only a few inputs the mutator sees them all, and an edit that suits only those would look good."""
        lab = self._lab
        if len(lab.inputs) >= tuning.FEW_INPUTS or self._options.dry_run:
            return
        written = await lab.more_inputs.write("more", lab.inputs, tuning.ENOUGH_INPUTS - len(lab.inputs))
        inputs = lab.inputs + written
        self._next_inputs = cycle(lab.rng.sample(inputs, len(inputs)))
        lab.rounds.guards.inputs += [same_text(entry.text).encode() for entry in written]
        lab.say("run_written_inputs", count=len(written))

    def _take(self, count: int) -> list[Input]:
        return list(islice(self._next_inputs, count))

    def _version(self, edits: Combination) -> Version:
        return edited(self._lab.assignment.original, patches(edits))

    def _estimate(self) -> None:
        pool = self._pool
        draws = pool.posterior.score(pool.columns(pool.kept))
        self._score = float(draws.mean())
        self._gain = self._score - float(pool.posterior.score([]).mean())
        self._history.append((pool.kept, self._lab.budget.ledger.budget_used))
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        self._lab.journal.emit(Estimate(round_num=len(self._lab.rounds), score=self._score, low=low, high=high))

    def _target_in_sight(self) -> bool:
        if self._missed_target or self._options.dry_run or (self._lab.batched and self._pool.edits):
            return False
        return self._holds > 0 or max(self._score, self._measured or 0) >= self._options.target_score - 1e-9

    def _reason_to_settle(self) -> str | None:
        lab = self._lab
        if lab.rounds_left <= 0:
            return "rounds"
        waves = 1 + ceil(self._proposing_waves * tuning.SETTLING_SHARE / (1 - tuning.SETTLING_SHARE))
        if lab.rounds and not lab.budget.affords(self._wave_size * waves, self._planned_gain, lab.rounds.last_cost):
            return "cost"
        return "plateau" if lab.rounds.out_of_ideas or self._level() else None

    def _level(self) -> bool:
        """Whether the last waves brought too little. Both ends are scored on today's evidence: estimates drift."""
        if len(self._history) <= tuning.PLATEAU_WAVES:
            return False
        kept, spent = self._history[-tuning.PLATEAU_WAVES - 1]
        then = float(self._pool.posterior.score(self._pool.columns(kept)).mean())
        worth = tuning.SCORE_A_DOLLAR * (self._history[-1][1] - spent)
        return self._score - then < max(worth, tuning.PLATEAU_SHARE * (1 - then))

    def _targets(self) -> list[Target]:
        """The items that lose the most weight. One that edits have failed to mend waits longer for its turn."""
        pool = self._pool
        failing = 1 - pool.posterior.rates(pool.columns(pool.kept)).mean(axis=1)
        tries = Counter(entry.edit.target_item for entry in self._lab.rounds if entry.decision.status != "kept")
        lost = pool.weights * failing / [1 + tries[group] * tuning.RETRY_PENALTY for group in pool.groups]
        ranked = sorted(pool.groups.items(), key=lambda each: -lost[each[1]])
        worth = [(group, row) for group, row in ranked if lost[row] >= tuning.LEAST_LOSS * lost.max()]
        targets = (target(group, failing[row], pool.samples_about(group, self._showable)) for group, row in worth)
        count = min(tuning.EDITS_A_STEP, self._lab.rounds_left)
        return list(islice((each for each in targets if each.failures or self._options.dry_run), count))
