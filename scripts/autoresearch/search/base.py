"""What the pooled and the simple search share: inputs, budget, the mutator's rounds, and the confirmation."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from autoresearch import mutator
from autoresearch.brief import Brief, Target, Tried
from autoresearch.edits import Edit, Patch, Refused
from autoresearch.evals.inputs import Input
from autoresearch.evals.suite import Suite
from autoresearch.evaluator import Evaluator, Sample, by_input, by_item, mean_score
from autoresearch.guards import Guards
from autoresearch.input_writer import InputWriter
from autoresearch.models.base import Json, Usage
from autoresearch.options import RunOptions
from autoresearch.protocol import Run
from autoresearch.search import plan
from autoresearch.search.confirmation import Confirmation
from autoresearch.skill_loader import Skill, plain
from autoresearch.themes import sort_criteria

USELESS_REPLIES = 4


@dataclass(frozen=True)
class Task:
    """All that decides a run. A resumed run gets it from the snapshot, not from today's files."""

    skill: Skill
    suite: Suite
    options: RunOptions
    lang: str
    size_limit: int
    earlier_attempts: int


@dataclass(eq=False)
class Round:
    """One edit and its verdict. A refused edit has no patch."""

    number: int
    edit: Edit
    patch: Patch | None
    score_before: float
    decision: str = "on_trial"
    reason: str = "on_trial"
    effect: Json | None = None
    samples: list[Sample] = field(default_factory=list)
    tokens: Usage = Usage()

    def as_json(self, estimated: bool) -> Json:
        return {
            "round_num": self.number,
            "mutation_type": self.edit.mutation_type,
            "mutation_description": self.edit.description,
            "target_item": self.edit.target_item,
            "old_text": self.edit.old_text,
            "new_text": self.edit.new_text,
            "score_before": self.score_before,
            "score_after": min(1.0, max(0.0, self.score_before + (self.effect["gain"] if self.effect else 0))),
            "estimated": estimated,
            "decision": self.decision,
            "reason": self.reason,
            "effect": self.effect,
            "items": by_item(self.samples),
            "inputs": by_input(self.samples),
            "mean_score": mean_score(self.samples) if self.samples else None,
            "input_tokens": self.tokens.input,
            "output_tokens": self.tokens.output,
        }


class SkillSearch:
    holds_back: bool
    """Whether some inputs are kept from the search, for the confirmation."""

    def __init__(self, task: Task, run: Run) -> None:
        self.task = task
        self.options = task.options
        self.journal = run.journal
        self.caller = run.caller
        self.ledger = run.caller.ledger
        self.rng = random.Random(task.options.seed)
        self.rounds: list[Round] = []
        self.most_rounds = 1 if task.options.dry_run else task.options.rounds
        self.body = task.skill.body
        """The best version so far."""
        self.best = 0.0
        self.gain = 0.0
        """How far the best version is thought to lie above the original."""
        self.holds = 0
        """How many times running the target has held."""
        self.step = 0
        self.mutator_cost = 0.0
        self._useless_replies = 0
        self._tokens_shared = Usage()

    async def prepare(self) -> None:
        task, options = self.task, self.options
        for line in plan.describe(task.skill, task.suite, options, self.caller):
            self.journal.note(line)
        self.suite, left_out = await sort_criteria(self.caller, options.model_mutate, task.suite)
        for criterion in left_out:
            self.journal.note(f"Not measurable without tools, so left out: {criterion}")
        self.inputs, self.held_back = self.suite.split() if self.holds_back else (self.suite.inputs, [])
        self._noise = plan.noise(self.suite)
        self.evaluator = Evaluator(task.skill, self.suite, options, self.caller)
        self.guards = Guards(task.skill, task.size_limit, [entry.text for entry in self.inputs])
        self.writer = InputWriter(self.caller, options.model_mutate, task.skill, task.suite.inputs, self.rng)
        groups = {item.group: item for item in self.suite.all_items}
        items = [
            {"id": group, "question": item.theme or item.question, "weight": item.weight, "required": item.required}
            for group, item in groups.items()
        ]
        counts = {"search": len(self.inputs), "held_back": len(self.held_back)}
        self.journal.emit("prepared", facts={"items": items, "input_counts": counts, "not_measurable": left_out})
        self.journal.progress("baseline", 0, None)

    async def run_on(self, place: str, body: str, inputs: Sequence[Input]) -> list[Sample]:
        return await self.evaluator.measure(place, [(body, entry) for entry in inputs])

    def record_baseline(self, samples: list[Sample], samples_a_round: float) -> None:
        score = mean_score(samples)
        outputs = [{"id": sample.input.id, "input": sample.input.text} | sample.as_json() for sample in samples]
        baseline = {"score": score, "items": by_item(samples), "inputs": outputs}
        self.journal.emit("baseline", facts={"baseline": baseline, "initial_score": score, "final_score": score})
        line = f"Baseline {score:.2f} on {len(samples)} of the inputs."
        if cost := self.evaluator.sample_cost * samples_a_round * 1.25:
            rounds = max(0, int((self.ledger.left - self.set_aside) / cost))
            line += f" The cap buys about {rounds:,} rounds, beside the confirmation."
        self.journal.note(line)
        self._tokens_shared = self.ledger.tokens

    @property
    def set_aside(self) -> float:
        """What the search must leave for the confirmation."""
        if self.options.dry_run:
            return 0.0
        cost = plan.confirmation_cost(self.evaluator.sample_cost, self.gain, self._noise, self.options.max_cost)
        return cost + self.headroom

    @property
    def headroom(self) -> float:
        """A call is sent only while the cap has room for it at its dearest."""
        return self.caller.greatest_cost(self.evaluator.executor.request(self.task.skill.body, self.inputs[0].text))

    def affords(self, samples: int, proposing: bool) -> bool:
        cost = samples * self.evaluator.sample_cost + proposing * self.mutator_cost
        return cost <= self.ledger.left - self.set_aside + 1e-9

    @property
    def out_of_ideas(self) -> bool:
        return self._useless_replies >= USELESS_REPLIES

    async def new_rounds(self, body: str, targets: list[Target], showable: Collection[str] = ()) -> list[Round]:
        """Ask for edits to `body`. Each becomes a round; one that a guard refuses is reverted at once."""
        tried = [Tried(entry.edit, entry.decision, entry.reason) for entry in self.rounds]
        brief = Brief(plain(body).strip(), self.suite.items, targets, tried, self.task.lang, showable)
        before, start = self.ledger.drawn, len(self.rounds)
        edits = await mutator.propose_apart(self.caller, self.options.model_mutate, f"propose/{self.step}", brief)
        self.mutator_cost = self.ledger.drawn - before
        for edit in edits:
            entry = Round(len(self.rounds) + 1, edit, None, self.best)
            try:
                entry.patch = self.guards.admit(body, edit, [other.edit for other in self.rounds if other.patch])
            except Refused as refusal:
                entry.decision, entry.reason = "reverted", f"refused_{refusal}"
            self.rounds.append(entry)
        new = self.rounds[start:]
        self._useless_replies = 0 if any(entry.patch for entry in new) else self._useless_replies + 1
        return new

    def share_tokens(self, rounds: Sequence[Round]) -> None:
        """Put the tokens used since the last call down to these rounds, equally."""
        now, then = self.ledger.tokens, self._tokens_shared
        for entry in rounds:
            read, written = (now.input - then.input) // len(rounds), (now.output - then.output) // len(rounds)
            entry.tokens = Usage(entry.tokens.input + read, entry.tokens.output + written)
        self._tokens_shared = now

    def check_target(self, score: float, samples: Sequence[Sample]) -> None:
        held = score >= self.options.target_score - 1e-9
        self.holds = self.holds + 1 if held else 0
        self.journal.emit("target_check", score=score, held=held, in_a_row=self.holds, inputs=by_input(samples))

    async def confirm(self) -> None:
        task = self.task
        if self.body != task.skill.body and not self.options.dry_run:
            confirmation = Confirmation(self.evaluator, self.writer, self.ledger, self.journal, self.headroom)
            self.journal.progress("confirmation", len(self.rounds), self.best)
            held_back = self.rng.sample(self.held_back, len(self.held_back))
            facts = await confirmation.run(task.skill.body, self.body, self.inputs, held_back, task.earlier_attempts)
            self.journal.emit("confirmation", facts=facts)
        self.journal.emit("outputs", facts={"outputs": self.evaluator.outputs, "cut_off": self.evaluator.cut_off})
