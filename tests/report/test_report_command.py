import http.client
import json
import re
import shutil
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from selenium.webdriver.common.by import By

from autoresearch import AutoresearchError, RunOptions, TriggerOptions, optimize, tune_description
from autoresearch.cli.apply import apply, reject, undo
from autoresearch.cli.report import loader, report
from autoresearch.core.journal import find_run
from autoresearch.report.html import page_of
from autoresearch.report.saving_pages import save_page
from support.choosing import ChoosingBackend, make_library
from support.model import ScriptedBackend
from support.server import COMMAND, cli


def run(skill, **options):
    return optimize(RunOptions(skill=str(skill), **options), backend=ScriptedBackend())


def ask(port, path, body=None, **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    kind = {"Content-Type": "application/json"} if body else {}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), kind | headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read(), answer.headers


def keep_lines(skill, count):
    """Cut the newest run's journal, as a kill would have left it."""
    journal = find_run(skill / "evals") / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:count]) + b'{"event": "fini')


def test_markdown_of_the_newest_or_a_named_run(skill, capsys):
    with pytest.raises(AutoresearchError, match="There is no run"):
        report(str(skill))
    first, second = run(skill), run(skill)
    report(str(skill))
    assert capsys.readouterr().out == second.report_path.read_text()
    report(str(skill), run=first.changelog["run_id"])
    assert capsys.readouterr().out == first.report_path.read_text() != second.report_path.read_text()
    report(str(skill), lang="ko")
    assert "실행 정보" in capsys.readouterr().out


def test_a_killed_run_says_what_is_true(skill, capsys):
    def said(**options):
        report(str(skill), **options)
        return capsys.readouterr().out

    original, done = (skill / "SKILL.md").read_text(), run(skill).changelog
    keep_lines(skill, -3)  # after it wrote the skill, and before it recorded that
    assert said().startswith("**The run stopped before its end. It had already written its result to SKILL.md.")

    (skill / "SKILL.md").write_text(original)
    keep_lines(skill, 3)  # as a resume leaves it at the start of its replay
    assert done["spent"] > 0.005 and f"In all ${done['spent']:.2f}" in said()
    assert "SKILL.md is unchanged" in said() and f"autoresearch run {skill} --resume" in said()

    run(skill)
    assert "cannot be resumed" in said(run=done["run_id"]) and "--resume" not in said(run=done["run_id"])


def test_after_a_part_is_applied_the_report_marks_it_and_offers_the_rest(skill, capsys):
    def said():
        capsys.readouterr()
        report(str(skill))
        return capsys.readouterr().out

    name = run(skill, apply="never").changelog["run_id"]
    apply(str(skill), only="2")
    assert re.findall(r"^\| (\d) .*· Applied", said(), re.MULTILINE) == ["2"]
    assert "Still waiting: 1,3" in said() and f"autoresearch apply {skill} --run {name}" in said()
    reject(str(skill))
    assert "autoresearch apply" not in said()


def test_a_result_that_was_taken_back_without_undo_is_not_called_applied(skill, capsys):
    original = (skill / "SKILL.md").read_bytes()
    run(skill)
    (skill / "SKILL.md").write_bytes(original)
    report(str(skill))
    assert capsys.readouterr().out.startswith("**Applied, and later undone")
    assert b'id="apply"' in page_of(loader(skill / "evals")(None)[1], "served")
    reject(str(skill))
    assert capsys.readouterr().out.count("Rejected: ") == 3


def test_a_page_replaces_only_a_page_and_is_private_and_not_staged(skill, tmp_path):
    result = run(skill)
    (skill / "link.html").symlink_to("SKILL.md")
    (skill / "index.html").write_text("<!doctype html><title>Mine</title>")
    before = {path: path.read_bytes() for path in skill.iterdir() if path.is_file()}
    for path in (*before, skill / "evals/checklist.yaml"):
        with pytest.raises(AutoresearchError, match="another file"):
            report(str(skill), html=path)
    assert before == {path: path.read_bytes() for path in before}

    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    page = tmp_path / "새 폴더/run [1].html"
    for _ in range(2):
        report(str(skill), html=page)
    staged = subprocess.run(["git", "add", "-An"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert b"index.html" in staged and b"run [1]" not in staged and b"report-" not in staged
    assert {stat.S_IMODE(path.stat().st_mode) for path in (page, result.report_path)} == {0o600}


@pytest.mark.parametrize("repository_first", [False, True])
def test_a_page_is_not_staged_by_a_later_repository_or_through_a_negation(skill, tmp_path, repository_first):
    run(skill)
    (folder := tmp_path / "pages").mkdir()
    (folder / "mine.html").touch()
    (folder / ".gitignore").write_text("!*.html\n")
    if repository_first:
        subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    report(str(skill), html=folder / "run [1].html")
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    staged = subprocess.run(["git", "add", "-An"], cwd=folder, capture_output=True, check=True).stdout
    assert b"mine.html" in staged and b"run [1]" not in staged


def test_a_run_of_the_release_is_shown_undone_and_applied(tmp_path, capsys):
    skill = shutil.copytree(Path(__file__).parents[1] / "stored/v1/demo", tmp_path / "demo")
    applied = (skill / "SKILL.md").read_text()
    report(str(skill), html=tmp_path / "run.html")
    assert "of them your own" in (tmp_path / "run.html").read_text()
    undo(str(skill))
    (skill / "SKILL.md").write_text((skill / "SKILL.md").read_text().replace("# Notes", "# Mine"))
    apply(str(skill), only="1")
    assert (skill / "SKILL.md").read_text() == applied.replace("# Notes", "# Mine") != applied


def test_a_run_on_the_description_has_its_own_commands(tmp_path, capsys):
    notes = make_library(tmp_path / "skills") / "notes"
    tune_description(TriggerOptions(skill=str(notes), apply="never", seed=1), backend=ChoosingBackend())
    page = page_of(loader(notes / "evals")(None)[1], "served").decode()
    assert "Writes minutes." in page and 'id="apply"' in page
    assert 'id="judge-blind"' not in page and 'data-action="explain"' not in page
    keep_lines(notes, 3)
    report(str(notes))
    assert f"autoresearch trigger {notes} --resume" in capsys.readouterr().out


def test_a_page_that_cannot_be_written_names_the_remedy(skill):
    run(skill)
    with pytest.raises(AutoresearchError, match="another file"):
        report(str(skill), html=skill)


def test_the_command_serves_and_obeys_only_who_has_the_printed_address(skill):
    original = (skill / "SKILL.md").read_text()
    with subprocess.Popen([*COMMAND, "report", skill, "--serve"], stdout=subprocess.PIPE, text=True) as process:
        try:
            port, path = re.search(r"http://127.0.0.1:(\d+)(/\S+)", process.stdout.readline()).groups()
            assert b"Waiting for a run" in ask(port, path)[1]
            action = {"action": "apply", "run": run(skill, apply="never").changelog["run_id"], "edits": [1]}
            status, text, headers = ask(port, path)
            assert status == 200 and b"Saved as a proposal" in text and b'class="live' not in text
            assert ask(port, path, **{"If-None-Match": headers["ETag"]})[:2] == (304, b"")
            assert ask(port, path, Host=f"localhost:{port}")[0] == 200
            for body in (None, action):
                others = ("/", path[:-1], "/?token=", "/?token=%ED%95%9C", "/../SKILL.md")
                assert {ask(port, other, body)[0] for other in others} == {403}
                hosts = ("site.example", "localhost.site.example", "")
                assert {ask(port, path, body, Host=name)[0] for name in hosts} == {403}
                origins = ("http://site.example", "http://127.0.0.1:1", "null")
                assert {ask(port, path, body, Origin=name)[0] for name in origins} == {403}
            assert ask(port, path, action, **{"Content-Type": "text/plain"})[0] == 415
            faults = ({"edits": ["1"]}, {"action": "other"}, {"edits": []}, {"edits": [99]}, {"run": "../.."})
            assert [ask(port, path, action | fault)[0] for fault in faults] == [400, 400, 409, 409, 409]
            assert (skill / "SKILL.md").read_text() == original
            assert ask(port, path, action)[0] == 200 and (skill / "SKILL.md").read_text() != original
            with pytest.raises(AutoresearchError, match="another --port"):
                report(str(skill), serve=True, port=int(port))
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0


def test_a_real_metric_run_has_a_report_and_a_page(tmp_path, show, monkeypatch, capsys):
    repo = tmp_path / "repo"
    repo.mkdir()
    (repo / "value").write_text("100\n")
    for command in ("init -q", "add .", "-c user.name=a -c user.email=a@b.c commit -qm First"):
        subprocess.run(["git", *command.split()], cwd=repo, check=True)
    agent = (
        "n=$(grep -o '^Iteration [0-9]*' | cut -d' ' -f2); next=$(echo 80 90 broken 13 60 | cut -d' ' -f$n); "
        'echo $next > value; echo "DESCRIPTION: Use $next"'
    )
    measure = ["--command", "grep -v broken value | sed 's/^/METRIC ms=/'", "--metric", "ms", "--direction", "lower"]
    rules = ["--scope", "value", "--guard", "! grep -q 13 value", "--max-iterations", 5, "--skip-probe"]
    done = cli("metric", *measure, *rules, "--agent", agent, cwd=repo)
    assert done.returncode == 0, done.stderr

    monkeypatch.chdir(repo)
    report()
    assert capsys.readouterr().out.startswith("**ms went from 100 to 60")
    report(html=tmp_path / "run.html")
    browser = show((tmp_path / "run.html").as_uri())
    assert "100 → 60" in browser.find_element(By.CSS_SELECTOR, ".verdict.good + .tiles").text
    statuses = [each.text[2:] for each in browser.find_elements(By.CSS_SELECTOR, ".status")]
    assert statuses[::-1] == ["keep", "discard", "crash", "failed checks", "keep"]


def test_a_page_is_saved_beside_a_gitignore_that_links_to_the_users_dotfiles(tmp_path):
    (home := tmp_path / "home").mkdir()
    (tmp_path / "ignore").write_text("*.swp\n")
    (home / ".gitignore").symlink_to(tmp_path / "ignore")
    save_page(home / "run.html", b"page")
    assert (home / "run.html").read_bytes() == b"page" and (tmp_path / "ignore").read_text() == "*.swp\n"
