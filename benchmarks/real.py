"""Compare the optimizers on a real model, with the same cap for each: `python -m benchmarks.real SKILL`.

A third of the skill's inputs go to no optimizer, and score every result. The skill itself is not changed.
"""

import asyncio
import shutil
import tempfile
from contextlib import closing
from pathlib import Path
from statistics import fmean
from typing import Annotated

import cyclopts

from autoresearch import Checklist, EvalOptions, RunOptions, evaluate
from autoresearch.evals.suite import load_suite
from autoresearch.skill_loader import load_skill
from benchmarks.contenders import RIVALS, Point, Work, product


def main(options: Annotated[RunOptions, cyclopts.Parameter(name="*")], *, seeds: int = 3) -> None:
    """Takes the options of `autoresearch run`. It spends up to 4 times --max-cost a seed, and the scoring."""
    skill = load_skill(options.skill, options.skills_dir)
    suite = load_suite(skill.folder, options)
    checklist = Checklist(items=suite.items) if suite.items else None
    unseen, given = suite.inputs[::3], [entry for index, entry in enumerate(suite.inputs) if index % 3]
    print("| Optimizer | Mean score | By seed | Dollars | Minutes |\n|---|--:|--:|--:|--:|")
    contenders = {"original": lambda work: [Point(skill.body, 0, 0, None)], "autoresearch": product, **RIVALS}
    for name, contender in contenders.items():
        scores, points = [], []
        for seed in range(seeds):
            with tempfile.TemporaryDirectory() as scratch, closing(asyncio.new_event_loop()) as loop:
                copy = shutil.copytree(skill.folder, Path(scratch, skill.name), ignore=shutil.ignore_patterns("evals"))
                ours = options.model_copy(update={"skill": str(copy), "seed": seed})
                points.append(contender(Work(ours, loop, checklist, given))[-1])
                (copy / "SKILL.md").write_bytes((skill.head + points[-1].body).encode())
                scoring = EvalOptions(**ours.model_dump(include=set(EvalOptions.model_fields)))
                scores.append(evaluate(scoring, checklist=checklist, inputs=unseen).score)
        each = ", ".join(f"{score:.2f}" for score in scores)
        dollars, seconds = fmean(point.dollars for point in points), fmean(point.seconds for point in points)
        print(f"| {name} | {fmean(scores):.2f} | {each} | {dollars:.3f} | {seconds / 60:.1f} |", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
