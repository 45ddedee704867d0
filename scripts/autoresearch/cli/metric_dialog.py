"""Setting a metric experiment up by asking, once, in a terminal."""

import shlex
from pathlib import Path
from typing import Any

from rich.prompt import Confirm, Prompt
from rich.text import Text

from autoresearch.config.options import MetricOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.journal import unfinished_run
from autoresearch.metric.pi import brief
from autoresearch.metric.pi.session import Session
from autoresearch.metric.plan import here, working_place
from autoresearch.metric.workspace.experiment import experiments


def _ask(question: str, default: str | None = None, choices: list[str] | None = None) -> str:
    """Without a default, it asks until it has an answer."""
    try:
        while True:
            answer = Prompt.ask(Text(question), choices=choices, default=default, show_default=bool(default))
            if answer is not None:
                return answer.strip()
    except EOFError:
        raise KeyboardInterrupt from None


def confirm() -> bool:
    try:
        return Confirm.ask("Start?", default=True)
    except EOFError:
        return False


def complete(options: MetricOptions) -> MetricOptions | None:
    """The options with the user's answers. None if they left nothing to ask."""
    git, folder = working_place(Path.cwd())
    known, present = experiments(git), here(git, folder)
    if options.resume or options.tag in [each.tag for each in known]:
        return None
    values: dict[str, Any] = {name: getattr(options, name) for name in options.given}
    before = dict(values)
    earlier = present or (known[-1] if known and (unfinished_run(known[-1].home) or not options.command) else None)
    if earlier and not options.tag:
        if (
            _ask(f"Experiment {earlier.tag} exists. Resume it, or start anew?", "resume", ["resume", "anew"])
            == "resume"
        ):
            return MetricOptions(**values | {"tag": earlier.tag, "resume": bool(unfinished_run(earlier.home))})
        values["tag"] = _ask("A name for the new experiment")
    session = Session(folder)
    if not options.command and not session.path("measure").is_file():
        values["goal"] = options.goal or _ask("Goal, in words", "") or None
        values["command"] = _ask("Benchmark command")
        values["metric"] = options.metric or _ask("The metric that it prints (none: its wall time)", "") or None
        values["guard"] = options.guard or _ask("A command that must pass, such as the tests (optional)", "") or None
    if values.get("metric") and not options.direction:
        values["direction"] = _ask("Which is better?", None, ["lower", "higher"])
    if not options.scope and not brief.scope_in(session):
        try:
            values["scope"] = shlex.split(_ask("Files that may change, such as src/**"))
        except ValueError as error:
            raise AutoresearchError(f"{error}. Put a path with spaces in quotation marks.") from None
    return MetricOptions(**values) if values != before else None
