import json
from pathlib import Path

import pytest

from autoresearch import AutoresearchError
from autoresearch.capture import capture_input
from autoresearch.cli import init
from autoresearch.cli.main import _call
from autoresearch.config.options import InitOptions
from autoresearch.core.errors import BudgetExhausted, RunStopped
from autoresearch.models.backend import Reply, Usage
from autoresearch.skill.drafting import Draft, draft
from autoresearch.skill_loader import load_skill
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import load_inputs
from autoresearch.suite.suite import load_suite
from support.model import SKILL, ScriptedBackend, ScriptedModel, make_skill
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


@pytest.mark.parametrize("place", ["evals.json", "test-prompts.json", "evals/promptfooconfig.yaml"])
def test_no_inputs_are_drafted_that_would_displace_another_tools_cases(bare, place):
    cases = {"evals": [{"prompt": "A note", "assertions": ["It is kind"]}]}
    if place.endswith(".yaml"):
        cases = {"tests": [{"vars": {"prompt": "A note"}, "assert": [{"type": "contains", "value": "kind"}]}]}
    (bare / place).parent.mkdir(exist_ok=True)
    (bare / place).write_text(json.dumps(cases))
    assert drafted(bare).inputs_path is None


def test_a_skill_with_scripts_gets_files_and_checks_on_them(bare):
    class ForAnAgent(ScriptedModel):
        def draft(self, system, prompt):
            rules = [("file_exists", "*.md", ""), ("tool_used", "Bash", "x"), ("contains", "Total", "out.md")]
            rules += [("contains", "root", "/etc/passwd")]
            item = {"id": "a", "important": False}
            return {"checklist": [item | {"question": v, "rule": r, "values": [v], "file": f} for r, v, f in rules]}

        def write(self, system, prompt):
            paths = ["data/a.csv", "../outside"]
            return {"inputs": [{"text": path, "files": [{"path": path, "content": "a,b\n1,2\n"}]} for path in paths]}

    (bare / "scripts").mkdir()
    (bare / "scripts/total.py").write_text("print(3)")
    (bare / "SKILL.md").write_text(SKILL + "Run `python scripts/total.py`, and save the result.\n")
    notes = []
    result = draft(InitOptions(skill=str(bare), input_count=1), ScriptedBackend(ForAnAgent()), notes.append)
    checks = [Check(file_exists="*.md"), Check(tool_used="Bash"), Check(file="out.md", contains="Total"), None]
    assert [item.check for item in load_checklist(result.checklist_path).items] == checks
    assert [entry.files for entry in load_inputs(result.inputs_path)] == [{"data/a.csv": b"a,b\n1,2\n"}]
    assert "agent" in notes[0] and "total.py" in notes[0]


def test_nothing_is_written_in_a_plugins_cache():
    folder = make_skill(Path.home() / ".claude/plugins/cache/market/kit/1.0/skills")
    with pytest.raises(AutoresearchError, match="plugin's cache"):
        drafted(folder, harder=True)


class Uneven(ScriptedModel):
    """Of new requests, the first always fails, the second only on its first try, and the others pass."""

    def __init__(self):
        self.seen = set()

    def execute(self, system, prompt):
        first_try = prompt not in self.seen
        self.seen.add(prompt)
        fails = prompt.startswith("A new") and (prompt.endswith(" 0") or (prompt.endswith(" 1") and first_try))
        return "alpha beta" if fails else "alpha beta gamma"


def test_harder_adds_only_what_fails_twice_and_none_of_it_is_held_back(skill):
    own = (skill / "evals/test-inputs.yaml").read_bytes()
    results = [drafted(skill, ScriptedBackend(Uneven()), harder=True, input_count=8).harder for _ in range(2)]
    assert [(each.path.name, each.tried) for each in results] == [
        ("harder-inputs.yaml", 8),
        ("harder-inputs-2.yaml", 8),
    ]
    assert [attempt.failed for attempt in results[0].added] == [["gamma"], ["gamma"]]
    suite = load_suite(skill, InitOptions(skill="demo"))
    added = [entry for entry in suite.inputs if entry.chosen_for_failing]
    assert len(suite.inputs) == 16 and [entry.text[-2:] for entry in added] == [" 0"] * 4
    assert all(entry.model_written for entry in added) and not any(entry in added for entry in suite.split()[1])
    assert (skill / "evals/test-inputs.yaml").read_bytes() == own


def test_harder_shows_the_writer_nothing_that_was_captured(skill):
    (skill / "evals/test-inputs.yaml").unlink()
    capture_input("demo", "A note for Kim Minsu at 12 Elm Street", skill.parent)
    backend = ScriptedBackend()
    assert drafted(skill, backend, harder=True, input_count=2).harder.added
    assert not any("Minsu" in request.prompt for request in backend.requests)


def test_a_skill_that_passes_is_offered_harder_inputs_and_may_pass_those_too(skill, server, capsys):
    (skill / "SKILL.md").write_text(SKILL + "Say alpha.\nSay beta.\nSay gamma.\n")
    _call(["run", str(skill)])
    assert f"autoresearch init {skill} --harder" in capsys.readouterr().out
    _call(["init", str(skill), "--harder", "--input-count", "4"])
    assert "failed on none of 4" in capsys.readouterr().out and not list(skill.glob("evals/harder*"))


class Faulty(ScriptedBackend):
    """After so many outputs, gives `fault` in place of each."""

    def __init__(self, outputs, fault):
        super().__init__(Uneven())
        self.outputs, self.fault = outputs, fault

    async def send(self, request, seed):
        self.outputs -= request.role == "execute"
        if request.role != "execute" or self.outputs >= 0:
            return await super().send(request, seed)
        if isinstance(self.fault, Exception):
            raise self.fault
        return self.fault


def test_a_refused_input_has_not_been_passed(skill):
    result = drafted(skill, Faulty(0, Reply("", Usage(), "refusal")), harder=True, input_count=4)
    assert (result.harder.tried, result.harder.unscored) == (0, 4)
    (line,) = init._summary(result, load_skill(str(skill)), "en")
    assert "could not be scored" in line


def test_harder_keeps_what_it_found_when_the_server_fails(skill):
    harder = drafted(skill, Faulty(6, RunStopped("No credit.")), harder=True, input_count=8).harder
    assert (len(load_inputs(harder.path)), harder.tried, str(harder.stopped)) == (1, 4, "No credit.")
