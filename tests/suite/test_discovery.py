import pytest

from autoresearch import AutoresearchError, EvalOptions, evaluate
from autoresearch.suite import frontmatter, trigger_requests
from autoresearch.suite.discovery import find_tests
from suite.trees import load, plugin_with, skill_with, tree
from support.model import SKILL, ScriptedBackend

CASES = [{"prompt": "Write", "expected": "A note"}]
LIST = {"evals/checklist.yaml": "items: [{id: a, question: q}]"}


def texts(folder, **options):
    return [entry.text for entry in load(folder, **options).inputs]


@pytest.mark.parametrize("name", ["evals.json", "test-prompts.json", "evals/test-prompts.json"])
def test_cases_are_found_in_the_skill_and_hidden_from_it(tmp_path, name):
    folder = skill_with(tmp_path, {name: CASES})
    assert texts(folder) == ["Write"] and find_tests(folder).runnable
    assert folder / name in load(folder).sources


@pytest.mark.parametrize("name", ["evals.json", "evals/evals.json", "evals/demo/evals.json"])
def test_cases_are_found_at_the_root_of_the_plugin(tmp_path, name):
    folder = plugin_with(tmp_path, {name: [CASES[0] | {"files": ["evals/a.txt"]}], "evals/a.txt": "a"})
    assert load(folder).inputs[0].files == {"evals/a.txt": b"a"} and find_tests(folder).runnable


def test_a_shared_file_gives_each_skill_its_own_cases(tmp_path):
    owners = [{"skill": "demo"}, {"skill": "demo-two"}, {"prompt": "/kit:demo now"}, {"prompt": "whose?"}]
    cases = [{"prompt": f"case {n}", "expected": "x"} | owner for n, owner in enumerate(owners)]
    folder = plugin_with(tmp_path, {"evals/evals.json": cases}, ["demo", "demo-two", "third"])
    assert texts(folder) == ["case 0", "/kit:demo now"] and "case 4 is left out" in load(folder).notes[0]
    assert texts(folder.with_name("demo-two")) == ["case 1"]
    assert texts(folder, test_inputs_file=tmp_path / "evals/evals.json")[2:] == ["whose?"]
    assert find_tests(folder.with_name("third")) == (None, [], [], False)


def test_a_plugins_cases_get_no_file_from_outside_it_and_no_hidden_one(tmp_path):
    tree(tmp_path, {"secret.txt": "s"})
    cases = [CASES[0] | {"files": [".env"]}, CASES[0]]
    folder = plugin_with(tmp_path / "kit", {"evals/evals.json": cases, ".env": "KEY=1"})
    assert [entry.files for entry in load(folder).inputs] == [{}]
    tree(tmp_path / "kit", {"evals/evals.json": [CASES[0] | {"files": ["../secret.txt"]}]})
    with pytest.raises(AutoresearchError, match="leads outside"):
        load(folder)


def test_another_programs_file_above_the_skill_stops_nothing(tmp_path):
    captured = {"evals/captured-inputs.yaml": "- {id: captured-1, text: Mine}"}
    folder = skill_with(tree(tmp_path, {"evals/evals.json": {"models": 3}}) / "skills", LIST | captured)
    assert texts(folder) == ["Mine"] and "no list of cases" in load(folder).notes[0]


def test_ids_that_differ_only_by_the_captured_prefix_clash_with_a_reason(tmp_path):
    captured = {"evals/captured-inputs.yaml": "- {id: a, text: One}\n- {id: captured-a, text: Two}"}
    with pytest.raises(AutoresearchError, match="read with 'captured-' in front"):
        load(skill_with(tmp_path, LIST | captured))


def test_a_second_file_of_cases_is_named_and_harder_inputs_only_add(tmp_path):
    harder = {"evals/harder-inputs-2.yaml": "- {id: h, text: Hard, chosen_for_failing: true}"}
    suite = load(skill_with(tmp_path, LIST | harder | {"evals/evals.json": CASES, "test-prompts.json": CASES}))
    assert [(entry.text, entry.chosen_for_failing) for entry in suite.inputs] == [("Write", False), ("Hard", True)]
    assert suite.notes[0].startswith("test-prompts.json is not used beside evals/evals.json")


@pytest.mark.parametrize(
    "files, runnable",
    [
        ({}, False),
        (LIST, False),
        ({"evals/test-inputs.yaml": "- a"}, False),
        ({"evals/test-inputs.yaml": "- {text: a, items: [{id: b, question: q}]}"}, True),
        (LIST | {"evals/captured-inputs.yaml": "- a"}, True),
        ({"evals/evals.json": [{"query": "a", "should_trigger": True}]}, False),
        ({"evals/evals.json": "broken"}, True),
    ],
)
def test_whether_a_skill_has_tests(tmp_path, files, runnable):
    assert find_tests(skill_with(tmp_path, files)).runnable == runnable


def test_the_skill_cannot_read_its_tests_but_keeps_its_own_files(tmp_path):
    case = {"prompt": "Write", "assertions": ["Says the-answer"], "files": ["assets/form.txt", "data.txt"]}
    own = {"SKILL.md": SKILL + "Use assets/form.txt.", "assets/form.txt": "f", "data.txt": "d"}
    folder = skill_with(tmp_path, own | {"tests/cases.json": [case], "list.yaml": LIST["evals/checklist.yaml"]})
    options = {"test_inputs_file": folder / "tests/cases.json", "checklist": folder / "list.yaml"}
    assert load(folder, **options).sources == [folder / "data.txt", folder / "list.yaml", folder / "tests/cases.json"]
    backend = ScriptedBackend()
    evaluate(EvalOptions(skill=str(folder), **options), backend=backend)
    shown = [repr(request) for request in backend.requests if request.role == "execute"]
    assert shown and not any("cases.json" in text or "the-answer" in text for text in shown)


YES_AND_NO = [("yes", True), ("no", False)]
LABELLED = [{"query": "yes", "should_trigger": True}, {"query": "no", "should_trigger": False}]


@pytest.mark.parametrize(
    "files",
    [
        {"evals/trigger-evals.json": LABELLED},
        {"evals/trigger-eval.json": {"skill_name": "demo", "queries": LABELLED * 2}},
        {
            "evals/trigger-fixtures.json": {
                "queries": [{"q": "yes", "expect": "trigger"}, {"q": "no", "expect": "no-trigger"}]
            }
        },
        {"triggers.yaml": "should_trigger: [yes]\nshould_not_trigger:\n- prompt: no"},
        {"evals/evals.json": [*LABELLED, {"prompt": "Is it?", "expected": "no"}]},
        {"evals/evals.json": {"evals": CASES, "trigger_evals": LABELLED}},
        {
            "test-prompts.json": [
                {"prompt": "yes", "type": "should_trigger"},
                {"prompt": "no", "type": "should_not_trigger"},
            ]
        },
    ],
)
def test_trigger_requests_in_every_shape(tmp_path, files):
    results = {"evals/trigger-results.json": [{"query": "old", "should_trigger": True}]}
    assert trigger_requests.load(skill_with(tmp_path, files | results)) == YES_AND_NO


@pytest.mark.parametrize(
    "head, values",
    [
        (
            "\ufeff---\r\ndescription: >-\r\n  a\r\n  b\r\nhide: true\r\nnone:\r\n---\r\n",
            {"description": "a b", "hide": True},
        ),
        (
            "---\nname: no\ndescription: Use when: a\n  b\ntools:\n- c\n---",
            {"name": "no", "description": "Use when: a b", "tools": ["c"]},
        ),
        ("---\ndescription: `x` y\nv: 'true'\n---\n", {"description": "`x` y", "v": "true"}),
        ("---\n- a\n---\n", {}),
        ("No frontmatter: here", {}),
    ],
)
def test_frontmatter_is_read_also_where_it_is_not_yaml(head, values):
    assert frontmatter.read(head) == values


@pytest.mark.parametrize("name", ["evals/checklist.yaml", "evals/captured-inputs.yaml", "evals.json", "triggers.json"])
def test_no_test_file_may_be_a_link_out_of_the_skill(tmp_path, name):
    folder = skill_with(tmp_path, {"evals/test-inputs.yaml": "- a"})
    (folder / name).symlink_to(tree(tmp_path, {"private": ["words"]}) / "private")
    with pytest.raises(AutoresearchError, match="leads outside"):
        trigger_requests.load(folder) if name == "triggers.json" else load(folder)
    checklist = tree(tmp_path, LIST) / "evals/checklist.yaml"
    assert texts(folder, checklist=checklist, test_input="Mine") == ["Mine"]
