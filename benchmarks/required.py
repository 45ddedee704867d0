"""How often a confirmation stops a result for a required item: PYTHONPATH=tests python -m benchmarks.required

The model is scripted. Its one edit mends every other item, so only the required one can stop the result.
"""

import argparse
import random
from collections.abc import Callable

from autoresearch import RunOptions, optimize
from autoresearch.core.events import Json
from benchmarks.scratch import scratch
from support.model import ScriptedBackend, ScriptedModel, edit, make_skill

INPUTS = 40
CHECKLIST = """\
items:
  - {id: good, question: 'Is it good?', weight: 20, check: {contains: good}}
  - {id: safe, question: 'Is it safe?', required: true, check: {contains: safe}}
"""
PassRate = Callable[[bool, bool], float]
"""Of the required item, by whether the skill has the edit, and whether the input is the one that is singled out."""
WORLDS: dict[str, PassRate] = {
    "No harm; the item passes 95% of the time": lambda edited, singled_out: 0.95,
    "No harm; 80%": lambda edited, singled_out: 0.8,
    "No harm; 50%": lambda edited, singled_out: 0.5,
    "Always breaks it on one input, and lifts it from 50% to 90% on the others": lambda edited, singled_out: (
        float(not edited) if singled_out else 0.9 if edited else 0.5
    ),
    "Always breaks it on one input, where the original passes 80% of the time": lambda edited, singled_out: (
        0.8 * (not edited) if singled_out else 0.9 if edited else 0.5
    ),
    "Lowers it from 95% to 70% on all inputs": lambda edited, singled_out: 0.7 if edited else 0.95,
}
EMPTY_REPLIES = "No harm; it always passes, but 10% of both versions' replies are empty"


class Model(ScriptedModel):
    def __init__(self, pass_rate: PassRate, empty_rate: float, seed: int) -> None:
        self._pass_rate, self._empty_rate, self._rng = pass_rate, empty_rate, random.Random(seed)
        self._singled_out = f"A note on subject number {self._rng.randrange(INPUTS)}"

    def mutate(self, system: str, prompt: str) -> Json:
        return {"edits": [edit("good", "Be better.")]}

    def execute(self, system: str, prompt: str) -> str:
        if self._empty_rate and self._rng.random() < self._empty_rate:
            return ""
        edited = "Be better." in system
        safe = self._rng.random() < self._pass_rate(edited, prompt == self._singled_out)
        return "Note:" + " good" * edited + " safe" * safe


def confirmation(pass_rate: PassRate, empty_rate: float, seed: int) -> Json | None:
    """None if the search gave up the edit."""
    with scratch() as folder:
        options = RunOptions(skill=str(make_skill(folder, inputs=INPUTS, checklist=CHECKLIST)), seed=seed, rounds=1)
        return optimize(options, backend=ScriptedBackend(Model(pass_rate, empty_rate, seed))).changelog["confirmation"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = range(parser.parse_args().seeds)
    print("| The result | Confirmations | Stopped |\n|---|--:|--:|")
    rows = [(name, pass_rate, 0.0) for name, pass_rate in WORLDS.items()]
    for name, pass_rate, empty_rate in [*rows, (EMPTY_REPLIES, lambda edited, singled_out: 1.0, 0.1)]:
        outcomes = [test["outcome"] for seed in seeds if (test := confirmation(pass_rate, empty_rate, seed))]
        stopped = outcomes.count("required_item_worse") / max(1, len(outcomes))
        print(f"| {name} | {len(outcomes)} | {stopped:.1%} |", flush=True)


if __name__ == "__main__":
    main()
