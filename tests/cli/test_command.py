"""The main job through the command, the real SDK and a loopback server."""

import json
import os
import pty
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from autoresearch.cli.main import main
from autoresearch.config import settings
from support.model import ScriptedModel, edit
from support.server import COMMAND, cli

ROOT = Path(__file__).parents[2]
RUNNER = ROOT / "scripts/autoresearch/runner.py"


def call(*arguments):
    """In this process, which spares the imports."""
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return exit.value.code


def files(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("strategy", ["pooled", "simple"])
@pytest.mark.parametrize("many", [False, True])
def test_the_sample_command(server, tmp_path, strategy, many):
    folder = Path(shutil.copytree(ROOT / "skills/ad-creative", tmp_path / "skills/ad-creative"))
    original = (folder / "SKILL.md").read_bytes()
    evals = "skills/ad-creative/evals"
    inputs = ["--test-inputs-file", f"{evals}/test-inputs.yaml"] if many else ["--test-input", "카페 광고를 써 줘"]
    arguments = ["--skill", "ad-creative", "--checklist", f"{evals}/checklist.yaml", *inputs, "--strategy", strategy]
    done = cli(*arguments, cwd=tmp_path, command=[sys.executable, RUNNER])

    assert (done.returncode, done.stderr) == (0, "")
    assert "\x1b" not in done.stdout
    assert done.stdout.index("claude-sonnet-4-6") < done.stdout.index("시작 점수") < done.stdout.index("+Say ")
    assert (folder / "evals/backup-original.md").read_bytes() == original
    result = (folder / "SKILL.md").read_bytes()
    assert result.startswith(original)
    assert sorted(result[len(original) :].split()[1::2]) == [b"concrete_cta.", b"pain_point.", b"specific_number."]
    log = json.loads(next(folder.glob("evals/changelog-*.json")).read_text())
    assert (log["initial_score"], log["final_score"], log["stop_reason"]) == (pytest.approx(0.4), 1, "target")
    assert log["kept"] == 3 and log["kept"] + log["reverted"] == log["total_rounds"] == len(log["rounds"])
    assert [check["held"] for check in log["target_checks"]][-3:] == [True] * 3
    first = log["rounds"][0]
    assert first["inputs"] and first["items"] and first["input_tokens"] and first["effect"]["gain"] > 0
    assert first["estimated"] == (strategy == "pooled")
    if strategy == "simple":
        assert [entry["score"] for entry in first["inputs"]] == [pytest.approx(0.6)] * (16 if many else 1)
    assert next(folder.glob("evals/report-*.md")).read_text().startswith("**SKILL.md에 적용했습니다")


def test_a_korean_name_under_an_ascii_locale(server, skill):
    folder = skill.rename(skill.with_name("광고 문구"))
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    summary = json.loads(cli("run", folder, "--json", env=ascii_only).stdout)
    assert (summary["skill_name"], summary["applied"]) == ("광고 문구", True)


def test_a_dry_run_from_the_runners_own_folder_changes_nothing(server):
    before = files(ROOT / "skills/ad-creative")
    command = [sys.executable, "runner.py"]
    done = cli("--skill", "ad-creative", "--dry-run", "--json", cwd=RUNNER.parent, command=command)
    summary = json.loads(done.stdout)
    assert (summary["total_rounds"], summary["outcome"]) == (1, "dry_run")
    assert files(ROOT / "skills/ad-creative") == before


def test_ctrl_c_says_how_to_resume_and_resume_finishes(server, skill):
    reached, release = threading.Event(), threading.Event()

    def hold(body):
        if "Say " in str(body.get("system")):
            reached.set()
            release.wait(60)

    server.fault = hold
    process = subprocess.Popen([*COMMAND, "run", skill], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    assert reached.wait(120)
    process.send_signal(signal.SIGINT)
    output, errors = process.communicate(timeout=60)
    release.set()
    assert (process.returncode, errors) == (130, "")
    assert f"autoresearch run {skill} --resume" in output
    assert "Say" not in (skill / "SKILL.md").read_text()
    assert call("run", skill, "--resume") == 0
    assert "Say beta." in (skill / "SKILL.md").read_text()


def test_a_terminal_gets_live_progress_and_no_control_codes_from_a_model(server, skill):
    class Noisy(ScriptedModel):
        def mutate(self, system, prompt):
            return {"edits": [edit("beta", "Say beta.") | {"description": "[bold]x\x1b]0;title\x07"}]}

    server.model = Noisy()
    ours, theirs = pty.openpty()
    process = subprocess.Popen(
        [*COMMAND, "run", skill, "--rounds", "1"], stdout=theirs, env=os.environ | {"TERM": "xterm"}
    )
    os.close(theirs)
    screen = b""
    with pytest.raises((OSError, EOFError)):
        while chunk := os.read(ours, 4096):
            screen += chunk
        raise EOFError
    assert process.wait() == 0
    assert b"\x1b[2K" in screen and b"[bold]x" in screen and b"\x1b]0;" not in screen


def test_apply_and_undo(server, skill, capsys):
    path = skill / "SKILL.md"
    original = path.read_text()
    assert call("run", skill, "--apply", "never", "--rounds", "1") == 0
    assert path.read_text() == original
    assert call("apply", skill) == 0
    first = path.read_text()
    assert call("run", skill) == 0
    second = path.read_text()
    assert len({original, first, second}) == 3

    assert call("undo", skill) == 0 and path.read_text() == first
    assert call("apply", skill) == 0 and path.read_text() == second
    oldest = min(skill.glob("evals/runs/2*")).name
    assert call("undo", skill, "--run", oldest) == 0 and path.read_text() == original
    assert call("undo", skill) == 2

    assert call("apply", skill, "--run", oldest) == 0
    path.write_text(first + "Mine.\n")
    assert call("undo", skill) == call("apply", skill, "--run", oldest) == 2
    assert path.read_text() == first + "Mine.\n"
    assert call("undo", skill, "--original", "--force") == 0 and path.read_text() == original
    assert first + "Mine.\n" in [copy.read_text() for copy in skill.glob("evals/runs/replaced-*.md")]
    assert (skill / "evals/backup-original.md").read_text() == original


def test_settings_give_defaults_and_options_win(server, skill, monkeypatch, capsys):
    settings.config_path().parent.mkdir(parents=True)
    settings.config_path().write_text(
        f'skills_dir = "{skill.parent}"\nmodel_judge = "mine"\nrounds = 3\napply = "never"\n'
        "[prices.mine]\ninput = 7\noutput = 9\n"
    )
    monkeypatch.setenv("AUTORESEARCH_ROUNDS", "2")
    assert call("run", "demo", "--model-mutate", "claude-future-9") == 0
    output = capsys.readouterr().out
    assert "up to 2 rounds" in output and "mine ($7 in and $9 out" in output and "Saved as a proposal" in output
    assert "claude-future-9 (price unknown, counted at the dearest" in output
    server.requests.clear()
    assert call("run", "demo", "--model", "other", "--rounds", "1") == 0
    assert {body["model"] for body in server.requests} == {"other"}

    settings.config_path().write_text("max_cots = 1\n")
    assert call("run", skill) == 2
    assert "Did you mean 'max_cost'?" in capsys.readouterr().err


ITEM = "  - id: a\n    question: Q?\n"
BAD = {
    "target": (["--target-score", "95"], {}, "give 0.95"),
    "both inputs": (["--test-input", "x", "--test-inputs-file", "y"], {}, "not both"),
    "no file": (["--checklist", "absent.yaml"], {}, "absent.yaml"),
    "unknown option": (["--round", "3"], {}, "--rounds"),
    "small cap": (["--max-cost", "0.01"], {}, "need at least $0."),
    "retired model": (["--model-judge", "claude-old"], {}, "claude-old is unknown or retired"),
    "nothing to resume": (["--resume"], {}, "no unfinished run"),
    "malformed": ([], {"evals/checklist.yaml": "items:\n  - id: a\n   question: Q?\n"}, "checklist.yaml, line 3"),
    "repeated id": ([], {"evals/checklist.yaml": f"items:\n{ITEM}{ITEM}"}, "line 4: the id 'a' is used twice"),
    "negative": ([], {"evals/checklist.yaml": f"items:\n{ITEM}    weight: -1\n"}, "line 4: weight"),
    "zero total": ([], {"evals/checklist.yaml": f"items:\n{ITEM}    weight: 0\n"}, "add up to zero"),
    "empty inputs": ([], {"evals/test-inputs.yaml": ""}, "no inputs"),
    "empty skill": ([], {"SKILL.md": "---\nname: x\n---\n"}, "no instructions"),
    "CR alone": ([], {"SKILL.md": "---\rname: x\r---\rText\r"}, "CR alone"),
    "too large": ([], {"SKILL.md": "x" * 1_000_001}, "larger than the limit"),
    "not UTF-8": ([], {"SKILL.md": "한글".encode("cp949")}, "line 1: the file is not UTF-8"),
}


@pytest.mark.parametrize(("arguments", "written", "message"), BAD.values(), ids=BAD)
def test_bad_input_gets_one_message_and_costs_nothing(server, skill, capsys, arguments, written, message):
    server.retired.add("claude-old")
    for name, content in written.items():
        (skill / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    before = files(skill)
    assert call("run", skill, *arguments) == 2
    errors = capsys.readouterr().err
    assert message in errors and errors.count("\n") == 1
    assert not server.requests and files(skill) == before


def test_a_missing_skill_a_missing_key_and_a_read_only_file(skill, capsys):
    assert call("run", "nosuch", "--skills-dir", skill.parent) == 2
    assert f"No skill 'nosuch' (a folder with a SKILL.md) is in {skill.parent}" in capsys.readouterr().err
    assert call("run", skill) == 2
    assert "ANTHROPIC_API_KEY" in capsys.readouterr().err
    (skill / "SKILL.md").chmod(0o444)
    assert call("run", skill) == 2
    assert "read-only" in capsys.readouterr().err


def test_resume_is_not_offered_where_only_a_new_run_helps(server, skill):
    server.model.execute = lambda system, prompt: "a" * 60 + "!"
    (skill / "evals/checklist.yaml").write_text("items: [{id: slow, question: 'Slow?', check: {regex: '(a|aa)+$'}}]")
    done = cli("run", skill, "--test-input", "A note")
    said = done.stderr + cli("status").stdout
    assert done.returncode == 1 and said.count("start a new run") == 2 and "--resume" not in said


def test_a_dry_run_that_is_refused_leaves_no_folder(server, skill, tmp_path):
    (tmp_path / "tmp").mkdir()
    done = cli("run", skill, "--dry-run", "--max-cost", "0.001", env={"TMPDIR": str(tmp_path / "tmp")})
    assert "raise --max-cost" in done.stderr and not list((tmp_path / "tmp").iterdir())


def test_auto_lists_in_the_saved_language(skill, server):
    done = cli("auto", "enable", skill, env={"AUTORESEARCH_LANG": "ko"})
    assert done.stdout.startswith("demo  제안으로 저장") and not any(map(str.isascii, done.stdout.splitlines()))
