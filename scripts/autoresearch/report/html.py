"""A run as one HTML page that needs no network. Users' text enters it only through escaping."""

import base64
import hashlib

from autoresearch import reporter
from autoresearch.changelog import Changelog
from autoresearch.core.templating import render
from autoresearch.core.text import printable
from autoresearch.report import metric_view, skill_view
from autoresearch.report.diffs import diff_lines

VIEWS = {"skill": skill_view.view, "metric": metric_view.view}


def page_of(log: Changelog, version: str | None = None) -> bytes:
    """With a `version`, the page keeps asking its server for a later one. Without, it has no script at all."""
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
    script = render("report/page/live.js") if version else ""
    if script:
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        policy += f"; connect-src 'self'; script-src 'sha256-{digest}'"
    shared = {"verdict": reporter.verdict(log), "policy": policy, "script": script, "version": version}
    kind = log["kind"]
    page = render(
        f"report/page/{kind}.html.j2", log=log, lang=log["lang"], diff_lines=diff_lines, **shared, **VIEWS[kind](log)
    )
    return printable(page).encode("utf-8", "replace") + b"\n"
