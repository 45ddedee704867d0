import json
import unicodedata

import pytest

from autoresearch import AutoresearchError, RunStopped
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.checks import Check
from autoresearch.suite.inputs import MAX_INPUTS, load_inputs

CHECKLIST = """\
items:
  - id: no
    question: 짧은가?
    weight: "2"
  - id: on
    question: |
      Two
      lines?
    check: {max_words: 3}
  - id: 1
    question: yes
"""


def write(folder, name, text):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder / name


def refusal(load, path):
    with pytest.raises(AutoresearchError) as error:
        load(path)
    assert str(path) in str(error.value) and "\n" not in str(error.value)
    return str(error.value)


SAVED = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mixed": lambda text: text.replace("\n", "\r\n", 2),
    "no final newline": lambda text: text.rstrip("\n"),
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
}


@pytest.mark.parametrize("saved", SAVED)
def test_a_checklist_reads_the_same_however_it_was_saved(tmp_path, saved):
    items = load_checklist(write(tmp_path, "점검 표.yaml", SAVED[saved](CHECKLIST))).items
    assert [(item.id, item.question, item.weight) for item in items] == [
        ("no", "짧은가?", 2),
        ("on", "Two\nlines?", 1),
        ("1", "yes", 1),
    ]
    assert items[1].check == Check(max_words=3)


@pytest.mark.parametrize(
    "text, line, says",
    [
        ("items:\n- id: a\n  question: q\n  wieght: 2", 4, "Did you mean 'weight'"),
        ("items:\n- id: a\n  questoin: q", 3, "Did you mean 'question'"),
        ("items:\n- id: a\n  question: q\n  check:\n    max_word: 3", 5, "Did you mean 'max_words'"),
        ("items:\n- id: a", 2, "'question' is missing"),
        ("items:\n- id: a\n  question: q\n  weight: -1", 4, "weight"),
        ("items:\n- id: a\n  question: q\n  weight: nan", 4, "weight"),
        ("items:\n- id: a\n  question: q\n  weight: 0", 2, "add up to zero"),
        ("items:\n- id: a\n  question: q\n- id: a\n  question: r", 4, "used twice"),
        ("items:\n- id: a\n  question: q\n  id: b", 4, "stands twice"),
        ("items:\n- id: a\n  question: q\n  check: {regex: '('}", 4, "not valid"),
        ("items:\n- id: a\n  question: q\n  check: {}", 4, "no rule"),
        ("items:\n- id: a\n  question: Is it: short?", 3, "quotes"),
        ("items: []", 1, "0 items"),
        ("items:\n" + "".join(f"- {{id: i{n}, question: q}}\n" for n in range(201)), 2, "from 1 to 200"),
        ("items:\n- id: a\n  question: 짧은가".encode("cp949"), 3, "Save it as UTF-8"),
        ("items: " + "[" * 100_000, 1, "nest"),
        ("items: &a [*a]", 1, "expands"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_checklist_is_refused_with_its_line(tmp_path, text, line, says):
    message = refusal(load_checklist, write(tmp_path, "checklist.yaml", text))
    assert f"line {line}:" in message and says in message


def test_yaml_that_expands_without_bound_is_refused(tmp_path):
    levels = "".join(f"k{n + 1}: &k{n + 1} [{', '.join([f'*k{n}'] * 9)}]\n" for n in range(12))
    assert "expands" in refusal(load_inputs, write(tmp_path, "bomb.yaml", "k0: &k0 ha\n" + levels))


@pytest.mark.parametrize(
    "rule, passes, fails",
    [
        ({"max_words": 2}, "한 줄", "a b c"),
        ({"min_words": 2}, "a\nb", "a"),
        ({"max_chars": 2}, " 한글\n", "abc"),
        ({"min_chars": 2}, "ab", "a "),
        ({"equals": "yes"}, "yes\n", "Yes"),
        ({"contains": ["a", "B"]}, "b A", "a"),
        ({"contains_any": ["x", "y"]}, "Y", "z"),
        ({"not_contains": "sorry"}, "fine", "SORRY"),
        ({"starts_with": "Hi"}, "\nHi you", "Oh Hi"),
        ({"regex": r"\d+%"}, "up 5%", "up"),
        ({"not_regex": "!$"}, "a! b", "a!"),
        ({"is_json": True}, '{"a": 1}', "NaN"),
        ({"is_json": True}, "[]", "[" * 100_000),
        ({"min_words": 1, "contains": "a"}, "a", "b"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_each_check(rule, passes, fails):
    assert not list(Check(**rule).failures(passes))
    assert len(list(Check(**rule).failures(fails))) == 1


def test_a_regular_expression_that_never_ends_stops_the_run_and_is_no_verdict():
    with pytest.raises(RunStopped, match="Simplify"):
        list(Check(regex=r"^(a|aa)+$").failures("a" * 200 + "b"))


TWO = [("no", '안녕, 세상; "hi"\nnext'), ("1.10", "b")]
CELL = '"안녕, 세상; ""hi""\nnext"'
FILES = {
    "a.yaml": 'inputs:\n- id: no\n  text: |\n    안녕, 세상; "hi"\n    next\n- id: 1.10\n  text: b\n  my_note: x\n',
    "a.jsonl": json.dumps({"id": "no", "prompt": TWO[0][1]}, ensure_ascii=False) + '\n\n{"id": 1.10, "input": "b"}\n',
    "a.json": f'[{json.dumps({"id": "no", "task": TWO[0][1]}, ensure_ascii=False)},\n{{"id": 1.10, "text": "b"}}]\n',
    "commas.csv": f"id,text\nno,{CELL}\n1.10,b\n",
    "semicolons.CSV": f"Notes;ID;Prompt\nx, y;no;{CELL}\n;;\n\n;1.10;b\n;;\n",
    "title.csv": f"Prompt,,\nMade on Monday; by us,,\n,,\n,id,입력\n,no,{CELL}\n,1.10,b\n",
    "hint.csv": f"sep=;\nid; text\nno; {CELL}\n1.10; b\n",
    "tabs.tsv": f"id\ttext\nno\t{CELL}\n1.10\tb\n",
}


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", FILES)
def test_inputs_read_the_same_from_every_format(tmp_path, name, saved):
    assert [(e.id, e.text) for e in load_inputs(write(tmp_path, name, SAVED[saved](FILES[name])))] == TWO


@pytest.mark.parametrize(
    "name, text",
    [("a.yaml", "- a, b\n- c; d"), ("a.jsonl", '"a, b"\n"c; d"'), ("a.csv", "text\na, b\nc; d")],
)
def test_bare_texts_get_ids_and_are_not_split(tmp_path, name, text):
    inputs = load_inputs(write(tmp_path, name, text))
    assert [(e.id, e.text) for e in inputs] == [("input-1", "a, b"), ("input-2", "c; d")]


def test_a_cell_may_list_criteria_and_be_long(tmp_path):
    (entry,) = load_inputs(write(tmp_path, "a.csv", f'text,criteria\n{"x" * 150_000},"Is short\n\nIs kind"'))
    assert len(entry.text) == 150_000 and [item.question for item in entry.items] == ["Is short", "Is kind"]


@pytest.mark.parametrize(
    "name, text, says",
    [
        ("a.yaml", "", "no inputs"),
        ("a.yaml", "inputs:\n- id: a\n  text:", "line 3: 'text' is empty"),
        ("a.yaml", "inputs:\n- id: a\n  txt: b", "line 3: unknown key 'txt'"),
        ("a.yaml", "inputs:\n- {id: a, text: b}\n- {id: a, text: c}", "line 3: the id 'a' is used twice"),
        ("a.yaml", "- " + "x" * 200_001, "200,000 characters"),
        ("a.yaml", "- x\n" * (MAX_INPUTS + 1), "over 5,000 inputs"),
        ("a.csv", "text\n" + "x\n" * (MAX_INPUTS + 1) + '"never read', "over 5,000 inputs"),
        ("a.jsonl", '"x"\n' * (MAX_INPUTS + 1) + "never read", "over 5,000 inputs"),
        ("a.csv", "a,b\nc,d", "no column of inputs"),
        ("a.csv", "text\n", "no input"),
        ("a.csv", "id,text\n1,a\n2,b, c", "line 3: the row has more cells"),
        ("a.csv", 'id,text\n1,"a\nb"\n2,', "line 4: there is no text"),
        ("a.csv", 'id,text\n1,a\n2,"b\n3,c', "line 3: not valid CSV"),
        ("a.csv", "text,text\na,b", "two columns"),
        ("a.csv", "text\n안녕".encode("cp949"), "line 2: the file is not UTF-8"),
        ("a.xlsx", b"PK", "Save it as CSV"),
        ("a.jsonl", '"a"\n\n{"text": ', "line 3: not valid JSON"),
        ("a.jsonl", '"a"\n[1]', "line 2: there is no text"),
        ("a.jsonl", '{"text": "\\ud83d"}', "line 1"),
        ("a.json", '[\n{"prompt": "a"},\n]', "not valid JSON"),
        ("a.json", "[" * 100_000, "nested"),
        ("a.json", '{"name": "x"}', "no list of cases"),
        ("a.json", '[{"prompt": "a"}, {"prompt": "b", "assertions": [{}]}]', "case 2: a criterion has no words"),
        ("a.json", '[{"prompt": "a", "asertions": ["x"]}]', "Call it 'assertions'"),
        ("a.json", '[{"prompt": "a", "files": [{}]}]', "neither a path nor"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_inputs_are_refused_with_their_place(tmp_path, name, text, says):
    assert says in refusal(load_inputs, write(tmp_path, name, text))
