"""`autoresearch metric`, with `finalize` and `clear`."""

import asyncio
import json as json_module
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from autoresearch.cli import metric_dialog
from autoresearch.cli.launch import Launch, launch
from autoresearch.config.options import MetricOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.locks import lock_home
from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import printable
from autoresearch.metric import clear as clearing
from autoresearch.metric import finalize as finalizing
from autoresearch.metric.metric_job import MetricJob
from autoresearch.metric.plan import here, make_plan, working_place
from autoresearch.metric.voice import Voice, listed
from autoresearch.metric.workspace import experiment as experiments

app = App(name="metric", help="Optimize a git repository against a number.")


def _say(text: str) -> None:
    print(printable(text), file=sys.stderr)


@app.default
def metric(
    options: Annotated[MetricOptions | None, Parameter(name="*", consume_multiple=True)] = None,
    *,
    how: Launch | None = None,
) -> int:
    """Optimize a git repository against a number."""
    options, how = options or MetricOptions(), how or Launch()
    at_terminal = sys.stdin.isatty() and sys.stdout.isatty() and not how.json
    asked = metric_dialog.complete(options) if at_terminal else None
    job = MetricJob(asked or options, attended=at_terminal and not how.background)
    _say(render("cli/metric_plan.j2", plan=job.plan, lang=job.lang, listed=listed))
    if asked and not metric_dialog.confirm():
        return 1
    answers = asked and {name: getattr(asked, name) for name in asked.given - options.given}
    return launch(job, how, job.command("--resume"), answers)


@app.command
def finalize(*, tag: str | None = None, json: bool = False) -> None:
    """Make independent review branches of the kept changes, and measure each alone.

    Args:
        tag: The experiment. By default the one in this folder, or else the latest.
        json: Print the result as JSON.
    """
    git, folder = working_place(Path.cwd())
    present = here(git, folder)
    if present and not present.start:  # a session of pi alone, which keeps its branch's name
        present = here(git, folder, in_place=True)
    experiment = present if present and tag in (None, present.tag) else experiments.find(git, tag)
    if not (experiment.start or experiment.adopted):
        raise AutoresearchError(f"{experiment.tag} has no baseline yet. Go on with `autoresearch metric --resume`.")
    # Nothing is proposed, so a pi session needs no scope of its own.
    scope: dict[str, Any] = {} if experiment.start else {"scope": ["**"], "skip_probe": True}
    plan = make_plan(
        MetricOptions(tag=experiment.tag, in_place=experiment.in_place, max_iterations=0, **scope), Path.cwd()
    )
    lang = plan.experiment.lang
    with lock_home(plan.experiment.home):
        result = asyncio.run(finalizing.finalize(plan, Voice(lang, _say)))
    print(
        json_module.dumps(result)
        if json
        else printable(render("cli/metric_finalize.j2", plan=plan, lang=lang, **result))
    )


@app.command
def clear(*, tag: str | None = None) -> None:
    """Remove an experiment's workspace, logs and reports. Its branch stays.

    Args:
        tag: The experiment. By default the latest.
    """
    git, _ = working_place(Path.cwd())
    experiment = experiments.find(git, tag)
    clearing.clear(experiment, Voice(experiment.lang, _say))
    print(say(experiment.lang, "metric_cleared", tag=experiment.tag, branch=experiment.branch))
