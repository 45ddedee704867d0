"""The package as users install it. Its dependencies are taken from this environment."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from support.server import cli

ROOT = Path(__file__).parents[2]


def test_installed_from_a_git_url_it_runs_the_main_job(server, skill, tmp_path):
    source, target = tmp_path / "source", tmp_path / "site"
    for name in ("scripts", "skills"):
        shutil.copytree(ROOT / name, source / name, symlinks=True)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, source)
    for command in ("init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm source"):
        subprocess.run(["git", *command.split()], cwd=source, check=True)
    pip = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", target, f"git+{source.as_uri()}"], check=True)
    shutil.rmtree(source)

    env = {"PYTHONPATH": os.fspath(target)}
    where = cli("import autoresearch; print(autoresearch.__file__)", env=env, command=[sys.executable, "-c"])
    assert where.stdout.startswith(str(target))
    done = cli("run", "demo", cwd=tmp_path, env=env | {"LC_ALL": "C"}, command=[target / "bin/autoresearch"])
    assert done.returncode == 0, done.stderr
    assert "Say beta." in (skill / "SKILL.md").read_text()
