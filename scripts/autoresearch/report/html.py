"""A run as a page."""

from autoresearch import reporter
from autoresearch.changelog import Changelog
from autoresearch.report import metric_view, skill_view
from autoresearch.report.diffs import diff_lines
from autoresearch.report.frame import framed
from autoresearch.report.text_layout import blocks
from autoresearch.skill.review.advice import advice


def page_of(log: Changelog, version: str = "", address: str = "") -> bytes:
    """A page that is served has a `version` and the `address` of its server, and the controls for a review."""
    log = reporter.completed(log)
    view = skill_view.view(log, reviewing=bool(version)) if log["kind"] == "skill" else metric_view.view(log)
    values = {"log": log, "verdict": reporter.verdict(log), "advice": advice(log), "address": address}
    values |= {"diff_lines": diff_lines, "blocks": blocks} | view
    return framed(f"report/page/{log['kind']}.html.j2", log["lang"], log["skill_name"], version, **values)
