"""Give a skill the tests that it lacks, or harder ones."""

import asyncio
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from autoresearch.config.options import InitOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller
from autoresearch.models.spending import billed_caller
from autoresearch.skill.drafter import NO_TESTS, Drafter, lacking
from autoresearch.skill.execute.choice import notes_on
from autoresearch.skill.harder import HarderInputs, add_harder_inputs
from autoresearch.skill.requirements import require_lasting_folder
from autoresearch.skill_loader import Skill, Version, load_skill
from autoresearch.suite import CHECKLIST, INPUTS
from autoresearch.suite.discovery import find_tests
from autoresearch.suite.suite import load_suite

Tell = Callable[[str], None]


@dataclass(frozen=True)
class Draft:
    """What was written. A path is None where the skill already had that file."""

    checklist_path: Path | None
    inputs_path: Path | None
    spent: float
    """US dollars."""
    harder: HarderInputs | None = None


def draft(options: InitOptions, backend: Backend | None = None, on_note: Tell = lambda line: None) -> Draft:
    """Write whichever of a checklist and inputs the skill lacks, and with `harder` add more. Nothing is overwritten."""

    async def with_own_caller() -> Draft:
        async with billed_caller(options, backend) as caller:
            return await draft_with(options, caller, on_note)

    return asyncio.run(with_own_caller())


async def draft_with(options: InitOptions, caller: Caller, on_note: Tell = lambda line: None) -> Draft:
    """The same under a caller's own cap. Its ledger has the bill, also when this raises."""
    skill = load_skill(options.skill, options.skills_dir)
    missing = _missing(skill, options)
    if not missing and not options.harder:
        return Draft(None, None, 0.0)
    require_lasting_folder(skill, options.lang or "en")
    version, before, paths = Version.of(skill), caller.ledger.bill, {}
    known = NO_TESTS if missing else load_suite(skill.folder, options)
    drafter = Drafter(version, options, caller, known)
    _refuse_unwritable(skill)
    await caller.check([options.model_mutate])
    for line in notes_on(version, known, options, options.lang or drafter.lang, caller):
        on_note(line)
    if missing:
        paths = await drafter.write(skill.evals, missing)
    harder = await add_harder_inputs(skill, options, caller, on_note) if options.harder else None
    return Draft(paths.get(CHECKLIST), paths.get(INPUTS), caller.ledger.bill - before, harder)


def _missing(skill: Skill, options: InitOptions) -> list[str]:
    named = {CHECKLIST: options.checklist, INPUTS: options.test_input or options.test_inputs_file}
    return [name for name in lacking(find_tests(skill.folder)) if not named[name]]


def _refuse_unwritable(skill: Skill) -> None:
    folder = skill.evals if skill.evals.exists() else skill.folder
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise AutoresearchError(f"{folder} is not a folder that can be written to. Make it one (chmod u+w).")
