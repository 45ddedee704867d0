"""A run in the terminal: a live line under the verdicts, or plain lines when nobody is watching."""

import sys
from types import TracebackType
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.syntax import Syntax
from rich.text import Text

from autoresearch.core import events
from autoresearch.core.events import Event
from autoresearch.core.metric_events import MetricRound
from autoresearch.core.text import one_line, printable
from autoresearch.runner import Result

STYLES = {"kept": "green", "reverted": "dim"}


class Progress:
    """An observer of journal events. With `--json` it writes to standard error, which leaves the output clean."""

    def __init__(self, stderr: bool = False) -> None:
        self.console = Console(file=sys.stderr if stderr else sys.stdout, highlight=False, soft_wrap=True)
        self.attached = False
        self._live = Live(console=self.console, transient=True, refresh_per_second=4, redirect_stdout=False)
        self._decisions: dict[int, str] = {}

    def __enter__(self) -> Self:
        if self.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._live.stop()

    def __call__(self, event: Event) -> None:
        match event:
            case events.Attached():
                self.attached = True
                self.say(f"{'Resuming run' if event.resumed else 'Run'} {event.run_id}", "bold")
            case events.Note():
                self.say(event.text)
            case events.Progress():
                self._progress(event)
            case events.Round() if event.decision not in ("on_trial", self._decisions.get(event.round_num)):
                self._decisions[event.round_num] = event.decision
                verdict = f"{event.decision} ({event.reason.replace('_', ' ')})"
                metric, detail = (event.metric, event.detail) if isinstance(event, MetricRound) else (None, "")
                measured = "" if metric is None else f" [{metric:.6g}]"
                about = " - ".join(filter(None, (event.mutation_description, detail)))
                line = f"Round {event.round_num} {verdict}{measured}: {one_line(about)}"
                self.say(line, STYLES.get(event.decision, "yellow"))

    def say(self, line: str, style: str = "") -> None:
        self.console.print(Text(printable(line), style))

    def close_with(self, result: Result) -> None:
        log = result.changelog
        if diff := printable(log.get("diff") or "").rstrip():
            self.say("")
            if self.console.is_terminal:
                self.console.print(Syntax(diff, "diff", theme="ansi_dark", word_wrap=True), soft_wrap=False)
            else:
                self.say(diff)
        self.say(f"\n{result.verdict}", "bold")
        self.say(f"Rounds: {log['total_rounds']}, of which {log['kept']} kept. Spent: ${log['spent']:.2f}.")
        self.say(f"Report: {result.report_path}")
        if log.get("next_command"):
            lead = "Next" if log["summary"].get("confirmed", True) else "To apply it all the same"
            self.say(f"{lead}: {log['next_command']}")

    def _progress(self, event: events.Progress) -> None:
        best = "" if event.best is None else f" | best {event.best:.4g}"
        line = f"{event.phase} | round {event.round_num}{best} | ${event.spent:.2f}"
        on_trial = [one_line(text) for text in event.on_trial]
        if self.console.is_terminal:
            rows = (Text(f"  on trial: {text}", "dim", no_wrap=True, overflow="ellipsis") for text in on_trial)
            self._live.update(Group(Spinner("dots", Text(line)), *rows))
        else:
            self.say(line + (f" | {len(on_trial)} on trial" if on_trial else ""))
