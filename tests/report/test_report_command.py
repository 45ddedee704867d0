import http.client
import signal
import subprocess
import threading

import pytest
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from autoresearch import AutoresearchError, RunOptions, changelog, optimize
from autoresearch.cli.report import report
from autoresearch.core.journal import Journal, find_run
from autoresearch.core.skill_events import SkillRound
from autoresearch.report.server import PageServer
from benchmarks.page import metric_run
from support.model import ScriptedBackend
from support.server import COMMAND, cli


def run(skill):
    return optimize(RunOptions(skill=str(skill)), backend=ScriptedBackend())


def get(port, path="/", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as answer:
        return answer.status, answer.read(), answer.headers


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


def test_a_killed_run_is_not_said_to_be_going(skill, capsys):
    run(skill)
    journal = find_run(skill / "evals") / "journal.jsonl"
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(keepends=True)[:-1]) + b'{"event": "fini')
    report(str(skill))
    assert capsys.readouterr().out.startswith("**The run stopped before its end")


def test_a_page_that_cannot_be_written_names_the_remedy(skill):
    run(skill)
    with pytest.raises(AutoresearchError, match="another file"):
        report(str(skill), html=skill)


def test_the_command_writes_a_page_and_serves_only_this_machine(skill, tmp_path):
    run(skill)
    command = [*COMMAND, "report", skill, "--html", tmp_path / "새 폴더/page.html", "--serve"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            host, port = process.stdout.readline().split("/")[2].split(":")
            status, text, headers = get(port)
            assert (host, status) == ("127.0.0.1", 200) and b"Applied to SKILL.md" in text
            assert get(port, **{"If-None-Match": headers["ETag"]})[:2] == (304, b"")
            assert get(port, Host=f"localhost:{port}")[0] == 200
            assert [get(port, Host=name)[0] for name in ("site.example", "localhost.site.example", "")] == [403] * 3
            assert get(port, "/../SKILL.md")[0] == 404
            with pytest.raises(AutoresearchError, match="another --port"):
                report(str(skill), serve=True, port=int(port))
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0 and b"Applied to SKILL.md" in (tmp_path / "새 폴더/page.html").read_bytes()


def test_the_live_page_follows_the_run_and_keeps_open_what_was_opened(tmp_path, show):
    folder = tmp_path / "runs/1"
    metric_run(folder, 3)
    with PageServer(lambda: changelog.load(folder)) as server:
        assert server.server_address[0] == "127.0.0.1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        browser = show(server.url)
        browser.find_element(By.CSS_SELECTOR, "summary").click()
        Journal(folder).emit(SkillRound(**changelog.load(folder)["rounds"][0] | {"round_num": 4}))
        WebDriverWait(browser, 60, 0.1).until(lambda _: browser.find_elements(By.ID, "round-4"))
        assert [browser.find_element(By.ID, f"round-{n}").is_displayed() for n in (2, 3, 4)] == [False, True, False]
        browser.get("about:blank")
        server.shutdown()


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
