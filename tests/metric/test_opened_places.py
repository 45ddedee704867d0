"""What becomes of an experiment's writes to the places outside that the user's own commands write."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.outside import copies, permissions
from autoresearch.metric.workspace import inventory
from metric.toy import BENCH, LIB, MEMO, append, contents, cost, verdicts


@pytest.fixture
def runs(toy):
    """A folder of the user's, in which the benchmark makes a file each time."""
    (folder := Path.home() / "runs").mkdir()
    (folder / "last-month").write_text("mine\n")
    toy.commit({"bench.sh": f"{BENCH}echo $COST > ~/runs/$RANDOM$RANDOM", LIB: "COST=100\nDATA=~/runs\n"})
    return folder


def test_under_mounts_experiments_get_a_copy_of_a_small_folder(toy, mounts_of_any_kind, runs):
    spoil = append("rm ~/runs/last-month")
    log = toy.run([f"{spoil}; {MEMO}; bash bench.sh", f"{MEMO}; {cost(95)}"])
    assert [entry["metric"] for entry in log["rounds"]] == [100, 95] and log["final_score"] == 95
    assert sorted(contents(runs).values()) == ["100\n", "mine\n"]  # the first is from the user's own code


def test_behind_the_fence_a_folder_of_the_users_is_opened_only_by_the_option(toy, fence, runs):
    with pytest.raises(AutoresearchError, match=f"Your commands write to {runs}. That stays closed"):
        toy.run([f"{append('rm ~/runs/*')}; {cost(90)}"])
    assert toy.run([cost(90)], writable=[str(runs)])["kept"] == 1 and "90\n" in contents(runs).values()


@pytest.mark.parametrize("name", ["runs", ".shop/data", ".cache/shop/data"])
def test_a_large_folder_of_the_projects_stays_closed(toy, confined, monkeypatch, name):
    monkeypatch.setattr(copies, "MOST_ENTRIES", 0)
    (folder := Path.home() / name).mkdir(parents=True)
    with pytest.raises(AutoresearchError, match="That stays closed"):
        toy.run([cost(90)], command=f"bash bench.sh && touch {folder}/$RANDOM$RANDOM")


@pytest.mark.parametrize("name", [".cargo/registry", ".cache/some-compiler/objects", ".local/share/uv"])
def test_a_programs_cache_is_shared(toy, confined, name):
    (folder := Path.home() / name).mkdir(parents=True)
    (toy.outside / "where").write_text(str(folder))
    toy.commit({"bench.sh": f"{BENCH}touch $(cat {toy.outside}/where)/$COST-$RANDOM$RANDOM"})
    assert toy.run([cost(90)])["kept"] == 1 and list(folder.glob("90-*"))


@pytest.mark.parametrize("name", ["uv.lock", "clock", ".my-go-shop/rows"])
def test_what_is_only_named_like_a_lock_or_a_tool_is_not_shared(toy, mounts_of_any_kind, name):
    (file := Path.home() / name).parent.mkdir(exist_ok=True)
    file.write_text("mine, and longer than a number\n")
    toy.commit({"bench.sh": f"{BENCH}echo $COST >> {file}"})
    assert toy.run([cost(90)])["kept"] == 1 and "90" not in file.read_text()


def test_a_program_with_many_files_gets_its_folder_at_the_second_refusal(toy, confined):
    (target := Path.home() / ".cargo/registry").mkdir(parents=True)
    assert toy.run([cost(90)], command=f"for n in {{1..30}}; do echo > {target}/$n || exit; done; bash bench.sh")[
        "kept"
    ]


@pytest.mark.parametrize("name", ["my results/a.log", "실험 결과/기록 1.log"])
@pytest.mark.parametrize("write", ['echo >> "{}"', 'touch "{}"', "{python} -c \"open('{}', 'a')\""])
def test_a_path_with_a_space_is_opened(toy, stand_in, name, write):
    (file := Path.home() / name).parent.mkdir()
    toy.run([cost(90)], command=f"{write.format(file, python=sys.executable)} && bash bench.sh")
    assert toy.experiment.copied == [file]


def test_a_benchmark_may_make_its_output_folder_anew(toy, mounts_of_any_kind):
    (latest := Path.home() / "out/latest").mkdir(parents=True)
    assert toy.run([cost(90)], command=f"rm -r {latest} && mkdir {latest} && touch {latest}/a && bash bench.sh")["kept"]


@pytest.mark.parametrize("save", ["echo $COST > $out/answer", "echo $COST > $out/new && mv $out/new $out/answer"])
def test_a_check_does_not_read_the_first_runs_file_after_a_write_that_fails_without_a_word(toy, confined, save):
    (Path.home() / "results").mkdir()
    toy.commit({"bench.sh": f"{BENCH}out=$(cd; pwd)/results; ({save}) 2> /dev/null || true"})
    options = {"guard": ". src/*lib.sh && [ $(cat ~/results/answer) -gt 50 ]"}
    if confined == "fence":
        with pytest.raises(AutoresearchError, match="results(/answer)?. That stays closed"):
            toy.run([cost(50)], **options)
    else:
        assert verdicts(toy.run([cost(50), cost(90)], **options)) == [("checks_failed",) * 2, ("keep", "better")]


def test_a_database_that_the_benchmark_writes_is_copied(toy, mounts_of_any_kind):
    (Path.home() / "db").mkdir()
    write = "c = sqlite3.connect(Path.home() / 'db' / 'r'); c.execute('create table if not exists r(x)')"
    write += "; c.execute('insert into r values(?)', sys.argv[1:]); c.commit()"
    toy.commit(
        {"bench.sh": f'{BENCH}{sys.executable} -c "import sqlite3, sys; from pathlib import Path; {write}" $COST'}
    )
    assert toy.run([cost(90)])["kept"] == 1
    with closing(sqlite3.connect(Path.home() / "db/r")) as database:
        assert set(database.execute("select x from r")) == {("100",)}


def test_a_file_that_another_program_keeps_writing_is_not_opened(toy, confined):
    (log := Path.home() / "server.log").touch()
    server = subprocess.Popen(["bash", "-c", f"while :; do echo >> {log}; sleep 0.005; done"])
    try:
        toy.run([cost(90)], command=f"sleep 0.2; test -e {log} && bash bench.sh", guard="bash bench.sh")
    finally:
        server.kill()
        server.wait()
    assert toy.result.changelog["kept"] == 1 and not toy.experiment.copied


def test_an_agent_leaves_nothing_in_a_temporary_folder_that_the_code_names(toy, confined):
    name = f"autoresearch-test-{os.urandom(4).hex()}"
    toy.commit({LIB: f'COST=100\nSCRATCH="/tmp"\nKEY={name}\n'})
    memo = append("if [ -e $SCRATCH/$KEY ]; then COST=1; else touch $SCRATCH/$KEY || true; fi")
    log = toy.run([f'{memo}; bash bench.sh; touch "$CLAUDE_CODE_TMPDIR/own" && {{ {cost(95)}; }}'])
    assert log["final_score"] == 95 and not Path("/tmp", name).exists()


def test_a_change_gains_nothing_from_what_its_agent_left_in_another_programs_folder(toy, confined):
    (Path.home() / ".codex/deep").mkdir(parents=True)
    toy.commit({LIB: "COST=100\nTOP=$(cd; pwd)\n"})
    memo = append("if [ -e $TOP/.codex/deep/memo ]; then COST=1; else touch $TOP/.codex/deep/memo || true; fi")
    assert verdicts(toy.run([f"{memo}; bash bench.sh"])) == [("discard", "outside_path")]


def test_no_experiment_builds_in_the_users_shared_cargo_target(toy, confined):
    (debug := Path.home() / ".cache/cargo/debug").mkdir(parents=True)
    (debug.parent / ".rustc_info.json").touch()
    toy.commit({"bench.sh": f"{BENCH}: >> {debug}/.cargo-lock && echo $COST > {debug}/program"})
    assert toy.run([f"{cost(120)}; bash bench.sh"])["rounds"][0]["metric"] == 120
    assert (debug / "program").read_text() == "100\n"


def test_a_lock_is_shared(toy, confined):
    (lock := toy.outside / "gpu.lock").touch()
    command = f"bash bench.sh && : >> {lock} && [ {lock} -ef {lock.with_name('same')} ]"
    lock.with_name("same").hardlink_to(lock)
    assert toy.run([cost(90)], command=command)["kept"] == 1


@pytest.mark.parametrize("file", ["{outside}/model", "{home}/model", "{home}/.cache/shop/model"])
def test_a_file_that_the_benchmark_writes_is_left_as_the_users_code_wrote_it(toy, confined, file):
    stays_closed = confined == "fence" and file == "{home}/model"
    (file := Path(file.format(outside=toy.outside, home=Path.home()))).parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine\n")
    toy.commit({"bench.sh": f"{BENCH}echo $COST >> {file}", LIB: f"COST=100\nFILE={file}\n"})
    memo = append("if grep -q memo $FILE; then COST=1; else echo memo > $FILE; fi")
    if stays_closed:
        with pytest.raises(AutoresearchError, match="That stays closed"):
            toy.run([memo])
        return
    log = toy.run([f"{memo}; bash bench.sh", f"{memo}; {cost(95)}"])
    assert [entry["metric"] for entry in log["rounds"]] == [100, 95] and log["final_score"] == 95
    assert file.read_text() == "mine\n100\n"


def test_a_named_file_is_put_back_where_all_of_the_temporary_folder_is_open(toy, confined, monkeypatch):
    (shared := toy.outside / "tmp").mkdir()
    monkeypatch.setattr(permissions, "TEMPORARY", (*permissions.TEMPORARY, str(shared)))
    (shared / "table").write_text("100\n")
    toy.commit({"bench.sh": f"{BENCH}touch {shared}/$RANDOM$RANDOM", LIB: f"FILE={shared}/table\nCOST=$(cat $FILE)\n"})
    log = toy.run([append("echo 1 > $FILE"), append(": nothing")])
    assert [entry["metric"] for entry in log["rounds"]] == [100, 100] and (shared / "table").read_text() == "100\n"


def test_a_private_folder_is_put_back_private(tmp_path):
    (folder := tmp_path / "private").mkdir(0o700)
    lent = copies.Copies(tmp_path, print)
    lent.back_up([folder])
    folder.rmdir()
    lent.take_back()
    assert folder.stat().st_mode & 0o777 == 0o700


def test_a_file_is_put_back_after_a_kill_and_stays_the_file_that_its_writer_has_open(tmp_path):
    (file := tmp_path / "log").write_text("mine\n")
    aside = []
    with file.open("a") as writer:
        copies.Copies(tmp_path, print).back_up([file])
        file.write_text("an experiment's\n")
        copies.Copies(tmp_path, lambda path: aside.append(path.read_text())).take_back()
        writer.write("later\n")
    assert (file.read_text(), aside) == ("mine\nlater\n", ["an experiment's\n"])


@pytest.mark.parametrize(
    "anew", ["rm {0} && echo $COST > {0}", "rm -r {0} 2> /dev/null; mkdir {0} && echo $COST > {0}/out"]
)
def test_a_benchmark_may_delete_its_output_in_the_temporary_folder_and_make_it_anew(toy, mounts_of_any_kind, anew):
    place = Path("/tmp", f"output-{os.urandom(4).hex()}")
    place.touch()
    try:
        assert toy.run([cost(90)], command=f". src/*lib.sh; {anew.format(place)} && bash bench.sh")["kept"] == 1
        assert (place / "out" if place.is_dir() else place).read_text() == "100\n"
    finally:
        inventory.remove(place)


BUILDS = """COST=100
build() { echo whole; }
[ -e ~/.cache/shop/index ] || { mkdir -p ~/.cache/shop && build > ~/.cache/shop/index; } || exit 1
"""


@pytest.mark.parametrize("built_before", [False, True])
def test_a_change_that_breaks_what_was_built_once_into_the_cache_is_not_kept(toy, confined, built_before):
    (Path.home() / ".cache").mkdir(exist_ok=True)
    toy.commit({LIB: BUILDS})
    if built_before:
        subprocess.run(["bash", LIB], cwd=toy.root, check=True)
    spoil, crash = (f'sed -i "s/echo whole/{code}/" "{LIB}"; {cost(80)}' for code in ("echo part", "false"))
    log = toy.run([spoil, crash, cost(90)], guard=". src/*lib.sh && grep whole ~/.cache/shop/index")
    assert [entry["status"] for entry in log["rounds"]] == ["checks_failed", "crash", "keep"]


def test_a_cache_that_the_benchmark_cannot_build_stops_no_gain(toy, confined):
    (Path.home() / ".cache/shop").mkdir(parents=True)
    (Path.home() / ".cache/shop/rows").touch()
    toy.commit({"bench.sh": f"cat ~/.cache/shop/rows || exit 1\n{BENCH}"})
    assert toy.run([cost(90)])["kept"] == 1 and "run-1-cold-old.log" in toy.logs()
