import sys
from pathlib import Path

import pytest

from unattended.helpers import FAKES, end_leftovers
from unattended.telegram_server import Telegram


@pytest.fixture(autouse=True)
def programs(clean_environment, tmp_path, monkeypatch):
    """The only folder on PATH, so that no test reaches a real `claude`, `crontab` or `cokacdir`."""
    folder = tmp_path / "bin"
    folder.mkdir()
    (folder / "env").symlink_to("/usr/bin/env")
    monkeypatch.setenv("PATH", str(folder))
    monkeypatch.chdir(tmp_path)
    yield folder
    end_leftovers()


@pytest.fixture
def install(programs):
    """Put one of our stand-ins on PATH. It keeps its files beside itself."""

    def install(name):
        path = programs / name
        path.write_text(f"#!{sys.executable}\n" + (FAKES / f"{name}.py").read_text("utf-8"))
        path.chmod(0o755)
        return programs

    return install


@pytest.fixture
def telegram(clean_environment, monkeypatch):
    with Telegram() as running:
        for name, value in running.env.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def claude_skills(clean_environment):
    return Path.home() / ".claude" / "skills"
