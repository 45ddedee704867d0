import json
import stat

import pytest

from autoresearch import AutoresearchError, RunOptions, RunStopped, optimize
from autoresearch.skill.score import corrections
from autoresearch.skill.score.review_order import verdicts_to_review
from support.model import ScriptedBackend, ScriptedModel, between, make_skill
from support.scoring import calls_since, commit, git, judged, score
from support.server import cli

CHECKLIST = 'items: [{id: even, question: "Is it good?"}, {id: note, question: N, check: {contains: Note}}]'


def is_even(text):
    return text[-1] in "02468"


class Lenient(ScriptedModel):
    """Its judge passes everything until it is guided, and then goes by `when_guided`."""

    def __init__(self, when_guided=is_even):
        self.when_guided = when_guided

    def execute(self, system, prompt):
        return f"Note on {prompt}"

    def judge(self, system, prompt):
        output = between("output", prompt)
        assert f"Output: {output}\n" not in system, "the judge was shown the verdict that it is tested on"
        passed = self.when_guided(output) if "<graded>" in system else True
        return {"items": [{"id": "even", "feedback": "looked", "passed": passed}]}


def corrected(tmp_path, numbers, model):
    skill, backend = make_skill(tmp_path, inputs=20, checklist=CHECKLIST), ScriptedBackend(model)
    for entry in (score(skill, backend, rejudge=0).inputs[number] for number in numbers):
        corrections.add(skill, entry.outputs[0], entry.text, "even", is_even(entry.text), "Only even ones are good.")
    return skill, backend


@pytest.mark.parametrize("numbers", [range(10), range(1, 10, 2)], ids=["both kinds", "only failures"])
def test_guidance_that_raises_agreement_is_used_and_paid_for_once(tmp_path, numbers):
    skill, backend = corrected(tmp_path, numbers, Lenient())
    result, count = score(skill, backend), len(numbers)
    row = {"id": "even", "corrections": count, "agreed": count - 5, "agreed_guided": count, "guided": True}
    assert result.judge_agreement == [row] and result.items[0].score == 0.5
    calls_since(backend)
    assert score(skill, backend).score == result.score and not backend.requests


@pytest.mark.parametrize("numbers", [range(10), [0, 2, *range(1, 20, 2)], range(1, 10, 2)])
@pytest.mark.parametrize("when_guided", [lambda text: False, lambda text: True])
def test_guidance_that_only_makes_the_judge_lean_is_not_used(tmp_path, numbers, when_guided):
    skill, backend = corrected(tmp_path, numbers, Lenient(when_guided))
    result = score(skill, backend)
    assert not result.judge_agreement[0]["guided"]
    failed = [n for n, entry in enumerate(result.inputs) if entry.score < 1]
    assert failed == [n for n in numbers if n % 2], "a correction still holds for its own output"


def test_guidance_that_confuses_the_judge_is_not_used_and_stops_nothing(tmp_path):
    class Confused(Lenient):
        def judge(self, system, prompt):
            muddled = "<graded>" in system and between("output", prompt).endswith("4")
            return {"items": super().judge(system, prompt)["items"] * (1 + muddled)}

    (row,) = score(*corrected(tmp_path, range(10), Confused())).judge_agreement
    assert (row["agreed"], row["agreed_guided"], row["guided"]) == (5, 9, False)


def test_a_small_judge_is_held_to_the_ids_and_asked_nothing_else(skill):
    backend = ScriptedBackend()
    backend.small = True
    score(skill, backend, test_input="One", rejudge=0)
    (schema,) = [request.schema for request in backend.requests if request.schema]
    assert schema["$defs"]["JudgedItem"]["properties"]["id"]["enum"] == ["beta", "gamma"]
    assert schema["properties"]["items"]["maxItems"] == 2


def test_a_file_written_by_hand_is_read_and_added_to(server, tmp_path):
    skill = make_skill(tmp_path, inputs=2)
    text = "# mine\r\n  - item: beta  # why\r\n    passed: yes\r\n    output: 'Note:'\r\n"
    text += "  - {item: gone, passed: no, output: x}"
    path = skill / "evals/corrections.yaml"
    path.write_bytes(text.encode())
    done = cli("eval", skill)
    assert "beta: the judge agrees with 0 of your 1 corrections" in done.stdout and "Score 0.50" in done.stdout
    assert "name no judged item" in done.stderr
    awkward = "  둘째 줄: #1\n\n\t- x\x1b[2J \u2028 '\"\n---\nend"
    sample = {"output": awkward, "items": [{"id": "gamma", "passed": True}, {"id": "alpha", "by": "check"}]}
    for passed in (True, False):
        corrections.add(skill, sample, "no", "gamma", passed, awkward)
    assert path.read_bytes().startswith(text.encode()) and stat.S_IMODE(path.stat().st_mode) == 0o600
    *_, last = saved = corrections.load(skill)
    assert len(saved) == 3 and (last.output, last.note, last.input) == (awkward.strip(), awkward.strip(), "no")
    assert corrections.agreement(saved) == [{"id": "gamma", "corrections": 1, "agreed": 0}]
    with pytest.raises(AutoresearchError, match="scored by a rule"):
        corrections.add(skill, sample, "", "alpha", True)
    path.write_text("- item: beta\n  pased: true\n  output: x\n")
    with pytest.raises(AutoresearchError, match="line 2: unknown key 'pased'"):
        score(skill)


@pytest.mark.parametrize("tracked", [False, True])
def test_outputs_are_not_made_committable(skill, tracked):
    if tracked:
        (skill / "evals/corrections.yaml").write_text("- {item: beta, passed: true, output: Shared}\n")
    commit(skill)
    corrections.add(skill, {"output": "PRIVATE", "items": [{"id": "beta", "passed": True}]}, "", "beta", False)
    git(skill, "add", ".")
    assert "PRIVATE" not in git(skill, "diff", "--cached") and len(corrections.load(skill)) == 1 + tracked


def test_a_resumed_run_keeps_the_guidance_that_it_started_with(tmp_path):
    class Interrupted(Lenient):
        stops = 1

        def mutate(self, system, prompt):
            self.stops -= 1
            if self.stops == 0:
                raise RunStopped("The line went dead.")
            return super().mutate(system, prompt)

    skill, backend = corrected(tmp_path, [], Interrupted())
    entries = [{"item": "even", "passed": n % 2 == 0, "output": f"An older note {n}"} for n in range(8)]
    (skill / "evals/corrections.yaml").write_text(json.dumps(entries))
    with pytest.raises(RunStopped):
        optimize(RunOptions(skill=str(skill), rounds=1, seed=0), backend=backend)
    calls_since(backend)
    (skill / "evals/corrections.yaml").write_text("")
    optimize(RunOptions(skill=str(skill), resume=True), backend=backend)
    assert judged(backend) and all("An older note" in text.partition("<input>")[0] for text in judged(backend))
    log = json.loads(next((skill / "evals").glob("changelog-*.json")).read_text())
    assert [(row["agreed"], row["agreed_guided"]) for row in log["judge_agreement"]] == [(4, 8)]


def test_the_verdicts_that_matter_most_come_first():
    def sample(output, **passed):
        items = [{"id": name, "passed": value, "by": "judge"} for name, value in passed.items()]
        return {"output": output, "items": [*items, {"id": "code", "passed": False, "by": "check"}]}

    pairs = [
        {"input": "1", "before": sample("b1", a=False), "after": sample("a1", a=True), "preferred": "after"},
        {"input": "2", "before": sample("b2", a=False), "after": sample("a2", a=True), "preferred": "before"},
    ]
    baseline = [sample(f"o{n}", safe=n != 4, c=n != 2) | {"input": "3"} for n in range(5)]
    log = {
        "items": [{"id": "safe", "required": True}],
        "baseline": {"inputs": baseline},
        "confirmation": {"inputs": pairs},
    }
    rows = verdicts_to_review(log, [corrections.Correction(item="a", passed=True, input="1", output="b1")], 6)
    assert [(row["sample"]["output"], row["reason"]) for row in rows] == [
        ("o4", "required"),
        ("a2", "against_reader"),
        ("b2", "against_reader"),
        ("a1", "decides_pair"),
        ("o2", "unusual"),
        ("o0", "other"),
    ]
