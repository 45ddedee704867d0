"""`trigger` through the command, the real SDK and a loopback server."""

import json

import pytest

from autoresearch import RunStopped, runner
from autoresearch.cli.main import _call
from support.choosing import ChoosingModel, add_skill, make_library
from support.server import calls, cli, text_in


@pytest.fixture
def library(tmp_path, server):
    def invoke(body):
        if body.get("tools") and body["max_tokens"]:
            chosen = server.model.choose(text_in(body["system"]), text_in(body["messages"][0]["content"]))
            return chosen and calls("Skill", skill=chosen)
        return None

    server.model, server.fault = ChoosingModel(), invoke
    return make_library(tmp_path / "skills")


def test_check_tune_report_and_undo(library):
    def command(*arguments):
        done = cli(*arguments, cwd=library.parent)
        assert done.returncode == 0, done.stderr
        return done.stdout

    path = library / "notes/SKILL.md"
    before = path.read_bytes()
    checked = json.loads(command("trigger", "notes", "--check", "--json"))
    assert (checked["recall"], checked["false_rate"], path.read_bytes()) == (0, 0, before)
    tuned = json.loads(command("trigger", "notes", "--json"))
    assert (tuned["recall"], tuned["false_rate"], tuned["applied"]) == (1, 0, True)
    command("report", "notes", "--html", page := library / "page.html")
    assert "Writes minutes." in page.read_text()
    command("undo", "notes")
    assert path.read_bytes() == before


def test_all_in_korean(library):
    done = cli("trigger", "--all", "--lang", "ko", cwd=library.parent)
    assert done.returncode == 0, done.stderr
    assert "0% (0/10)" in done.stdout and "notes: SKILL.md에 적용했습니다" in done.stdout
    assert not [line for line in done.stdout.splitlines() if line.isascii() and line.strip() and "%" not in line]


def test_all_keeps_to_one_language_and_says_what_it_changed_before_it_was_stopped(library, monkeypatch, capsys):
    add_skill(library, "other", "---\ndescription: Helps.\n---\n", "Topic: other.\n" + "회의를 정리합니다.\n" * 20)
    execute, languages = runner.execute, []

    def second_fails(job, *arguments):
        languages.append(job.lang)
        if len(languages) > 1:
            raise RunStopped("No credit.")
        return execute(job, *arguments)

    monkeypatch.setattr(runner, "execute", second_fails)
    with pytest.raises(RunStopped, match="No credit"):
        _call(["trigger", "--all", "--skills-dir", str(library)])
    assert "notes: Applied to SKILL.md" in capsys.readouterr().out and languages == ["en", "en"]


@pytest.mark.parametrize(
    ("saved", "typed", "word"), [("", ["--lang=ko"], "오류"), ("ko", [], "오류"), ("ko", ["--lang", "en"], "Error")]
)
def test_an_error_is_headed_in_the_users_language(monkeypatch, saved, typed, word):
    monkeypatch.setenv("AUTORESEARCH_LANG", saved)
    assert cli("trigger", *typed).stderr.startswith(f"{word}: ")
