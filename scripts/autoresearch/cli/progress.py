"""A run in the terminal: a live line under the verdicts, or plain lines when nobody is watching."""

import sys
from functools import partial
from types import TracebackType
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.spinner import Spinner
from rich.syntax import Syntax
from rich.text import Text

from autoresearch.cli.terms import term, verdict_reason
from autoresearch.core import events
from autoresearch.core.events import Event
from autoresearch.core.metric_events import MetricRound
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line, printable
from autoresearch.runner import Result
from autoresearch.unattended import next_steps

STYLES = {"kept": "green", "reverted": "dim"}


class Progress:
    """An observer of journal events. With `--json` it writes to standard error, which leaves the output clean."""

    def __init__(self, lang: str = "en", stderr: bool = False) -> None:
        self.lang = lang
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

    def in_language(self, lang: str) -> Self:
        """For the next of several runs."""
        self.lang = lang
        return self

    def __call__(self, event: Event) -> None:
        match event:
            case events.Attached():
                self.attached, self._decisions = True, {}
                self.say(
                    say(self.lang, "progress_resuming" if event.resumed else "progress_run", run=event.run_id), "bold"
                )
            case events.Note():
                self.say(event.text)
            case events.Progress():
                self._progress(event)
            case events.Round() if event.decision not in ("on_trial", self._decisions.get(event.round_num)):
                self._decisions[event.round_num] = event.decision
                self._verdict(event)

    def say(self, line: str, style: str = "") -> None:
        self.console.print(Text(printable(line), style))

    def close_with(self, result: Result) -> None:
        log, lang = result.changelog, self.lang
        if diff := printable(log.get("diff") or "").rstrip():
            self.say("")
            if self.console.is_terminal:
                self.console.print(Syntax(diff, "diff", theme="ansi_dark", word_wrap=True), soft_wrap=False)
            else:
                self.say(diff)
        self.say(f"\n{result.verdict}", "bold")
        self.say(say(lang, "notice_counts", rounds=log["total_rounds"], kept=log["kept"], spent=log["spent"]))
        self.say(say(lang, "progress_report", path=result.report_path))
        for line in next_steps.after_run(log, result.changelog_path.parent / "runs" / log["run_id"], lang):
            self.say(line)

    def _verdict(self, event: events.Round) -> None:
        lang, of_metric = self.lang, isinstance(event, MetricRound)
        words = {"decision": term(lang, event.decision), "reason": verdict_reason(lang, event.reason, of_metric)}
        metric, detail = (event.metric, event.detail) if isinstance(event, MetricRound) else (None, "")
        measured = "" if metric is None else f" [{metric:.6g}]"
        about = one_line(" - ".join(filter(None, (event.mutation_description, detail))))
        verdict = say(lang, "progress_verdict", number=event.round_num, **words)
        self.say(f"{verdict}{measured}: {about}", STYLES.get(event.decision, "yellow"))

    def _progress(self, event: events.Progress) -> None:
        t = partial(say, self.lang)
        best = [] if event.best is None else [t("progress_best", best=event.best)]
        parts = [
            term(self.lang, event.phase),
            t("progress_round", number=event.round_num),
            *best,
            f"${event.spent:.2f}",
        ]
        if self.console.is_terminal:
            lines = (t("progress_on_trial", edit=one_line(edit)) for edit in event.on_trial)
            rows = (Text(f"  {line}", "dim", no_wrap=True, overflow="ellipsis") for line in lines)
            self._live.update(Group(Spinner("dots", Text(" | ".join(parts))), *rows))
        else:
            parts += [t("progress_on_trial_count", count=len(event.on_trial))] if event.on_trial else []
            self.say(" | ".join(parts))
