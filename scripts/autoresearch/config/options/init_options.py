"""Options of `autoresearch init`."""

from pydantic import Field

from autoresearch.config.options.layers import CallOptions, FullPath, Language
from autoresearch.config.options.skill_run import NamedSkill, RunOptions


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
