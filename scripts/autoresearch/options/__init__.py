"""Validated options. Whatever is not given comes from the environment, then the settings file, then the default."""

from autoresearch.options.base import LoopOptions, Options
from autoresearch.options.settings import Settings
from autoresearch.options.skill import EvalOptions, RunOptions

__all__ = ["EvalOptions", "LoopOptions", "Options", "RunOptions", "Settings"]
