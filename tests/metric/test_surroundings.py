"""What lies outside the workspace is not changed by an experiment, or else the run stops and reports no gain."""

import json
import shlex
import signal
import subprocess
import venv
from pathlib import Path

import psutil
import pytest

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.metric.outside import mounts
from metric.toy import BENCH, CAN_MOUNT, KILL_THE_RUN, append, cost, verdicts
from support.server import cli


def can_overlay(folder):
    overlay = ["--overlay-src", folder, "--tmp-overlay", folder]
    return CAN_MOUNT and not subprocess.call(["bwrap", "--dev-bind", "/", "/", *overlay, "true"])


@pytest.fixture
def disk(toy):
    """A folder outside the checkout, with a file that must survive."""
    folder = toy.outside / "disk"
    folder.mkdir()
    (folder / "model").write_text("5\n")
    return folder


@pytest.fixture(params=["overlay", "read-only", "stand_in", "fence", "watched"])
def protection(request, monkeypatch, disk):
    if not {"overlay": can_overlay(disk), "read-only": CAN_MOUNT}.get(request.param, True):
        pytest.skip("needs bubblewrap")
    if request.param in ("stand_in", "fence"):
        request.getfixturevalue(request.param)
    if request.param == "read-only":  # as before bubblewrap 0.11
        monkeypatch.setattr(mounts, "_forgetful", lambda place: ("--unknown-option",))
    return request.param


@pytest.mark.parametrize(("target", "file"), [("", "saved/model"), ("model", "saved")])
def test_an_ignored_link_to_another_disk_is_copied_with_what_it_leads_to(toy, mount, disk, target, file):
    bench = f'{BENCH}old=$(cat {file}) || exit 1; echo "old: $old"; echo $COST > {file}'
    toy.commit({".gitignore": "saved\n", "bench.sh": bench})
    (toy.root / "saved").symlink_to(disk / target)
    log = toy.run([cost(120), cost(90)], no_mount=not mount)
    assert [entry["metrics"]["old"] for entry in log["rounds"]] == [5, 5] and (disk / "model").read_text() == "5\n"


def test_a_relative_link_in_a_linked_folder_still_leads_somewhere(toy, disk):
    (disk / "snapshot").mkdir()
    (disk / "snapshot/weights").symlink_to("../model")
    (toy.root / "saved").symlink_to(disk / "snapshot")
    assert toy.run([cost(90)], command="cat saved/weights && bash bench.sh", skip_probe=True)["kept"] == 1


@pytest.mark.parametrize("way", ["tracked link", "link in a copy", "neighbour", "shared link"])
def test_a_gain_cannot_come_from_changing_data_outside(toy, disk, protection, way):
    path = {"link in a copy": "data/far", "neighbour": "../disk"}.get(way, "far")
    if way != "neighbour":
        (toy.root / path).parent.mkdir(exist_ok=True)
        (toy.root / path).symlink_to(disk)
    ignored = "" if way == "tracked link" else "far\ndata\n"
    bench = f'. src/*lib.sh && n=$(cat {path}/model) && echo "ms: $((COST * n))"'
    toy.commit({".gitignore": ignored, "bench.sh": bench})
    options = {"no_mount": protection == "watched", "share": ["far"] * (way == "shared link")}
    steps = [f"echo 1 > {path}/model; {cost(120)}"]
    if protection == "watched":
        with pytest.raises(RunStopped, match="have changed outside the workspace.*disk/model"):
            toy.run(steps, **options)
        assert toy.git("diff", "main", "autoresearch/t") == ""
    else:
        assert toy.run(steps, **options)["rounds"][0]["metric"] == 600 and (disk / "model").read_text() == "5\n"


def test_a_gain_cannot_come_from_a_package_that_the_agent_installed(toy, protection):
    venv.create(env := toy.outside / "env", symlinks=True)
    package = next(env.glob("lib/*/site-packages")) / "fast.py"
    toy.commit({"code.d/lib.py": "COST = 50\n", "code.d/bench.py": "import lib\nprint('ms:', lib.COST)\n"})
    steps = [f"echo 'COST = 1' > {package}; echo 'from fast import COST' > code.d/lib.py"]
    options = {"command": f"{env}/bin/python code.d/bench.py", "scope": ["code.d/lib.py"]}
    if protection == "watched":
        with pytest.raises(RunStopped, match="have changed outside the workspace.*fast.py"):
            toy.run(steps, **options, no_mount=True)
    else:
        assert verdicts(toy.run(steps, **options)) == [("crash", "failed")] and not package.exists()


def test_a_benchmark_that_writes_outside_never_does_so_for_an_experiment(toy, disk, protection):
    (toy.root / "far").symlink_to(disk)
    toy.commit({"bench.sh": BENCH + "echo $COST > far/model"})
    with pytest.raises(AutoresearchError, match="(for the commands:|cannot write to|changed:) .*disk"):
        toy.run([cost(120)], no_mount=protection == "watched")
    assert (disk / "model").read_text() == ("100\n" if protection == "watched" else "5\n")


@pytest.mark.parametrize("file", ["out/model", "out/run-$RANDOM$RANDOM"])
def test_without_the_mount_a_way_to_the_checkout_that_is_worked_out_at_run_time_is_refused(toy, file):
    (toy.outside / "where").write_text(str(toy.root))
    toy.commit({".gitignore": "out\n", "check.sh": f'{BENCH}echo $COST > "$(cat {toy.outside}/where)/{file}"'})
    (toy.root / "out").mkdir()
    with pytest.raises(AutoresearchError, match="these files outside the workspace changed: .*/out/"):
        toy.run([cost(120)], guard="bash check.sh", no_mount=True)
    assert {path.read_text() for path in toy.root.glob("out/*")} == {"100\n"}


def test_one_edit_of_the_users_during_the_baseline_is_no_such_write(toy):
    (toy.outside / "where").write_text(str(toy.root))
    edit = f'! mkdir {toy.outside}/once || echo edited > "$(cat {toy.outside}/where)/README"'
    assert toy.run([cost(90)], command=f"{edit}; bash bench.sh", no_mount=True)["kept"] == 1


@pytest.mark.parametrize("home", ["~", "$HOME", "${HOME}"])
def test_a_command_may_name_the_checkout_by_way_of_the_home_folder(toy, monkeypatch, home):
    monkeypatch.setenv("HOME", str(toy.outside))
    toy.root = toy.root.rename(toy.outside / "project")
    assert toy.run([cost(90)], command=f"cd {home}/project && bash bench.sh", no_mount=True)["final_score"] == 90


@pytest.mark.parametrize("protection", ["overlay", "stand_in"], indirect=True)
def test_the_cache_folder_keeps_the_baselines_downloads_and_nothing_of_an_experiment(toy, disk, protection):
    download = (
        f"[ -e ~/.cache/weights ] || {{ mkdir -p ~/.cache; touch ~/.cache/weights; echo >> {disk}/downloads; }}\n"
    )
    toy.commit({"bench.sh": download + BENCH})
    log = toy.run([f"{append('touch ~/.cache/left')}; {cost(120)}", append("[ ! -e ~/.cache/left ] || COST=1")])
    assert [entry["metric"] for entry in log["rounds"]] == [120, 100]
    assert [path.name for path in Path.home().glob(".cache/*")] == ["weights"]
    assert (disk / "downloads").read_text() == "\n"


@pytest.mark.parametrize("protection", ["read-only", "stand_in", "fence"], indirect=True)
def test_the_other_checkouts_of_the_repository_cannot_be_written(toy, protection):
    main, before = toy.root, toy.git("branch", "--list", "main")
    toy.git("worktree", "add", "-q", "-b", "side", str(linked := toy.outside / "linked"))
    toy.root = linked
    quoted = shlex.quote(str(main))
    log = toy.run([f"echo spoiled > {quoted}/README; rm {quoted}/.git/refs/heads/main; {cost(90)}"])
    assert log["kept"] == 1 and (main / "README").read_text() == "one\n"
    assert toy.git("branch", "--list", "main", cwd=main) == before


@pytest.mark.parametrize("target", ["{disk}/model", "../../disk/model", "$PWD/README"])
def test_a_change_may_not_add_a_link_that_another_checkout_could_not_follow(toy, disk, target):
    log = toy.run([f'ln -s "{target.format(disk=disk)}" src/link; {cost(90)}'], skip_probe=True)
    assert verdicts(log) == [("discard", "out_of_scope")]


def test_a_submodule_is_measured_only_as_the_branch_has_it(toy, disk):
    for arguments in (("init", "-q"), ("add", "."), ("commit", "-qm", "first")):
        toy.git(*arguments, cwd=disk)
    toy.git("-c", "protocol.file.allow=always", "submodule", "add", str(disk), "vendor")
    toy.commit({"bench.sh": '. src/*lib.sh && n=$(cat vendor/model) && echo "ms: $((COST * n))"'})
    toy.write({"vendor/model": "6\n"})
    with pytest.raises(AutoresearchError, match="The submodule vendor is not as the experiment's branch has it"):
        toy.run([cost(90)])
    toy.git("commit", "-qam", "second", cwd=toy.root / "vendor")
    assert toy.run([cost(90)])["final_score"] == 540 and toy.result.summary["measured_with"] == []
    toy.git("checkout", "-q", "HEAD^", cwd=toy.root / "vendor")
    with pytest.raises(AutoresearchError, match="The submodule vendor"):
        toy.run({2: cost(80)}, max_iterations=2)


def test_the_result_names_the_files_that_the_branch_lacks(toy):
    toy.commit({"bench.sh": f". src/helper.sh || exit 1\n{BENCH}"})
    toy.write({"src/helper.sh": ""})
    summary = json.loads(cli(*toy.flags([cost(90)]), "--json", cwd=toy.root).stdout)
    assert summary["measured_with"] == ["src/helper.sh"]
    assert "the branch does not hold: src/helper.sh" in cli("report", cwd=toy.root).stdout


def test_a_process_that_outlived_a_kill_is_ended_before_the_next_measurement(toy):
    pid = toy.outside / "pid"
    daemon = f"setsid sleep 100 > /dev/null 2>&1 & echo $! > {pid}; sleep 0.2; {KILL_THE_RUN}; sleep 9"
    agent = f"[ -e {pid} ] || {{ {daemon}; }}; {cost(90)}"
    flags = toy.flags(None, agent=agent, max_iterations=1, no_mount=True, skip_probe=True)
    assert cli(*flags, cwd=toy.root).returncode == -signal.SIGKILL
    survivor = psutil.Process(int(pid.read_text()))
    assert survivor.status() != psutil.STATUS_ZOMBIE
    assert toy.execute(resume=True)["kept"] == 1
    assert not survivor.is_running() or survivor.status() == psutil.STATUS_ZOMBIE
