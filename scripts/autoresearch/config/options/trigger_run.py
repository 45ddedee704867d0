"""Options of `autoresearch trigger`."""

from typing import Literal

from pydantic import Field

from autoresearch.config.options.layers import FullPath, LoopOptions
from autoresearch.config.options.skill_run import NamedSkill

LIST_CHARACTERS = 8000


class TriggerOptions(LoopOptions, NamedSkill):
    """Options of `autoresearch trigger`."""

    never_saved = NamedSkill.never_saved | {"rounds", "target_score"}  # what is saved under these names is for `run`

    skills_dir: FullPath | None = None
    """Where the skill and those that it competes with are. By default all your skills, the project's and plugins'."""
    model_execute: str = "claude-sonnet-4-6"
    """The model that chooses a skill. Name the one that you work with."""
    model_mutate: str = "claude-sonnet-4-6"
    """The model that proposes edits and writes requests."""
    list_characters: int = Field(default=LIST_CHARACTERS, gt=0)
    """The room for the list of skills. Claude Code gives it 1% of the context window: 40000 for a million tokens."""
    rounds: int = Field(default=6, gt=0)
    """The most rounds. A round is one edit and its verdict."""
    target_score: float = Field(default=0.95, ge=0, le=1)
    """The share of requests to get right, from 0 to 1."""
    apply: Literal["confirmed", "always", "never"] = "confirmed"
    """When to write the result to SKILL.md. What is not applied is saved as a proposal."""
