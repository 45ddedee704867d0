import pytest

from autoresearch import AutoresearchError, EvalOptions, evaluate
from autoresearch.suite.checklist import load_checklist
from suite.trees import load, questions, skill_with
from support.model import ScriptedBackend

HAS, LACKS = "The output has this, in substance: ", "The output is free of this: "
LIST = {"evals/checklist.yaml": "items: [{id: a, question: q}]"}


def of_case(tmp_path, case, **top):
    return load(skill_with(tmp_path, {"evals/evals.json": {"evals": [{"prompt": "Write"} | case]} | top}))


@pytest.mark.parametrize(
    "case, expected",
    [
        ({"assertions": [{"name": "c1", "check": "Uses the name Kim"}]}, ["Uses the name Kim"]),
        ({"assertions": [{"description": "Names", "check": "Has Kim"}]}, ["Names — Has Kim"]),
        ({"assertions": [{"type": "not_contains", "text": "sorry"}]}, ["not_contains: sorry"]),
        ({"assertions": [{"name": "Is short"}]}, ["Is short"]),
        ({"must_have": ["a date"], "must_not_have": "a price"}, [HAS + "a date", LACKS + "a price"]),
        ({"assertions": ["A"], "must_not": ["B"]}, ["A", LACKS + "B"]),
        ({"grader": {"must_have": ["A"], "must_not_have": []}}, [HAS + "A"]),
        ({"assertions": [{"type": "contains", "value": "Kim"}]}, ["contains: Kim"]),
        ({"assertions": [{"type": "not_contains", "value": "Kim", "text": "No name"}]}, ["No name"]),
    ],
)
def test_criteria_are_read_under_the_keys_that_people_use(tmp_path, case, expected):
    suite = of_case(tmp_path, case)
    assert (questions(suite.inputs[0]), suite.notes) == (expected, [])


@pytest.mark.parametrize(
    "case, top, key",
    [
        ({"assertions": ["A"], "red_flags": ["B"]}, {}, "red_flags"),
        ({"assertions": ["A", {"name": "c1", "verify": "B"}]}, {}, "verify"),
        ({"assertions": [{"text": "A", "threshold": 3}]}, {}, "threshold"),
        ({"assertions": ["A", {"type": "python", "value": "x"}]}, {}, "python"),
        ({"assertions": {"must_have": ["A"], "nice_to_have": ["B"]}}, {}, "nice_to_have"),
        ({"assertions": [{"text": "A", "weight": "high"}]}, {}, "weight"),
        ({"assertions": ["A"], "grader": "llm"}, {}, "grader"),
        ({"assertions": ["A"], "checks": [["B"]]}, {}, "checks"),
        ({"assertions": ["A"]}, {"shared_assertions": ["B"]}, "shared_assertions"),
    ],
)
def test_a_criterion_that_is_not_read_has_its_key_named(tmp_path, case, top, key):
    suite = of_case(tmp_path, case, **top)
    assert len(suite.inputs[0].items) == 1 and [f"'{key}'" in note for note in suite.notes] == [True]


def test_with_no_criterion_read_the_error_names_the_keys(tmp_path):
    with pytest.raises(AutoresearchError, match="'red_flags'"):
        of_case(tmp_path, {"red_flags": ["B"]})


def test_the_judge_is_asked_the_criterion_and_the_user_is_told_the_rest(tmp_path):
    case = {"prompt": "Write", "assertions": [{"name": "c1", "check": "Uses the name Kim"}], "red_flags": ["x"]}
    folder, backend, said = skill_with(tmp_path, {"evals.json": [case]}), ScriptedBackend(), []
    evaluate(EvalOptions(skill=str(folder)), backend=backend, on_note=said.append)
    assert any("Uses the name Kim" in request.prompt for request in backend.requests if request.role == "judge")
    assert any("'red_flags'" in line for line in said)


def test_notes_follow_the_language_and_many_cases_share_one(tmp_path):
    cases = [{"prompt": f"글 {n}", "assertions": ["짧은 글인가"], "extra": "x"} for n in range(9)]
    (note,) = load(skill_with(tmp_path, {"evals/evals.json": cases})).notes
    assert note.startswith("evals.json, 케이스 1, 2, 3, 4, 5, 6 외 3개: 읽지 않은 키: 'extra'")


def test_our_own_yaml_takes_files_a_user_and_criteria(tmp_path):
    text = (
        "inputs:\n- text: Sum it\n  user: Wants won\n  files:\n    data/a.csv: |\n      1,2\n  must_have: [a total]\n"
        "- {text: Gone, files: [gone.csv]}\n- {text: Look, files: [files], mine: x}\n"
    )
    suite = load(skill_with(tmp_path, LIST | {"evals/test-inputs.yaml": text, "evals/files/b.bin": b"\0\xff"}))
    first, second = suite.inputs
    assert (first.files, first.user, questions(first)) == ({"data/a.csv": b"1,2\n"}, "Wants won", [HAS + "a total"])
    assert (second.id, second.files) == ("input-3", {"files/b.bin": b"\0\xff"})
    assert "line 8 is left out: gone.csv" in suite.notes[0] and "'mine'" in suite.notes[1]


@pytest.mark.parametrize(
    "entry, cause",
    [
        ("My order #4711 never came", "'#4711 never came' for a comment"),
        ("주문 번호 #4711 안 왔어요", "'#4711 안 왔어요' for a comment"),
        ("My order # 4711 never came", "for a comment"),
        ("text: Post it with  #sale", "'#sale' for a comment"),
        ("text: #sale post", "'#sale post' for a comment"),
        ("text: Two\n      lines #2 here", "'#2 here' for a comment"),
        ("!urgent call me", "for a tag"),
        ("&more of it", "for an anchor"),
        ("*bold", "alias"),
        ("Subject: my parcel", "'Subject:' for a key"),
        ("{text: a, files: {../up.txt: x}}", "not a path inside the workspace"),
        ("{text: a, files: {a: x, a/b: y}}", "both a file and a folder"),
    ],
)
def test_text_that_yaml_would_change_is_refused_with_the_cause(tmp_path, entry, cause):
    files = LIST | {"evals/test-inputs.yaml": f"\ufeffinputs:\r\n  - 안녕 😀\r\n  - {entry}\n"}
    with pytest.raises(AutoresearchError, match=r"line [34]: ") as error:
        load(skill_with(tmp_path, files))
    assert cause in str(error.value)


def test_comments_and_quoted_hashes_are_fine(tmp_path):
    text = 'inputs:  #all\n- "Order #1"  #why\n- C# code  # why\n- id: a #mine\n  text: |\n    Order #2\n#end\n'
    suite = load(skill_with(tmp_path, LIST | {"evals/test-inputs.yaml": text}))
    assert [entry.text for entry in suite.inputs] == ["Order #1", "C# code", "Order #2"]


@pytest.mark.parametrize(
    "text",
    [
        'items:\n- {id: a, question: q, "\\e[2J\\x9b\\nkey": 1}',
        'items:\n- {"\\e[2J": 1, "\\e[2J": 2}',
        'items:\n- {id: "\\e[2J", question: q}\n- {id: "\\e[2J", question: q}',
        'items:\n- {id: a, question: q, check: {regex: "(?\\e[2J"}}',
        "items:\n- {id: a, question: \x1b[2J}",
    ],
)
def test_an_error_quotes_no_escape_code(tmp_path, text):
    with pytest.raises(AutoresearchError, match="line [23]") as error:
        load_checklist(skill_with(tmp_path, {"a.yaml": text}) / "a.yaml")
    assert str(error.value).isprintable()


def test_a_note_quotes_no_escape_code(tmp_path):
    cases = [{"prompt": "a", "assertions": ["A"], "\x1b[2J\n": "x"}, {"prompt": "b", "files": ["\x1b]0;x\x07"]}]
    notes = load(skill_with(tmp_path, {"evals/evals.json": cases})).notes
    assert [note.isprintable() for note in notes] == [True, True]


def test_the_user_of_a_log_is_no_brief_for_a_simulated_one(tmp_path):
    folder = skill_with(tmp_path, LIST | {"log.csv": "user,prompt\nKim,Write"})
    suite = load(folder, test_inputs_file=folder / "log.csv")
    assert suite.inputs[0].user is None and "'user'" in suite.notes[0]
