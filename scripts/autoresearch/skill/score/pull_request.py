"""An evaluation as the files that CI shows: Markdown and JUnit XML. Neither has the inputs or the outputs."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from autoresearch.core.phrases import say
from autoresearch.core.templating import render
from autoresearch.core.text import markdown
from autoresearch.skill.score import findings
from autoresearch.skill.score.scorecard import Evaluation

MOST_INPUTS, MOST_FAILURES = 20, 3
MARK = "<!-- autoresearch eval -->"
"""Near the start of both files. It tells them from a user's own, and lets a bot find its comment again."""
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
Tests = list[tuple[str, list[str]]]
"""Each test's name, and its failures."""


def as_markdown(result: Evaluation) -> str:
    other = result.against
    their_items = {item.id: item.score for item in other.items} if other else {}
    their_inputs = {entry.id: entry.score for entry in other.inputs} if other else {}
    failing = [entry for entry in result.inputs if findings.failures(entry)]
    failing.sort(key=lambda entry: entry.score - their_inputs.get(entry.id, 1))
    text = render(
        "skill/score/pull_request.md.j2",
        lang=result.lang,
        result=result,
        lines=[*(each.line for each in findings.exit_rules(result)), *findings.scores(result)],
        items=[(item, their_items.get(item.id), findings.about(item, result.lang)) for item in result.items],
        inputs=[
            (entry, their_inputs.get(entry.id), " · ".join(findings.failures(entry)[:MOST_FAILURES]))
            for entry in failing[:MOST_INPUTS]
        ],
        failing=len(failing),
        remarks=list(findings.remarks(result)),
    )
    return _comment(text)


def unscored_markdown(skill: str, lang: str) -> str:
    return _comment(f"## ❌ {markdown(skill)}\n\n{say(lang, 'eval_not_scored')}")


def _comment(text: str) -> str:
    quiet = text.replace("@", "@\u200b")  # @name would notify someone
    return f"{MARK}\n{quiet}\n"


def as_junit(result: Evaluation) -> str:
    """One test suite has what decides the exit status, and another has a test for each input."""
    gate = [(each.option, [] if each.holds else [each.line]) for each in findings.exit_rules(result)]
    inputs = [(entry.id, findings.failures(entry)) for entry in result.inputs]
    return _junit(result.skill_name, gate, inputs)


def unscored_junit(skill: str, lang: str) -> str:
    return _junit(skill, [("eval", [say(lang, "eval_not_scored")])], [])


def _junit(skill: str, gate: Tests, inputs: Tests) -> str:
    root = Element("testsuites", _counts(gate + inputs), name="autoresearch")
    for part, tests in (("gate", gate), ("inputs", inputs)):
        if tests:
            name = f"{skill}.{part}"
            suite = SubElement(root, "testsuite", _counts(tests), name=name)
            for test, failures in tests:
                case = SubElement(suite, "testcase", classname=name, name=test)
                if failures:
                    SubElement(case, "failure", message=failures[0]).text = "\n".join(failures)
    indent(root)
    text = NOT_IN_XML.sub("", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{MARK}\n{text}\n'


def _counts(tests: Tests) -> dict[str, str]:
    return {"tests": str(len(tests)), "failures": str(sum(bool(failures) for _, failures in tests)), "errors": "0"}
