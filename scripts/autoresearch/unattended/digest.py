"""One message, and one file, for all that an unattended start did."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from autoresearch import settings
from autoresearch.files import write_text
from autoresearch.journal import new_run_id
from autoresearch.templating import fenced, markdown, say
from autoresearch.unattended import notify
from autoresearch.unattended.batch import Outcome


def language(outcomes: list[Outcome]) -> str:
    """That of the most used skill that ran."""
    return next((outcome for outcome in outcomes if not outcome.skipped), outcomes[0]).lang


def paragraph(outcome: Outcome, lang: str) -> str:
    if outcome.result:
        lines = [notify.finished_text(outcome.result, lang)]
    elif outcome.error:
        lines = [notify.failed_text(outcome.name, outcome.error, lang)]
        lines += [say(lang, "notice_resumes")] if outcome.limit else []
    else:
        lines = [_skipped(str(outcome.skipped), [outcome.name], lang)]
    return "\n".join(lines + ([say(lang, "notice_drafted", path=outcome.drafted)] if outcome.drafted else []))


def text(outcomes: list[Outcome], lang: str) -> str:
    if len(outcomes) == 1:
        return paragraph(outcomes[0], lang)
    skipped = defaultdict(list)
    for outcome in outcomes:
        if outcome.skipped:
            skipped[outcome.skipped].append(outcome.name)
    head = say(lang, "digest_head", **{name: len(rows) for name, rows in summary(outcomes).items()})
    ran = [paragraph(outcome, lang) for outcome in outcomes if not outcome.skipped]
    return "\n\n".join([head, *ran, *(_skipped(reason, names, lang) for reason, names in skipped.items())])


def file(outcomes: list[Outcome], lang: str) -> Path | None:
    """The one report, or the digest in full followed by every report."""
    reports = [(outcome.name, outcome.result.report_path) for outcome in outcomes if outcome.result]
    if not reports or len(outcomes) == 1:
        return reports[0][1] if reports else None
    path = settings.state_dir() / "digests" / f"digest-{new_run_id()}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    parts = [f"# {markdown(name)}\n\n{report.read_text('utf-8')}" for name, report in reports]
    write_text(path, "\n\n".join([fenced(text(outcomes, lang)), *parts]))
    return path


def summary(outcomes: list[Outcome]) -> dict[str, list[dict[str, Any]]]:
    """What `--json` prints."""
    return {
        "finished": [each.result.summary for each in outcomes if each.result],
        "stopped": [{"skill_name": each.name, "error": str(each.error)} for each in outcomes if each.error],
        "skipped": [{"skill_name": each.name, "reason": each.skipped} for each in outcomes if each.skipped],
    }


def _skipped(reason: str, names: list[str], lang: str) -> str:
    return say(lang, "digest_skipped", reason=say(lang, f"skip_{reason}"), names=", ".join(names))
