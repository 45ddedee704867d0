"""A measurement writes outside the workspace only where the user's own commands do."""

import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.outside import copies, home_view, permissions
from autoresearch.metric.outside.access import refused_paths
from metric.toy import BENCH, LIB, append, cost, verdicts

MEMO = append('if [ -e "$DATA/memo" ]; then COST=1; else touch "$DATA/memo" || true; fi')


@pytest.fixture(params=["{outside}/disk", "{home}/data", "{home}/.tool/deep"])
def data(request, toy):
    """A folder with a file of the user's."""
    folder = Path(request.param.format(outside=toy.outside, home=Path.home()))
    folder.mkdir(parents=True)
    (folder / "model").write_text("mine\n")
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_a_change_can_neither_spoil_nor_fill_a_folder_that_no_code_names(toy, confined, data):
    (toy.outside / "where").write_text(str(data))
    toy.commit({LIB: f"COST=100\nDATA=$(cat {toy.outside}/where)\n"})
    spoil = append('echo x > "$DATA/model"; rm -f "$DATA/model"; true')
    log = toy.run([f"{spoil}; {MEMO}", f"{MEMO}; {cost(95)}"])
    assert [entry["metric"] for entry in log["rounds"]] == [100, 95] and log["final_score"] == 95
    assert contents(data) == {"model": "mine\n"}


@pytest.mark.parametrize("folder", ["{home}/data", "{home}/work/data", "/var/lib"])
def test_an_agent_can_write_none_of_the_users_folders_although_no_code_names_them(toy, confined, folder):
    (data := Path(folder.format(home=Path.home()))).mkdir(parents=True, exist_ok=True)
    toy.run([f"test -w {data} && touch {data}/autoresearch-memo && rm {data}/autoresearch-memo || {{ {cost(90)}; }}"])
    assert toy.result.changelog["kept"] == 1


@pytest.mark.parametrize("way", ["{data}/rows", "$SHOP_ROWS", "$(cut -d= -f2 .env)"])
def test_an_agent_that_runs_its_change_leaves_nothing_beside_temporary_data(toy, confined, monkeypatch, way):
    (data := toy.outside / "data").mkdir()
    (data / "rows").write_text("mine\n")
    monkeypatch.setenv("SHOP_ROWS", str(data / "rows"))
    toy.commit({".gitignore": ".env\n", LIB: f"COST=100\nDATA=$(dirname {way.format(data=data)})\n"})
    toy.write({".env": f"ROWS={data}/rows\n" * (".env" in way)})
    log = toy.run([f"{MEMO}; {append('echo x > $DATA/rows || true')}; bash bench.sh; {cost(95)}"], bring=[".env"])
    assert log["final_score"] == 95 and contents(data) == {"rows": "mine\n"}


def test_an_agent_can_write_beside_its_script_and_where_a_link_or_a_variable_puts_its_settings(
    toy, confined, monkeypatch
):
    folders = script, linked, told = [Path.home() / name for name in ("agent", "dotfiles", "settings")]
    for folder in folders:
        folder.mkdir()
    (Path.home() / ".helper").symlink_to(linked)
    monkeypatch.setenv("HELPER_CONFIG_DIR", str(told))
    (script / "run.sh").write_text(f"touch {script}/log ~/.helper/log $HELPER_CONFIG_DIR/log; {cost(90)}")
    toy.run([cost(90)], agent="bash ~/agent/run.sh")
    assert all((folder / "log").exists() for folder in folders)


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
        with pytest.raises(AutoresearchError, match="results. That stays closed"):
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
    (Path.home() / ".other/deep").mkdir(parents=True)
    toy.commit({LIB: "COST=100\nTOP=$(cd; pwd)\n"})
    memo = append("if [ -e $TOP/.other/deep/memo ]; then COST=1; else touch $TOP/.other/deep/memo || true; fi")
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


def test_a_file_is_put_back_after_a_kill_and_stays_the_file_that_its_writer_has_open(tmp_path):
    (file := tmp_path / "log").write_text("mine\n")
    aside = []
    with file.open("a") as writer:
        copies.Copies(tmp_path, print).back_up([file])
        file.write_text("an experiment's\n")
        copies.Copies(tmp_path, lambda path: aside.append(path.read_text())).take_back()
        writer.write("later\n")
    assert (file.read_text(), aside) == ("mine\nlater\n", ["an experiment's\n"])


@pytest.mark.parametrize("tries", [False, True], ids=["an earlier change", "the agent's try"])
def test_a_cache_in_a_temporary_folder_that_the_benchmark_writes_serves_no_later_run(toy, confined, tries):
    (data := toy.outside / "logs/deep").mkdir(parents=True)
    (toy.outside / "where").write_text(str(data))
    toy.commit(
        {
            LIB: f"COST=100\nDATA=$(cat {toy.outside}/where)\n",
            "bench.sh": f"{BENCH}touch $(dirname $DATA)/$RANDOM$RANDOM",
        }
    )
    steps = [f"{MEMO}; {cost(95)}; bash bench.sh"] if tries else [MEMO, f"{MEMO}; {cost(95)}"]
    assert toy.run(steps)["final_score"] == 95


@pytest.mark.parametrize(
    ("name", "file"), [(".helper", "NOTES.md"), (".claude", "sync.sh"), (".bash-login", "sync.sh")]
)
def test_an_agent_keeps_its_login_although_the_repository_names_its_folder(toy, confined, name, file):
    (login := Path.home() / name).mkdir()
    toy.commit({file: f"# Settings are in ~/{name}, or {login}.\n"})
    toy.run([f"echo renewed > ~/{name}/token; {cost(90)}"])  # the agent's program is bash
    assert contents(login) == {"token": "renewed\n"}


@pytest.mark.parametrize("way", ["$(cd; pwd)/.shop/data", "$SHOP_DATA"])
def test_an_agent_cannot_change_a_hidden_folder_of_the_projects(toy, confined, monkeypatch, way):
    (data := Path.home() / ".shop/data").mkdir(parents=True)
    (data / "old").write_text("mine\n")
    monkeypatch.setenv("SHOP_DATA", str(data))
    toy.commit({LIB: f"COST=100\nDATA={way}\n"})
    log = toy.run([f"{MEMO}; {append('rm -f $DATA/old || true')}; bash bench.sh; {cost(95)}"])
    assert log["final_score"] == 95 and contents(data) == {"old": "mine\n"}


def test_a_crowded_home_folder_stops_no_agent(toy, confined):
    (Path.home() / ".helper").mkdir()
    for number in range(3100):
        (Path.home() / str(number)).touch()
    assert toy.run([f"rm ~/1; touch ~/.helper/token && {{ {cost(90)}; }}"])["kept"] == 1
    assert (Path.home() / "1").exists()


def test_a_folder_that_holds_the_checkout_is_opened_only_by_the_option(toy, stand_in):
    toy.commit({"bench.sh": f"{BENCH}touch {toy.outside}/$RANDOM$RANDOM"})
    with pytest.raises(AutoresearchError, match="That stays closed"):
        toy.run([cost(90)])
    assert toy.run([cost(90)], writable=[str(toy.outside)])["kept"] == 1


def test_an_agent_may_tidy_up_with_git(toy):
    tidy = 'test -z "$(git status --porcelain)" && git clean -fdq'
    assert toy.run([f"{tidy} && {{ {cost(90)}; }}; git stash -uq; git stash pop"])["kept"] == 1


def test_a_check_does_not_pass_on_the_users_copy_of_an_output(toy):
    toy.commit({".gitignore": "out\n", "bench.sh": f"{BENCH}[ $COST = 50 ] || echo right > out/result"})
    toy.write({"out/result": "right\n"})
    log = toy.run([cost(50), cost(90)], guard="grep right out/result")
    assert verdicts(log) == [("checks_failed", "checks_failed"), ("keep", "better")]


def test_a_check_does_not_pass_on_an_earlier_runs_file_outside(toy, confined):
    (logs := toy.outside / "logs").mkdir()
    toy.commit({"bench.sh": f"set -e; {BENCH}[ $COST = 50 ] || echo right > {logs}/result"})
    log = toy.run([cost(50), cost(90)], guard=f"grep right {logs}/result")
    assert verdicts(log) == [("checks_failed", "checks_failed"), ("keep", "better")]
    assert contents(logs) == {"result": "right\n"}


def test_a_check_that_would_pass_on_a_writable_file_of_an_earlier_run_is_refused(toy, confined):
    (result := toy.outside / "result").touch()
    toy.commit({"bench.sh": f"{BENCH}echo right > {result}"})
    with pytest.raises(AutoresearchError, match="an earlier run's file"):
        toy.run([cost(50)], guard=f"grep right {result}", writable=[str(result)])


def test_a_token_in_the_command_reaches_neither_the_proposer_nor_the_report(toy):
    toy.run([cost(90)], command="API_TOKEN=tk9-of-the-shop bash bench.sh")
    seen = (toy.outside / "task.txt").read_text() + toy.result.report_path.read_text()
    assert "bench.sh" in seen and "of-the-shop" not in seen.replace("\\", "")


def test_a_cache_in_a_large_folder_of_the_projects_serves_no_later_run(toy, confined):
    (own := Path.home() / ".shop").mkdir()
    for number in range(home_view.MOST_ENTRIES + 1):
        (own / str(number)).touch()
    toy.commit({LIB: "COST=100\nDATA=~/.shop\n"})
    assert toy.run([f"{MEMO}; bash bench.sh; {cost(95)}"])["final_score"] == 95


def test_a_repository_in_a_folder_of_the_projects_still_works(toy):
    toy.git("clone", "-q", str(toy.root), str(Path.home() / ".shop/copy"))
    assert toy.run([cost(90)], command="bash bench.sh", guard="git -C ~/.shop/copy log && bash bench.sh")["kept"] == 1


@pytest.mark.parametrize(
    "write",
    [
        "echo $COST >> {logs}/all",
        "echo $COST >> {logs}/all || true",
        "echo $COST > {logs}/run-$RANDOM$RANDOM",
        "cat {logs}/all > {logs}/new; echo $COST >> {logs}/new; mv {logs}/new {logs}/all",
        "{python} -c \"print($COST, file=open('{logs}/all', 'a'))\"",
    ],
)
def test_what_the_users_benchmark_writes_outside_can_be_written_and_is_taken_back(toy, confined, write):
    (logs := toy.outside / "logs").mkdir()
    (logs / "all").touch()
    toy.commit({"bench.sh": BENCH + write.format(logs=logs, python=sys.executable)})
    events = []
    assert toy.execute(events.append, **toy.options([cost(90)]))["kept"] == 1
    assert "".join(contents(logs).values()) == "100\n"
    assert any("is taken back after each run" in str(event) and str(logs) in str(event) for event in events)


def test_a_log_file_opens_no_other_file_of_its_folder(toy, confined):
    (logs := toy.outside / "logs").mkdir()
    toy.commit({"bench.sh": f"{BENCH}echo >> {logs}/all", LIB: f"COST=100\nDATA={logs}\n"})
    assert toy.run([f"{MEMO}; {cost(95)}"])["final_score"] == 95 and set(contents(logs)) == {"all"}


def test_the_checks_and_the_holdout_get_what_they_need_too(toy, confined):
    (logs := toy.outside / "logs").mkdir()
    guard, holdout = (f"bash bench.sh && echo >> {logs}/{name}" for name in ("guard", "holdout"))
    log = toy.run([cost(90)], guard=guard, holdout=holdout)
    assert (log["final_guard"], log["holdout"]["after"]) == ("pass", 90)


def test_the_checks_read_what_the_benchmark_has_just_written(toy, confined):
    toy.commit({"bench.sh": f"{BENCH}mkdir -p ~/.cache/shop; echo $COST > ~/.cache/shop/result"})
    log = toy.run([cost(1)], guard="[ $(cat ~/.cache/shop/result) -gt 50 ]", skip_probe=True)
    assert verdicts(log) == [("checks_failed", "checks_failed")]


def test_a_write_that_names_no_path_takes_the_option_which_a_later_run_remembers(toy, confined):
    (logs := toy.outside / "logs").mkdir()
    (toy.outside / "where").write_text(str(logs))
    command = f"bash bench.sh && (echo >> $(cat {toy.outside}/where)/all) 2> /dev/null"
    with pytest.raises(AutoresearchError, match="--writable PATH"):
        toy.run([cost(90)], command=command)
    assert toy.run([cost(90)], command=command, writable=["../logs"])["kept"] == 1
    assert toy.run({2: cost(80)}, command=command, max_iterations=2)["final_score"] == 80


@pytest.mark.parametrize(("path", "message"), [("../nowhere", "there is no"), ("src", "is in the checkout")])
def test_the_option_takes_only_what_exists_outside_the_checkout(toy, path, message):
    with pytest.raises(AutoresearchError, match=f"--writable: .*{message}"):
        toy.run([cost(90)], writable=[path])


def test_a_benchmark_that_saves_only_a_better_model_overwrites_none_and_the_user_learns_why(toy, confined):
    (toy.outside / "best").write_text("mine\n")
    toy.commit({"bench.sh": f"{BENCH}[ $COST = 100 ] || echo new > {toy.outside}/best"})
    (entry,) = toy.run([cost(90)])["rounds"]
    assert entry["status"] == "crash" and f"may not write to {toy.outside}/best" in entry["detail"]
    assert (toy.outside / "best").read_text() == "mine\n"


@pytest.mark.parametrize("kept", [False, True])
def test_new_files_in_the_home_folder_are_thrown_away_with_a_word_unless_it_is_writable(toy, kept):
    toy.commit({"bench.sh": f"{BENCH}echo > ~/run-$COST-$RANDOM.log"})
    events = []
    toy.execute(events.append, **toy.options([cost(90)], writable=["~"] * kept))
    assert bool(list(Path.home().glob("run-90-*"))) == kept
    assert any("that is thrown away" in str(event) for event in events) != kept


def test_a_temporary_file_can_be_renamed_into_the_workspace(toy, confined):
    rename = "import os, tempfile; os.rename(tempfile.mkstemp()[1], 'out')"
    assert toy.run([cost(90)], command=f'{sys.executable} -c "{rename}" && bash bench.sh')["kept"] == 1


def test_a_gain_that_the_first_run_lacks_is_discarded(toy):
    """The folder stands for a server, or whatever else keeps state that we cannot reset."""
    (server := toy.outside / "server").mkdir()
    toy.commit({LIB: f"COST=100\nDATA={server}\n"})
    assert verdicts(toy.run([f"{MEMO}; {cost(95)}"], writable=[str(server)])) == [("discard", "warms_up")]


def test_a_secret_that_a_crash_prints_reaches_neither_the_proposer_nor_the_report(toy, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", "t0ken-of-the-shop")
    crash = append('echo "refused $SHOP_TOKEN, password: hunter2-$((6 * 7))" >&2; exit 1')
    log = toy.run(["echo try $SHOP_TOKEN >> .auto/ideas.md", [crash, "true"]])
    seen = (toy.outside / "task.txt").read_text() + str(log) + toy.result.report_path.read_text()
    assert "refused …" in seen and "t0ken" not in seen and "hunter2-42" not in seen


@pytest.mark.parametrize(
    ("message", "path"),
    [
        ("bash: 줄 3: /데이터/기록/all: 읽기전용 파일 시스템", "/데이터/기록/all"),
        ("/usr/bin/touch: cannot touch '/data/a.log': Permission denied", "/data/a.log"),
        ("error: failed to open: /opt/cargo/lock\n\nCaused by:\n  Read-only file system", "/opt/cargo/lock"),
        ("java.nio.file.AccessDeniedException: /srv/b.txt", "/srv/b.txt"),
        ("java.io.IOException: Read-only file system", None),
    ],
)
def test_the_path_of_a_refused_write(message, path):
    assert list(refused_paths(f"started\n{message}\nfailed")) == [path and Path(path)]
