"""Options of `autoresearch eval`."""

from typing import Self

from pydantic import Field, model_validator

from autoresearch.config.options.skill_run import SkillOptions


class EvalOptions(SkillOptions):
    """Options of `autoresearch eval` and `evaluate`."""

    never_saved = SkillOptions.never_saved | {"against", "min_score", "fail_if_worse", "fresh"}

    against: str | None = Field(default=None, min_length=1)
    """Also score this, and compare: another SKILL.md, a git revision, or `none` for no skill at all."""
    min_score: float | None = Field(default=None, ge=0, le=1)
    """Exit with status 1 if the score, from 0 to 1, is below this."""
    fail_if_worse: bool = False
    """Exit with status 1 if the skill, or a required item, is measurably worse than in --against."""
    fresh: bool = False
    """Pay for new outputs and verdicts, even where stored ones would do."""
    repeats: int = Field(default=1, gt=0, le=100)
    """How many outputs to score for each input."""
    rejudge: int = Field(default=8, ge=0)
    """How many outputs to judge a second time, to find items on which the judge disagrees with itself."""

    @model_validator(mode="after")
    def _has_a_version_to_be_worse_than(self) -> Self:
        if self.fail_if_worse and not self.against:
            raise ValueError("--fail-if-worse needs a version to compare with. Give --against, such as --against main")
        return self
