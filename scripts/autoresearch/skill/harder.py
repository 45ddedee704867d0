"""Find inputs that a real user might send and on which a skill fails, and add them to its tests."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count as numbers
from math import ceil
from pathlib import Path

from autoresearch.config.options import InitOptions
from autoresearch.core.errors import BudgetExhausted, RunStopped
from autoresearch.core.phrases import say
from autoresearch.models.caller import Caller
from autoresearch.skill.draft_replies import as_file
from autoresearch.skill.drafter import Drafter
from autoresearch.skill.score.sampler import Sample, sampler_for
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite import HARDER
from autoresearch.suite.captured import CAPTURED
from autoresearch.suite.inputs import Input
from autoresearch.suite.suite import Suite, load_suite, same_text

WAVES = 2
"""At least. The writer is shown how its earlier inputs fared."""
EXAMPLES = 3
MOST_SHOWN = 20


@dataclass(frozen=True)
class Attempt:
    input: Input
    failed: list[str]
    """The ids of the items that failed in each of two outputs."""


@dataclass(frozen=True)
class HarderInputs:
    path: Path | None
    """None if the skill failed on none."""
    added: list[Attempt]
    tried: int
    """Inputs whose output was scored."""
    unscored: int
    """Inputs whose output was refused or cut off, or that the judge would not read."""
    stopped: BudgetExhausted | RunStopped | None
    """What ended the search early."""


async def add_harder_inputs(
    skill: Skill, options: InitOptions, caller: Caller, tell: Callable[[str], None]
) -> HarderInputs:
    suite = load_suite(skill.folder, options)
    version = Version.of(skill, suite.sources)
    lang, drafter = options.lang or suite.lang, Drafter(version, options, caller, suite)
    await caller.check([options.model_execute, *[options.model_judge] * suite.needs_judge])
    tell(say(lang, "harder_start", count=options.input_count, cap=options.max_cost))
    attempts: list[Attempt] = []
    size, written, stopped = min(drafter.size.inputs, ceil(options.input_count / WAVES)), 0, None
    try:
        for start in range(0, options.input_count, size):
            if inputs := await _write(drafter, suite, attempts, start, min(size, options.input_count - start)):
                attempts += await _try(f"harder/{start}", version, suite, inputs, options, caller)
                written += len(inputs)
            failed = sum(bool(each.failed) for each in attempts)
            tell(say(lang, "harder_progress", tried=len(attempts), failed=failed, spent=caller.ledger.bill))
    except (BudgetExhausted, RunStopped) as error:
        if not attempts:
            raise
        stopped = error
    added = [each for each in attempts if each.failed]
    path = _save(drafter, skill.evals, suite, added) if added else None
    return HarderInputs(path, added, len(attempts), written - len(attempts), stopped)


async def _write(drafter: Drafter, suite: Suite, attempts: list[Attempt], start: int, count: int) -> list[Input]:
    # What is written here may be committed, so it is modelled on nothing that was captured.
    examples = [entry for entry in suite.inputs if not entry.id.startswith(CAPTURED) and not entry.chosen_for_failing]
    taken = [entry for entry in suite.inputs if entry.chosen_for_failing]
    shown = {"examples": examples[:EXAMPLES], "taken": taken[-MOST_SHOWN:], "attempts": attempts[-MOST_SHOWN:]}
    written = await drafter.ask_for_inputs("harder", count, items=suite.items, **shown)
    known = {same_text(entry.text) for entry in suite.inputs + [each.input for each in attempts]}
    new = [entry for entry in written if same_text(entry.text) not in known][:count]
    return [entry.model_copy(update={"id": f"try-{n}"}) for n, entry in enumerate(new, start)]


async def _try(
    place: str, version: Version, suite: Suite, inputs: list[Input], options: InitOptions, caller: Caller
) -> list[Attempt]:
    """One failure may be bad luck, or the judge's mistake. It counts if a second output fails the same item."""
    sampler = sampler_for(version, Suite(items=suite.items, inputs=inputs, sources=suite.sources), options, caller)
    await sampler.prepare()
    first = await sampler.measure(f"{place}/first", [(version, entry) for entry in sampler.suite.inputs])
    suspects = [sample for sample in first if _failed(sample)]
    second = await sampler.measure(f"{place}/second", [(version, sample.input) for sample in suspects])
    twice = {one.input.id: sorted(_failed(one) & _failed(two)) for one, two in zip(suspects, second, strict=True)}
    counted = {sample.input.id for sample in first if _counts(sample)}
    return [Attempt(entry, twice.get(entry.id, [])) for entry in inputs if entry.id in counted]


def _counts(sample: Sample) -> bool:
    """A request that is refused, or too big for --max-output-tokens, shows nothing about the skill."""
    return bool(sample.verdicts) and not (sample.output.refusal or sample.output.cut_off)


def _failed(sample: Sample) -> set[str]:
    verdicts = sample.verdicts if _counts(sample) else []
    return {verdict.item.id for verdict in verdicts if verdict.item.weight and not verdict.passed}


def _save(drafter: Drafter, evals: Path, suite: Suite, added: list[Attempt]) -> Path:
    """In a new file, so that none of the user's has to be edited."""
    taken = {entry.id for entry in suite.inputs}
    marked = [each.input.model_copy(update={"chosen_for_failing": True}) for each in added]
    values = as_file(marked, (name for n in numbers(1) if (name := f"harder-{n}") not in taken))
    first = evals / HARDER.replace("*", "")
    paths = (first if n == 1 else first.with_stem(f"{first.stem}-{n}") for n in numbers(1))
    return next(path for path in paths if drafter.save(path, values))
