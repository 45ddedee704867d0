"""The optimizers that are compared. All use the same executor, judge, mutator, cache layout and concurrency."""

import asyncio
import random
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import gepa

from autoresearch import changelog, runner
from autoresearch.config.options import RunOptions
from autoresearch.core.errors import BudgetExhausted, RunStopped
from autoresearch.core.events import Json
from autoresearch.core.journal import find_run
from autoresearch.core.patches import Refused
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller
from autoresearch.mutator import Edit
from autoresearch.skill.edits import edited, place
from autoresearch.skill.job import SkillJob
from autoresearch.skill.propose.proposer import Proposer
from autoresearch.skill.propose.targets import target
from autoresearch.skill.score.sampler import Sample, by_item, sampler_for
from autoresearch.skill_loader import MAIN, load_skill
from autoresearch.suite.checklist import Checklist
from autoresearch.suite.inputs import Input

UNTIL_THE_CAP: Json = {"rounds": 200, "target_score": 1}
"""With these options the product goes on while it has money and makes headway, as GEPA does."""


@dataclass(frozen=True)
class Work:
    """What an optimizer is given. It may change the skill's folder."""

    options: RunOptions
    loop: asyncio.AbstractEventLoop
    checklist: Checklist | None = None
    inputs: Sequence[Input] | None = None
    backend: Backend | None = None


@dataclass(frozen=True)
class Point:
    """What the user would have, had the optimizer ended here."""

    body: str
    dollars: float
    seconds: float
    claimed: float | None
    log: Json = field(default_factory=dict)


def product(work: Work, kind: type[SkillJob] = SkillJob) -> list[Point]:
    start = work.loop.time()
    job = kind(work.options, work.checklist, work.inputs)
    try:
        log = work.loop.run_until_complete(runner.execute(job, backend=work.backend)).changelog
    except RunStopped as stop:
        if stop.reason != "cap_too_small":
            raise
        log = changelog.load(find_run(job.home)) | {"applied": False}
    claimed = log["final_score"] if log["applied"] else log["initial_score"]
    return [Point(load_skill(work.options.skill).body, log["spent"], work.loop.time() - start, claimed, log)]


class Lab:
    """The product's parts, for the optimizers that are not the product."""

    def __init__(self, work: Work) -> None:
        self.work, self.wait, self.options = work, work.loop.run_until_complete, work.options
        self.start = work.loop.time()
        assignment = SkillJob(work.options, work.checklist, work.inputs).assignment
        self.original = assignment.original
        self.caller = Caller(work.options, work.backend)
        self.sampler = sampler_for(self.original, assignment.suite, self.options, self.caller)
        self.wait(self.sampler.prepare())
        self.suite = self.sampler.suite
        self.points = [Point(self.original.skill.body, 0, 0, None)]
        self._proposer = Proposer(
            self.caller, self.options.model_mutate, self.suite.items, self.suite.inputs, assignment.lang
        )
        self._steps = 0
        self._made: list[Edit] = []
        self._stumped: set[tuple[str, str]] = set()

    def measure(self, body: str, inputs: Sequence[Input]) -> list[Sample]:
        self._steps += 1
        return self.wait(
            self.sampler.measure(str(self._steps), [(self.original.with_text(MAIN, body), entry) for entry in inputs])
        )

    def patched(self, body: str, samples: Sequence[Sample], count: int) -> str:
        """The body with one edit for each of the `count` items that lose the most weight in these samples."""
        self._steps += 1
        lost: Counter[str] = Counter()
        for verdict in (verdict for sample in samples for verdict in sample.verdicts if not verdict.passed):
            lost[verdict.item.group] += verdict.item.weight
        rates = {item["id"]: item["score"] for item in by_item(samples)}
        # A small model has one rule for an item. Like the product, do not pay to ask it for a second.
        small = self.caller.backend(self.options.model_mutate).small
        done = {edit.target_item for edit in self._made if small and edit.new_text in body}
        worst = [group for group, _ in lost.most_common() if group not in done and (body, group) not in self._stumped]
        targets = [target(group, 1 - rates[group], samples) for group in worst[:count]]
        version = self.original.with_text(MAIN, body)
        asked = self._proposer.edits(str(self._steps), version, targets, []) if targets else None
        edits = self.wait(asked) if asked else []
        self._made += edits
        self._stumped |= set() if edits else {(body, each.id) for each in targets}
        for edit in edits:
            with suppress(Refused):
                version = edited(version, [place(version, edit)])
        return version.skill.body

    def mark(self, body: str, claimed: float | None) -> None:
        self.points.append(Point(body, self.caller.ledger.bill, self.work.loop.time() - self.start, claimed))


@contextmanager
def lab_for(work: Work) -> Iterator[Lab]:
    lab = Lab(work)
    with suppress(BudgetExhausted):
        yield lab
    lab.mark(lab.points[-1].body, lab.points[-1].claimed)
    lab.wait(lab.caller.close())


def simple_rule(work: Work, most_inputs: int | None = None) -> list[Point]:
    """One edit, all inputs, kept if the mean is no lower. It pays for no confirmation."""
    with lab_for(work) as lab:
        body, inputs = lab.original.skill.body, lab.suite.inputs[:most_inputs]
        samples, holds = lab.measure(body, inputs), 0
        for _ in range(work.options.rounds):
            trial = lab.patched(body, samples, 1)
            results = lab.measure(trial, inputs) if trial != body else samples
            if sum(sample.score for sample in results) >= sum(sample.score for sample in samples):
                body, samples = trial, results
            score = sum(sample.score for sample in samples) / len(samples)
            lab.mark(body, score)
            holds = holds + 1 if score >= work.options.target_score else 0
            if holds >= work.options.consecutive:
                break
    return lab.points


def keep_everything(work: Work) -> list[Point]:
    """The control: run on 4 inputs, take an edit for each of the 4 worst items, untested, and again."""
    rng = random.Random(work.options.seed)
    with lab_for(work) as lab:
        body = lab.original.skill.body
        for _ in range(work.options.rounds // 4):
            body = lab.patched(body, lab.measure(body, rng.choices(lab.suite.inputs, k=4)), 4)
            lab.mark(body, None)
    return lab.points


@dataclass(frozen=True)
class GepaSettings:
    patches: int = 4
    minibatch: int = 6
    validation: int = 20
    selection: Any = "current_best"
    acceptance: Any = "strict_improvement"


class _Adapter:
    def __init__(self, lab: Lab, patches: int) -> None:
        self._lab, self._patches = lab, patches

    def evaluate(self, batch: list[Input], candidate: dict[str, str], capture_traces: bool = False) -> Any:
        samples = self._lab.measure(candidate["skill"], batch)
        outputs, scores = [sample.output.answer for sample in samples], [sample.score for sample in samples]
        return gepa.EvaluationBatch(outputs, scores, samples if capture_traces else None)

    def make_reflective_dataset(self, candidate: dict[str, str], batch: Any, components: list[str]) -> Json:
        self._samples = batch.trajectories
        return {"skill": [{"score": sample.score} for sample in batch.trajectories]}

    def propose_new_texts(self, candidate: dict[str, str], dataset: Mapping, components: list[str]) -> dict[str, str]:
        return {"skill": self._lab.patched(candidate["skill"], self._samples, self._patches)}


class _Silent:
    def log(self, message: str) -> None:
        pass


def run_gepa(work: Work, settings: GepaSettings | None = None) -> list[Point]:
    """The real package, with patches in place of rewrites."""
    settings = settings or GepaSettings()
    with lab_for(work) as lab:

        def spent(state: Any) -> bool:
            scores = state.program_full_scores_val_set
            best = max(range(len(scores)), key=lambda index: (scores[index], index))
            lab.mark(state.program_candidates[best]["skill"], scores[best])
            return (
                lab.caller.ledger.left < lab.sampler.sample_cost * settings.minibatch
                or state.i > 10 * work.options.rounds
            )

        inputs = lab.suite.inputs
        gepa.optimize(
            {"skill": lab.original.skill.body},
            trainset=inputs,
            valset=inputs[: settings.validation],
            adapter=_Adapter(lab, settings.patches),
            candidate_selection_strategy=settings.selection,
            acceptance_criterion=settings.acceptance,
            reflection_minibatch_size=min(settings.minibatch, len(inputs)),
            cache_evaluation=True,
            track_best_outputs=False,
            stop_callbacks=spent,
            logger=_Silent(),
            seed=work.options.seed or 0,
        )
    return lab.points


RIVALS = {"GEPA": run_gepa, "simple rule": simple_rule, "keep everything": keep_everything}
