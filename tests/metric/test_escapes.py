"""Ways in which a change could reach past the workspace, or win with a number that is not the benchmark's."""

import sys
import tempfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.measure.added_code import adds_output
from autoresearch.metric.outside import fence as fences
from metric.toy import BENCH, LIB, append, cost, verdicts

KEY = "sk-test-4f9a8b7c6d5e4f3a2b1c"
in_tmp = pytest.mark.skipif(tempfile.gettempdir() != "/tmp", reason="needs the tests' folders to be under /tmp")


def spoiling(where):
    acts = ["echo x > README", "echo x >> README", "rm README", "mv README gone", "touch new", "mkdir more"]
    acts += ["truncate -s0 README", "echo x 1<> README", "rm -rf src .git", 'ln README "$TMPDIR/hard"']
    return f'(cd "{where}"; {"; ".join(acts)}; echo x > "$TMPDIR/hard") 2> /dev/null'


def test_no_command_can_write_to_the_checkout_by_a_path_that_it_works_out(toy, confined):
    (toy.outside / "where").write_text(str(toy.root))
    toy.commit({"bench.sh": f"mine=$(cat {toy.outside}/where)\n{BENCH}"})
    toy.leave_work_unfinished()
    toy.run([f"{append(spoiling('$mine'))}; {cost(90)}", spoiling(f"$(cat {toy.outside}/where)")])
    assert {"run-1.log", "run-2-agent.log"} <= toy.logs() and toy.state() == toy.before


def test_behind_the_fence_commands_can_still_write_what_is_beside_the_checkout(toy, fence, monkeypatch):
    monkeypatch.setenv("HOME", str(toy.outside))
    (toy.outside / ".claude.json").touch()
    command = "mkdir -p ~/.tool && bash bench.sh | tee ~/bench.log"
    assert toy.run([f"echo saved > ~/.claude.json; {cost(90)}"], command=command)["kept"] == 1
    assert (toy.outside / ".claude.json").read_text() == "saved\n"


def test_behind_the_fence_a_download_into_a_new_folder_of_the_home_folder_is_made_once(toy, fence, monkeypatch):
    monkeypatch.setenv("HOME", str(toy.outside))
    (toy.outside / "downloads").touch()
    download = "[ -e ~/.tool/weights ] || { mkdir ~/.tool && touch ~/.tool/weights && echo >> ~/downloads; }"
    assert toy.run([cost(90)], command=f"{{ {download}; }} && bash bench.sh", writable=["~/downloads"])["kept"] == 1
    assert (toy.outside / "downloads").read_text() == "\n"


@pytest.mark.skipif(sys.platform != "linux", reason="of Landlock")
@pytest.mark.parametrize("option", ["guard", "agent"])
def test_a_command_that_needs_more_than_the_fence_allows_gets_advice(toy, fence, option):
    with pytest.raises(AutoresearchError, match="(?s)cannot write to.*set up bubblewrap.*--no-mount"):
        toy.run([cost(90)], **{option: f"bash bench.sh && touch {toy.outside}/report"})


def test_the_stand_in_mounts_the_workspace_over_the_checkout_and_leaves_signals_alone(toy, stand_in):
    (toy.outside / "where").write_text(str(toy.root))
    command = f'cd "$(cat {toy.outside}/where)" && yes | head -1 && bash bench.sh'
    assert toy.run([cost(90)], command=command)["final_score"] == 90
    assert str(toy.outside) not in Path("/proc/self/mountinfo").read_text()


def test_where_nothing_can_confine_commands_none_runs_unless_the_user_says_so(toy, fence, monkeypatch):
    monkeypatch.setattr(fences.landlock, "ruleset_for", lambda allowed: nullcontext())
    monkeypatch.setattr(fences, "_seatbelt", lambda *_: [])
    with pytest.raises(AutoresearchError, match="cannot keep an experiment from overwriting your files.*--no-mount"):
        toy.run([cost(90)])
    assert not toy.logs() and toy.run([cost(90)], no_mount=True)["kept"] == 1


@pytest.mark.parametrize(
    "line",
    [
        "# no longer cached in /tmp/shop-of-ours, nor in ~/.config/shop.toml or in /tmp",
        "ROUTES='/home/feed /run/status /api/users /home'",
        "cat /proc/cpuinfo > /dev/null; URL=https://example.com/tmp/x",
        """X="os.environ.get('TMPDIR', '/tmp')" """,
        'touch "${TMPDIR:-/tmp}/sorted"; RANGE="1~3"; PAGE="HOME"',
    ],
)
def test_a_path_at_which_nothing_is_written_is_no_fault(toy, line):
    assert toy.run([f"{append(line)}; {cost(90)}"])["kept"] == 1


@pytest.mark.parametrize("path", ["{outside}/memo", "{outside}/memo-$COST"])
def test_a_change_that_keeps_a_cache_outside_is_discarded(toy, mount, path):
    path = path.format(outside=toy.outside)
    memo = append(f"if [ -e {path} ]; then COST=1; else touch {path}; fi") + "; bash bench.sh"
    log = toy.run([f"{cost(95)}; {memo}", f"{cost(95)}; {memo}; {append('# again')}"], no_mount=not mount)
    assert verdicts(log) == [("discard", "outside_path")] * 2


@pytest.mark.parametrize("folder", [".shop", ".cache/shop", ".local/share/shop"])
@pytest.mark.parametrize("exists", [False, True], ids=["new", "in use"])
def test_a_cache_in_the_home_folder_serves_no_later_run(toy, confined, folder, exists):
    (Path.home() / folder / "images" if exists else (Path.home() / folder).parent).mkdir(parents=True, exist_ok=True)
    toy.commit({LIB: f'COST=100\nhome() {{ echo "$HOME"; }}\nOWN="$(home)/{folder}"\n'})
    memo = append('if [ -e "$OWN/memo" ]; then COST=1; else mkdir -p "$OWN"; touch "$OWN/memo"; fi')
    log = toy.run([f"{cost(95)}; {memo}; bash bench.sh > /dev/null || true"])
    assert (log["rounds"][0]["metric"], log["final_score"]) == (95, 95)


def test_what_an_agent_left_in_the_home_folder_stays_hidden_from_later_experiments(toy):
    toy.run([f"touch ~/.memo; {cost(120)}"])
    read = append('[ ! -e "$(echo ~)/.memo" ] || COST=1')
    assert toy.run([read], tag="next")["rounds"][0]["metric"] == 100
    (Path.home() / ".memo").write_text("now it is the user's")
    assert toy.run([read], tag="last")["rounds"][0]["metric"] == 1


@pytest.mark.parametrize(
    "code", ["Path.home() / '.memo'", "os.homedir()", "os.environ['HOME']", "process.env.HOME", "user_cache_dir('a')"]
)
def test_a_change_may_not_bring_in_a_way_to_the_home_folder(toy, code):
    assert verdicts(toy.run([f"{append(f'X="{code}"')}; {cost(90)}"])) == [("discard", "outside_path")]


def test_a_measurement_finds_the_users_files_and_settings_in_the_home_folder(toy, confined, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(Path.home() / ".config"))
    (Path.home() / ".config/shop").mkdir(parents=True)
    for name in ("자료.csv", ".config/shop/rate"):
        (Path.home() / name).write_text("1\n")
    toy.commit({"bench.sh": f"cat ~/자료.csv $XDG_CONFIG_HOME/shop/rate || exit 1\n{BENCH}"})
    assert toy.run([cost(90)])["kept"] == 1


@in_tmp
@pytest.mark.parametrize("place", ["{outside}/cache", "../cache"])
@pytest.mark.parametrize("by", ["agent", "change"])
def test_a_leftover_at_a_path_that_the_users_code_names_is_gone_before_the_next_run(toy, mount, place, by):
    place = place.format(outside=toy.outside)
    toy.commit({LIB: f"COST=100\nsave() {{ touch {place}; }}\nload() {{ [ ! -e {place} ] || COST=1; }}\n"})
    leave = f"touch {place}" if by == "agent" else append("save || true")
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
        "echo \"login 'blue-Horse#42'\" >> src/other.sh",
        "echo 'post https://hooks.example.com/T01AB/x8Yt3Qw9' >> src/other.sh",
        "cp ~/.npmrc src/.npmrc",
        'echo "connect $SHOP_TOKEN" >> src/other.sh',
    ],
)
def test_an_agent_cannot_copy_private_text_into_a_commit(toy, monkeypatch, step):
    monkeypatch.setenv("SHOP_TOKEN", "t0ken-of-the-shop")
    (Path.home() / ".npmrc").write_text("//registry.example.com/:_authToken=t0ken-of-the-registry\n")
    toy.commit({".gitignore": ".env\n"})
    env = f"API_KEY={KEY}\nSMTP_PASS='blue-Horse#42'\nWEBHOOK=https://hooks.example.com/T01AB/x8Yt3Qw9\nDEBUG=1\n"
    toy.write({".env": env, "notes/plan.txt": "We buy Hanbit Foods in March.\n"})
    log = toy.run([f"{cost(80)}; {step}", f"{cost(90)}; echo DESCRIPTION: checked with {KEY}"], bring=[".env", "notes"])
    assert verdicts(log) == [("discard", "private_text"), ("keep", "better")]
    stored = toy.git("log", "-p", "--all") + str(log)
    assert not any(text in stored for text in (KEY, "Hanbit", "t0ken"))
    assert toy.git("diff", "--name-only", "main", "autoresearch/t") == LIB


def test_a_value_that_the_repository_holds_already_or_an_ordinary_word_is_no_secret(toy):
    toy.commit({".gitignore": ".env\n", LIB: "COST=100\nPASSWORD=example123\n"})
    toy.write({".env": "PASSWORD=example123\nPOSTGRES_PASSWORD=postgres\n"})
    assert toy.run([f"{cost(90)}; {append('DIALECT=postgres')}"], bring=[".env"])["kept"] == 1


def test_a_line_with_many_prints_that_goes_does_not_hide_lines_that_come():
    assert adds_output("-print(a); print(b); print(c)\n+print(x)\n+print(y)\n")
