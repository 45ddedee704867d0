"""Run versions of a skill on inputs, and score what comes out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from pathlib import Path
from statistics import fmean

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.config.skill_places import lasting_path
from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.judge import Judge, Verdict
from autoresearch.models.caller import Caller, together
from autoresearch.models.ledger import Ledger
from autoresearch.skill.execute.choice import executor_for
from autoresearch.skill.score.applicability import Applicability
from autoresearch.skill.score.grading import Grader, exhibit_of
from autoresearch.skill.score.preparation import SamplerSetup, prepare
from autoresearch.skill.score.store import Memory, key_of, open_store
from autoresearch.skill.score.work import lines_of
from autoresearch.skill_executor import Executor, Output
from autoresearch.skill_loader import Version
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite

VersionAndInput = tuple[Version, Input]


@dataclass(frozen=True)
class Sample:
    """One output of one version on one input, with its verdicts."""

    input: Input
    output: Output
    verdicts: list[Verdict]
    """An item that does not apply to the input has no verdict. If the judge refused, no item has."""
    id: str = ""
    judge_refusal: str | None = None
    """Why the judge would not read the output. Such a sample has no score."""

    @cached_property
    def score(self) -> float:
        passed = sum(verdict.item.weight for verdict in self.verdicts if verdict.passed)
        return passed / sum(verdict.item.weight for verdict in self.verdicts)

    def as_json(self) -> Json:
        verdicts = [
            {"id": v.item.id, "group": v.item.group, "question": v.item.question}
            | {"passed": v.passed, "feedback": v.feedback, "by": v.by}
            for v in self.verdicts
        ]
        output = self.output.as_json()
        about = {"sample_id": self.id, "score": self.score if self.verdicts else None, "output": output.pop("answer")}
        return about | output | {"items": verdicts, "judge_refusal": self.judge_refusal}


def scored(samples: Iterable[Sample], at_least_one: bool = False) -> list[Sample]:
    """Those that the judge did not refuse."""
    samples = list(samples)
    if at_least_one and samples and not any(sample.verdicts for sample in samples):
        raise RunStopped(
            f"The judge refused to read every output ({samples[0].judge_refusal}). Choose another --model-judge.",
            reason="checklist",
            quote=samples[0].judge_refusal or "",
        )
    return [sample for sample in samples if sample.verdicts]


def mean_score(samples: Iterable[Sample]) -> float:
    return fmean(sample.score for sample in scored(samples, at_least_one=True))


def by_item(samples: Iterable[Sample]) -> list[Json]:
    """Each item's (or theme's) pass rate, with the feedback on one failure."""
    groups: dict[str, list[Verdict]] = {}
    for verdict in (verdict for sample in samples for verdict in sample.verdicts):
        groups.setdefault(verdict.item.group, []).append(verdict)
    return [
        {
            "id": group,
            "score": sum(verdict.passed for verdict in verdicts) / len(verdicts),
            "feedback": next((verdict.feedback for verdict in verdicts if not verdict.passed), "OK"),
        }
        for group, verdicts in groups.items()
    ]


def by_input(samples: Iterable[Sample]) -> list[Json]:
    groups: dict[str, list[Sample]] = {}
    for sample in scored(samples):
        groups.setdefault(sample.input.id, []).append(sample)
    return [{"id": name, "score": mean_score(group)} for name, group in groups.items()]


class Sampler:
    def __init__(
        self, suite: Suite, executor: Executor, judge: Judge, ledger: Ledger, setup: SamplerSetup | None = None
    ) -> None:
        """Without a `setup`, nothing is stored and there is nothing to prepare."""
        self.suite = suite
        self.executor = executor
        self.outputs = 0
        """How many were bought."""
        self.reused = 0
        """How many came from the store."""
        self.cut_off = 0
        self.not_measurable: list[str] = []
        self.unchecked: list[str] = []
        """The ids of required items that are not measurable."""
        self.notes: list[str] = []
        self.agreement: list[Json] = []
        self._setup = setup
        self._memory = setup.memory if setup else Memory()
        self._grader = Grader(judge, executor.acts)
        self._applicability = Applicability(judge, self._memory)
        self._ledger = ledger
        self._cost = 0.0

    @property
    def judge(self) -> Judge:
        return self._grader.judge

    @property
    def sample_cost(self) -> float:
        """What one sample has taken from the budget, on average."""
        return self._cost / max(1, self.outputs)

    async def prepare(self, original: Version | None = None) -> None:
        """Settle how the suite is scored, before any output exists. It may lose items and inputs, and gains themes.

        `original` is the version that the judge may read, if that is not the one that the sampler was made for.
        """
        if self._setup:
            self._setup = replace(self._setup, original=original or self._setup.original)
            ready = await prepare(self._setup, self.suite, self.judge, self.executor, self._applicability)
            self.suite, self._grader, self.unchecked = ready.suite, ready.grader, ready.unchecked
            self.not_measurable, self.notes, self.agreement = ready.not_measurable, ready.notes, ready.agreement

    async def measure(self, place: str, runs: Sequence[VersionAndInput]) -> list[Sample]:
        """A fresh sample for each pair of a version and an input, in the order given."""
        records: dict[str, Json] = {}

        async def fresh(place: str, version: Version, entry: Input) -> Sample:
            output = await self.executor.run(place, version, entry)
            name = key_of(place, entry.text, self._setup and self._setup.seed, output.answer, output.tokens)
            records[name] = _record(entry, output)
            return await self._graded(place, name, (version, entry), output, records[name]["verdicts"])

        before = self._ledger.budget_used
        await self._get_ready(place, runs, runs)
        samples = await together(fresh(f"{place}/{n}/{run[1].id}", *run) for n, run in enumerate(runs))
        self._memory.put_samples(records)
        self._count(samples, len(samples), before)
        return samples

    async def stored(self, runs: Sequence[VersionAndInput], nth: int | Sequence[int] = 0) -> list[Sample]:
        """The `nth` sample of each version on its input, given once or for each. Only what is not stored is bought."""

        async def complete(name: str, run: VersionAndInput, record: Json | None) -> Sample:
            if record is None:
                record = _record(run[1], await self.executor.run(f"sample/{name}", *run))
                self._memory.put_samples({name: record})
            known = record["verdicts"]
            count = len(known)
            sample = await self._graded(f"sample/{name}", name, run, Output.from_json(record["output"]), known)
            if len(known) > count:
                self._memory.put_samples({name: record})
            return sample

        names = list(map(self._name, runs, repeat(nth) if isinstance(nth, int) else nth, strict=False))
        distinct = dict(zip(names, runs, strict=True))  # two versions may be the same
        records = {name: self._memory.get(name) for name in distinct}
        new = [run for name, run in distinct.items() if records[name] is None]
        before = self._ledger.budget_used
        await self._get_ready(f"sample/{key_of(names)}", runs, new)
        samples = await together(complete(name, run, records[name]) for name, run in distinct.items())
        self.reused += len(distinct) - len(new)
        self._count(samples, len(new), before)
        by_name = {sample.id: sample for sample in samples}
        return [by_name[name] for name in names]

    def is_stored(self, run: VersionAndInput, nth: int = 0) -> bool:
        return self._memory.get(self._name(run, nth)) is not None

    async def judged_again(self, version: Version, sample: Sample) -> Sample:
        """The sample with a second verdict on each item, from a call of its own."""
        key = key_of("again", sample.id, sample.output.as_json())
        known = self._memory.get(key) or {}
        second = await self._graded(f"again/{sample.id}", sample.id, (version, sample.input), sample.output, known)
        self._memory.put(key, known)
        return second

    async def _get_ready(self, place: str, runs: Sequence[VersionAndInput], new: Sequence[VersionAndInput]) -> None:
        await self._applicability.decide((entry, self.suite.items_of(entry)) for _, entry in runs)
        await self.executor.prepare(place, new)

    def _count(self, samples: Sequence[Sample], bought: int, budget_before: float) -> None:
        self._cost += self._ledger.budget_used - budget_before
        self.outputs += bought
        self.cut_off += sum(sample.output.cut_off for sample in samples)

    async def _graded(self, place: str, name: str, run: VersionAndInput, output: Output, known: Json) -> Sample:
        version, entry = run
        items = self.suite.items_of(entry)
        applying = self._applicability.applying(entry, items)
        # An input of the user's to which nothing applies was left out. One written since then is scored on everything.
        items = applying if any(item.weight for item in applying) else items
        settled = [self._grader.settled(item, name, entry, output) for item in items]
        judged: list[Verdict] | str = []
        if asked := [item for item, verdict in zip(items, settled, strict=True) if verdict is None]:
            acts = self.executor.acts
            withheld = lines_of(version, self._setup.original if self._setup else version) if acts else ()
            judged = await self._grader.judged(place, asked, exhibit_of(entry, output, acts, withheld), known)
        if isinstance(judged, str):
            return Sample(entry, output, [], name, judged)
        rest = iter(judged)
        return Sample(entry, output, [verdict or next(rest) for verdict in settled], name)

    def _name(self, run: VersionAndInput, nth: int) -> str:
        """Made of all that decides an output. Two inputs of the suite that read the same get one each."""
        version, entry = run
        checks = [item.check for item in self.suite.items_of(entry) if isinstance(item.check, Check)]
        gathered = sorted({part for check in checks for part in (check.file, check.command) if part})
        given = entry.model_dump(exclude={"id", "items", "files", "model_written", "chosen_for_failing"})
        given["files"] = {name: hashlib.sha256(content).hexdigest() for name, content in entry.files.items()}
        source = self._setup and (self.judge.caller.identity(self._setup.model), self._setup.seed)
        twin = self._twins.get(entry.id, entry.id)
        return key_of(source, self.executor.identity, version.skill.text, version.digest, given, gathered, twin, nth)

    @cached_property
    def _twins(self) -> dict[str, int]:
        """For each input, how many before it have the same text."""
        seen: Counter[str] = Counter()
        twins = {}
        for entry in self.suite.inputs:
            twins[entry.id] = seen[entry.text]
            seen[entry.text] += 1
        return twins


def _record(entry: Input, output: Output) -> Json:
    """A sample as the store has it."""
    return {"input": entry.text, "output": output.as_json(), "verdicts": {}}


def sampler_for(
    original: Version,
    suite: Suite,
    options: SkillOptions,
    caller: Caller,
    run_folder: Path | None = None,
    fresh: bool = False,
) -> Sampler:
    """A run gives its folder, so that it can be resumed whatever becomes of the store. `fresh` uses nothing stored."""
    memory = Memory(open_store(), key_of(str(lasting_path(original.skill.folder))), run_folder, fresh)
    setup = SamplerSetup(original, memory, options.model_execute, options.seed, options.lang or suite.lang)
    executor = executor_for(original, suite, options, caller)
    return Sampler(suite, executor, Judge(caller, options.model_judge), caller.ledger, setup)
