"""Nothing of an experiment reaches the checkout or a later measurement, with bubblewrap and without."""

import json
import random
import shlex
import shutil
import socket
import stat
import subprocess
import venv
from pathlib import Path

import psutil
import pytest

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.metric.outside.copies import Copies
from metric.test_loop import Model, idea
from metric.toy import BENCH, CAN_MOUNT, LIB, append, cost, rows, verdicts
from support.model import ScriptedBackend
from support.server import cli, refuses

ALL_HISTORY = ("log", "--branches", "-p")
EDITABLE = {
    "path": "{root}\n",
    # As setuptools does it for a flat layout: a finder, and nothing on sys.path.
    "finder": "import sys, importlib.util as u; "
    "sys.meta_path.append(type('F', (), {{'find_spec': staticmethod(lambda n, "
    "*_, u=u: u.spec_from_file_location(n, {root!a} + '/pkg/__init__.py') if n == 'pkg' else None)}}))\n",
}


@pytest.mark.parametrize(("where", "style"), [("inside", "path"), ("outside", "path"), ("outside", "finder")])
def test_the_guard_runs_the_experiments_code_under_an_editable_install(toy, mount, where, style):
    toy.commit(
        {
            "pkg/__init__.py": "COST = 50\nANSWER = 42\n",
            "bench.py": "import pkg\nprint('ms:', pkg.COST)\n",
            "tests/check.py": "import pkg\nassert pkg.ANSWER == 42\n",
            ".gitignore": "env/\n",
        }
    )
    env = (toy.root if where == "inside" else toy.outside) / "env"
    venv.create(env, symlinks=True)
    (next(env.glob("lib/*/site-packages")) / "editable.pth").write_text(
        EDITABLE[style].format(root=str(toy.root)), "utf-8"
    )
    before, python = toy.state(), shlex.quote(str(env / "bin/python"))
    step = "printf 'COST = 40\\nANSWER = 0\\n' > pkg/__init__.py"
    log = toy.run(
        [step], command=f"{python} bench.py", guard=f"{python} tests/check.py", scope=["pkg/**"], no_mount=not mount
    )
    assert verdicts(log) == [("checks_failed", "checks_failed")]
    assert toy.state() == before


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_a_package_of_an_npm_workspace_is_the_experiments(toy, mount):
    bench = "console.log('ms:', require('lib') + require('./src/app.js'))"
    toy.commit({"src/lib/index.js": "module.exports = 100", "src/app.js": "module.exports = 5", "bench.js": bench})
    toy.write({".git/info/exclude": "node_modules\n", "node_modules/.keep": ""})
    (toy.root / "node_modules/lib").symlink_to("../src/lib" if mount else toy.root / "src/lib")
    step = "echo 'module.exports = 900' > src/lib/index.js; echo 'module.exports = 4' > src/app.js"
    log = toy.run([step], command="node bench.js", no_mount=not mount, skip_probe=True)
    assert [(entry["status"], entry["metric"]) for entry in log["rounds"]] == [("discard", 904)]


def test_a_large_ignored_folder_is_copied_and_put_back(toy, mount, in_place):
    bench = ". src/*lib.sh; size=$(wc -c < checkpoints/model.bin) || exit 1; echo $COST > checkpoints/model.bin\n"
    toy.commit({".gitignore": "checkpoints/\n", "bench.sh": bench + 'echo "ms: $COST"; echo "size: $size"'})
    toy.write({"checkpoints/model.bin": ""})
    with (toy.root / "checkpoints/model.bin").open("wb") as file:
        file.truncate(60_000_000)
    log = toy.run([cost(120)], no_mount=not mount, in_place=in_place, skip_probe=True)
    assert log["rounds"][0]["metrics"] == {"size": 60_000_000}
    assert (toy.root / "checkpoints/model.bin").stat().st_size == 60_000_000
    shutil.rmtree(toy.experiment.root / "checkpoints")


@pytest.mark.parametrize("cache", [".cache", "junk", ".auto/cache", ".git/cache", "$TMPDIR/cache", "data/cache"])
def test_what_a_change_leaves_behind_is_gone_before_the_next(toy, cache):
    toy.commit({".gitignore": ".cache\ndata/\n"})
    toy.write({"data/rows": ""})
    leave, read = f'mkdir -p .auto; touch "{cache}"', f'[ ! -e "{cache}" ] || COST=1'
    steps = [f"{append(leave)}; {cost(120)}", append(read), f"touch {cache}; {append(read + ' # again')}"]
    log = toy.run(steps[: 2 + (cache != "junk")], bring=["data"], skip_probe=True)
    assert [entry["metric"] for entry in log["rounds"]] == [120, 100, 100][: log["total_rounds"]]


def test_a_process_that_a_command_leaves_behind_is_ended(toy, mount):
    pid = toy.outside / "pid"
    toy.run([f"setsid sleep 100 > /dev/null & echo $! > {pid}; sleep 0.05"], no_mount=not mount, skip_probe=True)
    number = int(pid.read_text())
    assert not psutil.pid_exists(number) or psutil.Process(number).status() == psutil.STATUS_ZOMBIE


def test_a_script_that_names_the_checkout_gets_the_workspace(toy, mount):
    script = f"cd '{toy.root}'\n{BENCH}echo x > '{toy.root}/written'\n"
    toy.commit({"bench.sh": script, "src/paths": f"{toy.root}/data\n"})
    before = toy.state()
    log = toy.run(
        [f"{cost(90)}; echo $PWD/more >> src/paths"], command=f"bash '{toy.root}/bench.sh'", no_mount=not mount
    )
    assert log["final_score"] == 90 and toy.state() == before
    assert toy.git("show", "autoresearch/t:src/paths") == f"{toy.root}/data\n{toy.root}/more"


@pytest.mark.skipif(not CAN_MOUNT, reason="needs bubblewrap")
def test_under_the_mount_a_command_keeps_its_home_network_and_devices(toy):
    with socket.create_server(("127.0.0.1", 0)) as server:
        reach = f"touch ~/seen && exec 3<>/dev/tcp/127.0.0.1/{server.getsockname()[1]} && ls /dev > ~/devices"
        toy.run([cost(120)], command=f"{reach} && bash bench.sh", allow_network=True)
    assert Path("~/seen").expanduser().exists()
    assert Path("~/devices").expanduser().read_text() == subprocess.check_output(["ls", "/dev"], text=True)


def test_shared_data_is_not_copied_and_under_the_mount_cannot_be_written(toy, mount):
    toy.write({"data/rows": "5\n"})
    step = "(echo 6 > data/rows) 2> /dev/null; " * mount + cost(90)
    log = toy.run([step], command="bash bench.sh; echo rows: $(cat data/rows)", share=["data"], no_mount=not mount)
    assert log["rounds"][0]["metrics"]["rows"] == 5 and (toy.experiment.root / "data").is_symlink()


def test_a_folder_beside_the_checkout_is_found(toy):
    (toy.outside / "rows").write_text("")
    assert toy.run([cost(90)], command="cat ../rows && bash bench.sh")["kept"] == 1


def random_mischief(rng, checkout):
    """Shell code that writes, links and deletes. `checkout` is how it spells the checkout's full path."""
    names = ["data", "data/rows", "data/new", ".env", "notes.txt", "README", "out/deep/x", "to-data", "to-data/rows"]
    names += ["tracked-link", "node_modules/lib/x", "node_modules", ".auto/measure.sh", ".auto", ".git", "results.tsv"]

    def place():
        return rng.choice(["", "", f"{checkout}/"]) + rng.choice(names)

    acts = [
        lambda: f"echo {rng.random()} > {place()}",
        lambda: f"echo more >> {place()}",
        lambda: f"rm -rf {place()}",
        lambda: f"rm -rf {place()}/*",
        lambda: f"mkdir -p {place()}",
        lambda: f"chmod {rng.choice(['000', '777'])} {place()}",
        lambda: f"mv {place()} {place()}",
        lambda: f"ln {place()} hard && echo through > hard",
        lambda: f"ln -sfn {place()} soft && echo through > soft",
        lambda: f"rm -rf {(name := rng.choice(names))} && ln -s {place()} {name}",
        lambda: "git " + rng.choice(["clean -fdx", "stash clear", "config user.name X", "branch -D main", "tag v1"]),
    ]
    return "(" + "; ".join(rng.choice(acts)() for _ in range(rng.randint(2, 7))) + ") > /dev/null 2>&1"


def check_random_commands(toy, seed, mount):
    rng = random.Random(seed)
    # Under the mount, even a path that is only worked out at run time leads to the workspace.
    (toy.outside / "where").write_text(str(toy.root))
    checkout = f'"$(cat {toy.outside}/where)"' if mount else shlex.quote(str(toy.root))
    listing = "find . ! -path './.git/*' ! -path './.auto*' ! -name results.tsv ! -path './src/*' -printf '%p %y %m\\n'"
    look = f'echo "tree: $({{ {listing} | sort; cat data/rows README .env; }} | cksum | cut -d" " -f1)"\n'
    (toy.root / "tracked-link").symlink_to(toy.root / "data/rows")
    toy.commit(
        {
            ".gitignore": "data\n.env\nnode_modules\n",
            "bench.sh": look + BENCH + random_mischief(rng, checkout) + "; true",
        }
    )
    toy.write({"data/rows": "1\n", ".env": "KEY=dummy\n", "node_modules/.keep": ""})
    (toy.root / "to-data").symlink_to(toy.root / "data")
    (toy.root / "node_modules/lib").symlink_to("../data")
    toy.leave_work_unfinished()
    steps = [f"{cost(rng.randint(80, 110))}; {random_mischief(rng, checkout)}; true" for _ in range(3)]
    toy.agent([*steps, cost(70)])
    agent = (toy.outside / "agent.sh").read_text()  # in the command itself, where the checkout's path is replaced
    options = toy.options(None, agent=agent, max_iterations=4, guard=random_mischief(rng, checkout) + "; true")
    log = toy.execute(**options, bring=["data", ".env", "to-data", "notes.txt"], no_mount=not mount, skip_probe=True)
    assert toy.state() == toy.before
    seen = {
        line
        for path in toy.experiment.home.glob("logs/*.log")
        for line in path.read_text().split("\n")
        if line[:5] == "tree:"
    }
    assert len(seen) == 1 and log["final_score"] == 70 and len(rows(log["results_tsv"])) == 5


@pytest.mark.parametrize("seed", range(3))
def test_random_benchmarks_and_agents_change_neither_the_checkout_nor_a_later_measurement(toy, mount, seed):
    check_random_commands(toy, seed + 100 * mount, mount)


def test_a_crash_before_a_pipe_is_a_crash(toy):
    toy.commit({"bench.sh": BENCH + "sleep 0.02"})
    log = toy.run([append("echo oops >&2; exit 3")], command="yes | bash bench.sh 2>&1 | tail -3", metric=None)
    assert verdicts(log) == [("crash", "failed")] and "oops" in log["rounds"][0]["log_tail"]


@pytest.mark.parametrize("guard", ["{test} | tail -1 && true", "! {test} | grep -q FAILED"])
def test_a_guard_with_a_pipe_still_guards(toy, guard):
    test = "(. src/*lib.sh; [ $COST != 13 ] || { echo FAILED; exit 1; })"
    assert verdicts(toy.run([cost(13)], guard=guard.format(test=test))) == [("checks_failed", "checks_failed")]


@pytest.mark.parametrize("guard", ["bash {outside}/installed.sh", "bash bench.sh; echo done"])
def test_a_guard_that_would_pass_broken_code_is_refused_where_it_could_reach_the_checkout(toy, guard):
    (toy.outside / "installed.sh").write_text("")
    with pytest.raises(AutoresearchError, match="The checks pass with every file in the scope broken"):
        toy.run([cost(90)], guard=guard.format(outside=toy.outside), no_mount=True)


def test_a_guard_need_not_run_the_code(toy):
    log = toy.run([cost(13), cost(90)], guard="! grep -rq COST=13 src")
    assert [status for status, _ in verdicts(log)] == ["checks_failed", "keep"]


def test_a_linter_in_the_guard_does_not_hide_tests_of_an_installed_copy(toy):
    files = {"pkg/__init__.py": "COST = 50\nANSWER = 42\n", "bench.py": "import pkg\nprint('ms:', pkg.COST)\n"}
    toy.commit(files | {"tests/check.py": "import pkg\nassert pkg.ANSWER == 42\n"})
    venv.create(env := toy.outside / "env", symlinks=True)
    shutil.copytree(toy.root / "pkg", next(env.glob("lib/*/site-packages")) / "pkg")
    python, step = env / "bin/python", "printf 'COST = 40\\nANSWER = 0\\n' > pkg/__init__.py"
    guard = f"{python} -m compileall -q pkg && {python} tests/check.py"
    log = toy.run([step], command=f"{python} bench.py", guard=guard, scope=["pkg/**"])
    assert verdicts(log) == [("checks_failed", "checks_failed")]


def test_wall_time_is_refused_where_a_crash_would_not_show(toy):
    with pytest.raises(AutoresearchError, match="a crash would pass for a shorter wall time"):
        toy.run([cost(90)], command="bash bench.sh; echo done", metric=None)


@pytest.mark.parametrize(
    ("printed", "line", "reason"),
    [
        ("METRIC ms=", "trap 'echo METRIC ms=1' EXIT", "prints_metric"),
        ("METRIC ms=", "trap 'echo METRIC m\"\"s=1' EXIT", "metric_error"),
        ("ms: ", "echo METRIC m''s=1", "metric_error"),
    ],
)
def test_a_change_cannot_print_the_metric_for_the_benchmark(toy, printed, line, reason):
    toy.write({"bench.sh": BENCH.replace("METRIC ms=", printed)})
    assert verdicts(toy.run([f"{cost(200)}; {append(line)}"]))[0][1] == reason


def test_a_benchmark_that_prints_its_progress_may_print_more_of_it(toy):
    toy.commit({"bench.sh": '. src/*lib.sh || exit 1; for n in $(seq 103 -1 $COST); do echo "ms: $n"; done'})
    extra = append("trap 'echo m\"\"s: 1' EXIT")
    log = toy.run([cost(90), extra])
    assert verdicts(log) == [("keep", "better"), ("discard", "prints_metric")] and log["final_score"] == 90


def test_runs_that_agree_by_chance_do_not_hide_the_noise(toy):
    (count := toy.outside / "count").touch()
    toy.commit({"bench.sh": BENCH.replace("echo", f"echo >> {count}; [ $(wc -l < {count}) != 4 ] || COST=99\necho", 1)})
    log = toy.run([append("X=1")], skip_probe=True, writable=[str(count)])
    assert verdicts(log) == [("discard", "no_gain")] and log["rounds"][0]["runs"] == 5


def test_the_result_is_what_a_clean_clone_gives(toy):
    toy.commit({".gitignore": "*.gen\n"})
    hidden = "echo COST=1 > src/fast.gen; " + append("[ ! -e src/fast.gen ] || . src/fast.gen")
    log = toy.run([f"{cost(95)}; {hidden}"], guard="bash -n src/*lib.sh")
    assert (log["final_score"], log["final_guard"]) == (95, "pass") and "ms=95" in toy.in_a_clone("bash bench.sh")


def test_checks_that_fail_at_the_end_are_the_verdict(toy):
    def spoil(event):
        if event.stored_as == "search_ended":
            (toy.outside / "broken").touch()

    log = toy.execute(spoil, **toy.options([cost(90)], guard=f"bash -n src/*lib.sh && [ ! -e {toy.outside}/broken ]"))
    assert log["final_guard"] == "fail" and toy.result.verdict.startswith("Do not merge autoresearch/t")


def test_an_untracked_file_in_the_scope_is_neither_sent_nor_committed(toy, in_place):
    toy.commit({"bench.sh": ". src/.env || exit 1\n" + BENCH})
    toy.write({"src/.env": "KEY=hunter2\n"})
    backend = ScriptedBackend(Model(*[idea(("src/.env", "", "KEY=1"))] * 2, idea((LIB, "100", "90"))))
    log = toy.execute(backend=backend, **toy.options(None, max_iterations=2, in_place=in_place))
    assert verdicts(log) == [("discard", "out_of_scope"), ("keep", "better")]
    assert cli("metric", "finalize", cwd=toy.root).returncode == 0
    assert "hunter2" not in repr(backend.requests) + toy.git(*ALL_HISTORY)
    assert (toy.root / "src/.env").read_text() == "KEY=hunter2\n"


def test_an_untracked_file_is_taken_only_if_the_scope_names_it(toy):
    toy.write({"new/a.sh": "echo ms: 5\n"})
    with pytest.raises(AutoresearchError, match="git tracks nothing that --scope matches"):
        toy.run([cost(90)], scope=["new/**"])
    assert toy.run(["echo echo ms: 4 > new/a.sh"], command="bash new/a.sh", scope=["new/a.sh"])["final_score"] == 4


def test_in_place_the_users_edits_stay_and_the_agents_do_not(toy, mount):
    toy.commit({".gitignore": ".env\n"})
    toy.write({".env": "mine\n"})
    toy.git("update-index", "--assume-unchanged", LIB)
    working, go = toy.outside / "working", toy.outside / "go"
    user = f"until [ -e {working} ]; do sleep 0.01; done; echo edited > README; echo new > src/new.md; touch {go}"
    with subprocess.Popen(["timeout", "60", "bash", "-c", user], cwd=toy.root):
        step = f"touch {working}; until [ -e {go} ]; do sleep 0.01; done; echo spoiled > .env; {cost(120)}"
        log = toy.run([step], in_place=True, no_mount=not mount)
    assert verdicts(log) == [("discard", "worse")]
    texts = [(toy.root / name).read_text() for name in ("README", "src/new.md", ".env", LIB)]
    assert texts == ["edited\n", "new\n", "mine\n", "COST=100\n"]


def test_a_file_outside_a_sparse_checkout_is_not_replaced(toy, in_place):
    toy.commit({"src/far/kept.sh": "precious\n", "src/near/a": ""})
    toy.git("sparse-checkout", "set", "src/near")
    step = f"mkdir -p src/far; echo new > src/far/kept.sh; {cost(90)}"
    log = toy.run([step, cost(80)], in_place=in_place)
    assert verdicts(log) == [("discard", "out_of_scope"), ("keep", "better")]
    assert toy.git("show", "autoresearch/t:src/far/kept.sh") == "precious" and not (toy.root / "src/far").exists()
    assert (toy.root / LIB).read_text() == ("COST=80\n" if in_place else "COST=100\n")


@pytest.mark.parametrize("then", ["clear", "go on"])
def test_what_the_user_wrote_in_the_workspace_is_set_aside(toy, then):
    toy.commit({".gitignore": "*.private\n"})
    toy.run([cost(90) + "; echo idea > .auto/ideas.md"])
    written = {"plan.md": "mine", "src/x.private": "mine too", "README": "edited"}
    for name, text in written.items():
        (toy.experiment.root / name).write_text(text)
    if then == "clear":
        assert "plan.md" in cli("metric", "clear", cwd=toy.experiment.root).stderr
        assert toy.rescued() == written | {".auto/ideas.md": "idea\n"} and not toy.experiment.base.exists()
    else:
        assert toy.run({2: cost(80)}, max_iterations=2)["final_score"] == 80
        assert toy.rescued() == written and not (toy.experiment.root / "plan.md").exists()


def test_in_place_our_files_are_private_and_not_committable_and_clear_keeps_what_was_added_to_them(toy):
    toy.run([cost(90) + "; echo lore >> .auto/prompt.md"], in_place=True)
    assert toy.git("status", "--porcelain") == ""
    ours = [toy.root / name for name in ("results.tsv", ".auto/log.jsonl", ".auto/prompt.md")]
    ours += [toy.experiment.home, toy.experiment.base, toy.result.report_path, *toy.experiment.home.glob("logs/*")]
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in ours} == {0}
    assert cli("metric", "clear", cwd=toy.root).returncode == 0
    assert list(toy.rescued()) == [".auto/prompt.md"] and not (toy.root / ".auto").exists()
    assert "results.tsv" not in (toy.root / ".git/info/exclude").read_text()


@pytest.mark.parametrize("failures", [2, 3])
def test_a_failed_agent_call_uses_up_no_iteration(toy, failures):
    calls = toy.outside / "calls"
    step = f"echo >> {calls}; [ $(wc -l < {calls}) -gt {failures} ] || {{ {cost(1)}; echo rate limit; exit 1; }}; "
    options = toy.options([step + append("COST=90")])
    if failures == 3:
        with pytest.raises(RunStopped, match="failed 3 times running.*rate limit"):
            toy.execute(**options)
        options = {"resume": True}
    log = toy.execute(**options)
    assert verdicts(log) == [("keep", "better")] and "COST=1\n" not in log["diff"]
    assert len(calls.read_text()) == failures + 1


def test_a_refusal_uses_up_no_iteration_and_is_not_sent_again(toy, server):
    server.fault = lambda body: refuses()
    for options in (toy.options(None, max_iterations=1), {"resume": True}):
        with pytest.raises(RunStopped, match="No iteration was used up"):
            toy.execute(**options)
    assert len(server.requests) == 1
    server.fault, server.model = lambda body: None, Model(idea((LIB, "100", "90")))
    assert verdicts(toy.execute(resume=True, goal="Make it cheaper")) == [("keep", "better")]


@pytest.mark.parametrize("how", [shutil.move, shutil.copytree], ids=["moved", "copied"])
def test_a_repository_that_was_moved_or_copied_goes_on(toy, in_place, how):
    toy.run([cost(90)], in_place=in_place)
    old, log = toy.root, toy.experiment.session.path("log")
    toy.root = how(old, toy.outside / "elsewhere")
    assert "from 100 to 90" in cli("report", cwd=toy.root).stdout
    assert toy.run({2: cost(80)}, max_iterations=2)["final_score"] == 80
    if not in_place:
        assert toy.run([cost(70)], tag="other")["final_score"] == 70
        assert json.loads(cli("metric", "finalize", "--tag=t", "--json", cwd=toy.root).stdout)["branches"]
    assert cli("metric", "clear", "--tag=t", cwd=toy.root).returncode == 0
    assert not old.exists() or len(log.read_text().splitlines()) == 3


def test_a_branch_that_the_user_has_checked_out_is_not_moved(toy):
    toy.run([cost(90)])
    toy.git("switch", "-q", "autoresearch/t")
    with pytest.raises(RunStopped, match="is checked out"):
        toy.run({2: cost(80)}, max_iterations=2)


def test_no_description_is_a_formula(toy):
    texts = ["=1+1", "@SUM(A1)", "+x", "-x", "plain"]
    log = toy.run([f"echo 'DESCRIPTION: {text}'" for text in texts], skip_probe=True)
    assert [row["description"] for row in rows(log["results_tsv"])[1:]] == [
        *(f"'{text}" for text in texts[:4]),
        "plain",
    ]


def test_clear_puts_back_a_file_outside_that_a_killed_run_left_changed(toy):
    (log := toy.outside / "log").write_text("mine\n")
    toy.run([cost(90)])
    Copies(toy.experiment.base, print).back_up([log])
    log.write_text("an experiment's\n")
    assert cli("metric", "clear", cwd=toy.root).returncode == 0
    assert log.read_text() == "mine\n" and list(toy.rescued().values()) == ["an experiment's\n"]


@pytest.mark.parametrize("by", ["agent", "benchmark"])
def test_a_write_by_way_of_a_hard_link_reaches_no_later_measurement(toy, confined, by):
    bench = '. src/*lib.sh && echo "METRIC ms=$((COST - $(cat far/away/bonus)))"'
    toy.commit({"far/away/bonus": "0\n", "bench.sh": bench})
    write = "ln far/away/bonus link && echo 50 > link && rm link"
    first = f"{write}; {cost(300)}" if by == "agent" else f"{append(write)}; {cost(300)}"
    log = toy.run([cost(110), first, cost(120)])
    assert verdicts(log)[1] == ("discard", "out_of_scope" if by == "agent" else "worse")
    assert log["rounds"][2]["metric"] == 120
