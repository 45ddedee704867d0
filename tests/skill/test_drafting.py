import json

import pytest

from autoresearch import AutoresearchError
from autoresearch.config.options import InitOptions
from autoresearch.core.errors import BudgetExhausted
from autoresearch.skill.drafting import Draft, draft
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import load_inputs
from support.model import SKILL, ScriptedBackend, ScriptedModel
from support.server import cli


@pytest.fixture
def bare(tmp_path):
    (tmp_path / "SKILL.md").write_text(SKILL)
    return tmp_path


def drafted(folder, backend=None, **options):
    return draft(InitOptions(skill=str(folder), **options), backend or ScriptedBackend())


def test_init_then_run_reaches_a_result_with_no_file_written_by_hand(server, bare):
    done = cli("init", bare, "--input-count", 25)
    assert done.returncode == 0 and "25 inputs" in done.stdout
    assert all(entry.model_written for entry in load_inputs(bare / "evals/test-inputs.yaml"))
    done = cli("run", bare, "--json")
    assert json.loads(done.stdout)["applied"] and "The checklist is model-written" in done.stderr


@pytest.mark.parametrize("has", ["checklist.yaml", "test-inputs.yaml", "evals.json"])
def test_only_what_is_missing_is_drafted(bare, has):
    (bare / "evals").mkdir()
    (bare / "evals" / has).write_text("mine")
    backend = ScriptedBackend()
    result = drafted(bare, backend)
    assert (bare / "evals" / has).read_text() == "mine" and result.spent > 0
    assert (result.checklist_path is None, result.inputs_path is None) == (
        has == "checklist.yaml",
        has != "checklist.yaml",
    )
    assert drafted(bare, backend) == Draft(None, None, 0) and len(backend.requests) == 1


def test_a_file_that_appears_during_the_call_is_left_alone(bare):
    class Slow(ScriptedModel):
        def write(self, system, prompt):
            (bare / "evals").mkdir(exist_ok=True)
            (bare / "evals/test-inputs.yaml").write_text("mine")
            return super().write(system, prompt)

    assert drafted(bare, ScriptedBackend(Slow())).inputs_path is None
    assert (bare / "evals/test-inputs.yaml").read_text() == "mine"


def test_whatever_the_model_writes_reads_back(bare):
    texts = ["no", "a: b # c", "---\n  indented \n\ttab", "{{ x }}", "한글\u2028\x1b😀", "NO", " "]

    class Odd(ScriptedModel):
        def draft(self, system, prompt):
            rules = [
                ("max_words", ["150"]),
                ("regex", ["("]),
                ("contains_any", ["a", "b"]),
                ("is_json", []),
                ("max_chars", ["few"]),
            ]
            item = {"id": "No!", "important": True}
            return {"checklist": [item | {"question": f"{r}?", "rule": r, "values": v} for r, v in rules]}

        def write(self, system, prompt):
            return {"inputs": [{"text": text} for text in texts]}

    result = drafted(bare, ScriptedBackend(Odd()))
    items = load_checklist(result.checklist_path).items
    checks = [Check(max_words=150), None, Check(contains_any=["a", "b"]), Check(is_json=True), None]
    assert [item.check for item in items] == checks and items[0].weight == 2
    assert [entry.text for entry in load_inputs(result.inputs_path)] == ["NO", *texts[1:5]]


def test_a_korean_skill_gets_korean_drafts_whatever_the_reports_are_in(bare, monkeypatch):
    monkeypatch.setenv("AUTORESEARCH_LANG", "en")
    (bare / "SKILL.md").write_text("# 맞춤법 검사\n\n글을 읽고 틀린 곳을 고칩니다.\n")
    backend = ScriptedBackend()
    assert "모델(" in drafted(bare, backend).checklist_path.read_text()
    assert ["in Korean" in request.prompt for request in backend.requests] == [True, True]


def test_nothing_is_spent_on_what_cannot_be_done(bare):
    backend = ScriptedBackend()
    with pytest.raises(BudgetExhausted):
        drafted(bare, backend, max_cost=0.001)
    (bare / "evals").write_text("a file")
    with pytest.raises(AutoresearchError, match="not a folder"):
        drafted(bare, backend)
    (bare / "SKILL.md").write_text("---\nname: a\n---\n")
    with pytest.raises(AutoresearchError, match="no instructions"):
        drafted(bare, backend)
    assert not backend.requests


def test_a_small_model_is_asked_for_short_lists_of_a_fixed_length(bare):
    backend = ScriptedBackend()
    backend.small = True
    (bare / "SKILL.md").write_text(SKILL + "Be brief.\n" * 1000)
    assert len(load_inputs(drafted(bare, backend, input_count=6).inputs_path)) == 6
    drafts = [request for request in backend.requests if request.role == "draft"]
    assert [each["maxItems"] for request in drafts for each in request.schema["properties"].values()] == [4, 4]
    assert max(len(request.prompt) for request in drafts) < 1500
