"""The pooled search: several one-change edits are on trial at once, and each run teaches something about all."""

from collections import Counter
from dataclasses import dataclass
from itertools import cycle, islice
from math import ceil

import numpy as np

from autoresearch.brief import Target, target
from autoresearch.edits import apply
from autoresearch.evals.inputs import Input
from autoresearch.evaluator import Sample, mean_score
from autoresearch.guards import Guards
from autoresearch.models.base import Json
from autoresearch.search import tuning
from autoresearch.search.base import Round, SkillSearch
from autoresearch.search.pool import Pool, Version, patches


@dataclass(frozen=True)
class Wave:
    runs: list[tuple[Version, Input]]
    new: list[Round]
    checks_target: bool = False


class PooledSearch(SkillSearch):
    holds_back = True

    async def baseline(self) -> None:
        await self.prepare()
        self.pool = Pool(self.suite, self.inputs, self.guards.allow_together, self.options.seed)
        order = self.rng.sample(self.inputs, len(self.inputs))
        self._next_inputs = cycle(order)
        # An edit that suits only the inputs that the mutator saw shows itself on the others, so most are not shown.
        shown = max(tuning.BASELINE_INPUTS, int(len(order) * tuning.SHOWN_SHARE))
        self._showable = {entry.id for entry in order[:shown]}
        self._kept_by_wave: list[Version] = []
        self._proposing_waves = 0
        self._settling_waves = 0
        self._ended: str | None = None
        """Why nothing more is proposed."""
        self._missed = False
        self._logged: dict[int, tuple[str, str]] = {}
        samples = await self.run_on("baseline", self.body, self._take(min(tuning.BASELINE_INPUTS, len(self.inputs))))
        for sample in samples:
            self.pool.record([], sample)
        self.pool.refit()
        # Where outputs are dear, smaller waves leave room for more edits.
        sizes = [tuning.VERSIONS * inputs for inputs in tuning.WAVE_INPUTS]
        self._wave_size = next((size for size in sizes if self.affords(size * tuning.WAVES, False)), sizes[-1])
        self.record_baseline(samples, self._wave_size / tuning.EDITS_A_STEP / (1 - tuning.SETTLING_SHARE))
        self._estimate()

    def stop_reason(self) -> str | None:
        if self.holds >= self.options.consecutive:
            return "target"
        if not self.affords(self._wave_size, proposing=False):
            return self._ended or "cost"
        self._ended = self._ended or self._reason_to_settle()
        if not self._ended or self._target_in_sight():
            return None
        sure = self._settling_waves and self.pool.doubt < tuning.SETTLED_DOUBT
        long_enough = self._settling_waves >= self._proposing_waves * tuning.MOST_SETTLING
        return self._ended if self.options.dry_run or not self.pool.live or sure or long_enough else None

    async def propose(self) -> Wave:
        self.step += 1
        if self._target_in_sight():
            count = min(tuning.MOST_CHECK, max(len(self.inputs), tuning.LEAST_CHECK))
            return Wave([(self.pool.kept, entry) for entry in self._take(count)], [], checks_target=True)
        new = []
        if self._ended:
            self._settling_waves += 1
        else:
            if not self._proposing_waves:
                await self._add_inputs()
            self._proposing_waves += 1
            targets = self._targets()
            new = await self.new_rounds(self.task.skill.body, targets, self._showable) if targets else []
            self.pool.edits += [entry for entry in new if entry.patch]
        versions = self.pool.versions(tuning.LEAVE_OUT_SETTLING if self._ended else tuning.LEAVE_OUT)
        refused = new and not any(entry.patch for entry in new) and not self.pool.live
        inputs = [] if refused else self._take(self._wave_size // tuning.VERSIONS)
        return Wave([(version, entry) for version in versions for entry in inputs], new)

    async def measure(self, wave: Wave) -> list[Sample]:
        on_trial = [entry.edit.description for entry in self.pool.live if entry.decision == "on_trial"]
        self.journal.progress("target check" if wave.checks_target else "search", len(self.rounds), self.best, on_trial)
        trials = [(self._body_of(version), entry) for version, entry in wave.runs]
        return await self.evaluator.measure(f"wave/{self.step}", trials)

    def decide(self, wave: Wave, samples: list[Sample]) -> list[Json]:
        for (version, _), sample in zip(wave.runs, samples, strict=True):
            self.pool.record(version, sample)
        self.share_tokens(wave.new or self.pool.live)
        self._missed = False
        self.pool.refit()
        if wave.checks_target:
            self.check_target(mean_score(samples), samples)
            self._missed = not self.holds
        if not self.holds:  # a version that is holding the target stays as it is
            self.pool.judge()
        changed = [entry for entry in self.rounds if self._logged.get(entry.number) != (entry.decision, entry.reason)]
        self._logged |= {entry.number: (entry.decision, entry.reason) for entry in changed}
        return [entry.as_json(estimated=True) for entry in changed]

    async def settle(self, wave: Wave, rounds: list[Json]) -> None:
        self._estimate()

    async def confirm(self) -> None:
        self.pool.refit()
        self.pool.close()
        self._estimate()
        for entry in self.rounds:
            if entry.decision == "kept" and entry.effect:
                entry.score_before = self.best - entry.effect["gain"]
            self.journal.emit("round", **entry.as_json(estimated=True))
        await super().confirm()

    async def _add_inputs(self) -> None:
        """Of a few inputs, the mutator would see all."""
        if len(self.inputs) >= tuning.FEW_INPUTS or self.options.dry_run:
            return
        written = await self.writer.write("more", self.inputs, tuning.ENOUGH_INPUTS - len(self.inputs))
        inputs = self.inputs + written
        self._next_inputs = cycle(self.rng.sample(inputs, len(inputs)))
        self.guards = Guards(self.task.skill, self.task.size_limit, [entry.text for entry in inputs])
        self.journal.note(f"With so few inputs, the search also runs on {len(written)} model-written ones.")

    def _take(self, count: int) -> list[Input]:
        return list(islice(self._next_inputs, count))

    def _body_of(self, version: Version) -> str:
        return apply(self.task.skill.body, patches(version))

    def _estimate(self) -> None:
        draws = self.pool.posterior.score(self.pool.columns(self.pool.kept))
        self.best, self.body = float(draws.mean()), self._body_of(self.pool.kept)
        self.gain = self.best - float(self.pool.posterior.score([]).mean())
        self._kept_by_wave.append(self.pool.kept)
        low, high = np.quantile(draws, [0.025, 0.975]).tolist()
        self.journal.emit("estimate", round_num=len(self.rounds), score=self.best, low=low, high=high)

    def _target_in_sight(self) -> bool:
        """The estimate is drawn toward the prior, so a run of high scores counts too."""
        if self._missed or self.options.dry_run:
            return False
        kept = set(self.pool.kept)
        scores = [sample.score for version, sample in self.pool.runs if kept.issubset(version)]
        seen = sum(scores) / len(scores) if len(scores) >= 3 or (scores and not kept) else 0
        return self.holds > 0 or max(self.best, seen) >= self.options.target_score - 1e-9

    def _waves_to_settle(self) -> int:
        return ceil(self._proposing_waves * tuning.SETTLING_SHARE / (1 - tuning.SETTLING_SHARE))

    def _reason_to_settle(self) -> str | None:
        if len(self.rounds) >= self.most_rounds:
            return "rounds"
        if not self.affords(self._wave_size * (1 + self._waves_to_settle()), proposing=True) and self.rounds:
            return "cost"
        return "plateau" if self.out_of_ideas or self._level() else None

    def _level(self) -> bool:
        """Whether the last waves brought nothing. Both ends are scored on today's evidence: estimates drift."""
        if len(self._kept_by_wave) <= tuning.PLATEAU_WAVES:
            return False
        then = self.pool.posterior.score(self.pool.columns(self._kept_by_wave[-tuning.PLATEAU_WAVES - 1])).mean()
        return self.best - then < tuning.PLATEAU_SHARE * (1 - then)

    def _targets(self) -> list[Target]:
        """The items that lose the most weight. One that edits have failed to mend waits longer for its turn."""
        pool = self.pool
        failing = 1 - pool.posterior.rates(pool.columns(pool.kept)).mean(axis=1)
        tries = Counter(entry.edit.target_item for entry in self.rounds if entry.decision != "kept")
        lost = pool.weights * failing / [1 + tries[group] * tuning.RETRY_PENALTY for group in pool.groups]
        ranked = sorted(pool.groups.items(), key=lambda each: -lost[each[1]])
        worth = [(group, row) for group, row in ranked if lost[row] >= tuning.LEAST_LOSS * lost.max()]
        targets = (target(group, failing[row], pool.samples_about(group)) for group, row in worth)
        count = min(tuning.EDITS_A_STEP, self.most_rounds - len(self.rounds))
        return list(islice((each for each in targets if each.failures or self.options.dry_run), count))
