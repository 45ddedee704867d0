"""Which executor runs a skill."""

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.core.templating import say
from autoresearch.models.caller import Caller
from autoresearch.skill_executor import ChatExecutor, Executor, garbled_prices
from autoresearch.skill_loader import Version
from autoresearch.suite.suite import Suite


def executor_for(original: Version, suite: Suite, options: SkillOptions, caller: Caller) -> Executor:
    return ChatExecutor(original, options, caller)


def notes_on(version: Version, suite: Suite, options: SkillOptions, lang: str) -> list[str]:
    """What the user should know before anything is spent."""
    prices = garbled_prices(version.skill.body)
    return [say(lang, "agent_prices", prices=", ".join(dict.fromkeys(prices)))] if prices else []


def unmeasurable(version: Version, options: SkillOptions) -> str | None:
    """Why a run would not show what this skill does, if so."""
    uses_mcp = "mcp__" in version.skill.text
    return say(options.lang or "en", "agent_needs_mcp") if uses_mcp else None
