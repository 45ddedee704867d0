"""One message, and one file, for all that an unattended start did."""

from collections import defaultdict
from datetime import date
from typing import Any

from autoresearch.core.files import new_run_id
from autoresearch.core.phrases import say
from autoresearch.core.text import fenced, markdown, one_line
from autoresearch.unattended.notify import messages
from autoresearch.unattended.notify.channels import Document
from autoresearch.unattended.schedule.attendant import Visit

MOST_WAITING = 10
"""So many are given with their figures. The others are only named."""


def language(visits: list[Visit]) -> str:
    """That of the first skill that ran."""
    return next((visit for visit in visits if not visit.skipped), visits[0]).lang


def paragraph(visit: Visit, lang: str, to_send: bool = True) -> str:
    if visit.result:
        lines = [messages.finished_text(visit.result, lang, to_send)]
    elif visit.error:
        lines = [messages.failed_text(visit.name, visit.error, lang, to_send)]
        lines += [say(lang, "notice_resumes")] if visit.waits else []
    else:
        lines = [_skipped([visit], lang)]
    return "\n".join(lines + ([say(lang, "notice_drafted", path=visit.drafted)] if visit.drafted else []))


def text(visits: list[Visit], lang: str) -> str:
    if len(visits) == 1:
        return paragraph(visits[0], lang)
    alike = defaultdict(list)
    for visit in sorted(visits, key=lambda visit: not visit.waits):
        if visit.skipped:
            alike[visit.reason].append(visit)
    head = say(lang, "digest_head", **{name: len(rows) for name, rows in summary(visits).items()})
    ran = [paragraph(visit, lang) for visit in visits if not visit.skipped]
    return "\n\n".join([head, *ran, *(_skipped(group, lang) for group in alike.values())])


def file(visits: list[Visit], lang: str) -> Document | None:
    """The one report, or the digest in full followed by every report."""
    reports = [(visit.name, messages.report(visit.result)) for visit in visits if visit.result]
    if not reports or len(visits) == 1:
        return reports[0][1] if reports else None
    parts = [f"# {markdown(name)}\n\n{report.text}" for name, report in reports]
    return Document(f"digest-{new_run_id()}.md", "\n\n".join([fenced(text(visits, lang)), *parts]))


def summary(visits: list[Visit]) -> dict[str, list[dict[str, Any]]]:
    """What `--json` prints."""
    return {
        "finished": [each.result.summary for each in visits if each.result],
        "stopped": [{"skill_name": each.name, "error": str(each.error)} for each in visits if each.error],
        "skipped": [
            {"skill_name": each.name, "reason": skip.reason, "detail": skip.detail or None, "needs": skip.needs}
            for each in visits
            if (skip := each.skipped)
        ],
    }


def _skipped(visits: list[Visit], lang: str) -> str:
    """Of skills that were skipped for one reason."""
    reason, names = say(lang, f"skip_{visits[0].reason}"), ", ".join(one_line(visit.name) for visit in visits)
    if visits[0].waits:
        lines = [_why_waiting(visit, lang) for visit in visits[:MOST_WAITING]]
        return "\n".join([say(lang, "digest_waiting", reason=reason, names=names), *lines])
    details = [
        f"- {one_line(f'{each.name}: {each.skipped.detail}')}"
        for each in visits
        if each.skipped and each.skipped.detail
    ]
    return "\n".join([say(lang, "digest_skipped", reason=reason, names=names), *details])


def _why_waiting(visit: Visit, lang: str) -> str:
    uses, score, since = visit.claim
    needs = visit.skipped and visit.skipped.needs
    facts = [
        say(lang, "digest_uses", count=uses),
        say(lang, "digest_unmeasured" if score is None else "digest_score", score=score),
        needs and say(lang, "digest_needs", dollars=needs),
        since and say(lang, "digest_since", day=date.fromtimestamp(since)),
    ]
    return f"- {one_line(visit.name)}: {', '.join(fact for fact in facts if fact)}"
