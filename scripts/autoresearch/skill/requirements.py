"""What a skill must be like before anything is spent on it."""

from autoresearch.config.skill_places import in_plugin_cache
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.skill_loader import Skill


def require_instructions(skill: Skill, lang: str) -> None:
    if not skill.body.strip():
        raise AutoresearchError(say(lang, "needs_instructions", path=skill.path))


def require_lasting_folder(skill: Skill, lang: str) -> None:
    if in_plugin_cache(skill.folder):
        raise AutoresearchError(say(lang, "needs_lasting_folder", folder=skill.folder))
