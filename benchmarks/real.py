"""Compare the optimizers on a real model, with the same cap for each: `python -m benchmarks.real SKILL`.

A third of the skill's inputs go to no optimizer, and score every result. The skill itself is not changed.
"""

import asyncio
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import Annotated

import cyclopts

from autoresearch import Checklist, EvalOptions, RunOptions, evaluate
from autoresearch.models.backends.local import LocalBackend
from autoresearch.skill import forecast
from autoresearch.skill_loader import Skill, load_skill
from autoresearch.suite.suite import load_suite
from benchmarks.contenders import GepaSettings, Point, Work, keep_everything, product, run_gepa, simple_rule

SCORING_CAP = 10


@contextmanager
def copy_of(skill: Skill, body: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(skill.folder, Path(scratch, skill.name), ignore=shutil.ignore_patterns("evals"))
        (folder / "SKILL.md").write_bytes((skill.head + body).encode())
        yield str(folder)


def main(
    options: Annotated[RunOptions, cyclopts.Parameter(name="*")],
    *,
    seeds: int = 3,
    rival_inputs: int = 20,
    rivals: tuple[str, ...] = ("GEPA", "simple rule", "keep everything"),
) -> None:
    """Takes the options of `autoresearch run`. It spends up to 4 times --max-cost a seed, and the scoring.

    Args:
        seeds: Runs of each optimizer.
        rival_inputs: The inputs that GEPA validates on, and the simple rule runs on. Fewer suit a small cap.
        rivals: Which of the other optimizers to run.
    """
    skill = load_skill(options.skill, options.skills_dir)
    suite = load_suite(skill.folder, options)
    checklist = Checklist(items=suite.items) if suite.items else None
    unseen, given = suite.inputs[::3], [entry for index, entry in enumerate(suite.inputs) if index % 3]
    # One back end for all runs, so that local weights are read once.
    backend = LocalBackend() if all(m.startswith("local:") for m in forecast.models(suite, options).values()) else None
    settings = GepaSettings(minibatch=min(6, max(1, rival_inputs // 2)), validation=rival_inputs)
    contenders = {
        "original": lambda work: [Point(skill.body, 0, 0, None)],
        "autoresearch": product,
        "GEPA": partial(run_gepa, settings=settings),
        "simple rule": partial(simple_rule, most_inputs=rival_inputs),
        "keep everything": keep_everything,
    }
    contenders = {name: contenders[name] for name in ("original", "autoresearch", *rivals)}

    @cache
    def score(body: str) -> float:
        shared = options.model_dump(include=set(EvalOptions.model_fields))
        with copy_of(skill, body) as folder:
            scoring = EvalOptions(**shared | {"skill": folder, "seed": 0, "max_cost": SCORING_CAP, "rejudge": 0})
            return evaluate(scoring, checklist=checklist, inputs=unseen, backend=backend).score

    results: dict[str, list[Point]] = {name: [] for name in contenders}
    for seed in range(seeds):
        for name, contender in contenders.items():
            with copy_of(skill, skill.body) as folder, closing(asyncio.new_event_loop()) as loop:
                work = Work(options.model_copy(update={"skill": folder, "seed": seed}), loop, checklist, given, backend)
                results[name].append(end := contender(work)[-1])
            print(f"Seed {seed}, {name}: {score(end.body):.3f} for ${end.dollars:.4f}", end.body, file=sys.stderr)
    if backend:
        asyncio.run(backend.close())
    print("| Skill | Optimizer | Mean score | By seed | Dollars | Minutes |\n|---|---|--:|--:|--:|--:|")
    for name, ends in results.items():
        scores = [score(end.body) for end in ends]
        each = ", ".join(f"{value:.3f}" for value in scores)
        dollars, seconds = fmean(end.dollars for end in ends), fmean(end.seconds for end in ends)
        print(f"| {skill.name} | {name} | {fmean(scores):.3f} | {each} | {dollars:.4f} | {seconds / 60:.1f} |")


if __name__ == "__main__":
    cyclopts.run(main)
