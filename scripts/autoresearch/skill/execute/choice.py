"""Which executor runs a skill."""

from autoresearch.config.options.skill_run import SkillOptions
from autoresearch.models.caller import Caller
from autoresearch.skill_executor import ChatExecutor, Executor
from autoresearch.skill_loader import Version
from autoresearch.suite.suite import Suite


def executor_for(original: Version, suite: Suite, options: SkillOptions, caller: Caller) -> Executor:
    return ChatExecutor(original, options, caller)
