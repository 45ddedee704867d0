"""Copies of files that we are about to overwrite or delete, and that may be the user's."""

import shutil
from collections.abc import Iterable
from pathlib import Path

from autoresearch.core.files import new_run_id
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace.experiment import Experiment

RESCUED = "rescued"


def rescue_folder(experiment: Experiment) -> Path:
    folder = experiment.home / RESCUED / new_run_id()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def set_aside(experiment: Experiment, source: Path, paths: Iterable[str], voice: Voice) -> None:
    if not (paths := list(paths)):
        return
    folder = rescue_folder(experiment)
    for path in paths:
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source / path, folder / path, follow_symlinks=False)
    voice.note("metric_set_aside", files=listed(paths), folder=folder)
