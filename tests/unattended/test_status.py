"""What `status` and a run's closing lines recommend, and in which language."""

import re
import subprocess
import sys
import time
from pathlib import Path

import pytest

from autoresearch.core.errors import RunStopped
from autoresearch.models.batch_file import Batch, record
from autoresearch.unattended import runs
from autoresearch.unattended.install import saving
from support.model import SKILL, ScriptedModel, edit, make_skill
from support.server import COMMAND, error
from unattended.helpers import command, hold, until


def said(capsys, *arguments):
    capsys.readouterr()
    command(*arguments)
    return capsys.readouterr().out


def test_a_proposal_is_recommended_until_it_is_rejected(skill, server, capsys):
    assert "autoresearch apply" in said(capsys, "run", skill, "--apply", "never")
    assert "autoresearch apply" in said(capsys, "status")
    command("reject", skill)
    status = said(capsys, "status")
    assert "autoresearch apply" not in status and "rejected" in status


def test_a_proposal_that_no_longer_fits_is_not_recommended(skill, server, capsys):
    class InPlace(ScriptedModel):
        def mutate(self, system, prompt):
            return {"edits": [edit(name, "Be kind. Say beta.", "Be kind.") for name in self.targets(prompt)[:1]]}

    server.model = InPlace()
    assert "autoresearch apply" in said(capsys, "run", skill, "--apply", "never", "--rounds", 2)
    (skill / "SKILL.md").write_text(SKILL.replace("Be kind.", "Be brief."))
    status = said(capsys, "status")
    assert "autoresearch apply" not in status and "no longer fits" in status


def test_a_proposal_that_broke_a_required_item_is_advised_against(tmp_path, server, capsys):
    class RudeToStrangers(ScriptedModel):
        def execute(self, system, prompt):
            return super().execute(system, prompt) + " rude" * ("Say" in system and "new request" in prompt)

    checklist = "items:\n  - {id: alpha, question: a, weight: 9, check: {contains: alpha}}\n"
    checklist += "  - {id: polite, question: p, required: true, check: {not_contains: rude}}\n"
    folder, server.model = make_skill(tmp_path / "skills", inputs=12, checklist=checklist), RudeToStrangers()
    for output in (said(capsys, "run", folder), said(capsys, "status")):
        assert "autoresearch apply" not in output and re.search("polite.*autoresearch reject", output)


@pytest.mark.parametrize("arguments", [["run", "demo", "--apply", "never"], ["run", "--all"]])
def test_with_the_setting_a_run_and_its_status_are_korean(skill, server, capsys, arguments):
    saving.save({"lang": "ko"})
    output = "".join(said(capsys, *each) for each in (arguments, ["status"], ["status", "--watch"], ["stop"]))
    not_prose = (" ", "+", "-", "@", "autoresearch apply")
    ours = [line for line in output.splitlines() if line not in ("", "demo:") and not line.startswith(not_prose)]
    assert len(ours) > 15 and [line for line in ours if not re.search("[가-힣]", line)] == []
    assert not re.search(r"\b(round|kept|finished|proposed|baseline|best|Spent|Report)\b", "\n".join(ours))


def test_status_says_when_the_hooks_interpreter_is_gone(server, capsys):
    command("setup", "--lang", "en")
    assert "Problem" not in said(capsys, "status")
    path = Path.home() / ".claude/settings.json"
    path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    assert "/gone/python is gone" in said(capsys, "status")


def test_status_shows_the_wait_for_a_batch(skill, server, capsys):
    gate = hold(server)
    run = subprocess.Popen([*COMMAND, "run", skill], stdout=subprocess.DEVNULL)
    until(lambda: server.requests)
    batch = Batch("claude", [("a", 0), ("b", 0)], time.time() - 7 * 60, "b1")
    record(runs.newest(skill / "evals").folder, batch)
    assert "waiting for a batch of 2 calls, sent 7 min ago" in said(capsys, "status")
    run.kill()
    run.wait()
    gate.set()
    assert "--resume collects a batch of 2 calls" in said(capsys, "status")


def test_a_stop_is_explained_in_korean_beside_the_servers_own_words(skill, server, capsys):
    server.fault = lambda body: error(400, "invalid_request_error", "no such thing")
    with pytest.raises(RunStopped) as stop:
        command("run", skill, "--lang", "ko")
    assert "오류" in stop.value.__notes__[0] and "이어서 실행하려면" in stop.value.__notes__[1]
    assert re.search("demo: 오류.*no such thing", said(capsys, "status", "--lang", "ko"))
