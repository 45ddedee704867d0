import json
import shutil
import subprocess
from datetime import date, datetime
from pathlib import Path

import pytest

from autoresearch.capture import capture_input
from autoresearch.capturing import due, enrolment, records
from autoresearch.config import settings
from autoresearch.config.rules import Rules, allowed_hours
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import state_dir
from autoresearch.library import shelf
from autoresearch.models import night
from autoresearch.skill_loader import load_skill
from autoresearch.unattended import daily, runs
from autoresearch.unattended.install import saving
from autoresearch.unattended.schedule import order
from autoresearch.unattended.schedule.order import Claim
from support.model import SKILL, ScriptedModel, make_skill
from support.server import COMMAND, error
from unattended.helpers import ALPHA_ONLY, command, fire, hold, until
from unattended.telegram_server import TOKEN


def run_all(capsys, *arguments):
    """The names of the skills that ran, and why the others did not."""
    capsys.readouterr()
    command("run", "--all", "--json", *arguments)
    summary = json.loads(capsys.readouterr().out)
    assert summary["stopped"] == []
    return [each["skill_name"] for each in summary["finished"]], {
        each["skill_name"]: each["reason"] for each in summary["skipped"]
    }


def test_from_use_to_a_confirmed_edit_and_a_report_on_telegram(claude_skills, server, telegram, monkeypatch):
    folder = make_skill(claude_skills, inputs=0)
    (folder / "evals/test-inputs.yaml").unlink()
    (folder / "evals/checklist.yaml").unlink()
    command("setup", "--lang", "ko")
    command("auto", "enable", "--all", "--apply")
    for name in server.env | telegram.env:
        monkeypatch.delenv(name)
    telegram.gap = 1

    for n in range(4):
        fire("UserPromptExpansion", command_name="demo", command_args=f"메모 {n}번, 연락처 010-1234-5678")
    assert not processes.unattended_log().exists()
    fire("PreToolUse", tool_input={"skill": "demo", "args": "다섯 번째 메모"})
    until(lambda: telegram.documents and not processes.announced())

    log = runs.newest(folder / "evals").log
    assert (log["confirmation"]["outcome"], log["outcome"]) == ("confirmed", "applied")
    assert "Say beta." in (folder / "SKILL.md").read_text()
    assert "SKILL.md에 적용했습니다" in telegram.messages[-1] and "초안" in telegram.messages[-1]
    (sent,), kept = telegram.documents, (folder / f"evals/report-{log['run_id']}.md").read_text("utf-8")
    assert sent.partition("\n")[0] == kept.partition("\n")[0]
    assert log["diff"] in kept and log["diff"] not in sent  # the inputs were captured
    assert "SKILL.md에 적용했습니다" in (folder / "evals/autoresearch-stdout.log").read_text("utf-8")
    assert "1234-5678" not in json.dumps(server.requests)
    with_token = [path for path in Path.home().rglob("*") if path.is_file() and TOKEN.encode() in path.read_bytes()]
    assert with_token == [settings.config_path()]


@pytest.mark.parametrize(
    ("mode", "record", "new", "expected"),
    [
        ("propose", {}, 5, True),
        ("apply", {}, 4, False),
        ("propose", {"goes_on": True}, 0, True),
        ("propose", {"goes_on": True, "attempted": 77 * 3600}, 0, False),
        ("capture", {"paused": True}, 20, False),
        ("off", {}, 20, False),
        ("propose", {"attempted": 77 * 3600}, 20, False),
        ("propose", {"attempted": 76 * 3600}, 5, True),
        ("propose", {"attempted": 99 * 3600, "paused": True}, 0, True),
        ("propose", {"attempted": 99.5 * 3600, "paused": True}, 9, False),
    ],
)
def test_when_a_run_is_due(mode, record, new, expected):
    assert due.is_due(mode, record, new, Rules(), now=100 * 3600) is expected


def test_hours():
    assert allowed_hours("22-2") == [22, 23, 0, 1]
    assert allowed_hours("0-24") == list(range(24))
    with pytest.raises(AutoresearchError, match="^--hours: '1-25' is not a span"):
        command("auto", "enable", "--all", "--hours", "1-25")


def test_outside_the_hours_one_worker_waits_and_can_be_stopped(skill, server):
    hour = datetime.now().hour
    command("auto", "enable", "demo", "--after", "1", "--hours", f"{(hour + 3) % 24}-{(hour + 5) % 24}")
    capture_input("demo", "one")
    waiting = until(processes.announced)
    capture_input("demo", "two")
    assert processes.announced() == waiting
    command("stop")
    assert not processes.announced() and not server.requests


def test_enrolment_is_refused_while_no_model_can_be_reached(skill):
    with pytest.raises(AutoresearchError, match="needs an API key"):
        command("auto", "enable", "demo")
    assert not settings.config_path().exists()


def test_all_spends_nothing_on_a_capture_only_skill(skill, server, capsys):
    saving.enrol([skill], "capture")
    assert run_all(capsys) == ([], {"demo": "capture_only"})
    assert not server.requests


def test_all_takes_the_most_used_first_proposes_and_skips_what_is_not_new(tmp_path, server, telegram, capsys):
    saving.save({"apply": "always"})
    good = SKILL + "Say alpha.\nSay beta.\nSay gamma.\n"
    folders = {name: make_skill(tmp_path / "skills", name) for name in ("a", "b", "bare", "unused")}
    make_skill(tmp_path / "skills", "good", text=good)
    (folders["bare"] / "evals/checklist.yaml").unlink()
    (folders["unused"] / "evals/test-inputs.yaml").unlink()
    capture_input("b", "used once")
    never = {"bare": "no_checklist", "unused": "no_inputs"}

    assert run_all(capsys) == (["b", "a", "good"], never)
    assert (folders["a"] / "SKILL.md").read_text() == SKILL
    assert runs.newest(tmp_path / "skills/good/evals").log["total_rounds"] == 0
    (digest,), (reports,) = telegram.messages, telegram.documents
    assert "autoresearch apply" in digest and "no inputs yet: unused" in digest and "meets its target" in digest
    assert reports.count("\n# ") == 3

    command("apply", "b")
    calls = len(server.requests)
    assert run_all(capsys) == ([], never | dict.fromkeys(["a", "b", "good"], "nothing_new"))
    assert len(server.requests) == calls
    capture_input("a", "new")
    assert run_all(capsys)[0] == ["a"]


def test_processes_at_once_stay_within_one_daily_limit(tmp_path, server):
    saving.save({"daily_cost": 0.25})
    folders = [make_skill(tmp_path / "skills", name) for name in "abcdefgh"]
    starts = [subprocess.Popen([*COMMAND, "run", "--all", "--json"], stdout=subprocess.PIPE) for _ in range(2)]
    summaries = [json.loads(start.communicate()[0]) for start in starts]
    views = [view for folder in folders if (view := runs.newest(folder / "evals"))]
    assert 0 < len(views) < len(folders)
    assert daily.spent(date.today()).dollars == pytest.approx(sum(view.log["spent"] for view in views), abs=1e-4)
    assert daily.spent(date.today()).dollars <= 0.25
    assert all("daily_limit" in [each["reason"] for each in summary["skipped"]] for summary in summaries)


def test_a_killed_run_stays_charged_and_the_next_start_resumes_it(skill, server, capsys):
    gate = hold(server)
    start = subprocess.Popen([*COMMAND, "run", "--all"], stdout=subprocess.DEVNULL)
    until(lambda: server.requests)
    start.kill()
    start.wait()
    assert daily.spent(date.today()).dollars > 0
    gate.set()
    killed = runs.newest(skill / "evals").folder
    assert run_all(capsys, "--batch") == (["demo"], {})
    assert runs.newest(skill / "evals").folder == killed
    assert not server.batches.sent  # it keeps the pace that it began with


def test_the_skills_of_one_start_share_one_night_of_batches(tmp_path, server, capsys, monkeypatch):
    for name in ("one", "two"):
        make_skill(tmp_path / "skills", name, checklist=ALPHA_ONLY)
    monkeypatch.setattr(night, "_now", lambda: len(server.batches.sent) * night.HOURS * 3600)
    assert len(run_all(capsys, "--batch", "--rounds", 1)[0]) == 2
    assert len(server.batches.sent) == 1


def test_one_broken_skill_does_not_stop_the_others(tmp_path, server, capsys):
    make_skill(tmp_path / "skills", "broken", checklist="items: [")
    make_skill(tmp_path / "skills", "sound")
    assert command("run", "--all", "--json") == 1
    summary = json.loads(capsys.readouterr().out)
    assert [each["skill_name"] for each in summary["stopped"] + summary["finished"]] == ["broken", "sound"]
    command("status")
    assert "Problem with broken" in capsys.readouterr().out


@pytest.mark.parametrize("arguments", [["demo", "--all"], ["--all", "--resume"], ["demo", "--background", "--dry-run"]])
def test_options_that_do_not_go_together(skill, server, arguments):
    with pytest.raises(AutoresearchError, match="--all|--dry-run"):
        command("run", *arguments)


def test_enrolment_follows_links_and_a_skills_own_choice_wins(tmp_path, claude_skills):
    linked, apart = make_skill(tmp_path / "work", "real"), make_skill(tmp_path / "work", "apart")
    own = make_skill(claude_skills, "own")
    (claude_skills / "alias").symlink_to(linked)
    saving.enrol([own], "capture")
    saving.enrol([claude_skills / "*"], "apply")
    assert enrolment.enrolled() == {own: "capture", linked: "apply"}
    assert [enrolment.mode_of(each) for each in (linked, claude_skills / "alias", apart)] == ["apply", "apply", "off"]


class Wordy(ScriptedModel):
    def execute(self, system, prompt):
        return super().execute(system, prompt) + " and more" * 900


def next_day():
    shutil.rmtree(state_dir() / "daily")


def test_skills_that_the_day_cannot_pay_for_buy_nothing_and_go_first_the_next(tmp_path, server, telegram, capsys):
    server.model = Wordy()
    saving.save({"daily_cost": 4})
    folders = [make_skill(tmp_path / "skills", name, checklist=ALPHA_ONLY) for name in "abc"]
    for n in range(3):
        capture_input("a", f"a real request {n}")
    assert run_all(capsys) == (["a"], {"b": "daily_limit", "c": "daily_limit"})
    assert not any((folder / "evals/runs").exists() for folder in folders[1:])
    assert "- b: uses 0, not yet measured, needs about $" in telegram.messages[-1]
    command("status")
    assert "Waiting for a day's limit: b, c" in capsys.readouterr().out
    capture_input("a", "another real request")
    next_day()
    assert run_all(capsys) == (["b"], {"c": "daily_limit", "a": "daily_limit"})


def test_the_order_goes_by_use_and_room_and_no_skill_waits_for_ever():
    now, day = 1e9, order.DAY

    def first(*claims):
        return claims.index(min(claims, key=lambda claim: claim.rank(0.95, now)))

    assert first(Claim(uses=5, score=0.94), Claim(uses=1, score=0.5)) == 1
    assert first(Claim(uses=1, score=0.5), Claim(uses=9, score=0.7)) == 1
    assert first(Claim(uses=900, score=0.1), Claim(waiting_since=now - day)) == 1
    busy = Claim(uses=50, score=0.5, waiting_since=now - day)
    assert first(busy, Claim(waiting_since=now - 3 * day)) == 0
    assert first(busy, Claim(waiting_since=now - 30 * day)) == 1


def test_room_that_a_library_table_measured_decides_the_order(tmp_path):
    folders = [make_skill(tmp_path / "skills", name) for name in ("fine", "weak")]
    for folder, score in zip(folders, (0.9, 0.4), strict=True):
        skill = load_skill(str(folder))
        shelf.remember(skill, shelf.Measurement(shelf.digest(skill.body), "", score, 5, 5))
    assert list(order.in_order(folders)) == folders[::-1]
    (folders[1] / "SKILL.md").write_text(SKILL + "Rewritten.\n")
    assert order.in_order(folders)[folders[1]].score is None


def test_a_cap_that_was_too_small_is_named_and_a_higher_one_goes_on_with_the_run(skill, server, capsys):
    server.model = Wordy()
    assert command("run", "--all", "--max-cost", 0.7) == 1
    stopped, calls = runs.newest(skill / "evals"), len(server.requests)
    assert stopped.log["stop_reason"] == "cap_too_small" and records.of(skill)["goes_on"]
    assert run_all(capsys, "--max-cost", 0.7) == ([], {"demo": "cap_too_small"}) and len(server.requests) == calls
    assert run_all(capsys) == (["demo"], {})
    assert runs.newest(skill / "evals").folder == stopped.folder


def test_a_promising_proposal_is_tested_further_with_nothing_new(skill, server, capsys):
    run_all(capsys)
    assert run_all(capsys) == ([], {"demo": "nothing_new"})
    path = runs.newest(skill / "evals").folder / "evidence.json"
    evidence = json.loads(path.read_text())
    path.write_text(json.dumps(evidence | {"open": True, "pairs": evidence["pairs"][:2]}))
    assert run_all(capsys) == (["demo"], {})
    assert runs.newest(skill / "evals").log["stop_reason"] == "carried"


def test_a_skill_that_cannot_be_measured_is_skipped_with_the_reason(tmp_path, server, capsys):
    make_skill(tmp_path / "skills", text=SKILL + "Always call mcp__github__create_issue first.\n")
    assert command("run", "--all") == 0
    assert "mcp__github" in capsys.readouterr().out and not server.requests


def test_a_run_that_came_with_a_copied_folder_is_not_resumed(skill, server, capsys):
    server.fault = lambda body: error(400, "invalid_request_error", "no")
    with pytest.raises(AutoresearchError):
        command("run", skill, "--model", "claude-opus-4-1", "--max-cost", 900)
    theirs = runs.newest(skill / "evals").folder
    (state_dir() / "homes.jsonl").unlink()
    server.fault, server.requests = lambda body: None, []
    assert run_all(capsys) == (["demo"], {})
    ours = runs.newest(skill / "evals")
    assert ours.folder != theirs and ours.log["options"]["max_cost"] <= 10
    assert not any("opus" in request["model"] for request in server.requests)
