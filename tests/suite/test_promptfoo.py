import pytest

from autoresearch.suite.assertions import as_item
from suite.trees import load, questions, skill_with

RUBRIC = "assert: [{type: llm-rubric, value: Is kind}]"


def config(tmp_path, text, files=None):
    return load(skill_with(tmp_path, {"evals/promptfooconfig.yaml": text} | (files or {})))


@pytest.mark.parametrize(
    "kind, value, passes, fails",
    [
        ("contains", "a.b (c)", "x a.b (c)", "A.B (C)"),
        ("not-contains", "Hi", "hi", "Hi"),
        ("icontains", "Hi", "hI", "ho"),
        ("not-icontains", "Hi", "ho", "hI"),
        ("contains-any", ["a", "b"], "b", "B"),
        ("contains-any", "a, b", "b", "c"),
        ("contains-all", ["a", "b"], "b\na", "a"),
        ("not-contains-any", ["a", "b"], "c", "b"),
        ("not-contains-all", ["a", "b"], "a", "ab"),
        ("icontains-all", ["a", "b"], "BA", "A"),
        ("not-icontains-all", ["a", "b"], "A", "BA"),
        ("equals", "a", "a\n", "ab"),
        ("not-equals", "a", "ab", "a"),
        ("starts-with", "a", "ab", "ba"),
        ("not-starts-with", "a", "ba", "ab"),
        ("regex", r"\bAPI\b", "API를", "APIs"),
        ("regex", r"(?<x>\p{L})[^]\k<x>\u{1F600}", "한\n한😀", "한\n글😀"),
        ("not-regex", r"\d", "a", "1"),
        ("is-json", None, "{}", "{"),
        ("word-count", {"max": "2"}, "a b", "a b c"),
        ("word-count", "2", "a b", "a"),
    ],
)
def test_an_assertion_decides_as_it_does_in_promptfoo(kind, value, passes, fails):
    check = as_item(kind, value)["check"]
    assert not list(check.failures(passes)) and list(check.failures(fails))


def test_tests_come_from_the_config_and_its_files_with_the_default_assertions(tmp_path):
    text = """
prompts: ["{{skill}} Answer {{ who }}: {{question}}"]
providers: [echo]
defaultTest:
  vars: {skill: "file://../SKILL.md", who: Kim}
  assert: [{type: icontains, value: "{{who}}", weight: 2}]
tests:
  - &first {vars: {question: [Why, How]}, assert: [{type: assert-set, assert: [{type: factuality, value: F}]}]}
  - {<<: *first, vars: {question: "file://q.txt"}, options: {disableDefaultAsserts: true}}
  - file://more/*.yaml
"""
    suite = config(tmp_path, text, {"evals/q.txt": "When", "evals/more/a.yaml": f"- {{vars: {{who: Lee}}, {RUBRIC}}}"})
    assert [entry.text for entry in suite.inputs] == [
        f"Answer {end}" for end in ("Kim: Why", "Kim: How", "Kim: When", "Lee:")
    ]
    assert [questions(entry) for entry in suite.inputs[2:]] == [
        ["The output agrees with these facts: F"],
        ["icontains: Lee", "Is kind"],
    ]
    assert (suite.inputs[0].items[0].weight, suite.notes) == (2, [])


@pytest.mark.parametrize(
    "prompts", ["file://load.js", "file://../SKILL.md", "'{% if a %}{{ a }}{% endif %}'", "file://chat.json"]
)
def test_the_request_is_a_variable_where_the_prompt_is_not_a_plain_template(tmp_path, prompts):
    chat = [{"role": "system", "content": "{{tone}}"}, {"role": "user", "content": "{{request}}"}]
    text = f"prompts: [{prompts}]\ntests: [{{vars: {{tone: dry, request: Write}}, {RUBRIC}}}]"
    assert config(tmp_path, text, {"evals/chat.json": chat}).inputs[0].text == "Write"


@pytest.mark.parametrize(
    "more, says",
    [
        ("- {vars: {q: a}, assert: [{type: javascript, value: output.length}]}", "'javascript' is not scored"),
        ("- {vars: {q: a}, assert: [{type: is-json, value: {type: object}}]}", "'is-json' is not scored"),
        ("- {vars: {q: a}, assert: [{type: equals, value: 'file://x.py'}]}", "'equals' is not scored"),
        ("- {vars: {q: a}, assert: [{type: equals, value: '{{ q | upper }}'}]}", "'equals' is not scored"),
        ("- {vars: {q: a}, assert: [{type: equals, value: a, transform: output.x}]}", "transformed"),
        ("- {vars: {q: a}, assert: [{$ref: '#/x'}]}", "'$ref' is not scored"),
        (f"- {{vars: {{a: b, c: d}}, {RUBRIC}}}", "which of its vars"),
        ("- file://make.py", "make.py is not scored"),
        ("- file://more.csv", "more.csv is not scored, because a config's tests are read only from YAML"),
        ("scenarios: [x]", "'scenarios'"),
    ],
)
def test_the_rest_is_named(tmp_path, more, says):
    suite = config(tmp_path, f"tests:\n- {{vars: {{q: Write}}, {RUBRIC}}}\n{more}")
    assert [entry.text for entry in suite.inputs] == ["Write"] and says in suite.notes[0]
