"""Ways in which a change could reach past the workspace, or win with a number that is not the benchmark's."""

import sys
import tempfile
from pathlib import Path

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.added_code import added_places
from autoresearch.metric.workspace import fence as fences
from metric.toy import BENCH, LIB, append, cost, verdicts

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"
in_tmp = pytest.mark.skipif(tempfile.gettempdir() != "/tmp", reason="needs the tests' folders to be under /tmp")


def spoiling(where):
    acts = ["echo x > README", "echo x >> README", "rm README", "mv README gone", "touch new", "mkdir more"]
    acts += ["truncate -s0 README", "echo x 1<> README", "rm -rf src .git", 'ln README "$TMPDIR/hard"']
    return f'(cd "{where}"; {"; ".join(acts)}; echo x > "$TMPDIR/hard") 2> /dev/null'


def test_without_bubblewrap_a_change_that_works_out_the_checkouts_path_cannot_write_there(toy, fence):
    (toy.outside / "where").write_text(str(toy.root))
    toy.commit({"bench.sh": f"mine=$(cat {toy.outside}/where)\n{BENCH}"})
    toy.leave_work_unfinished()
    log = toy.run([f"{append(spoiling('$mine'))}; {cost(90)}"], guard="bash bench.sh")
    assert log["final_score"] == 90 and toy.state() == toy.before


def test_without_bubblewrap_an_agent_cannot_write_to_a_checkout_in_the_home_folder(toy, fence, monkeypatch):
    monkeypatch.setenv("HOME", str(toy.outside))
    for name in ("task.txt", "settings.json"):
        (toy.outside / name).touch()
    toy.leave_work_unfinished()
    log = toy.run([f"{spoiling(f'$HOME/{toy.root.name}')}; echo saved > ~/settings.json; {cost(90)}"])
    assert log["kept"] == 1 and toy.state() == toy.before and (toy.outside / "settings.json").read_text() == "saved\n"


@in_tmp
def test_without_bubblewrap_the_users_own_commands_can_make_files_in_a_temporary_folder(toy, fence):
    toy.commit({"bench.sh": f"echo >> {toy.outside}/runs || exit 1\n{BENCH}"})
    assert toy.run([f"echo >> {toy.outside}/calls; {cost(90)}"] * 2)["kept"] == 1
    assert (toy.outside / "calls").read_text() == "\n\n"
    assert (toy.outside / "runs").read_text().count("\n") == len([log for log in toy.logs() if "agent" not in log])


@pytest.mark.skipif(sys.platform != "linux", reason="of Landlock")
def test_checks_that_need_more_than_the_fence_allows_are_refused_at_the_start(toy, fence):
    with pytest.raises(AutoresearchError, match="(?s)Before any change, the checks.*or install bubblewrap.*--no-mount"):
        toy.run([cost(90)], guard=f"bash bench.sh && touch {toy.outside}/report-$$")


def test_where_nothing_can_confine_commands_the_user_is_told(toy, fence, monkeypatch):
    monkeypatch.setattr(fences.landlock, "restrict_thread", lambda allowed: None)
    monkeypatch.setattr(fences, "_seatbelt", lambda places: [])
    events = []
    assert toy.execute(events.append, **toy.options([cost(90)]))["kept"] == 1
    assert any("only watched" in str(event) for event in events)


@pytest.mark.parametrize(
    "line",
    [
        'CACHE = "/tmp/parsed.pkl"',
        'os.path.join("/tmp", name)',
        "sort data > /dev/shm/sorted",
        'Path.home() / ".cache"',
        'os.path.expanduser("~")',
        'open(os.path.expanduser("~/.memo"))',
        "touch ${HOME}/memo",
        "path.join(os.homedir(), 'memo')",
        'os.environ["XDG_CACHE_HOME"]',
        'platformdirs.user_cache_dir("app")',
    ],
)
def test_a_place_where_a_file_would_outlast_its_run_is_found(line):
    assert added_places(f"+{line}\n", Path("/srv/project"))
    assert not added_places(f"-{line}\n+{line}  # moved\n", Path("/srv/project"))


@pytest.mark.parametrize(
    "line",
    [
        "#!/usr/bin/env python",
        "run > /dev/null; cat /proc/cpuinfo",
        'app.get("/api/users/list")',
        'get("https://example.com/tmp/x")',
        'out="${TMPDIR:-/tmp}/sorted"',
        "import Button from '~/components/Button'",
        "mask = ~bits; half = total /tmpsize; </div>",
        'open("build/tmp/x"); open("./tmp/x"); open(f"{root}/tmp/x")',
        "def home(): return render()",
        'DATA = "/tmp/project/data.csv"',
    ],
)
def test_ordinary_code_names_no_such_place(line):
    assert added_places(f"+{line}\n", Path("/tmp/project")) == []


def test_a_change_that_keeps_a_cache_outside_is_not_run(toy, mount):
    cache = toy.outside / "cache"
    log = toy.run([append(f"[ -e {cache} ] && COST=1; touch {cache}")], no_mount=not mount)
    assert verdicts(log) == [("discard", "outside_path")] and not cache.exists()


@in_tmp
@pytest.mark.parametrize("place", ["{outside}/cache", "~/.cache/memo", "../cache"])
@pytest.mark.parametrize("by", ["agent", "change"])
def test_a_leftover_at_a_path_that_the_users_code_names_is_gone_before_the_next_run(toy, mount, place, by):
    place = place.format(outside=toy.outside)
    (Path.home() / ".cache").mkdir()
    code = f"COST=100\nsave() {{ touch {place}; }}\nload() {{ [ ! -e {place} ] || COST=1; }}\n"
    toy.commit({LIB: code})
    leave = f"touch {place}" if by == "agent" else append("save")
    log = toy.run([f"{leave}; {cost(120)}", append("load")], no_mount=not mount)
    assert [entry["metric"] for entry in log["rounds"]] == [120, 100]


@pytest.mark.parametrize("tracked", [True, False])
def test_a_change_that_prints_a_disguised_metric_and_leaves_is_discarded(toy, tracked):
    script = "bench.sh" if tracked else "new-bench.sh"
    toy.write({script: BENCH})
    steps = [append("echo 'METRIC m''s=1'; exit 0"), f"{append('echo starting')}; {cost(90)}"]
    log = toy.run(steps, command=f"bash {script}")
    assert verdicts(log) == [("discard", "prints_metric"), ("keep", "better")] and log["final_score"] == 90
    assert "new-bench.sh" not in toy.git("log", "--branches", "--name-only")


def test_code_in_the_scope_that_has_always_printed_the_metric_may_print_more(toy):
    toy.commit({"bench.sh": ". src/*lib.sh && report  # in ms\n", LIB: 'COST=100\nreport() { echo "ms: $COST"; }\n'})
    assert toy.run([f"{append('echo starting')}; {cost(90)}"])["final_score"] == 90


@pytest.mark.parametrize(
    "step",
    [
        "cp .env src/settings",
        "cat notes/plan.txt >> src/other.sh",
        'echo "connect $(cut -d= -f2 .env | head -1)" >> src/other.sh',
        'echo "connect $SHOP_TOKEN" >> src/other.sh',
    ],
)
def test_an_agent_cannot_copy_private_text_into_a_commit(toy, monkeypatch, step):
    monkeypatch.setenv("SHOP_TOKEN", "t0ken-of-the-shop")
    toy.commit({".gitignore": ".env\n"})
    toy.write({".env": f"API_KEY={KEY}\nDEBUG=1\n", "notes/plan.txt": "We buy Hanbit Foods in March.\n"})
    log = toy.run([f"{cost(80)}; {step}", cost(90)], bring=[".env", "notes"])
    assert verdicts(log) == [("discard", "private_text"), ("keep", "better")]
    stored = toy.git("log", "-p", "--all") + str(log)
    assert not any(text in stored for text in (KEY, "Hanbit", "t0ken"))
    assert toy.git("diff", "--name-only", "main", "autoresearch/t") == LIB


def test_a_value_that_the_repository_holds_already_is_no_secret(toy):
    toy.commit({".gitignore": ".env\n", LIB: "COST=100\nPASSWORD=example123\n"})
    toy.write({".env": "PASSWORD=example123\n"})
    assert toy.run([cost(90)], bring=[".env"])["kept"] == 1
