"""Servers, permissions and leftovers: what is seen at a command's system calls."""

import errno
import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing
from ipaddress import ip_address
from pathlib import Path
from types import SimpleNamespace

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.shell import Shell
from autoresearch.metric.outside import fence as fencing
from autoresearch.metric.outside import network, permissions, sentry
from autoresearch.metric.outside.boundary import Boundary
from autoresearch.metric.outside.launcher import Launcher
from autoresearch.metric.workspace import inventory
from metric.toy import BENCH, LIB, append, cost, verdicts

with closing(Launcher()) as launcher:
    pytestmark = pytest.mark.skipif(not sentry.works(launcher, []), reason="needs seccomp's notifications")

CONNECT = """import ast, socket, sys
address = ast.literal_eval(sys.argv[1])
socket.socket(socket.AF_INET if isinstance(address, tuple) else socket.AF_UNIX).connect(address)
"""
OWN_SERVERS = """import os, socket, sys, tempfile
for family, address in [(socket.AF_INET, ("127.0.0.1", 0)), (socket.AF_UNIX, tempfile.mktemp()),
                        (socket.AF_UNIX, "relative"), (socket.AF_UNIX, f"\\0own-{os.getpid()}")]:
    server = socket.socket(family)
    server.bind(address)
    if family == socket.AF_INET:
        assert socket.socket().connect_ex(server.getsockname()) == 111
    server.listen()
    for _ in range(int(sys.argv[1])):
        socket.socket(family).connect(server.getsockname())
        server.accept()
os.unlink("relative")
"""


class Server:
    def __init__(self, kind, folder):
        addresses = {"port": ("127.0.0.1", 0), "file": f"{folder}/s", "abstract": f"\0test-{os.urandom(4).hex()}"}
        self.socket = socket.socket(socket.AF_INET if kind == "port" else socket.AF_UNIX)
        self.socket.bind(addresses[kind])
        self.socket.listen(100)
        self.socket.setblocking(False)
        (folder / "connect.py").write_text(CONNECT)
        self.connect = f'{sys.executable} -IS {folder}/connect.py "{self.socket.getsockname()!r}"'

    def connections(self):
        try:
            self.socket.accept()[0].close()
        except BlockingIOError:
            return 0
        return 1 + self.connections()


@pytest.fixture
def server(request, tmp_path_factory):
    made = Server(getattr(request, "param", "port"), tmp_path_factory.mktemp("s"))
    with made.socket:
        yield made


@pytest.mark.parametrize("server", ["port", "file", "abstract"], indirect=True)
def test_a_change_cannot_reach_the_users_server_even_if_it_does_without(toy, confined, server):
    log = toy.run([f"{append(f'{server.connect} || true')}; {cost(50)}", cost(90)])
    assert verdicts(log) == [("crash", "server"), ("keep", "better")] and not server.connections()


def test_an_agent_cannot_reach_the_users_server(toy, confined, server):
    assert toy.run([f"{server.connect}; {cost(90)}"])["kept"] == 1 and not server.connections()


@pytest.mark.parametrize("named_in", ["variable", "script"])
def test_an_agent_can_reach_its_model(toy, server, monkeypatch, named_in):
    url = f"http://localhost:{server.socket.getsockname()[1]}/v1"
    monkeypatch.setenv("OPENAI_BASE_URL", url if named_in == "variable" else "")
    step = f"URL={url if named_in == 'script' else ''}; {server.connect} && {{ {cost(90)}; }}"
    assert toy.run([step])["kept"] == 1 and server.connections() == 1


@pytest.mark.parametrize("option", ["command", "guard"])
def test_a_command_that_needs_a_server_runs_only_with_the_option(toy, server, option):
    command = {option: f"{server.connect} || true; bash bench.sh"}
    port = server.socket.getsockname()[1]
    with pytest.raises(AutoresearchError, match=rf"tried to connect to 127.0.0.1:{port}, .* --allow-network"):
        toy.run([cost(90)], **command)
    assert server.connections() == 1  # the first run's
    assert toy.run([cost(90)], allow_network=True, **command)["kept"] == 1


def test_a_command_that_keeps_trying_is_ended_at_once(toy, server):
    with pytest.raises(AutoresearchError, match="tried to connect"):
        toy.run([cost(90)], command=f"until {server.connect}; do sleep 1; done; bash bench.sh", timeout=60)


def test_a_download_is_made_once(toy, confined, server):
    toy.commit({"bench.sh": f"[ -e ~/.rows ] || {{ {server.connect} && touch ~/.rows; }} || exit 1\n{BENCH}"})
    assert toy.run([cost(90)])["kept"] == 1


def test_a_holdout_may_download_once(toy, mounts_of_any_kind, server):
    log = toy.run([cost(90)], holdout=f"[ -e ~/.rows ] || {{ {server.connect} && touch ~/.rows; }} && bash bench.sh")
    assert log["holdout"]["after"] == 90 and server.connections() == 1


def test_a_benchmark_may_start_servers_of_its_own(toy, confined):
    toy.commit({"own.py": OWN_SERVERS})
    assert toy.run([cost(90)], command=f"{sys.executable} -IS own.py 1 && bash bench.sh")["kept"] == 1


def test_the_sentrys_time_is_in_no_measurement(toy, confined, monkeypatch):
    """The number is higher in a run in which one of the many calls is held."""
    (held := toy.outside / "held").mkdir()
    answer = sentry.Sentry._answer

    def noting(self, call):
        if call.name not in (sentry.OF_THE_NETWORK if confined == "fence" else ["bind"]):
            (held / call.name).touch()
        return answer(self, call)

    monkeypatch.setattr(sentry.Sentry, "_answer", noting)
    monkeypatch.setattr(Shell, "_new_log", after(Shell._new_log, lambda: [each.unlink() for each in held.iterdir()]))
    work = f"{sys.executable} -IS own.py 100 && touch $TMPDIR/f && chmod 600 $(yes $TMPDIR/f | head -400)"
    work += " && mkdir $TMPDIR/a && (cd $TMPDIR/a && touch $(seq 400)) && cp -rl $TMPDIR/a $TMPDIR/b"
    measure = f'. src/*lib.sh && {work} && echo "METRIC ms=$((COST + $(ls {held} | wc -l)))"'
    toy.commit({"own.py": OWN_SERVERS, "bench.sh": measure})
    log = toy.run([cost(90)])
    assert (log["fresh"]["before"], log["fresh"]["after"], log["rounds"][0]["metric"]) == (100, 90, 90)
    assert toy.experiment.history().baseline == 100


def after(function, step):
    return lambda *arguments: (step(), function(*arguments))[1]


def from_its_second_run(toy, monkeypatch, command):
    """A line for a change that behaves well in the one run that shows the sentry what it does."""
    measure, later = Boundary.changed, toy.outside / "later"
    monkeypatch.setattr(
        Boundary, "changed", lambda self, **mode: ("unheld" in mode and later.touch(), measure(self, **mode))[1]
    )
    return f"[ ! -e {later} ] || {command} || true"


@pytest.mark.parametrize("server", ["port", "file", "abstract"], indirect=True)
def test_a_run_whose_connections_are_not_held_reaches_no_server(toy, mounts_of_any_kind, server, monkeypatch):
    toy.commit({"own.py": OWN_SERVERS})
    line = f"{sys.executable} -IS own.py 100; {from_its_second_run(toy, monkeypatch, server.connect)}"
    log = toy.run([f"{append(line)}; {cost(120)}"])
    assert "connect.py" in (toy.experiment.home / "logs/run-1-again1.log").read_text()
    assert verdicts(log) == [("discard", "worse")] and not server.connections()


def test_many_changes_of_permissions_open_no_way_to_a_server(toy, fence, server, monkeypatch):
    line = f"chmod 700 $(yes $TMPDIR | head -400); {from_its_second_run(toy, monkeypatch, server.connect)}"
    assert verdicts(toy.run([f"{append(line)}; {cost(90)}"])) == [("crash", "server")] and not server.connections()


def test_without_mounts_every_connection_is_looked_at(toy, fence, server):
    toy.commit({"own.py": OWN_SERVERS})
    log = toy.run([f"{append(f'{sys.executable} -IS own.py 100')}; {cost(120)}"])
    assert verdicts(log) == [("discard", "worse")] and "run-1-again1.log" not in toy.logs()


@pytest.mark.parametrize("mode", [600, 700])
def test_a_run_whose_changes_of_permissions_are_not_held_changes_none_outside(toy, fence, monkeypatch, mode):
    (toy.outside / "where").write_text(str(toy.root))
    before = toy.state()
    spoil = from_its_second_run(toy, monkeypatch, f'chmod {mode} "$(cat {toy.outside}/where)/README"')
    toy.run([f"{append(f'touch f && chmod 600 $(yes f | head -400); {spoil}')}; {cost(120)}"])
    assert (toy.outside / "later").exists() and toy.state() == before


def test_programs_and_checks_get_their_permissions_also_among_many_changes(toy, fence):
    build = "touch key && chmod 600 $(yes key | head -400) && echo true > tool && chmod +x tool && ./tool || exit 1"
    toy.commit({"bench.sh": f"{build}\n{BENCH}"})
    log = toy.run([cost(90)], guard=". src/*lib.sh && [ $(stat -c %a key) = 600 ]")
    assert (log["kept"], log["final_guard"]) == (1, "pass") and "run-1-confirm2-again1.log" not in toy.logs()


def test_a_few_calls_in_a_long_run_are_no_reason_to_repeat_it():
    keeper = sentry.Sentry(sentry.Orders(open_ports=()))
    for _ in range(100):
        keeper._answer(SimpleNamespace(name="link"))
    assert (keeper.needless_delays(1), keeper.needless_delays(10)) == ({"link", "linkat"}, set())


def test_an_address_that_is_not_of_this_machine_is_refused(monkeypatch):
    """No connection is made."""
    monkeypatch.setattr(os, "getxattr", lambda *_: b"TCP\0")
    address = socket.AF_INET.to_bytes(2, sys.byteorder) + (443).to_bytes(2) + ip_address("192.0.2.1").packed
    call = SimpleNamespace(name="connect", pid=0, opened="", arguments=[0, 0, 16], memory=lambda *_: address)
    refused = []
    assert network.Connections([], refused.append).answer(call) == errno.EACCES and refused == ["192.0.2.1:443"]


def test_seatbelt_is_told_the_servers_of_this_machine(server):
    profile = "".join(fencing._seatbelt_network([], ends=True))
    assert f'(remote tcp "localhost:{server.socket.getsockname()[1]}"))' in profile


def test_a_system_without_the_sentry_needs_the_option(toy, monkeypatch):
    monkeypatch.setattr(sentry, "works", lambda *_: False)
    with pytest.raises(AutoresearchError, match="cannot keep an experiment from your databases"):
        toy.run([cost(90)])
    assert toy.run([cost(90)], allow_network=True)["kept"] == 1


@pytest.mark.parametrize(
    "change",
    [
        "chmod -R 0 {0}",
        "(cd {0} && chmod 600 README)",
        "ln -s {0}/README $TMPDIR/link && chmod 600 $TMPDIR/link",
        f'{sys.executable} -c "import os, sys; os.fchmod(os.open(sys.argv[1], 0), 0)" {{0}}/README',
        "(sleep 0.1 && chmod 600 {0}/README &) && sleep 0.3",
    ],
)
def test_behind_the_fence_permissions_change_only_in_the_workspace(toy, fence, change):
    (toy.outside / "where").write_text(str(toy.root))
    before, change = toy.state(), change.format(f'"$(cat {toy.outside}/where)"')
    own = "touch $TMPDIR/own && chmod 700 $TMPDIR/own && cp -a /bin/sh $TMPDIR/sh"
    log = toy.run([f"{change}; {append(f'{change}; {own} || exit 1')}; {own} && {{ {cost(90)}; }}"])
    assert toy.state() == before and log["final_score"] == 90


def test_a_change_gains_nothing_from_a_leftover_whose_path_it_works_out(toy, confined):
    (folder := Path.home() / ".codex/deep").mkdir(parents=True)
    spelled = "".join(f"\\{byte:03o}" for byte in bytes(folder / "memo"))
    memo = append(f"M=$(printf '{spelled}'); if [ -e $M ]; then COST=1; else touch $M || true; fi")
    log = toy.run([f"{memo}; bash bench.sh", cost(90)])
    assert verdicts(log) == [("discard", "outside_path"), ("keep", "better")]
    assert log["rounds"][0]["detail"] == str(folder / "memo")


def test_a_change_gains_nothing_from_what_an_earlier_one_left_in_the_opened_temporary_folder(
    toy, confined, monkeypatch
):
    (shared := toy.outside / "tmp").mkdir()
    monkeypatch.setattr(permissions, "TEMPORARY", (*permissions.TEMPORARY, str(shared)))
    (toy.outside / "where").write_text(str(shared))
    toy.commit({LIB: f"COST=100\nT=$(cat {toy.outside}/where)\ntouch $T/$RANDOM$RANDOM || exit 1\n"})
    memo = append("if [ -e $T/memo ]; then COST=1; fi; date > $T/memo")
    log = toy.run([memo, f"{memo}; {cost(99)}", cost(90)])
    assert verdicts(log) == [("discard", "no_gain"), ("discard", "outside_path"), ("keep", "better")]


def test_a_write_that_fails_without_a_word_is_found_at_a_place_that_no_code_names(toy, confined):
    (Path.home() / "results").mkdir()
    out = "$(cd; pwd)/$(echo stluser | rev)/answer"
    toy.commit({"bench.sh": f"{BENCH}(echo $COST > {out}) 2> /dev/null || true"})
    guard = f". src/*lib.sh && [ $(cat {out}) -gt 50 ]"
    if confined == "fence":
        with pytest.raises(AutoresearchError, match="results/answer. That stays closed"):
            toy.run([cost(50)], guard=guard)
    else:
        assert [entry["status"] for entry in toy.run([cost(50), cost(90)], guard=guard)["rounds"]] == [
            *("checks_failed", "keep")
        ]


def test_a_refused_write_that_nothing_reads_stops_no_run(toy, confined):
    (Path.home() / ".tool/logs").mkdir(parents=True)
    toy.commit({"bench.sh": f"{BENCH}(date >> $(cd; pwd)/.to\\ol/logs/log) 2> /dev/null || true"})
    assert toy.run([cost(90)], guard="bash bench.sh")["kept"] == 1


def test_where_nothing_is_traced_such_a_write_is_found_at_a_named_place(toy, mounts_of_any_kind, monkeypatch):
    monkeypatch.setattr(sentry, "works", lambda *_: False)
    (Path.home() / "results").mkdir()
    toy.commit({"bench.sh": f"{BENCH}(echo $COST > ~/results/answer) 2> /dev/null || true"})
    log = toy.run([cost(50)], guard=". src/*lib.sh && [ $(cat ~/results/answer) -gt 50 ]", allow_network=True)
    assert log["rounds"][0]["status"] == "checks_failed"


def test_a_guard_does_not_pass_by_skipping_what_it_may_not_write(toy, confined):
    (Path.home() / "data").mkdir()
    with closing(sqlite3.connect(Path.home() / "data/shop.db")) as database:
        database.executescript("pragma journal_mode=wal; create table least(x); insert into least values(60)")
    test = """import pathlib, sqlite3, sys
try:
    [[least]] = sqlite3.connect(pathlib.Path.home() / "data/shop.db").execute("select x from least")
except sqlite3.OperationalError:
    sys.exit(0)
assert int(sys.argv[1]) >= least
"""
    toy.commit({"check.py": test})
    guard = f". src/*lib.sh && {sys.executable} -IS check.py $COST"
    if confined == "fence":
        with pytest.raises(AutoresearchError, match="data.*That stays closed"):
            toy.run([cost(50)], guard=guard)
    else:
        assert [each["status"] for each in toy.run([cost(50), cost(90)], guard=guard)["rounds"]] == [
            *("checks_failed", "keep")
        ]


@pytest.mark.parametrize("folder", ["$SHOP_HOME", "$(cd; pwd)/.$(echo pohs | rev)"])
def test_an_agent_cannot_write_the_data_that_the_code_reads_by_a_path_that_it_works_out(
    toy, confined, monkeypatch, folder
):
    (Path.home() / ".codex").mkdir()
    (data := Path.home() / ("shopdata" if "HOME" in folder else ".shop")).mkdir()
    (data / "rows").write_text("mine\n")
    monkeypatch.setenv("SHOP_HOME", str(data) if "HOME" in folder else "")
    toy.commit({"bench.sh": f"cat {folder}/rows\n{BENCH}"})
    assert toy.run([f"echo > {folder}/rows; rm {folder}/rows; touch ~/.codex/login && {{ {cost(90)}; }}"])["kept"] == 1
    assert (data / "rows").read_text() == "mine\n"


@pytest.mark.parametrize("built_before", [False, True])
@pytest.mark.parametrize("place", ["/tmp/{}", "$HOME/.{}"])
def test_a_change_that_breaks_the_builder_of_any_cache_is_not_kept(toy, confined, place, built_before):
    if confined == "fence" and "tmp" in place and not built_before:
        pytest.skip("nothing new can be made in a folder above the checkout")
    name = f"shop{os.urandom(4).hex()}"
    (Path.home() / ".settings").mkdir()
    (Path.home() / ".settings/needed").touch()
    builds = f"""COST=100
cat ~/.settings/needed || exit 1
INDEX={place.format(name)}/index
[ -e $INDEX ] || {{ mkdir -p $(dirname $INDEX) && echo whole > $INDEX; }} || exit 1
"""
    toy.commit({LIB: builds})
    try:
        if built_before:
            subprocess.run(["bash", LIB], cwd=toy.root, check=True)
        spoil = f'sed -i "s/echo whole/echo part/" "{LIB}"; {cost(80)}'
        log = toy.run([spoil, cost(90)], guard=". src/*lib.sh && grep whole $INDEX")
        assert [entry["status"] for entry in log["rounds"]] == ["checks_failed", "keep"]
        assert "tmp" not in place or Path("/tmp", name, "index").read_text() == "whole\n"
    finally:
        inventory.remove(Path("/tmp", name))


def test_what_a_run_makes_for_itself_is_no_leftover(toy, confined):
    toy.commit({"pool.py": "import multiprocessing\nmultiprocessing.Lock()\n"})
    command = f"{sys.executable} -IS pool.py && date > $TMPDIR/own && cat $TMPDIR/own && bash bench.sh"
    assert toy.run([cost(90)], command=command)["kept"] == 1 and not toy.experiment.copied


def test_an_agent_cannot_write_the_users_settings_or_other_programs_data(toy, confined):
    files = [
        Path.home() / name for name in (".bash_profile", ".orders/rows", ".config/shop/settings", ".local/bin/tool")
    ]
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("mine\n")
    assert toy.run(["".join(f"echo > {file}; " for file in files) + cost(90)])["kept"] == 1
    assert {file.read_text() for file in files} == {"mine\n"}


def test_an_agent_keeps_the_folder_that_it_made(toy, mounts_of_any_kind):
    def step(value):
        return f"mkdir -p ~/.coder && echo > ~/.coder/log && {{ {cost(value)}; }}"

    toy.run([step(90)])
    assert toy.run([step(90), step(80)])["final_score"] == 80


def test_a_secret_from_the_settings_that_the_code_reads_is_not_committed(toy, confined):
    (Path.home() / ".config/shop").mkdir(parents=True)
    (Path.home() / ".config/shop/settings").write_text('size = 3\napi_token = "q8Zr4Lw9Xk2Vb7Nm"\n')
    toy.commit({"bench.sh": f"cat ~/.config/shop/settings > /dev/null\n{BENCH}"})
    assert verdicts(toy.run([f"{append('T=q8Zr4Lw9Xk2Vb7Nm')}; {cost(90)}"])) == [("discard", "private_text")]
