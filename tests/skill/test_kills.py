"""Kill a run outright at a random moment, and resume it. Set KILLS to try more moments than these few."""

import os
import random
import subprocess
import threading

import pytest

from autoresearch import RunOptions, changelog, optimize
from autoresearch.core.files import read_lines
from autoresearch.core.journal import find_run
from support.model import SKILL, make_skill
from support.server import COMMAND


@pytest.mark.parametrize("seed", range(int(os.environ.get("KILLS", "4"))))
def test_a_killed_run_resumes_to_the_same_result_and_buys_nothing_twice(server, tmp_path, monkeypatch, seed):
    strategy = ("pooled", "simple")[seed % 2]
    whole = make_skill(tmp_path / "whole", inputs=4)
    optimize(RunOptions(skill=str(whole), strategy=strategy, seed=seed))
    expected, calls = (whole / "SKILL.md").read_text(), len(server.requests)

    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))  # so that nothing comes from the first run's store
    rng, skill = random.Random(seed), make_skill(tmp_path / "killed", inputs=4)
    # A third of the kills come after the last call, while the result is being written.
    at, delay = (calls, rng.uniform(0, 0.25)) if seed % 3 == 0 else (rng.randint(1, calls), rng.uniform(0, 0.03))
    timer = threading.Timer(delay, lambda: process.kill())
    started = threading.Lock()
    server.requests = []
    server.fault = lambda body: timer.start() if len(server.requests) >= at and started.acquire(False) else None
    arguments = ["run", skill, "--strategy", strategy, "--seed", str(seed)]
    process = subprocess.Popen([*COMMAND, *arguments], stdout=subprocess.DEVNULL)
    process.wait(300)
    timer.join()

    run = find_run(skill / "evals")
    assert (skill / "SKILL.md").read_text() in (SKILL, expected)
    if changelog.load(run)["status"] != "finished":
        optimize(RunOptions(skill=str(skill), resume=True))
    assert (skill / "SKILL.md").read_text() == expected
    answered = [line["key"] for line in read_lines(run / "calls.jsonl") if line.get("reply")]
    assert len(answered) == len(set(answered)) == calls
    assert len(server.requests) <= calls + 8
    assert changelog.load(run)["applied"] and len(list(skill.glob("evals/report-*.md"))) == 1
