"""Improve an agent skill, or any git repository, one measured change at a time."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow the capture hook
if TYPE_CHECKING:
    from autoresearch.config.options import EvalOptions, InitOptions, RunOptions, TriggerOptions
    from autoresearch.config.options.library_options import LibraryOptions
    from autoresearch.core.errors import AutoresearchError, RunStopped
    from autoresearch.library.rows import LibraryEvaluation
    from autoresearch.library.survey import evaluate_all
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
    "LibraryEvaluation",
    "LibraryOptions",
    "Result",
    "RunOptions",
    "RunStopped",
    "TriggerOptions",
    "check_triggers",
    "draft",
    "evaluate",
    "evaluate_all",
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
    "LibraryEvaluation": "library.rows",
    "LibraryOptions": "config.options.library_options",
    "evaluate_all": "library.survey",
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
