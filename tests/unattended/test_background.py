import json
import os
import signal
import subprocess
import sys

import psutil
import pytest

from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended import runs
from support.model import SKILL, ScriptedModel, edit
from support.server import cli
from unattended.helpers import command, hold, until


def states(capsys):
    capsys.readouterr()
    command("status", "--json")
    return [run["state"] for run in json.loads(capsys.readouterr().out)["runs"]]


def test_a_background_run_is_seen_stopped_killed_and_resumed(skill, server, capsys):
    gate = hold(server)
    started = json.loads(cli("run", "demo", "--background", "--json").stdout)
    assert started["run_id"] == runs.newest(skill / "evals").folder.name
    assert os.getsid(started["pid"]) == started["pid"]
    assert psutil.Process(started["pid"]).cmdline()[:2] == processes.command()  # started anew, not forked
    assert states(capsys) == ["running"]

    second = cli("run", "demo", "--background")
    assert (second.returncode, second.stdout) == (2, "")
    assert "Another run is at work" in second.stderr

    command("stop", "demo")
    assert states(capsys) == ["stopped"]
    command("run", "--all")
    assert "Skipped, its last run was stopped" in capsys.readouterr().out

    resumed = json.loads(cli("run", "demo", "--resume", "--background", "--json").stdout)
    assert resumed["run_id"] == started["run_id"]
    os.kill(resumed["pid"], signal.SIGKILL)
    until(lambda: states(capsys) == ["dead"])

    gate.set()
    assert "goes on in the background" in cli("run", "demo", "--resume", "--background").stdout
    until(lambda: "Report:" in (skill / "evals/autoresearch-stdout.log").read_text())
    assert states(capsys) == ["finished"]
    assert (skill / "SKILL.md").read_text() != SKILL


def test_a_process_that_only_has_the_same_id_is_not_the_run(skill, server, capsys):
    command("run", "demo")
    journal = runs.newest(skill / "evals").folder / "journal.jsonl"
    journal.write_text("".join(journal.read_text().splitlines(keepends=True)[:3]) + '{"event": "torn')
    assert states(capsys) == ["dead"]
    command("stop")
    assert capsys.readouterr().out == "No run is at work.\n"


def test_the_table_of_rounds_shows_text_as_text(skill, server, capsys):
    class Marked(ScriptedModel):
        def mutate(self, system, prompt):
            return {"edits": [edit("alpha", "Say alpha.") | {"description": "[/bold] \x1b[2J한글"}]}

    server.model = Marked()
    command("run", "demo", "--rounds", "1")
    capsys.readouterr()
    command("status", "demo", "--watch")
    summary, _, _, row = capsys.readouterr().out.splitlines()
    assert summary.startswith("demo: 1 runs | 1 kept | best 0.25")
    assert "[/bold]" in row and "한글" in row and "\x1b" not in row


def test_an_unknown_name_is_refused():
    with pytest.raises(AutoresearchError, match="No skill, experiment or run is called 'nothing'"):
        command("stop", "nothing")


@pytest.mark.parametrize("module", ["cli.status", "capture"])
def test_light_modules_stay_light(module):
    script = f"import sys, autoresearch.{module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "numpy", "asyncio", "jinja2", "filelock"} & set(loaded)
