import json
import unicodedata

import pytest

from autoresearch import AutoresearchError, EvalOptions, RunOptions, optimize
from autoresearch.skill.job import as_saved
from autoresearch.suite.suite import Suite, load_suite
from support.model import ScriptedBackend, ScriptedModel, between

CAPTURED = 'inputs:\n- id: captured-20270102-151457-123-9f3a11c0\n  text: "from real use"\n'
CASE = {"id": 7, "prompt": "Write", "assertions": ["Is short"]}


@pytest.fixture
def bare(skill):
    for path in (skill / "evals").iterdir():
        path.unlink()
    return skill


def load(folder, cases=None, **options):
    if cases is not None:
        (folder / "evals/evals.json").write_text(json.dumps(cases))
    return load_suite(folder, EvalOptions(skill=str(folder), **options))


FITS = "The output fits this in substance: "


@pytest.mark.parametrize("wrapped", [True, False])
@pytest.mark.parametrize(
    "criteria, items",
    [
        ({"assertions": ["A", "B"], "expected_output": "unused"}, {"7.1": "A", "7.2": "B"}),
        ({"expectations": ["A"]}, {"7.1": "A"}),
        ({"assertions": [{"text": "A", "type": "quality"}]}, {"7.1": "A"}),
        ({"assertions": [{"name": "short", "description": "A"}]}, {"7.1": "A"}),
        ({"assertions": [{"id": "7.4", "text": "A"}, {"id": "tone", "text": "B"}]}, {"7.4": "A", "7.tone": "B"}),
        ({"assertions": [{"id": 1, "text": "A"}, {"id": 1, "text": "B"}]}, {"7.1": "A", "7.2": "B"}),
        ({"assertions": [], "expected_output": "A list. It is short."}, {"7.1": FITS + "A list. It is short."}),
        (
            {"expected_output": "Should see a.md. Should ask."},
            {"7.1": FITS + "Should see a.md.", "7.2": FITS + "Should ask."},
        ),
        ({"expected_behavior": ["A", "B"]}, {"7.1": FITS + "A", "7.2": FITS + "B"}),
        ({"expected_output": "짧은 목록"}, {"7.1": "출력이 다음 설명에 부합한다: 짧은 목록"}),
    ],
)
def test_evals_json_in_every_shape(bare, wrapped, criteria, items):
    cases = [{"id": 7, "prompt": "Write", "files": [], "trap": "x"} | criteria]
    suite = load(bare, {"skill_name": "demo", "evals": cases} if wrapped else cases)
    (entry,) = suite.inputs
    assert (entry.id, entry.text, suite.items, suite.notes) == ("7", "Write", [], [])
    assert {item.id: item.question for item in entry.items} == items


def test_cases_that_only_test_triggering_need_a_checklist(bare):
    cases = [{"query": "Write", "should_trigger": True}, {"query": "Weather?", "should_trigger": False}]
    with pytest.raises(AutoresearchError, match="autoresearch init"):
        load(bare, cases)
    (bare / "evals/checklist.yaml").write_text("items: [{id: a, question: q}]")
    suite = load(bare)
    assert [entry.text for entry in suite.inputs] == ["Write"] and "case 2 is left out" in suite.notes[0]


def test_files_and_folders_fill_the_workspace_and_a_bad_entry_leaves_out_only_its_case(bare):
    (bare / "evals/files/app/src").mkdir(parents=True)
    (bare / unicodedata.normalize("NFD", "evals/files/자료 1.txt")).write_bytes("\ufeff자료\r\n</file>".encode())
    (bare / "evals/files/app/src/c.png").write_bytes(b"\x89PNG")
    (bare / "evals/files/app/.editorconfig").write_text("x")
    good = ["evals/files/자료 1.txt", "files/자료 1.txt", "evals/files/app/", {"path": "a.md", "content": " a\n"}]
    bad = ["gone.txt", "evals", "evals/evals.json", "\0", {"name": "x"}, ["a"], None]
    suite = load(bare, [CASE | {"id": n, "files": [name]} for n, name in enumerate(good + bad, 1)])
    texts = [entry.with_files_as_text().text for entry in suite.inputs]
    assert [between("file", text) for text in texts[:2]] == ["자료\n</file>"] * 2
    assert suite.inputs[2].files == {"evals/files/app/.editorconfig": b"x", "evals/files/app/src/c.png": b"\x89PNG"}
    assert suite.inputs[3].files == {"a.md": b" a\n"} and "c.png: 4 bytes, not shown" in texts[2]
    assert [entry.files_fit_in_text for entry in suite.inputs] == [True, True, False, True]
    assert [note.split(" left out")[0].removeprefix("evals.json, ") for note in suite.notes] == [
        *(f"case {n} is" for n in range(5, 9)),
        "cases 9, 10, 11 are",
    ]
    assert Suite.model_validate(json.loads(json.dumps(as_saved(suite)))).inputs == suite.inputs


@pytest.mark.parametrize("name", ["../../outside.txt", "link.txt", "{root}/outside.txt"])
def test_an_attached_file_cannot_come_from_outside_the_skill(bare, tmp_path, name):
    (tmp_path / "outside.txt").write_text("private")
    (bare / "link.txt").symlink_to(tmp_path / "outside.txt")
    with pytest.raises(AutoresearchError, match="case 1: .* leads outside"):
        load(bare, [CASE | {"files": [name.format(root=tmp_path)]}])


def test_captured_inputs_wait_for_a_checklist_and_then_join_the_cases(bare):
    (bare / "evals/test-inputs.yaml").write_text(CAPTURED)
    suite = load(bare, [CASE])
    assert [entry.text for entry in suite.inputs] == ["Write"] and "1 of 2 inputs" in suite.notes[0]
    (bare / "evals/checklist.yaml").write_text("items: [{id: a, question: q}]")
    suite = load(bare)
    assert [(entry.text, len(suite.items_of(entry))) for entry in suite.inputs] == [("Write", 2), ("from real use", 1)]


def test_a_checklist_with_its_own_inputs_takes_the_place_of_evals_json(skill):
    suite = load(skill, "not even a list")
    assert len(suite.inputs) == 12 and "evals.json is not used" in suite.notes[0]
    assert [entry.id for entry in load(skill, [CASE], test_inputs_file=skill / "evals/evals.json").inputs] == ["7"]


def test_what_is_missing_is_named_with_the_remedy(bare):
    with pytest.raises(AutoresearchError, match="checklist.yaml does not exist.*autoresearch init"):
        load(bare, test_input="Write")
    (bare / "evals/checklist.yaml").write_text("items: [{id: a, question: q}]")
    with pytest.raises(AutoresearchError, match="test-inputs.yaml does not exist.*autoresearch init"):
        load(bare)


def test_a_run_improves_a_skill_that_has_only_evals_json(bare):
    class Model(ScriptedModel):
        def sort(self, system, prompt):
            return {"not_measurable": [1], "themes": [{"name": "alpha", "criteria": list(range(2, 8))}]}

        def judge(self, system, prompt):
            passed = "alpha" in between("output", prompt)
            return {"items": [each | {"passed": passed} for each in super().judge(system, prompt)["items"]]}

    load(bare, [{"prompt": f"Case {n}", "assertions": ["Opens a file", f"Has alpha, way {n}"]} for n in range(6)])
    backend = ScriptedBackend(Model())
    log = optimize(RunOptions(skill=str(bare), seed=1), backend=backend).changelog
    assert log["applied"] and log["not_measurable"] == ["Opens a file"]
    assert [request.role for request in backend.requests if "Opens a file" in request.prompt] == ["sort"]
