"""The user's work survives, in both modes, whatever happens to the run."""

import errno
import hashlib
import json
import os
import signal
import time

import psutil
import pytest

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.metric.measure import shell
from metric import kills
from metric.toy import BENCH, KILL_THE_RUN, LIB, append, cost, records, verdicts
from support.server import cli


def test_unfinished_work_survives_keeps_discards_and_crashes(toy, in_place):
    toy.leave_work_unfinished()
    toy.run(kills.STEPS, in_place=in_place)
    kills.check(toy, toy.result.summary, in_place)
    assert [subject.split(":")[0] for subject in toy.subjects()][in_place:] == [
        *("chore", "experiment"),
        *("experiment", 'Revert "experiment') * 3,
        "experiment",
    ]


def test_in_place_the_snapshot_has_checksums(toy):
    toy.leave_work_unfinished()
    log = toy.run([cost(90)], in_place=True)
    manifest = toy.git("show", f"{log['start_commit']}:.autoresearch-user-wip.sha256")
    assert hashlib.sha256(b"unstaged\n").hexdigest() + "  README" in manifest.splitlines()
    assert log["altered_work"] == []
    toy.write({"README": "changed since\n"})
    assert toy.run({2: cost(80)}, max_iterations=2)["altered_work"] == ["README"]


def killer(toy, phase):
    """Shell code that kills the runner when it comes to that phase, once."""
    pid = 'grep -oh \'"pid": [0-9]*\' "$home"/runs/*/journal.jsonl | tail -1 | cut -c8-'
    return (
        f"home='{toy.root}/.git/autoresearch/t'; "
        f"if [ -e \"$home/logs/{phase}.log\" ] && mkdir '{toy.outside}/killed'; then kill -9 $({pid}); sleep 60; fi\n"
    )


@pytest.mark.parametrize(
    ("phase", "in_place"),
    [
        ("run-0", True),
        ("run-2-agent", False),
        ("run-2", True),
        ("run-3-fix1-agent", True),
        ("run-4-agent", False),
        ("run-5-checks1", True),
        ("final-1", False),
    ],
)
def test_a_kill_at_each_phase(toy, in_place, phase):
    script = toy.outside / "kill.sh"
    script.write_text(killer(toy, phase), "utf-8")
    toy.commit({"bench.sh": f". {script}\n{BENCH}"})
    toy.leave_work_unfinished()
    agent = f"{toy.agent(kills.STEPS)}; . {script}"
    flags = toy.flags(None, agent=agent, max_iterations=5, guard="bash bench.sh", in_place=in_place, no_mount=True)
    assert cli(*flags, cwd=toy.root).returncode == -signal.SIGKILL
    toy.execute(resume=True)
    kills.check(toy, toy.result.summary, in_place)
    assert {f"{phase}.log", f"{phase}-again1.log"} <= toy.logs()


def test_the_locks_of_an_agents_git_that_died_with_us_do_not_block_the_resume(toy, in_place):
    locks = 'for n in index HEAD refs/heads/autoresearch/t; do touch "$(git rev-parse --git-path $n.lock)"; done'
    once = toy.outside / "killed"
    agent = (
        f"{toy.agent(kills.STEPS)}; [ -e {once} ] || {{ touch {once}; {locks}; sleep 0.2; {KILL_THE_RUN}; sleep 9; }}"
    )
    toy.leave_work_unfinished()
    flags = toy.flags(None, agent=agent, max_iterations=5, in_place=in_place, no_mount=True)
    assert cli(*flags, cwd=toy.root).returncode == -signal.SIGKILL
    toy.execute(resume=True)
    kills.check(toy, toy.result.summary, in_place)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_kill_at_a_random_moment(tmp_path, seed):
    kills.kill_at_random(tmp_path, in_place=bool(seed % 2), seed=seed)


def test_a_failure_between_the_journal_and_the_history_loses_no_round(toy, in_place):
    def full_disk(event):
        if event.stored_as == "metric_round" and event.round_num in (1, 2):
            raise OSError(errno.ENOSPC, "No space left on device")

    toy.leave_work_unfinished()
    with pytest.raises(RunStopped, match="No space left"):
        toy.execute(full_disk, **toy.options(kills.STEPS, in_place=in_place))
    with pytest.raises(RunStopped, match="No space left"):
        toy.execute(full_disk, resume=True)
    for path in (toy.experiment.session.path("log"), next(toy.experiment.home.glob("runs/*/journal.jsonl"))):
        with path.open("ab") as file:
            file.write(b'{"run": 9, "torn')
    toy.execute(resume=True)
    kills.check(toy, toy.result.summary, in_place)
    assert "run-1-again1.log" not in toy.logs()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")  # noqa: PTH110
def test_a_log_that_cannot_be_written_is_no_crash_of_the_experiment(toy, monkeypatch):
    new_log = shell.Shell._new_log

    def on_a_full_disk(self, name):
        path, log = new_log(self, name)
        if path.name != "run-1.log":
            return path, log
        log.close()
        return path, open("/dev/full", "wb")  # noqa: PTH123

    monkeypatch.setattr(shell.Shell, "_new_log", on_a_full_disk)
    with pytest.raises(RunStopped, match="No space left"):
        toy.run([cost(90)])
    assert verdicts(toy.execute(resume=True)) == [("keep", "better")]


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_stopping_ends_the_agent_and_later_edits_are_the_users(toy, how):
    pid = toy.outside / "pid"
    process = kills.start(toy, toy.flags([f"{cost(1)}; echo $$ > {pid}; sleep 100"], in_place=True))
    wait_for(lambda: pid.exists() and pid.read_text())
    process.send_signal(how)
    assert process.wait() == (130 if how == signal.SIGTERM else -how)
    wait_for(lambda: is_gone(int(pid.read_text())))
    toy.write({"README": "edited after the stop\n"})
    log = toy.execute(resume=True, agent=toy.agent([cost(90)]))
    assert (log["initial_score"], log["final_score"]) == (100, 90)
    assert (toy.root / "README").read_text() == "edited after the stop\n"


def test_in_place_a_change_to_a_file_that_the_user_edits_meanwhile_is_not_kept(toy):
    def edit(event):
        if event.stored_as == "progress" and event.phase == "measuring":
            toy.write({LIB: "COST=100\n# my edit\n"})

    assert verdicts(toy.execute(edit, **toy.options([cost(90)], in_place=True))) == [("no-op", "edited_meanwhile")]
    assert (toy.root / LIB).read_text() == "COST=100\n# my edit\n"


def test_in_place_an_edit_between_rounds_stays_and_is_not_credited_to_an_experiment(toy):
    def edit(event):
        if event.stored_as == "progress" and (event.phase, event.round_num) == ("proposing", 2):
            toy.write({LIB: "COST=50\n"})

    log = toy.execute(edit, **toy.options([cost(120), append("X=1")], in_place=True))
    assert verdicts(log) == [("discard", "worse"), ("discard", "no_gain")]
    assert (toy.root / LIB).read_text() == "COST=50\n"


def test_an_agent_that_unignores_a_file_does_not_get_it_deleted(toy):
    toy.commit({".gitignore": "private.env\n", "private.env": "mine\n"})
    time.sleep(0.05)
    assert verdicts(toy.run(["rm .gitignore"], in_place=True)) == [("discard", "out_of_scope")]
    assert (toy.root / "private.env").read_text() == "mine\n"
    assert "private.env" not in toy.git("log", "--branches", "--name-only")


def test_deletions_modes_links_and_new_folders_are_reverted(toy, in_place):
    toy.commit({"src/deep/a": "a\n", "src/b": "b\n"})
    reshape = "rm -r src/deep src/b; echo x > src/deep; mkdir -p src/b/c src/new; echo x | tee src/b/c/d > src/new/e"
    log = toy.run([f"{cost(120)}; {reshape}; chmod +x src/other.sh; ln -s ../README src/link"], in_place=in_place)
    assert verdicts(log) == [("discard", "worse")]
    assert (
        toy.git("status", "--porcelain", "src", cwd=log["workspace"]) == toy.git("diff", "main", "autoresearch/t") == ""
    )
    assert not (toy.experiment.root / "src/new").exists()


def test_a_detached_head_and_no_identity(toy, in_place):
    toy.git("checkout", "-q", "--detach")
    toy.git("config", "user.useConfigOnly", "true")
    toy.write({".git/hooks/reference-transaction": "exit 1"})
    (toy.root / ".git/hooks/reference-transaction").chmod(0o755)
    assert toy.run([cost(90)], in_place=in_place)["kept"] == 1
    assert toy.git("log", "-1", "--format=%an", "autoresearch/t") == "autoresearch"


def test_a_benchmark_that_fails_at_once_leaves_nothing(toy, in_place):
    toy.leave_work_unfinished()
    with pytest.raises(AutoresearchError, match=r"printed no line `METRIC sm=1.5`.*it printed .*ms") as caught:
        toy.run([cost(90)], metric="sm", in_place=in_place)
    assert caught.value.exit_status == 2
    assert toy.state() == toy.before
    assert (toy.git("branch", "--list", "autoresearch/*"), len(toy.git("worktree", "list").splitlines())) == ("", 1)
    assert toy.run([cost(90)], in_place=in_place)["kept"] == 1


def test_secrets_reach_no_command_unless_passed(toy, monkeypatch):
    for name, value in {"ANTHROPIC_API_KEY": "dummy-1", "COPY": "dummy-1", "AUTORESEARCH_X_TOKEN": "dummy-2"}.items():
        monkeypatch.setenv(name, value)
    toy.commit({"bench.sh": "env\n" + BENCH, ".auto/hooks/before.sh": "env"})
    (toy.root / ".auto/hooks/before.sh").chmod(0o755)
    toy.run(["env; " + cost(90)], guard="env; bash bench.sh")
    assert {"run-1.log", "run-1-agent.log", "run-1-checks1.log", "run-1-before.log"} <= toy.logs()
    assert not any(b"dummy-" in path.read_bytes() for path in toy.experiment.home.rglob("*") if path.is_file())
    toy.run({2: cost(80)}, max_iterations=2, pass_env=["ANTHROPIC_API_KEY"])
    assert "ANTHROPIC_API_KEY=dummy-1" in (toy.experiment.home / "logs/run-2.log").read_text()
    assert "dummy" not in json.dumps(records(toy.experiment.session.path("log")))


def test_a_time_out_ends_the_whole_tree(toy):
    pids = toy.outside / "pids"
    pids.touch()
    hang = f"echo METRIC m''s=1; sleep 100 & echo $! > {pids}; set -m; (sleep 100 & echo $! >> {pids}); sleep 100"
    assert verdicts(toy.run([append(hang)], timeout=1.5, writable=[str(pids)])) == [("crash", "timeout")]
    first, second = map(int, pids.read_text().split())
    wait_for(lambda: is_gone(first) and is_gone(second))


def test_a_log_has_a_limit(toy):
    assert verdicts(toy.run([append("yes")])) == [("crash", "log_limit")]
    log = toy.experiment.home / "logs/run-1.log"
    assert log.stat().st_size < shell.LOG_LIMIT * 1.01
    log.unlink()
