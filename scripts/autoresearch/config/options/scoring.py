"""Options of `autoresearch eval`."""

from pydantic import Field

from autoresearch.config.options.skill_run import SkillOptions


class EvalOptions(SkillOptions):
    """Options of `autoresearch eval` and `evaluate`."""

    never_saved = SkillOptions.never_saved | {"against", "min_score"}

    against: str | None = Field(default=None, min_length=1)
    """Also score this, and compare: another SKILL.md, a git revision, or `none` for no skill at all."""
    min_score: float | None = Field(default=None, ge=0, le=1)
    """Exit with status 1 if the score, from 0 to 1, is below this."""
    repeats: int = Field(default=1, gt=0, le=100)
    """How many outputs to score for each input."""
    rejudge: int = Field(default=8, ge=0)
    """How many outputs to judge a second time, to find items on which the judge disagrees with itself."""
