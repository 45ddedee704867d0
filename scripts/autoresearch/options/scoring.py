"""Options of the commands that score a skill, or prepare it for scoring, and leave SKILL.md alone."""

from pydantic import Field

from autoresearch.options.base import CallOptions, FullPath, Language
from autoresearch.options.skill import NamedSkill, RunOptions, SkillOptions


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


class InitOptions(CallOptions, NamedSkill):
    """Options of `autoresearch init` and `draft`."""

    never_saved = NamedSkill.never_saved | {"lang"}

    skills_dir: FullPath | None = None
    """Where skills are."""
    model_mutate: str = RunOptions.model_fields["model_mutate"].default
    """The model that writes the drafts."""
    input_count: int = Field(default=20, gt=0, le=200)
    """How many inputs to write."""
    lang: Language | None = None
    """The language to write in. By default the skill's."""
