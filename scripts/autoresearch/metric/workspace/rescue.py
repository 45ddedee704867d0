"""Copies of files that we are about to overwrite or delete, and that may be the user's."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.files import new_run_id
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.experiment import Experiment

RESCUED = "rescued"


def copy_aside(experiment: Experiment, source: Path, paths: Iterable[str]) -> Path:
    """Returns the folder that holds the copies."""
    folder = experiment.home / RESCUED / new_run_id()
    folder.mkdir(parents=True, exist_ok=True)
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / path, folder / path, follow_symlinks=False)
    return folder


def set_aside(experiment: Experiment, source: Path, paths: Iterable[str], voice: Voice) -> None:
    if paths := list(paths):
        voice.note("metric_set_aside", files=listed(paths), folder=copy_aside(experiment, source, paths))
