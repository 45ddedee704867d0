"""Validated options. Whatever is not given comes from the environment, then the settings file, then the default."""

from autoresearch.options.base import LoopOptions, Options
from autoresearch.options.metric import MetricOptions
from autoresearch.options.scoring import EvalOptions, InitOptions
from autoresearch.options.settings import Settings
from autoresearch.options.skill import RunOptions

__all__ = ["EvalOptions", "InitOptions", "LoopOptions", "MetricOptions", "Options", "RunOptions", "Settings"]
