"""One message, and one file, for all that an unattended start did."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from autoresearch.core.files import new_run_id, state_dir, write_text
from autoresearch.core.templating import say
from autoresearch.core.text import fenced, markdown
from autoresearch.unattended.notify import messages
from autoresearch.unattended.schedule.attendant import Visit


def language(visits: list[Visit]) -> str:
    """That of the most used skill that ran."""
    return next((visit for visit in visits if not visit.skipped), visits[0]).lang


def paragraph(visit: Visit, lang: str) -> str:
    if visit.result:
        lines = [messages.finished_text(visit.result, lang)]
    elif visit.error:
        lines = [messages.failed_text(visit.name, visit.error, lang)]
        lines += [say(lang, "notice_resumes")] if visit.limit else []
    else:
        lines = [_skipped(str(visit.skipped), [visit.name], lang)]
    return "\n".join(lines + ([say(lang, "notice_drafted", path=visit.drafted)] if visit.drafted else []))


def text(visits: list[Visit], lang: str) -> str:
    if len(visits) == 1:
        return paragraph(visits[0], lang)
    skipped = defaultdict(list)
    for visit in visits:
        if visit.skipped:
            skipped[visit.skipped].append(visit.name)
    head = say(lang, "digest_head", **{name: len(rows) for name, rows in summary(visits).items()})
    ran = [paragraph(visit, lang) for visit in visits if not visit.skipped]
    return "\n\n".join([head, *ran, *(_skipped(reason, names, lang) for reason, names in skipped.items())])


def file(visits: list[Visit], lang: str) -> Path | None:
    """The one report, or the digest in full followed by every report."""
    reports = [(visit.name, visit.result.report_path) for visit in visits if visit.result]
    if not reports or len(visits) == 1:
        return reports[0][1] if reports else None
    path = state_dir() / "digests" / f"digest-{new_run_id()}.md"
    path.parent.mkdir(parents=True, exist_ok=True)
    parts = [f"# {markdown(name)}\n\n{report.read_text('utf-8')}" for name, report in reports]
    write_text(path, "\n\n".join([fenced(text(visits, lang)), *parts]))
    return path


def summary(visits: list[Visit]) -> dict[str, list[dict[str, Any]]]:
    """What `--json` prints."""
    return {
        "finished": [each.result.summary for each in visits if each.result],
        "stopped": [{"skill_name": each.name, "error": str(each.error)} for each in visits if each.error],
        "skipped": [{"skill_name": each.name, "reason": each.skipped} for each in visits if each.skipped],
    }


def _skipped(reason: str, names: list[str], lang: str) -> str:
    return say(lang, "digest_skipped", reason=say(lang, f"skip_{reason}"), names=", ".join(names))
