import json
import os
import sys
from pathlib import Path

import pytest

from autoresearch import AutoresearchError, EvalOptions, RunStopped, evaluate
from support.episodes import episode, skill_with
from support.server import calls, in_turn, says


@pytest.fixture
def skill(server, tmp_path, monkeypatch):
    (tmp_path / "claude").write_text(f"#!{sys.executable}\n{Path(__file__).with_name('fake_claude.py').read_text()}")
    (tmp_path / "claude").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    monkeypatch.setenv("SERVER", server.url)
    return skill_with(tmp_path, "Run `python make.py`.")


def test_claude_code_works_with_our_tools_and_each_request_is_counted(server, skill):
    """After a tool that does not exist it would not wait for us, so a new process is told the turns so far."""
    server.fault = in_turn(
        calls("Bash", command="echo hi > a"), calls("Task"), calls("Read", file_path="a"), says("Ok")
    )
    output, _ = episode(skill, model="claude-code:sonnet")
    assert (output.answer, output.files["a"].text, output.turns, output.tokens) == ("Ok", "hi\n", 4, 440)
    told = json.dumps(server.requests[-1]["messages"])
    assert len(server.requests) == 4 and "There is no tool Task" in told and "1\\thi" in told


def charged(skill, **options):
    """The row of the bill for one episode."""
    (skill / "evals").mkdir(exist_ok=True)
    (skill / "evals/checklist.yaml").write_text("items: [{id: a, question: A, check: {min_words: 1}}]")
    options = EvalOptions(skill=str(skill), test_input="Go", model="claude-code:sonnet", fresh=True, **options)
    return evaluate(options).cost["claude-code:sonnet"]


def test_a_request_that_claude_code_may_have_begun_unasked_is_charged_and_fits_under_the_cap(server, skill):
    server.fault = in_turn(says("Done"))
    assert charged(skill)["unconfirmed_calls"] == 0
    server.fault = in_turn(says(" "))
    row = charged(skill)
    assert (row["calls"], row["unconfirmed_calls"]) == (2, 1) and row["unconfirmed_dollars"] > row["dollars"]
    server.requests.clear()
    with pytest.raises(AutoresearchError, match="cap"):
        charged(skill, max_cost=row["unconfirmed_dollars"])
    assert not server.requests


def test_it_says_so_if_claude_code_keeps_tools_of_its_own(skill, monkeypatch):
    monkeypatch.setenv("OWN_TOOLS", "WebFetch")
    with pytest.raises(RunStopped, match="cannot be held to the sandbox"):
        episode(skill, model="claude-code:sonnet")
