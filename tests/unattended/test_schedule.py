import os
import subprocess

import pytest

from autoresearch.config import settings
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended.schedule import cron
from support.model import SKILL, make_skill
from support.server import KEY
from unattended.helpers import command
from unattended.telegram_server import TOKEN

THEIRS = b"MAILTO = me\n\n# caf\xe9\n0  0 * * *   backup  # autoresearch\n"


def test_an_entry_works_in_a_bare_environment_and_leaves_other_lines(tmp_path, install, server, telegram, capsys):
    table = install("crontab") / "table"
    table.write_bytes(THEIRS)
    folder = make_skill(tmp_path / "내 skills", "100% 'ad'")
    with pytest.raises(AutoresearchError, match="needs an API key") as refusal:
        command("schedule", "add", folder)
    assert "Cron will not see ANTHROPIC_API_KEY" in refusal.value.__notes__[0]

    command("setup", "--no-hooks")
    command("schedule", "add", folder)
    command("schedule", "add", folder, "--at", "4:05", "--apply")
    command("schedule", "list")
    assert "5 4 * * *        100% 'ad'  (applies)" in capsys.readouterr().out
    (entry,) = cron.entries()
    assert KEY not in entry.command and TOKEN not in entry.command
    assert "%" not in entry.command.replace(r"\%", "")
    subprocess.run(["/bin/sh", "-c", entry.command.replace(r"\%", "%")], env={"PATH": os.environ["PATH"]}, check=True)
    assert (folder / "SKILL.md").read_text() != SKILL
    assert len(telegram.documents) == 1

    command("schedule", "remove", folder.name)
    assert table.read_bytes() == THEIRS


def test_a_timed_run_keeps_the_proxy_and_certificates_but_the_crontab_has_no_password(install, monkeypatch):
    install("crontab")
    network = {"https_proxy": "http://me:it's%20secret@127.0.0.1:1", "NODE_EXTRA_CA_CERTS": "/my certificates.pem"}
    for name, value in network.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(processes, "command", lambda: ["/usr/bin/env"])
    cron.add("demo", "0 3 * * *", [])
    (entry,) = cron.entries()
    subprocess.run(["/bin/sh", "-c", entry.command], env={"PATH": os.environ["PATH"]}, check=True)
    assert {f"{name}={value}" for name, value in network.items()} <= set(
        processes.unattended_log().read_text().split("\n")
    )
    assert "secret" not in entry.command
    cron.remove("demo")
    assert not list(settings.keys_path().parent.glob("*.sh"))


def test_a_crontab_that_cannot_be_read_is_not_taken_for_empty(install):
    programs = install("crontab")
    assert cron.entries() == []
    (programs / "denied").touch()
    with pytest.raises(AutoresearchError, match="not allowed"):
        cron.add("demo", "0 3 * * *", [])
    assert not (programs / "table").exists()


@pytest.mark.parametrize("at", ["25:00", "3", "61 * * * *", "* * * * * rm", "tonight", ""])
def test_a_bad_time_is_refused(at):
    with pytest.raises(AutoresearchError, match="is no time"):
        cron.times(at)
