import json

from markdown_it import MarkdownIt

from autoresearch import RunOptions, optimize
from autoresearch.core.templating import _words
from autoresearch.reporter import generate_report
from support.model import ScriptedBackend, ScriptedModel, edit


def plain_round(number, description, before, after, decision):
    scores = {"score_before": before, "score_after": after, "input_tokens": 100_000, "output_tokens": 10_000}
    about = {"round_num": number, "mutation_type": "clarify_instructions", "mutation_description": description}
    return about | scores | {"decision": decision, "items": [{"id": "cta", "score": after, "feedback": "OK"}]}


def test_a_changelog_with_only_the_specifications_fields(tmp_path):
    rounds = [
        plain_round(1, "형식을 정리", 0.5, 0.55, "kept"),
        plain_round(2, "예시를 추가", 0.55, 0.75, "kept"),
        plain_round(3, "문단을 삭제", 0.75, 0.6, "reverted"),
    ]
    log = {"skill_name": "ad", "timestamp": "2026-01-01T00:00:00Z", "initial_score": 0.5, "final_score": 0.75}
    log |= {"total_rounds": 3, "kept": 2, "reverted": 1, "rounds": rounds}
    report = generate_report(log, str(tmp_path / "new/report.md"))
    assert (tmp_path / "new/report.md").read_text() == report
    for part in ("+0.25 (+50.0%)", "**예시를 추가** ★", "문단을 삭제 | 점수가 떨어짐", "| 55% | 75% |", "$1.3500"):
        assert part in report


def test_a_runs_report_has_its_parts_in_order_and_keeps_text_as_text(skill, tmp_path):
    hostile = "a | b <img src=x> [link](http://x) **b** \n# c"

    class Odd(ScriptedModel):
        def mutate(self, system, prompt):
            return {"edits": [edit("beta", "Say beta.\n```\n<b>") | {"description": hostile}, edit("alpha", "x", "?")]}

    result = optimize(RunOptions(skill=str(skill), rounds=2), backend=ScriptedBackend(Odd()))
    report = result.report_path.read_text()
    parts = [f"**{result.verdict}**", "0.00 | 0.50 | +0.50", "+0.46 ~ +0.54", "Skill: demo", "Ended", "★"]
    parts += ["its passage is not in the skill", "| 0% | 100% |", "+Say beta.", "claude-haiku"]
    places = [report.index(part) for part in parts]
    assert places == sorted(places) and places[0] == 0
    html = MarkdownIt().enable("table").render(report)
    assert "a | b &lt;img src=x&gt; [link](http://x) **b** # c" in html and "<b>" not in html
    assert generate_report(json.loads(result.changelog_path.read_text()), tmp_path / "again.md") == report


def test_every_phrase_is_in_both_languages():
    assert all(set(texts) == {"en", "ko"} for texts in _words().values())
