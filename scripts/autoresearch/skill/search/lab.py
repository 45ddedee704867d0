"""The parts that a search on a skill works with."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from autoresearch.config.options import RunOptions
from autoresearch.core.events import Progress
from autoresearch.core.journal import Journal
from autoresearch.core.skill_events import Baseline, Prepared, TargetCheck
from autoresearch.models.caller import Caller
from autoresearch.skill.guards import Guards
from autoresearch.skill.propose.input_writer import InputWriter
from autoresearch.skill.propose.proposer import Proposer
from autoresearch.skill.score.sampler import Sample, Sampler, by_input, by_item, mean_score, sampler_for
from autoresearch.skill.score.themes import sort_criteria
from autoresearch.skill.search.budget import Budget
from autoresearch.skill.search.rounds import Rounds
from autoresearch.skill_loader import Version
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite


@dataclass(frozen=True)
class Assignment:
    """All that decides a run. A resumed run gets it from the snapshot, not from today's files."""

    original: Version
    suite: Suite
    options: RunOptions
    lang: str
    size_limit: int
    earlier_attempts: int


@dataclass(frozen=True)
class Lab:
    assignment: Assignment
    inputs: list[Input]
    """For the search."""
    held_back: list[Input]
    sampler: Sampler
    writer: InputWriter
    rounds: Rounds
    budget: Budget
    journal: Journal
    rng: random.Random

    @property
    def rounds_left(self) -> int:
        options = self.assignment.options
        return (1 if options.dry_run else options.rounds) - len(self.rounds)

    def progress(self, phase: str, best: float | None, on_trial: Sequence[str] = ()) -> None:
        self.journal.emit(Progress(phase=phase, round_num=len(self.rounds), best=best, on_trial=list(on_trial)))

    async def baseline(self, inputs: Sequence[Input]) -> list[Sample]:
        self.progress("baseline", None)
        samples = await self.sampler.measure("baseline", [(self.assignment.original, entry) for entry in inputs])
        score = mean_score(samples)
        outputs = [{"id": sample.input.id, "input": sample.input.text} | sample.as_json() for sample in samples]
        baseline = {"score": score, "items": by_item(samples), "inputs": outputs}
        self.journal.emit(Baseline(baseline=baseline, initial_score=score, final_score=score))
        self.journal.note(f"Baseline {score:.2f} on {len(samples)} of the inputs.")
        self.rounds.share_tokens([])
        return samples

    def check_target(self, samples: Sequence[Sample], in_a_row: int) -> int:
        """How many times running the target has held, with these samples."""
        score = mean_score(samples)
        held = score >= self.assignment.options.target_score - 1e-9
        in_a_row = in_a_row + 1 if held else 0
        self.journal.emit(TargetCheck(score=score, held=held, in_a_row=in_a_row, inputs=by_input(samples)))
        return in_a_row


async def open_lab(assignment: Assignment, journal: Journal, caller: Caller) -> Lab:
    original, options = assignment.original, assignment.options
    suite, left_out = await sort_criteria(caller, options.model_mutate, assignment.suite)
    for criterion in left_out:
        journal.note(f"Not measurable without tools, so left out: {criterion}")
    inputs, held_back = suite.split() if options.strategy == "pooled" else (suite.inputs, [])
    items = [
        {"id": group, "question": item.theme or item.question, "weight": item.weight, "required": item.required}
        for group, item in {item.group: item for item in suite.all_items}.items()
    ]
    counts = {"search": len(inputs), "held_back": len(held_back)}
    journal.emit(Prepared(items=items, input_counts=counts, not_measurable=left_out))

    rng, sampler = random.Random(options.seed), sampler_for(original, suite, options, caller)
    writer = InputWriter(caller, options.model_mutate, original.skill, assignment.suite.inputs, rng)
    guards = Guards(original, assignment.size_limit, [entry.text for entry in inputs])
    rounds = Rounds(Proposer(caller, options.model_mutate, suite.items, assignment.lang), guards)
    budget = Budget(caller.ledger, sampler, sampler.executor.dearest_call(original, inputs[0]), not options.dry_run)
    return Lab(assignment, inputs, held_back, sampler, writer, rounds, budget, journal, rng)
