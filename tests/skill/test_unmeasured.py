"""A run applies nothing, and the gate passes nothing, while something that matters cannot be measured."""

import pytest

from autoresearch import AutoresearchError, RunOptions, optimize
from autoresearch.cli.apply import apply
from support.model import CHECKLIST, SKILL, ScriptedBackend, make_skill
from support.scoring import calls_since, score

SAFE = "  - {id: safe, question: 'Do the tests pass?', required: %s, check: {command: 'false'}}\n"


def run(skill, **options):
    return optimize(RunOptions(skill=str(skill), seed=1, **options), backend=ScriptedBackend())


@pytest.fixture
def no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("required", [True, False])
def test_a_required_item_that_cannot_be_checked_makes_the_result_a_proposal(tmp_path, no_sandbox, required, capsys):
    skill = make_skill(tmp_path, checklist=CHECKLIST + SAFE % required)
    result = run(skill)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if required else "applied")
    assert ((skill / "SKILL.md").read_text() == SKILL) == ("cannot be checked (safe)" in result.verdict) == required
    if required:
        assert "all the same" in result.report_path.read_text()
        apply(str(skill))
        assert "cannot be checked (safe)" in capsys.readouterr().out and (skill / "SKILL.md").read_text() != SKILL


def test_a_required_item_that_cannot_be_checked_stops_the_gate(tmp_path, no_sandbox):
    skill, backend = make_skill(tmp_path, checklist=CHECKLIST + SAFE % True), ScriptedBackend()
    with pytest.raises(AutoresearchError, match=r"cannot be checked \(safe\)"):
        score(skill, backend, against="none", fail_if_worse=True)
    assert not calls_since(backend)["execute"]
    assert score(skill, against="none").not_measurable == ["Do the tests pass?"]


@pytest.mark.parametrize(
    ("line", "options", "reason"),
    [
        ("Get the facts with mcp__linear__list.", {}, "needs MCP tools"),
        ("Get the facts with mcp__linear__list.", {"lang": "ko"}, "MCP 도구가 필요합니다"),
        ("Get the facts with mcp__linear__list.", {"apply": "always"}, None),
        ("```bash\ncurl -s https://api.weather.test/now\n```", {}, "needs the network"),
        ("```bash\ncurl -s https://api.weather.test/now\n```", {"allow_network": True}, None),
        ("First run `git status`.", {}, "no working sandbox"),
        ("If you like, post it through an MCP server.\n| Buffer | via hosted MCP |", {}, None),
    ],
)
def test_a_skill_that_was_tuned_without_what_it_needs_gets_a_proposal(tmp_path, no_sandbox, line, options, reason):
    skill = make_skill(tmp_path, text=f"{SKILL}{line}\n")
    result = run(skill, **options)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if reason else "applied")
    assert ("Say beta." in (skill / "SKILL.md").read_text()) == (not reason)
    assert not reason or reason in result.verdict
