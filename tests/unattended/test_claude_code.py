import asyncio
import json
from dataclasses import replace
from datetime import date

import pytest

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models.backend import CallFailed, Refusal, Reply, Request, Usage
from autoresearch.models.backends.claude_code import ClaudeCodeBackend
from autoresearch.unattended import daily, runs
from autoresearch.unattended.install import saving
from models.asking import JUDGE, ask
from support.model import SKILL, make_skill
from unattended.helpers import ALPHA_ONLY, command

REQUEST = Request("execute", "claude-code:sonnet", ("Say ", "안녕."), "/cost @notes.txt", 500)
LIMIT = {"result": "You've hit your 5-hour limit · resets 4:22pm (UTC)", "api_error_status": 429}


def fail(programs, after=0, **result):
    event = {"type": "result", "subtype": "success", "is_error": True} | result
    (programs / "answer").write_text(f"{after}\n{json.dumps(event)}")


def calls(programs):
    return [json.loads(line) for line in (programs / "calls").read_text().splitlines()]


def test_a_call_is_plain_text_with_no_tools_and_none_of_our_secrets(install, telegram, monkeypatch):
    programs = install("claude")
    elsewhere = {f"ANTHROPIC_{name}" for name in ("API_KEY", "AUTH_TOKEN", "BASE_URL", "CUSTOM_HEADERS")}
    elsewhere |= {"CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "OPENAI_API_KEY", "AWS_BEARER_TOKEN_BEDROCK"}
    for name in elsewhere:
        monkeypatch.setenv(name, "dummy")
    assert asyncio.run(ClaudeCodeBackend().send(REQUEST, 0)) == Reply("Note: 안녕", Usage(100, 20, 0, 5))
    (call,) = calls(programs)
    assert call["message"]["client_composed"] and call["message"]["message"]["content"] == REQUEST.prompt
    assert "--safe-mode" in call["arguments"] and call["arguments"][call["arguments"].index("--tools") + 1] == ""
    assert call["env"]["AUTORESEARCH_TRIAL"] and call["env"]["CLAUDE_CODE_MAX_OUTPUT_TOKENS"] == "500"
    assert not {*elsewhere, "TELEGRAM_BOT_TOKEN", "CLAUDE_CODE_EFFORT_LEVEL"} & call["env"].keys()
    assert call["arguments"][call["arguments"].index("--setting-sources") + 1] == ""


def test_the_judge_thinks_little_and_has_room_for_it_and_a_refusal_is_not_resent(install):
    programs = install("claude")
    fail(programs, stop_reason="refusal", result="Declined under the usage policy")
    with pytest.raises(Refusal, match="usage policy"):
        ask(replace(JUDGE, model="claude-code:haiku"))
    (call,) = calls(programs)
    assert (call["env"]["CLAUDE_CODE_EFFORT_LEVEL"], call["env"]["CLAUDE_CODE_MAX_OUTPUT_TOKENS"]) == ("low", "6000")


@pytest.mark.parametrize(
    ("result", "kind", "words"),
    [
        (LIMIT, RunStopped, "usage limit is reached"),
        (
            {"result": "Server is limiting requests (not your usage limit)", "api_error_status": 429},
            CallFailed,
            "Server",
        ),
        ({"result": "API Error: 529 Overloaded", "api_error_status": 529}, CallFailed, "Overloaded"),
        ({"result": "Not logged in · Please run /login"}, RunStopped, "claude auth login"),
        ({"result": "There's an issue with the selected model", "api_error_status": 404}, RunStopped, "selected model"),
        ({"type": "other"}, CallFailed, "without a result"),
    ],
)
def test_a_failure_is_never_a_reply(install, result, kind, words):
    fail(install("claude"), **result)
    with pytest.raises(kind, match=words):
        asyncio.run(ClaudeCodeBackend().send(REQUEST, 0))


def test_no_program_or_no_login_is_refused_before_the_run(install):
    with pytest.raises(AutoresearchError, match="Install Claude Code"):
        asyncio.run(ClaudeCodeBackend().check(REQUEST.model))
    (install("claude") / "logged-out").touch()
    with pytest.raises(AutoresearchError, match="not logged in"):
        asyncio.run(ClaudeCodeBackend().check(REQUEST.model))


def test_a_family_has_the_price_of_a_model_in_it():
    haiku, sonnet = (ClaudeCodeBackend(f"claude-code:{name}").price for name in ("haiku", "sonnet"))
    assert haiku.source == sonnet.source == "list"
    assert 0 < haiku.output < sonnet.output


def test_a_run_that_meets_a_limit_is_resumed_by_the_next_start(tmp_path, install, telegram):
    programs = install("claude")
    folder, other = (make_skill(tmp_path / "skills", name, 4, checklist=ALPHA_ONLY) for name in ("b", "a"))
    saving.save({"model": "claude-code:sonnet", "concurrency": 1, "daily_calls": 3})
    fail(programs, after=2, **LIMIT)
    with pytest.raises(RunStopped):
        command("run", "b")
    run = runs.newest(folder / "evals").folder
    (other / "evals/test-inputs.yaml").unlink()

    assert command("run", "--all") == 1
    assert "usage limit" in telegram.messages[-1] and "resumes it" in telegram.messages[-1]
    (programs / "answer").unlink()
    assert command("run", "--all") == 1
    assert runs.view(run).log["stop_reason"] == "daily_limit"
    assert daily.spent(date.today()).calls == 3

    saving.save({"daily_calls": 600})
    assert command("run", "--all") == 0
    assert runs.view(run).log["outcome"] == "proposed"
    assert (folder / "SKILL.md").read_text() == SKILL
    assert len(calls(programs)) == 2 + 2 + daily.spent(date.today()).calls  # nothing was bought twice
