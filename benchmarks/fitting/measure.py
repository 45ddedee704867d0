"""Run a skill's edits on a real model: `python -m benchmarks.fitting.measure prompt|verdicts SKILL`.

Outputs go into the product's store, so a command that is given again goes on where it was.
"""

import csv
import random
import sys
import time
from collections.abc import Sequence

import cyclopts

from autoresearch import RunOptions
from autoresearch.models.backend import Reply, Request, Usage
from autoresearch.models.backends.local import LocalBackend
from autoresearch.models.caller import Caller, open_caller
from autoresearch.mutator import Edit, Edits, Tried
from autoresearch.skill.edits import edited, place
from autoresearch.skill.job import SkillJob
from autoresearch.skill.propose.proposer import Proposer
from autoresearch.skill.propose.targets import target
from autoresearch.skill.score.sampler import Sample, VersionAndInput, by_item, mean_score, sampler_for
from autoresearch.skill_loader import MAIN, Version
from benchmarks.fitting import DATA, ORIGINAL, PASTED, SKILLS

EXECUTOR, JUDGE = "local:HuggingFaceTB/SmolLM2-360M-Instruct", "local:HuggingFaceTB/SmolLM3-3B"
EDITS_A_ROUND, ROUNDS = 4, 3
INPUTS_A_VERSION = 4
app = cyclopts.App()


class PromptPrinter:
    """Stands where a full-size mutator would."""

    has_tools = small = False

    async def check(self, model: str) -> None:
        pass

    async def close(self) -> None:
        pass

    async def send(self, request: Request, seed: int) -> Reply:
        print(*request.system, request.prompt, sep="\n\n")
        return Reply('{"edits": []}', Usage())


class Experiment:
    def __init__(self, skill: str) -> None:
        models = {"model_execute": EXECUTOR, "model_judge": JUDGE}
        self.options = RunOptions(skill=str(SKILLS / skill), seed=0, max_output_tokens=30, concurrency=24, **models)
        assignment = SkillJob(self.options).assignment
        self.original, self.suite = assignment.original, assignment.suite
        path = DATA / skill / "edits.json"
        self.edits: list[Edit] = Edits.model_validate_json(path.read_text()).edits if path.exists() else []

    def version(self, name: str) -> Version:
        if name == PASTED:
            questions = "".join(f"- {item.question}\n" for item in self.suite.items)
            body = f"{self.original.skill.body}\n## Checklist\n\nThe answer to each must be yes.\n\n{questions}"
            return self.original.with_text(MAIN, body)
        numbers = [] if name == ORIGINAL else map(int, name.split("+"))
        return edited(self.original, [place(self.original, self.edits[number]) for number in numbers])

    async def samples(self, runs: Sequence[VersionAndInput], judged: bool = True) -> list[Sample]:
        suite = self.suite.model_copy(update={"items": [item for item in self.suite.items if judged or item.check]})
        async with open_caller(self.options, LocalBackend()) as caller:
            sampler = sampler_for(self.original, suite, self.options, caller)
            await sampler.prepare()
            samples = await sampler.stored(runs)
        print(f"{len(samples)} outputs, {sampler.outputs} new, in {time.process_time():.0f} s of CPU.", file=sys.stderr)
        return samples


@app.command
async def prompt(skill: str) -> None:
    """Print what the mutator is asked next. Its answer's edits go at the end of the skill's edits.json.

    Every round is shown outputs of the original alone, a third of them each, and the earlier edits as on trial.
    """
    lab = Experiment(skill)
    baseline = await lab.samples([(lab.original, entry) for entry in lab.suite.inputs])
    shown = baseline[len(lab.edits) // EDITS_A_ROUND :: ROUNDS]
    worst = sorted((item for item in by_item(baseline) if item["score"] < 1), key=lambda item: item["score"])
    targets = [target(item["id"], 1 - item["score"], shown) for item in worst[:EDITS_A_ROUND]]
    tried = [Tried(edit, "on_trial", "on_trial") for edit in lab.edits]
    caller = Caller(lab.options, PromptPrinter())
    proposer = Proposer(caller, lab.options.model_mutate, lab.suite.items, lab.suite.inputs, "en")
    await proposer.edits("prompt", lab.original, targets, tried)
    print(f"The original scores {mean_score(baseline):.3f}.", file=sys.stderr)


@app.command
async def verdicts(skill: str, *, subsets: int = 80, judged_inputs: int | None = None) -> None:
    """Write verdicts.csv: the original and the pasted checklist on every input, and random subsets of the edits.

    Args:
        subsets: Each runs on four inputs. Their sizes are spread evenly, from one edit to all.
        judged_inputs: The judge, which is slow, reads the outputs for only this many inputs, and all the original's.
    """
    lab, rng = Experiment(skill), random.Random(skill)
    inputs, count = lab.suite.inputs, len(lab.edits)
    runs = [(name, entry) for name in (ORIGINAL, PASTED) for entry in inputs]
    due = []
    for _ in range(subsets):
        name = "+".join(map(str, sorted(rng.sample(range(count), rng.randint(1, count)))))
        due = due or rng.sample(inputs, len(inputs))
        runs += [(name, entry) for entry in due[:INPUTS_A_VERSION]]
        due = due[INPUTS_A_VERSION:]
    runs = list({(name, entry.id): (name, entry) for name, entry in runs}.values())  # the store has one of each
    versions = [(lab.version(name), entry) for name, entry in runs]
    samples = await lab.samples(versions, judged=False)
    first_rows: dict[tuple[str, str], int] = {}  # the judge reads the same output on the same input once
    firsts = [first_rows.setdefault((each.input.id, each.output.answer), row) for row, each in enumerate(samples)]
    wanted = [row for row, (name, entry) in enumerate(runs) if name == ORIGINAL or entry in inputs[:judged_inputs]]
    asked = sorted({firsts[row] for row in wanted}, key=lambda row: runs[row][1].id)  # so prompts share their starts
    judged = dict(zip(asked, await lab.samples([versions[row] for row in asked]), strict=True))
    for row in wanted:
        samples[row] = judged[firsts[row]]
    with (DATA / skill / "verdicts.csv").open("w") as file:
        rows = csv.writer(file, lineterminator="\n")
        rows.writerow(["version", "input", *(item.id for item in lab.suite.items)])
        for (name, entry), sample in zip(runs, samples, strict=True):
            passed = {verdict.item.id: int(verdict.passed) for verdict in sample.verdicts}
            rows.writerow([name, inputs.index(entry), *(passed.get(item.id) for item in lab.suite.items)])


if __name__ == "__main__":
    app()
