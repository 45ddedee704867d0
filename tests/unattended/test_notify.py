import hashlib
import json
import re
from pathlib import Path

import pytest

from autoresearch.capturing import records
from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended.notify.channels import DeliveryFailed, Document, open_channel
from support.model import SKILL, make_skill
from support.server import error
from unattended.helpers import command
from unattended.telegram_server import TOKEN, refusal


def test_a_proposal_comes_with_its_report_and_a_command_that_applies_it(skill, server, telegram):
    command("run", "demo", "--apply", "never", "--notify")
    (message,), (report,) = telegram.messages, (skill / "evals").glob("report-*.md")
    assert message.startswith("demo: Saved as a proposal")
    assert telegram.documents == [re.sub(r"(?s)## One pair.*?\n(?=## )", "", report.read_text("utf-8"))]
    command(*message.splitlines()[-1].split()[1:])
    assert (skill / "SKILL.md").read_text() != SKILL


@pytest.mark.parametrize(("skills", "how"), [(1, "demo --notify"), (1, "demo --unattended"), (2, "--all")])
def test_no_input_or_output_is_sent(skill, server, telegram, skills, how):
    if skills == 2:
        make_skill(skill.parent, "other")
    command("run", *how.split())
    (sent,), kept = telegram.documents, next(skill.glob("evals/report-*.md")).read_text("utf-8")
    assert sent.count("+Say beta.") == skills
    for private in ("subject number|A new request", "Note:"):
        assert re.search(private, kept) and not re.search(private, sent + telegram.messages[0])


def test_a_failed_run_sends_its_cause(skill, server, telegram):
    server.fault = lambda body: error(402, "billing_error", "no credit")
    with pytest.raises(AutoresearchError):
        command("run", "demo", "--notify", "--lang", "ko")
    (message,) = telegram.messages
    assert "중단" in message and "no credit" in message and "--resume" in message


def test_missing_settings_are_refused_before_the_run(skill, server):
    with pytest.raises(AutoresearchError, match="TELEGRAM_BOT_TOKEN and TELEGRAM_CHAT_ID"):
        command("run", "demo", "--notify")
    assert not server.requests


def test_a_failed_delivery_is_logged_without_the_token_and_costs_nothing_else(skill, server, telegram, capsys):
    telegram.faults = [refusal(429, f"slow down, {TOKEN}", retry_after=0)] * 6
    assert command("run", "demo", "--notify") == 0
    assert len(telegram.faults) == 1
    assert (skill / "SKILL.md").read_text() != SKILL
    (problem,), logged = records.problems(), capsys.readouterr().err
    assert "429" in problem and "429" in logged
    assert "dummy" not in problem + logged


def test_passing_faults_a_moved_group_and_a_long_text(telegram):
    telegram.chat = "-100"
    telegram.faults = [(502, "<html>"), refusal(400, "upgraded", migrate_to_chat_id=-100)]
    open_channel(Settings()).send("가😀" * 3000)
    assert telegram.messages == ["가😀" * 1365 + "…"]


def test_a_wrong_token_is_named_as_the_cause_and_not_shown(telegram):
    with pytest.raises(DeliveryFailed, match="Check the bot's token") as failure:
        open_channel(Settings(telegram_bot_token="1:mistaken")).send("hello")
    assert "mistaken" not in str(failure.value)


def test_cokacdir(telegram, install):
    programs = install("cokacdir")
    channel = open_channel(Settings(notify_via="cokacdir"), attempts=1)
    channel.send("The verdict", Document("report.md", "The report"))
    _, path, *rest = json.loads((programs / "queued").read_text())
    key = hashlib.sha256(TOKEN.encode()).hexdigest()[:16]
    assert rest == ["--chat", "42", "--key", key]
    assert Path(path).read_text() == "The verdict\n\nThe report"
    assert Path(path).stat().st_mode & 0o777 == 0o600
    (programs / "old").touch()
    with pytest.raises(DeliveryFailed, match="Usage error") as failure:
        channel.send("again")
    assert key not in str(failure.value)
