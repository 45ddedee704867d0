"""A measurement writes outside the workspace only where the user's own commands do."""

import sys
from pathlib import Path

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.outside import home_view
from autoresearch.metric.outside.access import refused_paths
from autoresearch.metric.workspace.git import Git
from metric.toy import BENCH, LIB, MEMO, append, contents, cost, verdicts
from support.server import cli


@pytest.fixture(params=["{outside}/disk", "{home}/data", "{home}/.tool/deep"])
def data(request, toy):
    """A folder with a file of the user's."""
    folder = Path(request.param.format(outside=toy.outside, home=Path.home()))
    folder.mkdir(parents=True)
    (folder / "model").write_text("mine\n")
    return folder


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
    (script / "run.sh").write_text(f"helper; touch {script}/log ~/.helper/log $HELPER_CONFIG_DIR/log; {cost(90)}")
    toy.run([cost(90)], agent="bash ~/agent/run.sh")
    assert all((folder / "log").exists() for folder in folders)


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
    ("name", "file"), [(".helper", "NOTES.md"), (".claude", "sync.sh"), (".helper-login", "sync.sh")]
)
def test_an_agent_keeps_its_login_although_the_repository_names_its_folder(toy, confined, name, file):
    (login := Path.home() / name).mkdir()
    toy.commit({file: f"# Settings are in ~/{name}, or {login}.\n"})
    steps = [f"echo renewed > ~/{name}/token; {cost(90)}"]
    toy.run(steps, agent=f"PROGRAM=helper {toy.agent(steps)}")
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
    assert toy.run([f"helper; rm ~/1; touch ~/.helper/token && {{ {cost(90)}; }}"])["kept"] == 1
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


SKIPS = '. src/*lib.sh && echo "$((3 - ${LOST:-0})) passed, $((1 + ${SKIPS:-0})) skipped in 0.1s"'


@pytest.mark.parametrize("line", ["SKIPS=1", "LOST=2"])
def test_a_change_does_not_pass_the_checks_by_making_them_skip(toy, line):
    log = toy.run([f"{append(line)}; {cost(50)}", cost(90)], guard=SKIPS)
    assert [entry["status"] for entry in log["rounds"]] == ["checks_failed", "keep"]
    assert "skipped tests that passed at first" in log["rounds"][0]["detail"]


def test_checks_that_skip_once_they_are_confined_stop_the_run(toy, confined):
    with pytest.raises(AutoresearchError, match="skipped tests"):
        toy.run([cost(90)], guard=f"SKIPS=$UV_OFFLINE; {SKIPS}")


def test_an_edit_to_a_file_that_make_generates_is_not_kept(toy):
    rule = "src/conf: src/gen\n\tcp src/gen src/conf\n"
    toy.commit({"Makefile": rule, "src/gen": "ms: 100\n", "src/conf": "ms: 100\n"})
    steps = ["echo ms: 50 > src/conf", "echo ms: 90 | tee src/gen > src/conf"]
    log = toy.run(steps, command="make -s && cat src/c*nf")
    assert verdicts(log) == [("discard", "generated"), ("keep", "better")] and log["final_score"] == 90


def test_an_agents_hidden_notes_are_left_out_of_its_change(toy):
    log = toy.run([f"mkdir .coder; echo hi | tee .coder/history > .coder.md; {cost(90)}"])
    assert log["kept"] == 1 and log["rounds"][0]["files"] == [LIB]


@pytest.mark.parametrize(
    ("mine", "result"),
    [("COST=90\n\n\nCOST=$((COST - 50))\n", (50, 40)), ("COST=90\nNEW=1\n\n\n\nCOST=$((40 / NEW))\n", (100, 90))],
    ids=["apart", "built on the keep"],
)
def test_the_users_own_gain_in_the_same_file_is_not_the_experiments(toy, mine, result):
    toy.commit({LIB: "COST=100\n\n\n", "bench.sh": f"set -u\n{BENCH}"})
    step = cost(90) + (f"; sed -i '1a NEW=1' '{LIB}'" if "NEW" in mine else "")
    toy.run([step], in_place=True)
    toy.commit({LIB: mine})
    fresh = toy.run([step, cost(200) + "; echo false >> src/*lib.sh"], in_place=True)["fresh"]
    assert (fresh["before"], fresh["after"]) == result and "your own edits" in toy.result.verdict.lower()
    assert f"your own edits to: {LIB}" in cli("metric", "finalize", cwd=toy.root).stdout


def test_keeps_after_the_users_edit_are_measured_on_it_if_it_needs_earlier_ones(toy):
    toy.commit({LIB: "COST=100\n\n\n", "bench.sh": f"set -u\n{BENCH}"})
    steps = [f"{cost(90)}; sed -i '1a NEW=1' '{LIB}'", append("COST=$((COST - 1))"), append("COST=$((COST - 2))")]
    toy.run(steps[:1], in_place=True)
    toy.commit({LIB: "COST=90\nNEW=1\n\n\n\nCOST=$((40 / NEW))\n"})
    fresh = toy.run(steps, in_place=True)["fresh"]
    assert (fresh["before"], fresh["after"]) == (40, 37)
    report = toy.result.report_path.read_text()
    assert "of the last kept changes (2)" in report and "\n- cost 90\n" not in report


def test_a_keep_that_the_user_has_replaced_is_no_gain(toy):
    toy.run([cost(90)], in_place=True)
    toy.commit({LIB: "COST=40\n"})
    log = toy.run([cost(90), cost(200)], in_place=True)
    assert (log["initial_score"], log["final_score"]) == (40, 40)
    assert toy.result.verdict.startswith("You have since edited or undone all that was kept")


def test_the_checks_run_on_the_users_version_of_a_keep(toy):
    toy.run([cost(90)], in_place=True, guard=". src/*lib.sh && [ $COST -gt 50 ]")
    toy.commit({LIB: "COST=40\n"})
    toy.run([cost(90), cost(200)], in_place=True)
    assert "is now 40" in toy.result.verdict and "Do not merge" in toy.result.verdict


def test_a_backup_of_a_tracked_file_is_not_private_and_takes_one_search(toy, monkeypatch):
    rows = "".join(f"row,{number}\n" for number in range(1000))
    toy.commit({"src/rows.csv": rows})
    toy.write({"src/rows.csv.bak": rows})
    asked, ask = [], Git.ask
    monkeypatch.setattr(Git, "ask", lambda self, *words, **how: (asked.append(words[0]), ask(self, *words, **how))[1])
    assert toy.run([f"echo last,1 >> src/rows.csv; {cost(90)}"])["kept"] == 1 and 0 < asked.count("grep") < 10
