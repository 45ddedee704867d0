"""Options of `autoresearch init`."""

from typing import Self

from pydantic import Field, model_validator

from autoresearch.config.options.skill_run import RunOptions, SkillOptions


class InitOptions(SkillOptions):
    """Options of `autoresearch init` and `draft`."""

    never_saved = SkillOptions.never_saved | {"harder"}

    harder: bool = False
    """Write inputs on which the skill is likely to fail, run it on them, and add those on which it does."""
    model_mutate: str = RunOptions.model_fields["model_mutate"].default
    """The model that writes the drafts."""
    input_count: int = Field(default=20, gt=0, le=200)
    """How many inputs to write. With --harder, how many to try."""

    @model_validator(mode="after")
    def _tests_are_named_only_to_be_run(self) -> Self:
        if not self.harder and (self.checklist or self.test_input or self.test_inputs_file):
            raise ValueError("--checklist, --test-input and --test-inputs-file go only with --harder. Leave them out")
        return self
