import itertools
import json
import subprocess

import numpy as np
import pytest

from autoresearch import AutoresearchError, Checklist, EvalOptions, Input, Item, RunStopped, evaluate
from autoresearch.core.errors import BudgetExhausted
from autoresearch.stats.intervals import score_interval
from support.model import SKILL, ScriptedBackend, ScriptedModel, make_skill
from support.scoring import score, teach
from support.server import cli, error


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def test_the_command_scores_bills_truly_and_changes_nothing(server, skill):
    teach(skill, "beta")
    before = contents(skill)
    done = cli("eval", skill, "--json", "--min-score", "0.5")
    result = json.loads(done.stdout)
    assert done.returncode == 0 and result["low"] < result["score"] == 0.5 < result["high"]
    assert {item["id"]: item["score"] for item in result["items"]} == {"alpha": 0, "beta": 1, "gamma": 0}
    assert (result["always_pass"], result["never_pass"], len(result["inputs"])) == (["beta"], ["alpha", "gamma"], 12)
    assert sum(row["input_tokens"] + row["output_tokens"] for row in result["cost"].values()) == server.tokens
    assert result["spent"] == pytest.approx(sum(row["dollars"] for row in result["cost"].values()), abs=1e-6)
    assert contents(skill) == before


def test_a_low_score_fails_ci_and_users_text_stays_text(server, tmp_path):
    checklist = 'items: [{id: "[/red]", question: "[bold]짧은 글인가요\\e[2J :smile:"}]'
    skill = make_skill(tmp_path, inputs=45, checklist=checklist)
    done = cli("eval", skill, "--min-score", "0.1", "--against", "none", "--rejudge", "1")
    assert done.returncode == 1 and "못 미칩니다" in done.stdout and "입력 45개 중" in done.stdout
    assert "[/red]" in done.stdout and "[bold]짧은 글인가요[2J :smile:" in done.stdout and "\x1b" not in done.stdout


def test_no_skill_means_no_text_and_no_files(skill):
    teach(skill, "alpha", "beta")
    (skill / "notes.md").write_text("secret")
    backend = ScriptedBackend()
    other = score(skill, backend, against="none").against
    assert (other.score, other.gain, other.verdict) == (0, 0.75, "better") and other.gain_low > 0
    runs = [(bool(each.system), bool(each.tools)) for each in backend.requests if each.role == "execute"]
    assert sorted(runs) == [(False, False)] * 12 + [(True, True)] * 12


def test_against_a_file(skill, tmp_path):
    (tmp_path / "other.md").write_text(SKILL + "Say gamma.")
    assert score(skill, against=str(tmp_path / "other.md")).against.verdict == "worse"
    assert score(skill, against=str(skill)).against.verdict == "unclear"


def test_against_a_revision_has_the_files_of_that_time(skill, tmp_path):
    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@b.c", *arguments], cwd=tmp_path, check=True)

    (skill / "SKILL.md").write_text(SKILL + "See [this](<참고.md>).")
    (skill / "참고.md").write_text("Say beta.")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "First")
    (skill / "참고.md").write_text("Say alpha.")
    backend = ScriptedBackend()
    backend.has_tools = False  # so that linked files follow the skill's text
    result = score(skill, backend, against="HEAD")
    assert (result.score, result.against.score) == (0.25, 0.5)
    for wrong in ("HEAD~1", "--help", "gone.md"):
        with pytest.raises(AutoresearchError, match="neither a file nor a git revision"):
            score(skill, against=wrong)


def test_it_points_out_where_the_judge_disagrees_with_itself(skill):
    class Fickle(ScriptedModel):
        calls = itertools.count()

        def judge(self, system, prompt):
            beta, gamma = super().judge(system, prompt)["items"]
            return {"items": [beta, gamma | {"passed": next(self.calls) < 12}]}

    result = score(skill, ScriptedBackend(Fickle()))
    assert [(each.id, each.changed, each.verdicts) for each in result.judge_disagrees] == [("gamma", 8, 8)]
    assert result.score == 0.25 and not score(skill).judge_disagrees


def test_python_checks_need_no_files_and_no_judge(tmp_path):
    (tmp_path / "SKILL.md").write_text(SKILL + "Read [more](references/gone.md).")
    backend, seen = ScriptedBackend(), []
    result = evaluate(
        EvalOptions(skill=str(tmp_path), repeats=3),
        checklist=Checklist(items=[Item(id="note", question="A note?", check=lambda text: "Note" in text)]),
        inputs=[Input(id="a", text="One")],
        backend=backend,
        on_note=lambda line: seen.append((line, len(backend.requests))),
    )
    assert result.score == 1 and [request.role for request in backend.requests] == ["execute"] * 3
    assert (result.low, result.high) == score_interval([1]), "repeats are not more inputs"
    assert [calls for line, calls in seen if "references/gone.md" in line] == [0]


def test_actions_are_reported_and_not_scored(skill):
    class Model(ScriptedModel):
        def sort(self, system, prompt):
            return {"not_measurable": [1], "themes": [{"name": "wording", "criteria": [2]}]}

    cases = [{"id": "a", "prompt": "A", "assertions": ["Runs the tests", "Is kind"]}]
    (skill / "evals/evals.json").write_text(
        json.dumps([*cases, cases[0] | {"id": "b", "assertions": "Runs the tests"}])
    )
    (skill / "evals/checklist.yaml").unlink()
    (skill / "evals/test-inputs.yaml").unlink()
    result = score(skill, ScriptedBackend(Model()))
    assert result.not_measurable == ["Runs the tests"] and "inputs b" in result.notes[-1]
    assert [(item.id, item.questions) for item in result.items] == [("wording", ["Is kind"])]


@pytest.mark.parametrize("limit", [{"max_cost": 0.01}, {"max_calls": 23}])
def test_a_cap_that_cannot_do_is_refused_before_any_call(skill, limit):
    backend = ScriptedBackend()
    with pytest.raises(AutoresearchError, match="at least"):
        score(skill, backend, **limit)
    assert not backend.requests


def test_a_cap_that_will_not_last_is_found_out_early(tmp_path):
    class Wordy(ScriptedModel):
        def execute(self, system, prompt):
            return "word " * 3000

    backend = ScriptedBackend(Wordy())
    with pytest.raises(BudgetExhausted, match="would cost about") as stop:
        score(make_skill(tmp_path, inputs=100), backend, max_cost=2, concurrency=1)
    assert len(backend.requests) == 9 and "Spent until then: $0.2" in stop.value.__notes__[-1]


def test_a_failure_is_never_a_score(server, skill):
    server.fault = lambda body: (
        error(529, "overloaded_error", "busy", retry_after=0) if "7" in str(body["messages"]) else None
    )
    with pytest.raises(RunStopped, match="failed 12 times"):
        evaluate(EvalOptions(skill=str(skill)))


@pytest.mark.parametrize("count, items, rate", [(1, 5, 0.6), (6, 7, 0.6), (20, 1, 0.9), (20, 8, 0.95), (60, 8, 0.5)])
def test_intervals_hold_the_true_score_about_95_times_in_100(count, items, rate):
    rng = np.random.default_rng(0)
    scores = rng.binomial(items, rng.beta(4 * rate, 4 * (1 - rate), (1000, count))) / items
    intervals = [score_interval(row) for row in scores.tolist()]
    assert sum(low <= rate <= high for low, high in intervals) >= 925
    assert np.mean([high - low for low, high in intervals]) < 1.8 / count**0.5
