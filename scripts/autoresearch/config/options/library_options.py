"""Options of `autoresearch eval` on several skills."""

from pydantic import Field

from autoresearch.config.options.skill_run import RunOptions, SkillOptions


class LibraryOptions(SkillOptions):
    """Options of `evaluate_all`. Each skill is scored on its own tests, or on drafted ones."""

    never_saved = SkillOptions.never_saved | {"skills", "fresh"}

    skill: str = ""  # pyright: ignore[reportGeneralTypeIssues]
    """One skill, in place of `skills`."""
    skills: list[str] = []
    """Skills by name or folder, plugins' folders, and folders of skills. By default every skill."""
    fresh: bool = False
    """Pay for new outputs and verdicts, even where stored ones would do."""
    target_score: float = Field(default=RunOptions.model_fields["target_score"].default, ge=0, le=1)
    """A skill that scores less has room to improve."""
