"""One skill of a library while it is measured: its tests, and its samples with and without it."""

from functools import cached_property
from pathlib import Path
from statistics import fmean

from autoresearch.config.options import InitOptions
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.config.skill_places import Found
from autoresearch.library import shelf
from autoresearch.library.allocation import Interval
from autoresearch.models.caller import Caller
from autoresearch.skill.drafter import Drafter, lacking
from autoresearch.skill.requirements import require_instructions
from autoresearch.skill.score.sampler import Sample, Sampler, mean_score, sampler_for, scored
from autoresearch.skill_loader import Skill, Version, load_skill
from autoresearch.stats.intervals import difference_interval, score_interval
from autoresearch.suite import CHECKLIST, INPUTS
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.discovery import find_tests, own_files
from autoresearch.suite.formats import plugin_eval
from autoresearch.suite.inputs import Input, load_inputs
from autoresearch.suite.suite import Suite, load_suite

DRAFTED_INPUTS = 16
DECIDING_OPTIONS = {"model_execute", "model_judge", "max_output_tokens", "executor", "max_turns", "seed"}


class Subject:
    def __init__(self, found: Found, options: LibraryOptions, caller: Caller) -> None:
        self.skill = load_skill(str(found.folder))
        require_instructions(self.skill, options.lang or "en")
        self._drafts_folder = shelf.drafts_folder(self.skill)
        self.own: list[Sample] = []
        self.bare: list[Sample] = []
        """Samples without the skill, on the first of the same inputs."""
        self._options, self._caller = options, caller
        self._sampler: Sampler | None = None

    @property
    def likely_drafts(self) -> list[str]:
        """The files that are yet to be drafted, taking any skill that has an evals/ to have tests."""
        names = [] if (self.skill.folder / "evals").is_dir() else [CHECKLIST, INPUTS]
        return [name for name in names if not (self._drafts_folder / name).exists()]

    @cached_property
    def drafts(self) -> dict[str, Path]:
        """The files that stand in for those that the skill lacks. They may not have been written yet."""
        tests = find_tests(self.skill.folder)
        return {} if tests.runnable else {name: self._drafts_folder / name for name in lacking(tests)}

    @property
    def unwritten(self) -> list[str]:
        return [name for name, path in self.drafts.items() if not path.exists()]

    @cached_property
    def suite(self) -> Suite:
        checklist = load_checklist(self.drafts[CHECKLIST]) if CHECKLIST in self.drafts else None
        inputs = load_inputs(self.drafts[INPUTS]) if INPUTS in self.drafts else None
        return load_suite(self.skill.folder, self._options, checklist, inputs)

    @cached_property
    def version(self) -> Version:
        return Version.of(self.skill, [] if self.unwritten else self.suite.sources)

    @cached_property
    def earlier(self) -> shelf.Measurement | None:
        """The last measurement, if nothing has changed since."""
        last = None if self._options.fresh else shelf.last_measurement(self.skill)
        return last if last and last.setup == self._setup() else None

    @property
    def settled(self) -> shelf.Measurement | None:
        """That measurement, if it was finished. Its samples are then all that the skill gets."""
        return self.earlier if self.earlier and self.earlier.finished else None

    @property
    def inputs(self) -> list[Input]:
        """In an order that is as good as random, and that a new input hardly changes."""
        inputs = self._sampler.suite.inputs if self._sampler else []
        return sorted(inputs, key=lambda entry: shelf.digest(entry.text))

    @property
    def score(self) -> Interval | None:
        scores = [sample.score for sample in scored(self.own)]
        return Interval(fmean(scores), *score_interval(scores)) if scores else None

    @property
    def differences(self) -> list[float]:
        pairs = zip(self.own, self.bare, strict=False)
        return [round(own.score - bare.score, 9) for own, bare in pairs if own.verdicts and bare.verdicts]

    @property
    def gain(self) -> Interval | None:
        return Interval(fmean(found), *difference_interval(found)) if (found := self.differences) else None

    async def sample(self, inputs: int, pairs: int = 0) -> None:
        """Have samples on this many inputs, and on `pairs` of them without the skill too. Stored ones cost nothing."""
        sampler = await self._prepared()
        if new := self.inputs[len(self.own) : max(inputs, pairs)]:
            self.own += await sampler.stored([(self.version, entry) for entry in new])
            mean_score(self.own)  # raises if the judge refused them all
        if new := self.inputs[len(self.bare) : pairs]:
            nothing = Version(Skill(self.skill.folder, "", ""))
            self.bare += await sampler.stored([(nothing, entry) for entry in new])

    def remember(self, finished: bool) -> None:
        if self.score and (finished or not self.settled):
            setup = self.earlier.setup if self.earlier else self._setup()
            found = self.score.value, len(self.own), len(self.bare), finished
            if (now := shelf.Measurement(shelf.digest(self.skill.body), setup, *found)) != self.earlier:
                shelf.remember(self.skill, now)

    async def _prepared(self) -> Sampler:
        if not self._sampler:
            if self.unwritten:
                await self._draft()
            sampler = sampler_for(self.version, self.suite, self._options, self._caller, fresh=self._options.fresh)
            await sampler.prepare()
            self._sampler = sampler
        return self._sampler

    async def _draft(self) -> None:
        """By the model that runs the skill, so that no other key is needed, and in the skill's own language."""
        shared = self._options.model_dump(include=InitOptions.model_fields.keys() - {"lang", "skill"})
        own = {"model_mutate": self._options.model_execute, "input_count": DRAFTED_INPUTS}
        options = InitOptions(skill=str(self.skill.folder), **shared | own)
        shelf.make_home()
        await Drafter(self.version, options, self._caller).write(self._drafts_folder, self.unwritten)
        del self.version  # the suite can now say which files the skill must not see

    def _setup(self) -> str:
        """From the files' bytes: reading them as tests would take most of the start."""
        found = own_files(self.skill.folder)
        cases = [path for place in found.cases for path in (_case_files(place) if place.is_dir() else [place])]
        paths = [found.checklist, *found.inputs, *cases, *sorted(self._drafts_folder.glob("*"))]
        tests = (path.read_bytes() for path in paths if path and path.is_file())
        options = self._options.model_dump_json(include=DECIDING_OPTIONS)
        return shelf.digest(self.skill.text, Version.of(self.skill).digest, options, *tests)


def _case_files(folder: Path) -> list[Path]:
    return sorted(path for case in plugin_eval.case_folders(folder) for path in case.rglob("*"))
