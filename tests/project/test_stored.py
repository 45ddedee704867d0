"""What users stored with a release opens, whole, in every later one. Never regenerate tests/stored."""

import json
import re
import shutil
from pathlib import Path

import pytest

from autoresearch import AutoresearchError, RunOptions, changelog, optimize
from autoresearch.capture import capture_input
from autoresearch.cli.main import _call
from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.core.files import read_lines
from autoresearch.core.journal import find_run
from autoresearch.reporter import generate_report
from autoresearch.skill import applying
from autoresearch.skill.score import corrections
from autoresearch.skill_loader import load_skill
from autoresearch.suite.inputs import load_inputs
from autoresearch.suite.suite import load_suite
from support.model import SKILL, ScriptedBackend

STORED = Path(__file__).parents[1] / "stored/v1"
SECOND = STORED.with_name("v2")
STORED_BILL = 0.01169


@pytest.fixture
def stored(tmp_path):
    return Path(shutil.copytree(STORED / "demo", tmp_path / "demo"))


def test_the_journal_and_the_changelog_open(stored, tmp_path):
    saved = json.loads(next(stored.glob("evals/changelog-*.json")).read_text())
    rebuilt = changelog.load(find_run(stored / "evals"))
    saved["rounds"][0]["file"] = "SKILL.md"
    assert {key: rebuilt[key] for key in saved} == saved
    assert "0.00 | 1.00 | +1.00" in generate_report(saved, tmp_path / "report.md")
    applying.undo(load_skill(str(stored)))
    assert (stored / "SKILL.md").read_text() == SKILL


def test_an_unfinished_run_says_what_starting_anew_costs_before_it_spends(stored):
    run = find_run(stored / "evals")
    (run / "journal.jsonl").write_text("".join((run / "journal.jsonl").read_text().splitlines(keepends=True)[:10]))
    (stored / "SKILL.md").write_text(SKILL)
    recorded = {line["key"] for line in read_lines(run / "calls.jsonl")}
    backend, warnings = ScriptedBackend(), []

    def observer(event):
        if found := re.search(r"Starting anew costs about \$([\d.]+) more", getattr(event, "text", "")):
            warnings.append((len(backend.requests), float(found[1])))

    log = optimize(RunOptions(skill=str(stored), resume=True), backend=backend, observer=observer).changelog
    [(calls_before, dollars)] = warnings
    assert log["applied"] and calls_before == 0 and log["spent"] - STORED_BILL <= dollars + 0.01
    bought = [line["key"] for line in read_lines(run / "calls.jsonl") if "most" in line][len(recorded) :]
    assert len(bought) == len(backend.requests) <= 70
    # The baseline's outputs are the same requests as then, and come from the ledger.
    assert not recorded & set(bought) and not [key for key in bought if re.match("baseline/.*/execute", key)]


def test_the_commands_open_a_stored_run(stored, tmp_path, capsys):
    applied = (stored / "SKILL.md").read_text()
    for command in (["report"], ["report", "--html", str(tmp_path / "page.html")], ["status"], ["undo"], ["apply"]):
        assert _call([command[0], str(stored), *command[1:]]) == 0
        assert ((stored / "SKILL.md").read_text() == applied) == (command != ["undo"])
    assert "20270102-161524-417" in capsys.readouterr().out and "Say alpha." in (tmp_path / "page.html").read_text()


def test_a_newer_journal_is_refused(stored):
    journal = find_run(stored / "evals") / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"format_version": 1', '"format_version": 99'))
    with pytest.raises(AutoresearchError, match="newer autoresearch"):
        changelog.load(journal.parent)


def test_the_captured_inputs_open_and_grow(stored):
    capture_input("demo", "새 입력", stored.parent)
    texts = [entry.text for entry in load_inputs(stored / "evals/test-inputs.yaml")]
    assert texts[2:] == ["회의 메모를 써 줘. 연락처는 010-0000-0000", "새 입력"]


def test_the_settings_open():
    settings.config_path().parent.mkdir(parents=True)
    shutil.copy(STORED / "config.toml", settings.config_path())
    options, saved = RunOptions(skill="demo"), Settings()
    assert (options.max_cost, options.strategy, options.model_judge) == (5, "simple", "claude-code:haiku")
    assert (saved.prices["my-model"].output, saved.auto_after, saved.telegram_chat_id) == (1.5, 3, "42")
    assert saved.enrolled == {"/home/user/skills/demo": "apply"}


@pytest.fixture
def second(tmp_path):
    """Skills of format 2: a partly applied run, a stopped one, and a tuned description."""
    return Path(shutil.copytree(SECOND / "skills", tmp_path / "skills"))


@pytest.mark.parametrize("name", ["demo", "notes"])
def test_a_run_of_format_2_opens_and_is_undone(second, tmp_path, name):
    skill = second / name
    saved = json.loads(next(skill.glob("evals/changelog-*.json")).read_text())
    rebuilt = changelog.load(find_run(skill / "evals"))
    assert saved["format_version"] == 2 and rebuilt["applied"]
    assert all(rebuilt[key] == saved[key] for key in saved.keys() - {"applied", "next_command"})
    assert (skill / "SKILL.md").read_bytes() != (skill / "evals/backup-original.md").read_bytes()
    for command in (["report"], ["report", "--html", str(tmp_path / "page.html")], ["status"], ["undo"]):
        assert _call([command[0], str(skill), *command[1:]]) == 0
    assert (skill / "SKILL.md").read_bytes() == (skill / "evals/backup-original.md").read_bytes()


def test_what_the_user_decided_in_format_2_still_holds(second):
    skill = load_skill("demo", second)
    assert [edit.new_text for edit in applying.rejected_edits(skill)] == ["Say gamma."]
    assert [each.note for each in corrections.load(skill.folder)] == ["It only names the word."]
    assert load_suite(skill.folder, RunOptions(skill="demo")).inputs[-1].text.startswith("회의 메모를 써 줘.")


def test_a_stopped_run_of_format_2_buys_only_its_confirmation(second):
    run = find_run(second / "stopped/evals")
    recorded = len(read_lines(run / "calls.jsonl"))
    assert optimize(RunOptions(skill=str(second / "stopped"), resume=True), backend=ScriptedBackend()).summary[
        "applied"
    ]
    assert {line["key"].partition("/")[0] for line in read_lines(run / "calls.jsonl")[recorded:]} == {"confirm"}


def test_the_settings_of_format_2_open():
    settings.config_path().parent.mkdir(parents=True)
    shutil.copy(SECOND / "config.toml", settings.config_path())
    saved = Settings()
    assert (saved.batch, saved.openai_base_url, saved.auto_after) == (True, "https://gateway.example.com/v1", 3)
