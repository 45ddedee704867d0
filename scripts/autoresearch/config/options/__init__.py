"""Validated options. Whatever is not given comes from the environment, then the settings file, then the default."""

from autoresearch.config.options.init_options import InitOptions
from autoresearch.config.options.layers import LoopOptions, Options
from autoresearch.config.options.metric_run import MetricOptions
from autoresearch.config.options.saved import Settings
from autoresearch.config.options.scoring import EvalOptions
from autoresearch.config.options.skill_run import RunOptions
from autoresearch.config.options.trigger_run import TriggerOptions

__all__ = [
    "EvalOptions",
    "InitOptions",
    "LoopOptions",
    "MetricOptions",
    "Options",
    "RunOptions",
    "Settings",
    "TriggerOptions",
]
