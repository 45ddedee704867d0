"""Improve an agent skill, or any git repository, one measured change at a time."""

from importlib import import_module

TYPE_CHECKING = False  # importing `typing` would slow the capture hook
if TYPE_CHECKING:
    from autoresearch.drafting import draft
    from autoresearch.errors import AutoresearchError, RunStopped
    from autoresearch.evals.checklist import Checklist, Item
    from autoresearch.evals.inputs import Input
    from autoresearch.evaluation import evaluate
    from autoresearch.options import EvalOptions, InitOptions, RunOptions
    from autoresearch.runner import Result, optimize
    from autoresearch.scorecard import Evaluation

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
    "draft",
    "evaluate",
    "optimize",
]

_HOMES = {
    "AutoresearchError": "errors",
    "Checklist": "evals.checklist",
    "EvalOptions": "options",
    "Evaluation": "scorecard",
    "InitOptions": "options",
    "Input": "evals.inputs",
    "Item": "evals.checklist",
    "Result": "runner",
    "RunOptions": "options",
    "RunStopped": "errors",
    "draft": "drafting",
    "evaluate": "evaluation",
    "optimize": "runner",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"autoresearch.{_HOMES[name]}"), name)
