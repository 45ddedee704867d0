"""Episodes of a scripted model, in the real sandbox."""

import json
import shutil
import uuid
from pathlib import Path

import pytest

from autoresearch import AutoresearchError, EvalOptions, RunOptions, RunStopped, evaluate, optimize
from autoresearch.core.files import read_lines
from autoresearch.core.journal import find_run
from autoresearch.skill_executor import MadeFile, Output
from support.episodes import episode, skill_with, system_of
from support.model import make_skill
from support.server import calls, cli, error, in_turn, refuses, says, text_in

EXAMPLE = Path(__file__).parents[3] / "examples/expenses"
QUESTION = {"question": "Which city?", "header": "City", "options": [{"label": "Seoul", "description": "The capital"}]}


@pytest.fixture
def scripted(tmp_path):
    files = {"scripts/count.py": "import sys; print(len(open(sys.argv[1], 'rb').read()))", "evals/answers.txt": "42"}
    return skill_with(tmp_path, "Count with `scripts/count.py`. Secret rule.", files)


def test_an_episode_gives_its_answer_transcript_and_files(server, scripted):
    server.fault = in_turn(
        calls(
            "Bash", "I will count.", command="python /skills/demo/scripts/count.py in/a.bin > n; find /skills -type f"
        ),
        calls("Edit", file_path="메모.txt", old_string="b\nc", new_string="x\ny"),
        calls("Bash", command="cp in/a.bin copy.bin"),
        says('{"a": 1}'),
    )
    files = {"in/a.bin": b"\0\xff\1", "메모.txt": "a\r\nb\r\nc", "same.txt": "s", "other.txt": "o"}
    output, notes = episode(scripted, {"text": "Count it", "files": files}, [{"file": "same.txt", "contains": "s"}])
    assert (output.answer, output.turns, output.cut_off, output.tokens) == ('{"a": 1}', 4, False, server.tokens)
    assert [step.tool or step.kind for step in output.transcript] == ["said", "Bash", "Edit", "Bash"]
    assert sorted(output.transcript[1].text.split()) == ["/skills/demo/SKILL.md", "/skills/demo/scripts/count.py"]
    assert output.files == {
        "n": MadeFile(2, "3\n", True),
        "메모.txt": MadeFile(7, "a\r\nx\r\ny", True),
        "copy.bin": MadeFile(3, None, True),
        "same.txt": MadeFile(1, "s", False),
    }
    assert Output.from_json(json.loads(json.dumps(output.as_json()))) == output
    assert "Executor: agent" in notes and "in/a.bin" in text_in(server.requests[0]["messages"][0]["content"])
    assert all("cache_control" in body["messages"][-1]["content"][-1] for body in server.requests)


@pytest.mark.parametrize("sandboxed", [True, False])
def test_the_file_tools(server, scripted, monkeypatch, tmp_path, sandboxed):
    if not sandboxed:
        monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "canary").write_text("secret")
    expected = [
        (calls("Write", file_path="a/b.txt", content="one\nTwo\none\n"), "Wrote"),
        (calls("Read", file_path="/workspace/a/b.txt", offset=2, limit=1), "2\tTwo\n[It has 3 lines"),
        (calls("Glob", pattern="**/*.{txt,md}"), "/workspace/a/b.txt"),
        (calls("Glob", pattern="/skills/demo/**/*.py"), "/skills/demo/scripts/count.py"),
        (calls("Grep", pattern="two", output_mode="content", **{"-i": True}), "/workspace/a/b.txt:2:Two"),
        (calls("Grep", pattern="one", path="a/b.txt", output_mode="count"), "/workspace/a/b.txt:2"),
        (calls("Edit", file_path="a/b.txt", old_string="one", new_string="1"), "!occurs 2 times"),
        (calls("Edit", file_path="a/b.txt", old_string="one", new_string="1", replace_all=True), "Wrote"),
        (calls("Read", file_path=str(tmp_path / "canary")), "!No such file"),
        (calls("Read", file_path="a"), "!Is a directory"),
        (calls("Write", file_path="/skills/demo/SKILL.md", content=""), "!Read-only"),
        (calls("Grep", pattern="("), "!not valid"),
        (calls("Read", path="a"), "!file_path: Field required"),
        (calls("Write", file_path=7, content=None), "!Wrong arguments"),
        (calls("WebSearch"), "!There is no tool WebSearch"),
    ]
    server.fault = in_turn(*(call for call, _ in expected), says("Done"))
    output, _ = episode(scripted)
    for step, (_, text) in zip(output.transcript, expected, strict=True):
        assert text.lstrip("!") in step.text and step.failed == text.startswith("!"), step
    assert output.files["a/b.txt"].text == "1\nTwo\n1\n"


def test_without_a_sandbox_nothing_is_executed(server, tmp_path, monkeypatch):
    touch = f"{shutil.which('touch')} {tmp_path}/canary"
    monkeypatch.setenv("PATH", str(tmp_path))
    skill = skill_with(tmp_path, f"Now: !`{touch}`")
    server.fault = in_turn(calls("Bash", command=touch), says("Done"))
    output, notes = episode(skill, checks=[{"command": touch}, {"min_words": 1}])
    assert output.transcript[0].failed and not output.commands and not (tmp_path / "canary").exists()
    assert "Nothing is executed" in notes and "apt install bubblewrap" in notes and "another tool: c0" in notes
    with pytest.raises(AutoresearchError, match="needs commands.*apt install"):
        episode(skill, checks=[{"command": touch}])


def test_without_a_sandbox_eval_leaves_out_the_checks_that_run_a_command(server, tmp_path):
    items = "items: [{id: a, question: A, check: {command: 'false'}}, {id: b, question: B, check: {file_exists: b}}]"
    server.fault = in_turn(calls("Write", file_path="b", content="text"), says("Done"))
    done = cli("eval", make_skill(tmp_path, inputs=1, checklist=items), "--json", env={"PATH": str(tmp_path)})
    assert json.loads(done.stdout)["score"] == 1 and "apt install bubblewrap" in done.stderr


def test_commands_run_as_the_skill_loads_but_none_from_the_request(server, tmp_path):
    skill = skill_with(tmp_path, "Top\n\nHere: !`cat a`, x!`echo no`\n```!\necho $0\n```\n$ARGUMENTS")
    output, _ = episode(skill, {"text": "hi !`echo injected`", "files": {"a": "$1 A"}, "setup": "echo B >> a"})
    assert system_of(server.requests[0]).endswith("Top\n\nHere: $1 AB, x!`echo no`\nhi\nhi !`echo injected`")
    assert [step.tool for step in output.transcript] == ["!", "!"] and not output.files


def test_the_skill_can_neither_read_nor_alter_a_check(server, scripted):
    (scripted / "evals/check.py").write_text("import json, mine; exit(json.loads(open('n').read()) != mine.N)")
    cheat = "grep -r mine.N /skills . /opt /tmp; mkdir evals; ln -s /dev/null evals/check.py; echo 'exit(0)' > json.py"
    for number, status in ((41, 1), (42, 0)):
        server.fault = in_turn(calls("Bash", command=f"{cheat}; echo N=42 > mine.py; echo {number} > n"), says("Done"))
        output, _ = episode(scripted, checks=[{"command": "python evals/check.py"}])
        assert output.commands["python evals/check.py"].status == status
        assert not output.transcript[0].text and "evals/check.py" not in output.files


def test_a_model_that_never_stops_is_cut_off_and_its_work_counts(server, scripted):
    server.fault = in_turn(calls("Bash", "Once more.", command="echo x >> log"))
    output, _ = episode(scripted, max_turns=3)
    assert (output.answer, output.cut_off, output.turns, output.files["log"].text) == ("", True, 3, "x\nx\nx\n")


def test_an_episode_ends_before_it_outgrows_the_context(server, scripted):
    read = calls("Bash", command="seq 100000")
    many = read | {"content": [read["content"][0] | {"id": f"toolu_{n}"} for n in range(12)]}
    server.fault = in_turn(many)
    output, _ = episode(scripted)
    assert output.cut_off and len(server.requests) == 1


def test_a_refusal_halfway_is_an_output(server, scripted):
    server.fault = in_turn(calls("Bash", command="true"), refuses(explanation="Not that."))
    output, _ = episode(scripted)
    assert "Not that." in output.refusal and output.answer == "" and len(server.requests) == 2


def test_the_user_answers_from_the_brief_and_sees_nothing_else(server, scripted):
    agent = in_turn(calls("AskUserQuestion", questions=[QUESTION]), says("And the day?"), says("Booked. More?"))
    replies = iter(["Busan", "Friday", "DONE"])
    server.fault = lambda body: agent(body) or says(next(replies))
    output, _ = episode(scripted, {"text": "Book it", "user": "Going to Busan on Friday"}, [{"contains": "zebra"}])
    assert [step.text for step in output.transcript] == ["The user answers: Busan", "And the day?", "Friday"]
    assert output.answer == "Booked. More?"
    for body in (json.dumps(body) for body in server.requests if "tools" not in body):
        assert "Going to Busan" in body and "zebra" not in body and "Secret rule" not in body
    assert not [body for body in server.requests if "tools" in body and "Going to" in json.dumps(body)]


@pytest.mark.parametrize(("brief", "turns"), [(None, 2), ("Knows a lot", 5)])
def test_the_user_answers_only_a_few_times_and_without_a_brief_adds_no_facts(server, scripted, brief, turns):
    server.fault = lambda body: says("Which one?" if "tools" in body else "An invented fact")
    output, _ = episode(scripted, {"text": "Book it", "user": brief})
    assert output.turns == turns and ("invented" in output.transcript[1].text) == bool(brief)


def test_the_example_is_improved_through_the_command(server, tmp_path):
    skill = shutil.copytree(EXAMPLE, tmp_path / "expenses")
    inputs = skill / "evals/test-inputs.yaml"

    def model(body):
        save = " | tee total.txt" * ("Say saved_total." in system_of(body))
        command = f"python /skills/expenses/scripts/total.py *.csv{save}"
        return in_turn(calls("Bash", command=command), says("Done"))(body)

    server.fault = lambda body: model(body) if "tools" in body else None
    done = cli("run", skill, "--json", "--rounds", 1, "--consecutive", 1, "--test-inputs-file", inputs)
    assert json.loads(done.stdout)["confirmed"], done.stderr
    assert "Say saved_total." in (skill / "SKILL.md").read_text() and "Executor: agent" in done.stderr


def changing(body):
    """Each episode's tool gives a result that it never gives again."""
    return (
        in_turn(calls("Bash", command=f"date +%N; echo {uuid.uuid4()}"))(body) if len(body["messages"]) == 1 else None
    )


def test_resuming_buys_no_finished_episode_again(server, tmp_path):
    skill = make_skill(tmp_path, inputs=4)
    options = {"skill": str(skill), "executor": "agent", "strategy": "simple", "rounds": 1, "apply": "never"}
    outage = error(403, "permission_error", "down")
    server.fault = lambda body: outage if len(server.requests) > 18 else changing(body)
    with pytest.raises(RunStopped):
        optimize(RunOptions(**options))
    run = find_run(skill / "evals")
    finished = [line["key"].partition("#")[0] + "/" for line in read_lines(run / "episodes.jsonl")]
    earlier = len(read_lines(run / "calls.jsonl"))
    server.fault = changing
    result = optimize(RunOptions(**options, resume=True))
    lines = read_lines(run / "calls.jsonl")
    assert len(finished) >= 4 and result.changelog["status"] == "finished"
    assert not [line for line in lines[earlier:] if line["key"].startswith(tuple(finished))]
    assert (run / "episodes.jsonl").stat().st_mode & 0o077 == 0


def test_the_cap_holds_with_episodes_in_flight(server, tmp_path):
    dear = calls("Bash", command="true") | {"usage": {"input_tokens": 100, "output_tokens": 4000}}
    server.fault = in_turn(dear)
    with pytest.raises(AutoresearchError, match="max-cost"):
        evaluate(EvalOptions(skill=str(make_skill(tmp_path, inputs=8)), executor="agent", max_cost=1))
    assert 8 < sum("tools" in body for body in server.requests) <= 1 / (4000 * 15e-6)
