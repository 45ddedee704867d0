"""What the user is told, and the promise that a failed delivery costs nothing else."""

import sys
from contextlib import suppress

from autoresearch import reporter
from autoresearch.capturing import records
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import clip, one_line
from autoresearch.runner import Result
from autoresearch.unattended import next_steps, stop_reasons
from autoresearch.unattended.notify.channels import Channel, Document

SUBJECT = "notification"


def finished_text(result: Result, lang: str, to_send: bool = True) -> str:
    log = result.changelog
    lines = [
        f"{log['skill_name']}: {result.verdict}",
        say(lang, "notice_counts", rounds=log["total_rounds"], kept=log["kept"], spent=log["spent"]),
    ]
    if to_send and log.get("captured_inputs"):
        lines.append(say(lang, "notice_withheld", report=result.report_path))
    run = result.changelog_path.parent / "runs" / log["run_id"]
    return "\n".join(lines + next_steps.after_run(log, run, lang, before_command="\n"))


def report(result: Result) -> Document:
    return Document(result.report_path.name, reporter.markdown(result.changelog, to_send=True))


def failed_text(name: str, error: Exception, lang: str, to_send: bool = True) -> str:
    quote = error.quote if to_send and isinstance(error, AutoresearchError) else ""
    cause = clip(one_line(str(error).replace(quote, "…") if quote else error) or type(error).__name__, 1000)
    why = stop_reasons.in_language(lang, getattr(error, "reason", "error"), cause)
    lines = [say(lang, "notice_failed", name=name, cause=cause), why, *getattr(error, "__notes__", [])]
    return "\n".join(filter(None, dict.fromkeys(lines)))


def deliver(channel: Channel, text: str, file: Document | None = None) -> None:
    """Never raises. A failure goes to standard error, which is the log of a background run, and to `status`."""
    problem = None
    try:
        channel.send(text, file)
    except (AutoresearchError, OSError) as error:
        problem = f"The notification was not delivered. {error}"
        print(problem, file=sys.stderr)
    with suppress(OSError, ImportError), records.changing(SUBJECT) as record:
        records.set_problem(record, "delivery", problem)
