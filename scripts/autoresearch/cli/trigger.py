"""`autoresearch trigger`."""

import json
import shlex
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Annotated

from cyclopts import Parameter
from rich import box
from rich.table import Table
from rich.text import Text

from autoresearch.cli import one_or_all
from autoresearch.cli.launch import Launch, detach, launch
from autoresearch.cli.progress import Progress
from autoresearch.config.options import Settings
from autoresearch.config.options.trigger_run import TriggerOptions
from autoresearch.config.skill_places import in_plugin_cache
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import one_line
from autoresearch.library.follow_ups import OF_CHOOSING, command
from autoresearch.library.triggering import TriggerReport, check_triggers, tune_all
from autoresearch.skill.trigger.checker import Triggering, confused_pairs
from autoresearch.skill.trigger.listing import LINE_CHARACTERS
from autoresearch.skill.trigger.trigger_job import TriggerJob
from autoresearch.unattended.notify import channels, messages

MOST_LINES = 20
REQUEST_CHARACTERS = 160


class TriggerArguments(TriggerOptions):
    skill: str = ""  # pyright: ignore[reportGeneralTypeIssues]
    """The skill's name, or the path of its folder."""


def trigger(
    options: Annotated[TriggerArguments | None, Parameter(name="*")] = None,
    *,
    all: bool = False,
    check: bool = False,
    how: Launch | None = None,
) -> int:
    """Tune a skill's description, so that the model chooses the skill when it should, and only then.

    Args:
        all: Measure every skill, then tune those that miss the target, all under one cap.
        check: Only measure. With --all, also name the skills that are confused, and those that do not fit in the list.
    """
    options, how = options or TriggerArguments(), how or Launch()
    one_or_all(options.skill, all)
    if not (all or check):
        job = TriggerJob(options)
        return launch(job, how, shlex.join(["autoresearch", "trigger", str(job.skill.folder), "--resume"]))
    if options.resume:
        raise AutoresearchError("--resume goes on with one skill's run. --all and --check go on by themselves.")
    channel = channels.open_channel(Settings()) if how.notify else None
    lang = options.lang or "en"
    waiting = [detach(processes.unattended_log(), how, lang)] if how.background else []  # for the prompt to come back
    with processes.announcing("trigger"), Progress(lang, stderr=how.json and not how.background) as progress:

        def tell(line: str) -> None:
            progress.say(line)
            while waiting:
                waiting.pop()(None)

        report = check_triggers(options, tell=tell)
        if report.checked:
            progress.console.print(_table(report))
        mistakes = list(_mistakes(report.checked[0], report.lang)) if options.skill else []
        _said(progress, mistakes[:MOST_LINES])  # they quote requests, and so are not sent
        lines = [say(report.lang, "notice_requests_withheld", count=len(mistakes))] if mistakes else []
        lines += _said(progress, _findings(report, options))
        try:
            if not check:
                tune_all(report, options, progress.in_language(report.lang))
        finally:  # whatever stops it, the user learns which descriptions were changed
            lines += _said(progress, _outcome(report, options, check))
    if how.json:
        print(json.dumps(report.summary | (report.checked[0].summary if options.skill else {})))
    if channel:
        messages.deliver(channel, "\n".join(lines))
    return int(bool(report.failed or report.waiting))


def _said(progress: Progress, lines: Iterable[str]) -> list[str]:
    said = list(map(one_line, lines))
    for line in said:
        progress.say(line)
    return said


def _table(report: TriggerReport) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for number, name in enumerate(say(report.lang, "trigger_columns").split(" | ")):
        table.add_column(name, justify="right" if number in (1, 2) else "left", overflow="fold")
    for each in report.checked:
        takers = Counter(taken_by for meant_for, taken_by in each.confusions if meant_for == each.name)
        rivals = ", ".join(f"{name} ({count})" for name, count in takers.most_common(2))
        table.add_row(*(Text(one_line(cell)) for cell in (each.name, _rate(each.hits), _rate(each.false_hits), rivals)))
    return table


def _rate(hits: list[bool]) -> str:
    return f"{sum(hits) / len(hits):.0%} ({sum(hits)}/{len(hits)})" if hits else "–"


def _findings(report: TriggerReport, options: TriggerOptions) -> Iterator[str]:
    t, listing = partial(say, report.lang), report.listing
    names = {each.name for each in report.checked} if options.skill else {entry.name for entry in listing.entries}
    if not options.skill:
        yield from (t("trigger_confused", **pair._asdict()) for pair in confused_pairs(report.checked)[:MOST_LINES])
    if left_out := sorted(listing.name_only & names):
        yield t("trigger_do_not_fit", size=listing.full_size, limit=listing.limit, names=_some(left_out))
    if cut := [name for name in listing.cut_short if name in names]:
        yield t("trigger_cut_short", limit=LINE_CHARACTERS, names=_some(cut))
    if refused := sum(each.refused for each in report.checked):
        yield t("trigger_refused", count=refused)
    yield from (t("library_hidden", folder=folder, other=other) for folder, other in report.hidden.items())


def _outcome(report: TriggerReport, options: TriggerOptions, check: bool) -> Iterator[str]:
    t = partial(say, report.lang)
    for name, result in report.tuned.items():
        yield f"{name}: {result.verdict} {result.report_path}"
    yield from (t("trigger_failed", name=name, error=error) for name, error in report.failed.items())
    for key, skills in (("trigger_in_plugin", report.in_plugins), ("trigger_waiting", report.waiting)):
        if skills:
            yield t(key, names=_some(skills))
    yield t("trigger_spent", spent=report.spent)
    folders = {entry.name: entry.folder for entry in report.listing.entries if not in_plugin_cache(entry.folder)}
    weak = [each.name for each in report.checked if each.misses(options.target_score) and each.name in folders]
    if check and weak:
        yield f"{t('progress_next')} {command(['trigger', str(folders[weak[0]])], options, OF_CHOOSING)}"


def _mistakes(result: Triggering, lang: str) -> Iterator[str]:
    for request, chosen in result.mistakes:
        key = "trigger_missed" if request.should_trigger else "trigger_fired"
        others = ", ".join(chosen) or say(lang, "trigger_no_skill")
        yield say(lang, key, chosen=others, text=request.text[:REQUEST_CHARACTERS])


def _some(names: list[str]) -> str:
    return ", ".join(names[:MOST_LINES]) + (f", … (+{len(names) - MOST_LINES})" if len(names) > MOST_LINES else "")
