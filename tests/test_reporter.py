import html
import json
import re

import pytest
from markdown_it import MarkdownIt

from autoresearch import RunOptions, optimize
from autoresearch.core.phrases import _words
from autoresearch.report.html import page_of
from autoresearch.reporter import generate_report, markdown, verdict
from support.model import ScriptedBackend, ScriptedModel, between, edit, make_skill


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
    parts = [f"**{result.verdict}**", " ~ +", "0.00 | 0.50 | +0.50", "Skill: demo", "Ended", "★"]
    parts += ["its passage is not in the skill", "| 0% | 100% |", "+Say beta.", "claude-haiku"]
    places = [report.index(part) for part in parts]
    assert places == sorted(places) and places[0] == 0
    html = MarkdownIt().enable("table").render(report)
    assert "a | b &lt;img src=x&gt; [link](http://x) **b** # c" in html and "<b>" not in html
    assert generate_report(json.loads(result.changelog_path.read_text()), tmp_path / "again.md") == report


@pytest.fixture
def log(skill):
    return optimize(RunOptions(skill=str(skill), apply="never", seed=1), backend=ScriptedBackend()).changelog


def both(log):
    """The words of the report and of the page."""
    return markdown(log).replace("\\", ""), html.unescape(page_of(log | {"baseline": None}).decode())


OUTCOMES = (
    "confirmed not_confirmed required_item_worse held_back_worse reads_worse too_few_inputs no_unseen_inputs no_budget"
)


def test_every_verdict_counts_the_users_own_inputs(log):
    for outcome in [*OUTCOMES.split(), "not_read"]:
        test = log["confirmation"] | {"outcome": outcome, "pairs": 41, "own": 7, "required_worse": ["beta"]}
        assert "41 unseen inputs, 7 of them your own" in verdict(log | {"confirmation": test})
        assert "41개(사용자 입력 7개" in verdict(log | {"confirmation": test, "lang": "ko"})
    for outcome in ("too_few_inputs", "original_cut_off", "no_unseen_inputs", "no_budget"):
        for text in both(log | {"confirmation": {"outcome": outcome, "pairs": 0}}):
            assert "Saved as a proposal" in text and "unseen inputs, " not in text


@pytest.mark.parametrize("outcome", ["required_item_worse", "held_back_worse", "reads_worse"])
def test_a_harmful_proposal_is_advised_against(log, outcome):
    log["confirmation"] |= {"outcome": outcome, "required_worse": ["beta"]}
    for text in both(log):
        assert "Do not apply" in text and "autoresearch reject" in text and "autoresearch apply" not in text
        assert ("requires (beta)" in text) == (outcome == "required_item_worse")


def test_a_released_changelog_names_the_required_item_too(log):
    items = [{"id": "beta", "before": 1, "after": 0.5}]
    test = {key: log["confirmation"][key] for key in ("pairs", "model_written", "gain", "low", "high", "inputs")}
    log |= {"items": [{"id": "beta", "question": "?", "required": True}]}
    assert "worse: beta" in verdict(log | {"confirmation": test | {"outcome": "required_item_worse", "items": items}})


def test_the_blind_tally_alike_outputs_refusals_and_agreement_are_told(log):
    log["confirmation"] |= {
        "blind": {"better": 5, "worse": 2, "same": 1},
        "alike": {"opening": "?", "before": 0, "after": 40, "outputs": 40},
        "refused": [{"id": "n3", "version": "after", "reason": "policy <x>"}],
    }
    log["judge_agreement"] = [{"id": "beta", "corrections": 20, "agreed": 11, "agreed_guided": 17, "guided": True}]
    parts = ["result in 5 pairs, the original in 2", "40 of 40 now open with a question", "11/20", "17/20"]
    for text in both(log):
        assert not [part for part in [*parts, "n3, with the edits: policy <x>", "Note: beta"] if part not in text]


def test_the_figures_agree_after_rounding(log):
    log["confirmation"] |= {"gain": 0.122, "low": 0.002, "high": 0.24}
    report = markdown(log | {"initial_score": 0.704, "final_score": 0.826})
    assert "a gain of +0.002 to +0.24" in report and "| +0.002 ~ +0.24 | 0.70 | 0.83 | +0.13 |" in report


def test_a_stop_that_only_a_new_run_gets_past_offers_no_resume(log):
    stopped = log | {"status": "stopped", "error": "Why.", "applied": False}
    for reason, resumable in (("checklist", False), ("error", True), ("cap_too_small", True)):
        for text in both(stopped | {"stop_reason": reason}):
            assert "Why." in text and ("--resume" in text) == resumable != ("cannot be resumed" in text)


def test_the_limit_to_raise_is_the_one_that_ran_out(log):
    log["confirmation"]["outcome"] = "no_budget"
    calls = sum(row["calls"] for row in log["cost"].values())
    for most, higher in ((None, "--max-cost 20"), (calls, f"--max-calls {2 * calls}"), (10**9, "--max-cost 20")):
        assert f"--resume {higher}\n" in markdown(log | {"options": log["options"] | {"max_calls": most}})


def test_every_theme_is_listed_with_its_criteria(tmp_path):
    class ThemePerCase(ScriptedModel):
        def sort(self, system, prompt):
            count = len(between("criteria", prompt).splitlines())
            return {"not_measurable": [], "themes": [{"name": f"t{n}", "criteria": [n + 1]} for n in range(count)]}

    skill = make_skill(tmp_path)
    for path in (skill / "evals").iterdir():
        path.unlink()
    cases = [{"id": n, "prompt": f"Note number {n}", "assertions": [f"Names point {n}."]} for n in range(14)]
    (skill / "evals/evals.json").write_text(json.dumps({"evals": cases}))
    result = optimize(RunOptions(skill=str(skill), rounds=1), backend=ScriptedBackend(ThemePerCase()))
    rows = re.findall(r"^\| (t\d+) \| Names point (\d+)\. \|", result.report_path.read_text(), re.MULTILINE)
    assert len(dict(rows)) == len({number for _, number in rows}) == 14


def test_every_phrase_is_in_both_languages():
    assert all(set(texts) == {"en", "ko"} for texts in _words().values())
