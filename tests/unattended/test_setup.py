import json
import re
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml

from autoresearch.config import settings
from autoresearch.config.options import RunOptions, Settings
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.skill_loader import load_skill
from autoresearch.unattended.install import claude_setup, hook_health
from support.model import make_skill
from unattended.helpers import command, fire, texts
from unattended.telegram_server import TOKEN

SKILLS = Path(__file__).parents[2] / "skills"
THEIRS = {
    "language": "한국어",
    "hooks": {"PreToolUse": [{"matcher": "Skill", "hooks": [{"type": "command", "command": "mine"}]}]},
}


def files():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def test_setup_is_repeatable_and_remove_restores_every_byte(claude_skills, telegram, install):
    install("claude")
    mine = Path.home() / "workspace"
    make_skill(mine)
    claude_skills.mkdir(parents=True)
    (mine / "skill-registry.json").write_text(json.dumps({"skills": {"demo": {}}}, indent=4))
    claude = claude_skills.with_name("settings.json")
    claude.write_bytes(("\ufeff" + json.dumps(THEIRS, indent="\t", ensure_ascii=False)).replace("\n", "\r\n").encode())
    settings.config_path().parent.mkdir(parents=True)
    settings.config_path().write_text("# Mine\nmax-cost = 3\n")
    before = files()

    command("setup", "--skills-dir", mine)
    once = files()
    assert claude_setup.has_hooks()
    assert "autoresearch" in json.loads((mine / "skill-registry.json").read_text())["skills"]
    assert processes.command()[1] in load_skill("autoresearch", claude_skills).body
    assert settings.from_file()["model"] == "claude-code:sonnet"
    assert [path for path, content in once.items() if TOKEN.encode() in content] == [settings.config_path()]
    assert stat.S_IMODE(settings.config_path().stat().st_mode) == 0o600
    assert len(telegram.messages) == 1

    command("setup", "--skills-dir", mine)
    assert files() == once
    command("auto", "enable", "--all")
    command("setup", "--remove")
    assert files() == before


def test_a_skill_of_the_same_name_or_an_edited_one_is_left(claude_skills):
    command("setup", "--lang", "ko")
    path = claude_skills / "autoresearch/SKILL.md"
    for text in (path.read_text().replace("--rounds 50", "--rounds 10"), "My own skill"):
        path.write_text(text)
        command("setup", "--lang", "ko")
        command("setup", "--remove")
        assert path.read_text() == text


@pytest.mark.parametrize(
    ("content", "arguments", "cause"),
    [
        ('{"a": 1,}', [], "not valid JSON"),
        ('{"hooks": []}', [], "shape of Claude Code's settings"),
        ("{}", ["--skills-dir", "nowhere"], "not a folder"),
        ("{}", ["--telegram-chat-id", "1"], "TELEGRAM_BOT_TOKEN"),
    ],
)
def test_bad_input_changes_nothing(claude_skills, content, arguments, cause):
    claude_skills.mkdir(parents=True)
    claude_skills.with_name("settings.json").write_text(content)
    before = files()
    with pytest.raises(AutoresearchError, match=cause):
        command("setup", "--lang", "ko", *arguments)
    assert files() == before


def test_questions(skill, telegram, monkeypatch):
    answers = iter(["", "local:some/model", TOKEN, "42"])
    monkeypatch.delenv("TELEGRAM_BOT_TOKEN")
    monkeypatch.delenv("TELEGRAM_CHAT_ID")
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("rich.prompt.Prompt.get_input", lambda *_, **__: next(answers))
    command("setup")
    saved = settings.from_file()
    assert (saved["skills_dir"], saved["model"]) == (str(skill.parent), "local:some/model")
    assert len(telegram.messages) == 1


def test_the_questions_offer_current_models_and_batches(skill, server, monkeypatch, capsys):
    server.catalogue = {"claude-sonnet-5-6": {"line": "sonnet", "lifecycle": "active"}}
    answers = iter(["", "", "", "y"])
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("rich.prompt.PromptBase.get_input", lambda *_, **__: next(answers))
    command("setup")
    assert "The current ones: claude-sonnet-5-6" in capsys.readouterr().out
    assert Settings().batch and not RunOptions(skill="any").batch
    assert "model" not in settings.from_file()


def test_setup_speaks_the_chosen_language(capsys):
    command("setup", "--lang", "ko")
    assert all(re.search("[가-힣]", line) for line in capsys.readouterr().out.splitlines() or [""])


def test_a_subscriptions_token_is_not_copied(install, monkeypatch):
    install("claude")
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", "sk-ant-oat01-dummy")
    command("setup", "--lang", "en")
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", "sk-ant-oat01-dummy")
    command("setup", "--model-judge", "claude-haiku-4-5")
    assert not any(b"sk-ant-oat" in content for content in files().values())


@pytest.mark.parametrize("linked", ["file", "folder", "nothing"])
def test_keys_stay_out_of_a_settings_file_that_is_in_a_repository(tmp_path, telegram, monkeypatch, linked):
    config, dotfiles = settings.config_path(), tmp_path / "dotfiles" if linked != "nothing" else Path.home()
    (dotfiles / ".git").mkdir(parents=True)
    config.parent.parent.mkdir()
    config.parent.symlink_to(dotfiles) if linked == "folder" else config.parent.mkdir()
    if linked == "file":
        config.symlink_to(dotfiles / "config.toml")
    config.write_text("max_cost = 3\n")
    monkeypatch.setenv("OPENAI_API_KEY", "dummy-openai")
    monkeypatch.setenv("GEMINI_API_KEY", "dummy-unused")
    command("setup", "--model", "openai:gpt-4o", "--no-hooks")
    assert "gpt-4o" in config.read_text() and config.is_symlink() == (linked == "file")
    for secret in (TOKEN, "dummy-openai"):
        assert secret not in config.read_text() and secret in settings.from_file().values()
    assert "dummy-unused" not in settings.from_file().values()
    assert stat.S_IMODE(settings.keys_path().stat().st_mode) == 0o600
    assert "*" in settings.keys_path().with_name(".gitignore").read_text().split()
    command("setup", "--remove")
    assert config.read_text() == "max_cost = 3\n" and not settings.keys_path().exists()


def test_setup_under_another_address_does_not_hand_it_the_saved_key(server, monkeypatch):
    command("setup", "--no-hooks")
    assert "ANTHROPIC_BASE_URL" in settings.overriding_variables()
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/other")
    command("setup", "--no-hooks")
    assert settings.from_file() == {"anthropic_base_url": f"{server.url}/other"}


def test_a_hook_whose_interpreter_is_gone_is_noticed(claude_skills):
    command("setup", "--lang", "en")
    assert hook_health.missing_program() is None
    path = claude_skills.with_name("settings.json")
    path.write_text(path.read_text().replace(sys.executable, "/gone/python"))
    assert hook_health.missing_program() == "/gone/python"


@pytest.mark.parametrize("arguments", [["setup"], ["schedule", "add", "demo"], ["schedule", "list"]])
def test_windows_is_sent_to_wsl(monkeypatch, arguments):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    with pytest.raises(AutoresearchError, match="Use WSL"):
        command(*arguments)


def test_the_hooks_capture_for_enrolled_skills_only(claude_skills, tmp_path):
    command("setup", "--lang", "en")
    early, off = (make_skill(claude_skills, name, inputs=1) for name in ("early", "off"))
    fire("UserPromptExpansion", command_name="early", command_args="before enrolment")
    command("auto", "enable", "--all", "--capture-only")
    command("auto", "disable", "off")
    later = make_skill(claude_skills, "later", inputs=0)
    in_project = make_skill(tmp_path / ".claude/skills", "theirs", inputs=1)
    turns = [
        {"type": "user", "message": {"content": "an earlier request"}},
        {"type": "user", "message": {"content": [{"type": "text", "text": "the request"}]}},
        {"type": "user", "isMeta": True, "message": {"content": "a skill's body"}},
        {"type": "user", "message": {"content": [{"type": "tool_result"}]}},
    ]
    (tmp_path / "transcript").write_text("".join(json.dumps(turn) + "\n" for turn in turns) + '{"type": "user", "m')
    for name in ("later", "off", "theirs", "plugin:later"):
        fire("UserPromptExpansion", command_name=name, command_args=f"typed for {name}")
    fire("PreToolUse", tool_input={"skill": "later", "args": "chosen by the model"})
    fire("PreToolUse", tool_input={"skill": "later"}, transcript_path=str(tmp_path / "transcript"))
    assert texts(later) == ["typed for later", "chosen by the model", "the request"]
    assert [len(texts(folder)) for folder in (early, off, in_project)] == [1, 1, 1]


def test_the_hook_is_silent_on_nonsense_and_when_the_package_is_gone(claude_skills):
    command("setup", "--lang", "en")
    fire("PreToolUse", tool_input=None)
    path = claude_skills.with_name("settings.json")
    path.write_text(path.read_text().replace("hook.py", "gone.py"))
    fire("PreToolUse", tool_input={"skill": "demo"})


def test_a_loader_in_another_environment(skill):
    subprocess.run([*processes.command("hook.py"), "demo"], input="다른 환경".encode(), check=True)
    assert texts(skill)[-1] == "다른 환경"


def test_the_registry_lists_each_skill_as_its_frontmatter_has_it():
    entries = json.loads((SKILLS / "skill-registry.json").read_text("utf-8"))["skills"]
    assert {SKILLS / entry["path"] for entry in entries} == set(SKILLS.glob("*/SKILL.md"))
    for entry in entries:
        head = next(yaml.safe_load_all(load_skill(entry["name"], SKILLS).head))
        assert (head["name"], head["description"]) == (entry["name"], entry["description"])
