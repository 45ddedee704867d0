"""Improve an agent skill, or any git repository, one measured change at a time."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow the capture hook
if TYPE_CHECKING:
    from autoresearch.config.options import EvalOptions, InitOptions, RunOptions, TriggerOptions
    from autoresearch.core.errors import AutoresearchError, RunStopped
    from autoresearch.library.triggering import check_triggers, tune_description
    from autoresearch.runner import Result, optimize
    from autoresearch.skill.drafting import draft
    from autoresearch.skill.evaluation import evaluate
    from autoresearch.skill.score.scorecard import Evaluation
    from autoresearch.suite.checklist import Checklist, Item
    from autoresearch.suite.inputs import Input

__all__ = [
    "AutoresearchError",
    "Checklist",
    "EvalOptions",
    "Evaluation",
    "InitOptions",
    "Input",
    "Item",
    "Result",
    "RunOptions",
    "RunStopped",
    "TriggerOptions",
    "check_triggers",
    "draft",
    "evaluate",
    "optimize",
    "tune_description",
]

_HOMES = {
    "AutoresearchError": "core.errors",
    "Checklist": "suite.checklist",
    "EvalOptions": "config.options",
    "Evaluation": "skill.score.scorecard",
    "InitOptions": "config.options",
    "Input": "suite.inputs",
    "Item": "suite.checklist",
    "Result": "runner",
    "RunOptions": "config.options",
    "RunStopped": "core.errors",
    "TriggerOptions": "config.options",
    "check_triggers": "library.triggering",
    "draft": "skill.drafting",
    "evaluate": "skill.evaluation",
    "optimize": "runner",
    "tune_description": "library.triggering",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"autoresearch.{_HOMES[name]}"), name)
