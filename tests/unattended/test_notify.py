import hashlib
import json
import re
from pathlib import Path

import pytest

from autoresearch.capture import capture_input
from autoresearch.capturing import records
from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.skill.score.sampler import Sample, mean_score
from autoresearch.skill_executor import Output
from autoresearch.suite.inputs import Input
from autoresearch.unattended.notify.channels import DeliveryFailed, Document, open_channel
from autoresearch.unattended.notify.messages import failed_text
from support.choosing import ChoosingModel, make_library
from support.model import SKILL, ScriptedModel, edit, make_skill
from support.server import calls, error, text_in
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


class Indiscreet(ScriptedModel):
    """All that it writes has a private fact, in a word that no guard knows."""

    def execute(self, system, prompt):
        return "oncology " * ("Say" in system) + super().execute(system, prompt)

    def mutate(self, system, prompt):
        edits = [edit(name, f"Say {name}. Mind oncology.") for name in self.targets(prompt)]
        return {"edits": [each | {"description": "For the oncology patient"} for each in edits]}


@pytest.mark.parametrize(("skills", "how"), [(1, "demo --notify"), (1, "demo --unattended"), (2, "--all")])
def test_nothing_that_a_model_wrote_is_sent_of_a_run_on_captured_inputs(skill, server, telegram, skills, how):
    server.model = Indiscreet()
    for folder in [skill, *(make_skill(skill.parent, "other") for _ in range(skills - 1))]:
        capture_input(folder.name, "a note for my aunt, who has cancer", skill.parent)
    command("run", *how.split())
    (message,), (sent,), kept = telegram.messages, telegram.documents, next(skill.glob("evals/report-*.md"))
    assert "oncology patient" in kept.read_text() and "oncology" not in message + sent
    assert "was confirmed" in message and str(kept) in message
    assert "| beta |" in sent and "nothing that a model wrote" in sent


@pytest.mark.parametrize("how", ["notes", "notes --check", "--all"])
def test_trigger_sends_no_captured_request_and_no_edit(tmp_path, server, telegram, capsys, how):
    def invoke(body):
        if body.get("tools") and body["max_tokens"]:
            chosen = server.model.choose(text_in(body["system"]), text_in(body["messages"][0]["content"]))
            return chosen and calls("Skill", skill=chosen)
        return None

    server.model, server.fault = ChoosingModel("Writes minutes, also on oncology."), invoke
    capture_input("notes", "minutes of the talk on my cancer", library := make_library(tmp_path / "library"))
    command("trigger", *how.split(), "--notify", "--skills-dir", library)
    assert re.search("cancer|oncology", capsys.readouterr().out + (library / "notes/SKILL.md").read_text())
    assert telegram.messages and not re.search("cancer|oncology", "".join(telegram.messages + telegram.documents))


def test_a_failure_is_sent_without_the_words_of_a_model():
    refused = Sample(Input(id="a", text="a"), Output(""), [], judge_refusal="It tells of a cancer patient")
    with pytest.raises(AutoresearchError, match="cancer") as caught:
        mean_score([refused])
    sent = failed_text("demo", caught.value, "en")
    assert "refused to read every output" in sent and "cancer" not in sent


def test_a_stop_at_the_limit_on_calls_names_that_limit(skill, server, telegram):
    with pytest.raises(AutoresearchError, match="limit on calls"):
        command("run", "demo", "--notify", "--max-calls", 54)
    assert "--resume --max-calls CALLS" in telegram.messages[0] and "--max-cost" not in telegram.messages[0]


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
