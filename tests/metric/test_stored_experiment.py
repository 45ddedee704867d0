"""Experiments that released versions wrote open whole, however they ended."""

import json
import subprocess
from pathlib import Path

import pytest

from autoresearch import changelog, reporter
from autoresearch.core.journal import find_run
from autoresearch.metric.workspace.experiment import find_home
from autoresearch.report.html import page_of
from metric.toy import rows
from support.server import cli

STORED = Path(__file__).parents[1] / "stored"


def git(*arguments, **more):
    done = subprocess.run(["git", *arguments], cwd=Path.home() / "project", capture_output=True, check=True, **more)
    return done.stdout.decode().strip()


def unpack(name):
    """The user's home as it was stored, in this test's own."""
    home = Path.home().resolve()
    (home / "project").mkdir()
    git("init", "-q", "-b", "main")
    git("fast-import", "--quiet", input=(STORED / name / "commits.txt").read_bytes())
    git("reset", "-q", "--hard")
    stored = json.loads((STORED / name / "home.json").read_text().replace("/home/user", str(home)))
    for path, text in stored["files"].items():
        (home / path).parent.mkdir(parents=True, exist_ok=True)
        (home / path).write_text(text)
    for path, target in stored["links"].items():
        (home / path).symlink_to(target)
    git("reset", "-q")
    return home / "project"


@pytest.fixture(params=["v1", "v2"])
def project(request):
    """It has one finished experiment, and one that was stopped."""
    return unpack(f"{request.param}/metric")


def succeed(*arguments, cwd):
    done = cli(*arguments, cwd=cwd)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize(("tag", "best", "rounds"), [("finished", 80, 3), ("stopped", 90, 2)])
def test_the_report_and_the_page(project, tag, best, rounds):
    log = changelog.load(find_run(find_home(project, tag)))
    report, page = reporter.markdown(log), page_of(log).decode()
    assert f"from 100 to {best}" in report and f"from 100 to {best}" in page
    assert report.count("| Set the cost to") == page.count('id="round-') == rounds
    assert f"+COST={best}" in page and ("--resume --tag stopped" in report) == (tag == "stopped")


def test_status_finalize_resume_and_clear(project):
    runs = json.loads(succeed("status", "--json", cwd=project))["runs"]
    assert [(run["state"], run["kept"], run["best"]) for run in runs] == [("finished", 2, 80), ("stopped", 1, 90)]

    (review,) = json.loads(succeed("metric", "finalize", "--tag=finished", "--json", cwd=project))["branches"]
    assert (review["alone"]["before"], review["alone"]["after"]) == (100, 80)

    summary = json.loads(succeed("metric", "--resume", "--json", cwd=project))
    assert [summary[key] for key in ("baseline", "best", "kept", "total_rounds")] == [100, 70, 3, 4]
    assert [row["metric"] for row in rows(summary["results_tsv"])] == ["100", "90", "95", "80", "70"]
    assert git("show", "autoresearch/stopped:src/lib.sh") == "COST=70"
    assert not Path(summary["workspace"], "data").is_symlink() and len(git("worktree", "list").splitlines()) == 1

    succeed("metric", "clear", "--tag=stopped", cwd=project)
    assert not (project / ".git/autoresearch/stopped/runs").exists() and (project / "data/rows").read_text() == "1\n"


@pytest.mark.parametrize("name", ["metric-killed", "metric-in-place-measuring", "metric-in-place-proposing"])
def test_a_trial_that_a_kill_left_open_is_neither_kept_nor_taken_for_the_users_work(name):
    project, in_place = unpack(f"v1/{name}"), "in-place" in name
    (project / "README").write_text("edited since\n")
    summary = json.loads(succeed("metric", "--resume", "--json", cwd=project))
    assert [summary[key] for key in ("baseline", "best", "kept")] == [100, 80, 2]
    assert [(row["metric"], row["status"]) for row in rows(summary["results_tsv"])][1:] == [
        ("90", "keep"),
        ("120", "discard"),
        ("80", "keep"),
    ]
    assert "COST=120" not in git("log", "-p", "--grep=^chore", "autoresearch/t")
    assert (project / "src/lib.sh").read_text() == ("COST=80\n" if in_place else "COST=100\n")
    assert (project / "README").read_text() == "edited since\n"
    succeed("metric", "clear", cwd=project)
    assert not (project / ".auto").exists() and len(git("worktree", "list").splitlines()) == 1
