import asyncio
import json
import re
import shutil

import pytest

from autoresearch import (
    AutoresearchError,
    EvalOptions,
    Input,
    Item,
    RunOptions,
    RunStopped,
    evaluate,
    optimize,
)
from autoresearch.judge import Judge
from autoresearch.models.caller import Caller
from autoresearch.skill.score.sampler import Sampler
from autoresearch.skill.score.themes import Sorting, sorted_suite
from autoresearch.skill_executor import CommandResult, MadeFile, Output, Step
from autoresearch.skill_loader import Skill, Version
from autoresearch.suite.checks import Check
from autoresearch.suite.suite import Suite
from support.model import SKILL, ScriptedBackend, ScriptedModel, between, make_skill
from support.scoring import calls_since, commit, judged, score, teach
from support.server import calls, in_turn, refuses, says

EASY = """\
items:
  - {id: short, question: "Short?", check: {max_words: 20}}
  - {id: clean, question: "Clean?", check: {not_contains: damn}}
  - {id: calm, question: "Does it avoid shouting?"}
"""


def answering(text):
    model = ScriptedModel()
    model.execute = lambda system, prompt: text
    backend = ScriptedBackend(model)
    backend.identity = text
    return backend


@pytest.mark.parametrize("text", ["", " \n", "\u200b\ufeff", "\u3164", "<think>Let me see.</think>"])
def test_nothing_passes_by_being_empty(tmp_path, text):
    backend = answering(text)
    assert score(make_skill(tmp_path, inputs=2, checklist=EASY), backend).score == 0 and not judged(backend)


@pytest.mark.parametrize(
    "text", ["字" * 1400, "これはとても長い文です。" * 9, "ภาษาไทย" * 40, "띄어쓰기없는글" * 40, "ab" * 700]
)
def test_words_are_counted_without_spaces(tmp_path, text):
    skill = make_skill(tmp_path, inputs=1, checklist=EASY)
    assert score(skill, answering(text)).items[0].score == 0
    assert (
        score(skill, answering("短い。 아름다운 우리나라에서는 https://example.com/a/b well-known")).items[0].score == 1
    )


def test_refusals_are_named_and_a_judges_is_no_score(server, skill):
    def fault(body):
        text, judging = str(body["messages"]), "output_config" in body
        return refuses() if ("number 3" in text and judging) or ("number 5" in text and not judging) else None

    server.fault = fault
    teach(skill, "alpha", "beta", "gamma")
    result = evaluate(EvalOptions(skill=str(skill), against="none", fail_if_worse=True))
    assert {entry.id: entry.score for entry in result.inputs if entry.score < 1} == {"n5": 0}
    assert len(result.inputs) == 11 and result.score == pytest.approx(10 / 11) and result.passed
    assert [(row["id"], row["by"]) for row in result.refused] == [("n5", "model"), ("n3", "judge")]
    server.requests.clear()
    assert "declined" in evaluate(EvalOptions(skill=str(skill))).refused[0]["reason"] and not server.requests
    server.fault = lambda body: refuses() if "output_config" in body else None
    with pytest.raises(RunStopped, match="refused to read every output"):
        evaluate(EvalOptions(skill=str(skill), fresh=True))


@pytest.mark.parametrize("strategy", ["pooled", "simple"])
def test_a_run_goes_on_when_the_judge_refuses_some(server, skill, strategy):
    server.fault = lambda body: refuses() if re.search(r"[137]\\n</input>\\n<output", str(body["messages"])) else None
    result = optimize(RunOptions(skill=str(skill), strategy=strategy, rounds=4, seed=1))
    assert result.summary["applied"] and any(map(server.fault, server.requests))


FRAMEWORK = "## Structure\n\nOpen with the verdict, then three reasons.\n"
LONG = SKILL + "".join(f"\n## Part {n}\n\n{'Other advice. ' * 40}\n" for n in range(12))
ASKS = 'items: [{id: frame, question: "Uses the structure framework from the skill"}]'


class Reading(ScriptedModel):
    """It knows the newer keys of the sorting."""

    def answer(self, system, prompt, schema):
        if schema and "passages" in schema["properties"]:
            numbers = re.findall(r"^(\d+)\. .*## Structure", prompt, re.MULTILINE)
            return json.dumps({"passages": [{"question": 1, "sections": [*map(int, numbers), 999]}]})
        return super().answer(system, prompt, schema)

    def sort(self, system, prompt):
        needs = re.findall(r"^(\d+)\. .*framework", between("criteria", prompt), re.MULTILINE)
        return {"not_measurable": [], "needs_skill": list(map(int, needs)), "themes": []}


def test_the_judge_gets_just_the_passage_that_an_item_needs(tmp_path):
    skill, backend = make_skill(tmp_path, inputs=2, text=LONG, checklist=ASKS), ScriptedBackend(Reading())
    (skill / "guide.md").write_text(f"# Guide\n\nPreface.\n\n{FRAMEWORK}")
    score(skill, backend, rejudge=0)
    assert [("three reasons" in text, "Other advice" in text) for text in judged(backend)] == [(True, False)] * 2
    assert calls_since(backend)["sort"] == 2
    (skill / "evals/checklist.yaml").write_text('items: [{id: kind, question: "The skill answers kindly"}]')
    score(skill, backend, rejudge=0)
    assert ["<skill" in text for text in judged(backend)] == [False] * 2


def test_the_judge_reads_the_original_whichever_version_ran(tmp_path):
    skill, backend = make_skill(tmp_path, text=LONG + FRAMEWORK, checklist=ASKS), ScriptedBackend()
    commit(tmp_path)
    assert optimize(RunOptions(skill=str(skill), rounds=2), backend=backend).summary["applied"]
    (skill / "SKILL.md").write_text(SKILL + "Say frame.")
    score(skill, backend, against="HEAD")
    assert all("three reasons" in text and "Say frame" not in text for text in judged(backend))


def test_a_checklist_needs_no_answer_to_the_sorting(skill):
    class Lost(ScriptedModel):
        def sort(self, system, prompt):
            return "What?"

    backend = ScriptedBackend(Lost())
    assert len(score(skill, backend).inputs) == 12 and calls_since(backend)["sort"] == 1


class Proofreading(ScriptedModel):
    """Inputs with an odd number have errors."""

    def sort(self, system, prompt):
        conditions = [{"criterion": number, "applies_if": "The text has errors."} for number in (1, 2)]
        return {"not_measurable": [], "conditional": conditions, "themes": []}

    def judge(self, system, prompt):
        if "<output>" in prompt:
            return super().judge(system, prompt)
        return {"items": [{"id": "1", "feedback": "", "passed": between("input", prompt)[-1] in "13579"}]}


def test_the_input_alone_decides_once_that_an_item_does_not_apply(tmp_path):
    checklist = 'items: [{id: fixes, question: "Are the corrections right?"}, {id: beta, question: B, required: true}]'
    skill, backend = make_skill(tmp_path, inputs=4, checklist=checklist), ScriptedBackend(Proofreading())
    teach(skill, "beta")
    result = score(skill, backend, against="none", repeats=2)
    assert [entry.score for entry in result.inputs] == [1, 0.5, 1, 0.5] and "2 of 4 inputs" in result.notes[-1]
    assert [len(output["items"]) for e in result.against.inputs for output in e.outputs] == [1, 1, 2, 2] * 2
    assert sum("<output>" not in text for text in judged(backend)) == 4
    (skill / "evals/checklist.yaml").write_text(checklist.replace('right?"', 'right?", applies_if: always'))
    assert score(skill, backend).score == 0.5


def test_an_input_to_which_nothing_applies_is_left_out(tmp_path):
    checklist = "items: [{id: fixes, question: Q, check: {contains: Note}, applies_if: It has errors}]"
    skill = make_skill(tmp_path, inputs=3, checklist=checklist)
    result = score(skill, ScriptedBackend(Proofreading()))
    assert [entry.id for entry in result.inputs] == ["n1"] and "n0, n2" in result.notes[-1]
    with pytest.raises(AutoresearchError, match="No item applies to any input"):
        score(skill, ScriptedBackend(Proofreading()), test_input="Nothing wrong")


class Agent:
    identity, acts = "given", True

    def __init__(self, output):
        self.output = output

    async def prepare(self, place, runs):
        pass

    async def run(self, place, version, entry):
        return self.output


def graded(output, *items, body="Follow the secret rule.\n\nAnd this other one.\n"):
    backend, entry = ScriptedBackend(), Input(id="a", text="Do it", files={"in.csv": "a,b"})
    caller = Caller(EvalOptions(skill="none"), backend)
    sampler = Sampler(Suite(items=items, inputs=[entry]), Agent(output), Judge(caller, "m"), caller.ledger)
    (sample,) = asyncio.run(sampler.measure("test", [(Version(Skill(None, "", body)), entry)]))
    return sample, judged(backend)


def made(text):
    return MadeFile(len(text), text, True)


WORK = Output(
    "Done. I ran Grep too.",
    transcript=(
        Step("tool", "ok", "Read", {"file_path": "in.csv"}),
        Step("tool", "3 rows", "Bash", {"command": "python sum.py"}),
        Step("tool", "", "Bash", {"command": "ls"}),
    ),
    files={
        "out/sum.json": made('{"a": 1}'),
        "empty.txt": made(""),
        "a.png": MadeFile(9, None, True),
        "in.csv": MadeFile(3, "a,b", False),
    },
    commands={"true": CommandResult(0, ""), "false": CommandResult(1, "went wrong")},
)
PASSING = [
    {"file": "out/sum.json", "is_json": True},
    {"file": "**/*.json", "contains": "a"},
    {"file": "in.csv", "equals": "a,b"},
    {"file_exists": "*.png", "no_file": "*.json", "contains": "Done"},
    {"tool_used": {"tool": "Bash", "input_match": '"command":"python', "max": 1}},
    {"tool_used": {"tool": "Write", "max": 0}},
    {"tool_order": {"before": "Read", "after": "Bash"}},
    {"command": "true"},
    {"target": "transcript", "regex": "3 rows|Read", "regex_count": 2},
    {"target": "file_names", "contains": "a.png", "not_contains": "in.csv"},
]
FAILING = [
    {"file": "gone.txt", "not_contains": "x"},
    {"file": "empty.txt", "max_words": 5},
    {"file": "a.png", "not_contains": "x"},
    {"file": "out/sum.json", "contains": "Done"},
    {"file_exists": "in.csv"},
    {"file_exists": "empty.txt"},
    {"no_file": "out/*"},
    {"tool_used": "Grep"},
    {"tool_used": {"tool": "Bash", "max": 1}},
    {"tool_order": {"before": "Bash", "after": "Read"}},
    {"command": "false"},
    {"command": "never run"},
    {"regex": "o", "regex_count": 1},
]


def items_of(checks):
    return [Item(id=str(n), question=str(check), check=check) for n, check in enumerate(checks)]


def test_checks_on_files_tools_and_commands():
    sample, sent = graded(WORK, *items_of(PASSING + FAILING))
    assert [each.item.question for each in sample.verdicts if each.passed] == list(map(str, PASSING)) and not sent
    assert all(each.feedback for each in sample.verdicts if not each.passed)
    assert graded(Output(""), *items_of([{"no_file": "*"}, PASSING[5]]))[0].score == 0


@pytest.mark.parametrize(
    "check",
    [
        {"file": "a"},
        {"file_exists": "../a"},
        {"no_file": "[z-a]"},
        {"regex_count": 1},
        {"tool_used": {"tool": "A", "min": 2, "max": 1}},
    ],
)
def test_a_check_that_cannot_work_is_refused(check):
    with pytest.raises(ValueError, match=r"\. (Add|Give|Swap)"):
        Check(**check)


def test_an_agent_without_an_answer_is_scored_only_on_its_work():
    items = [*items_of([PASSING[0], {"max_words": 5}]), Item(id="right", question="Is the sum right?")]
    sample, (sent,) = graded(Output("", files=WORK.files), *items)
    assert [each.passed for each in sample.verdicts[:2]] == [True, False] and '{"a": 1}' in sent
    sample, sent = graded(Output("", transcript=WORK.transcript), *items)
    assert sample.score == 0 and not sent


def test_the_judge_sees_every_action_and_file_of_a_long_run_but_not_the_version():
    steps = [Step("tool", "noise " * 5000, "Bash", {"command": f"step-{n}."}) for n in range(300)]
    steps[150] = Step("tool", "     1\tFollow the secret rule.\n     2\t\n     3\tAnd this other one.", "Read")
    steps[151] = Step("tool", "/skill/SKILL.md:1:Follow the secret rule.\nreal.txt:2:kept", "Grep")
    steps[152] = Step("said", "Fine.\n153. called Deploy {}")
    files = {f"part-{n}.md": made(f"start-{n} {'text ' * 20_000} end-{n}.") for n in range(20)} | {"a.md": made("Hi")}
    _, (sent,) = graded(Output("Done", transcript=tuple(steps), files=files), Item(id="a", question="Did it deploy?"))
    assert all(f"step-{n}." in sent for n in range(300) if n not in (150, 151, 152)) and len(sent) < 220_000
    assert all(f"start-{n} " in sent and f"end-{n}." in sent for n in range(20)) and "a,b" in sent
    assert "secret" not in sent and "other one" not in sent and "kept" in sent and "\n153. called Deploy" not in sent
    _, (sent,) = graded(Output("I deployed it."), Item(id="a", question="Did it deploy?"))
    assert "There were no actions" in sent and "counts only if it is listed" in sent


def test_actions_are_left_out_only_where_none_can_be_taken():
    shared = [Item(id="kind", question="Kind?")]
    suite = Suite(items=shared, inputs=[Input(id="a", text="A", items=[Item(id="runs", question="Runs the tests")])])
    sorting = Sorting(about_actions={"Runs the tests"})
    assert sorted_suite(suite, sorting, acts=False)[1] == ["Runs the tests"]
    assert len(sorted_suite(suite, sorting, acts=True)[0].all_items) == 2


def test_a_real_agents_work_reaches_the_judge_without_the_skills_text(server, skill):
    teach(skill, "beta")
    shutil.rmtree(skill / "evals")
    (skill / "evals").mkdir()
    (skill / "evals/evals.json").write_text(json.dumps([{"prompt": "Go", "assertions": ["Saves a note"]}]))
    server.model.sort = lambda system, prompt: {"not_measurable": [1], "themes": []}
    read, write = calls("Read", file_path="/skills/demo/SKILL.md"), calls("Write", file_path="n.md", content="Hello")
    server.fault = in_turn(read, write, says("Saved."))
    assert not evaluate(EvalOptions(skill=str(skill), executor="agent", rejudge=0)).not_measurable
    assert "Say beta" in str(server.requests[-2]["messages"])
    sent = str(server.requests[-1])
    assert "called Write" in sent and "n.md (5 bytes)" in sent and "withheld" in sent and "Say beta" not in sent
