"""Verdicts, and the files that record them."""

import json
import os
import pty
import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from autoresearch import reporter
from autoresearch.core.errors import AutoresearchError, RunStopped
from metric.toy import BENCH, LIB, append, cost, records, rows, verdicts
from support.model import ScriptedBackend
from support.server import cli

UNDO = f'sed -i.bak "\\$d" "{LIB}"; rm "{LIB}.bak"; '


def test_every_verdict_and_its_records(toy):
    steps = [
        cost(90) + "; echo 'HYPOTHESIS: less work'",
        cost(95),
        "true",
        cost(95),
        cost("nan"),
        append("echo METRIC m''s=1; exit 3"),
        [append("exit 1"), UNDO + cost(85)],
        [append("exit 1"), *(append(f"# repair {n}") for n in range(1, 5))],
        [cost(13), cost(14), cost(70)],
        [cost(13), cost(70)],
        cost(1) + "; echo x > elsewhere",
        cost(1) + "; echo 'exit 0' > .auto/checks.sh",
        "echo A=1 > src/other.sh",
    ]
    log = toy.run(steps, guard='bash -n src/*lib.sh && ! grep -q "COST=1[34]" src/*lib.sh', goal="더 빠르게")
    assert verdicts(log) == [
        *[("keep", "better"), ("discard", "worse"), ("no-op", "no_change"), ("no-op", "repeat")],
        *[("crash", "metric_error"), ("crash", "failed"), ("keep", "better"), ("crash", "failed")],
        *[("checks_failed", "checks_failed"), ("keep", "better"), ("discard", "out_of_scope")],
        *[("discard", "protected"), ("keep", "simpler")],
    ]
    logs, session = toy.logs(), toy.experiment.session
    assert {"run-8-fix3.log", "run-9-fix1.log"} <= logs
    assert not {"run-8-fix4-agent.log", "run-9-fix2-agent.log", "run-11.log", "run-12.log", "run-2-confirm1.log"} & logs
    assert not (session.folder / "elsewhere").exists() and not session.path("checks").exists()
    assert sum(subject.startswith("experiment:") for subject in toy.subjects()) == 12

    table = rows(log["results_tsv"])
    assert [table[1][name] for name in ("metric", "delta", "guard", "move")] == ["90", "-10", "pass", "switch"]
    assert (table[5]["metric"], table[5]["description"]) == ("", "metric-error: cost nan")
    assert (table[9]["status"], table[9]["guard"], table[9]["description"]) == (
        "discard",
        "fail",
        "guard-fail: cost 13",
    )
    assert [table[n]["move"] for n in (0, 2, 13)] == ["baseline", "follow", "simplify"]
    header, *runs = records(session.path("log"))
    assert (header["type"], header["metricName"], header["bestDirection"]) == ("config", "ms", "lower")
    assert [run["run"] for run in runs] == list(range(1, 15))
    assert {run["status"] for run in runs} == {"keep", "discard", "crash", "checks_failed"}
    assert (runs[1]["asi"], runs[1]["files"], runs[1]["metrics"]) == (
        {"hypothesis": "less work"},
        [LIB],
        {"rss_mb": 41},
    )
    assert runs[1]["log"].endswith("run-1.log") and runs[1]["move_reason"] and runs[-1]["confidence"] > 0
    assert re.search(
        r"What worked.*cost 90.*What did not.*cost 95", session.path("brief").read_text("utf-8"), re.DOTALL
    )
    assert "results.tsv" not in toy.git("log", "--branches", "--name-only")

    assert "개선을 확인했습니다: 100 → 70" in toy.result.report_path.read_text("utf-8")
    english = reporter.markdown(log | {"lang": "en"})
    for part in ("keep 4", "1. cost 13 (85 → 70", "most harm: cost 95", "For your changelog", log["best_commit"][:12]):
        assert part in english


def test_noise_is_learnt_and_a_gain_is_confirmed_and_measured_afresh(toy):
    (count := toy.outside / "count").touch()
    jitter = f"echo >> {count}; n=$(wc -l < {count}); COST=$((COST + n * n % 7 - 2))\n"
    toy.commit({"bench.sh": BENCH.replace("echo", jitter + "echo", 1), "held.sh": f'. "./{LIB}"; echo "other: 7"'})
    log = toy.run([cost(80), cost(110)], holdout="bash held.sh", writable=[str(count)])
    assert verdicts(log) == [("keep", "better"), ("discard", "worse")]
    assert log["noise"] > 0 and [entry["runs"] for entry in log["rounds"]] == [7, 1]
    assert {"run-0-confirm4.log", "run-1-confirm6.log", "final-12.log"} <= toy.logs()
    assert log["fresh"]["low"] < 20 < log["fresh"]["high"] and log["holdout"]["gain"] == 0
    assert "the held-back measure shows no gain" in toy.result.verdict


def test_wall_time_is_the_default_metric(toy):
    toy.commit({LIB: "COST=0\n"})
    log = toy.run([cost(1)], command=". src/*lib.sh && sleep $COST", metric=None)
    assert (log["metric_name"], log["unit"], log["kept"]) == ("wall_time", "s", 0)
    assert log["rounds"][0]["metric"] >= 1


def test_higher_is_better_and_min_delta(toy):
    log = toy.run([cost(104), cost(106)], direction="higher", min_delta=5)
    assert verdicts(log) == [("discard", "no_gain"), ("keep", "better")]
    assert (log["final_score"], log["fresh"]["gain"]) == (106, 6)


def test_a_broken_dependency_blocks_and_the_run_can_go_on(toy):
    broken = toy.outside / "broken"
    toy.commit({"bench.sh": f"[ -s {broken} ] && exit 9\n{BENCH}"})
    broken.touch()
    with pytest.raises(RunStopped, match="blocked. Without the change too"):
        toy.run(
            [f"echo > {broken}; {cost(90)}", cost(90), cost(90), cost(80)], max_iterations=2, writable=[str(broken)]
        )
    broken.unlink()
    assert [status for status, _ in verdicts(toy.execute(resume=True))] == ["blocked", "blocked", "keep", "keep"]


def test_an_agent_may_commit_change_branch_and_write_notes(toy):
    git = "git -c user.name=A -c user.email=a@b"
    notes = "echo idea >> .auto/ideas.md; echo lore >> .auto/prompt.md; echo '{\"run\": 7}' >> .auto/log.jsonl"
    log = toy.run(
        [f"git switch -qc own; {cost(90)} > /dev/null; {notes}; git add -A; {git} commit -qm Halve", cost(99)]
    )
    assert verdicts(log)[0] == ("keep", "better") and log["rounds"][0]["files"] == [LIB]
    assert toy.subjects()[0] == "experiment: Halve"
    assert [run.get("run") for run in records(toy.experiment.session.path("log"))] == [None, 1, 2, 3]
    task = (toy.outside / "task.txt").read_text("utf-8")
    assert all(part in task for part in ("idea", "lore", "1. keep (better), 90: Halve", "Move: follow"))


@pytest.mark.parametrize(("attended", "rounds", "reason", "status"), [(1, 10, "stalled", 0), (0, 15, "handed_back", 3)])
def test_a_stall(toy, attended, rounds, reason, status):
    log = toy.execute(attended=attended, **toy.options(["true"], max_iterations=0))
    assert (log["total_rounds"], log["stop_reason"], log["exit_status"]) == (rounds, reason, status)
    assert (log["rounds"][5]["move"], log["trend"]["advice"]) == ("escalate", "stop")


def test_a_subfolder_and_a_foreign_results_file(toy):
    toy.commit({"sub/a.sh": "echo 'ms: 5'\n", "sub/results.tsv": "commit\tval_bpb\n"})
    options = toy.options(["echo \"echo 'ms: 4'\" > a.sh"], command="bash a.sh", scope=["a.sh"], in_place=True)
    log = toy.execute(folder="sub", **options)
    assert (log["kept"], len(rows(log["results_tsv"]))) == (1, 2)
    assert (toy.root / "sub/results.tsv").read_text() == "commit\tval_bpb\n"


class Model:
    def __init__(self, *answers):
        self.answers = list(answers)

    def answer(self, system, prompt, schema):
        return json.dumps(self.answers.pop(0))


def idea(*edits):
    edits = [dict(zip(("path", "old_text", "new_text"), edit, strict=True)) for edit in edits]
    return {"hypothesis": "it helps", "description": "an edit", "edits": edits}


def test_the_mutator_edits_only_inside_the_scope(toy):
    toy.commit({"src/other.sh": "A=1\r\nB=2\r\n", "held.sh": "# unseen\n" + BENCH})
    (toy.root / "src/link").symlink_to(toy.outside)
    backend = ScriptedBackend(
        Model(
            *[idea((LIB, "absent", "x")), idea((LIB, "100", "90"), ("src/other.sh", "A=1\nB=2", "A=3\nB=4"))],
            *[idea(("bench.sh", "41", "1")), idea(("src/../../x", "", "x"))],
            *[idea(("src/link/x", "", "x"))] * 2,
            idea((LIB, "90", "80"), ("src/new/a.sh", "", "N=1\n")),
        )
    )
    log = toy.execute(backend=backend, **toy.options(None, max_iterations=4, holdout="bash held.sh"))
    assert [reason for _, reason in verdicts(log)] == ["better", "out_of_scope", "out_of_scope", "better"]
    assert (toy.experiment.root / "src/other.sh").read_bytes() == b"A=3\r\nB=4\r\n"
    assert not (toy.outside / "x").exists() and log["spent"] > 0
    assert "exactly once" in backend.requests[1].prompt and "unseen" not in backend.requests[0].system[0]


def test_a_resumed_iteration_buys_no_reply_twice(toy):
    def stop(event):
        if event.stored_as == "progress" and event.phase == "measuring":
            raise RunStopped("stop")

    backend = ScriptedBackend(Model(idea((LIB, "100", "90"))))
    with pytest.raises(RunStopped):
        toy.execute(stop, backend, **toy.options(None, max_iterations=1))
    assert toy.execute(backend=backend, resume=True)["kept"] == len(backend.requests) == 1


def test_in_a_large_scope_the_model_chooses_what_to_read(toy):
    toy.commit({f"src/big{n}.txt": "x" * 150_000 for n in range(2)})
    backend = ScriptedBackend(Model({"paths": [LIB, "README"]}, idea((LIB, "100", "90"))))
    assert toy.execute(backend=backend, **toy.options(None, max_iterations=1))["kept"] == 1
    assert "xxxx" not in backend.requests[1].system[0] and "README" not in backend.requests[1].system[0]


def test_a_small_model_gives_one_setting_a_value(toy):
    backend = ScriptedBackend(Model(*({"value": value} for value in ("100", "90", "95"))))
    backend.small = True
    log = toy.execute(backend=backend, **toy.options(None, max_iterations=2, scope=[LIB]))
    assert [(entry["metric"], entry["status"]) for entry in log["rounds"]] == [(90, "keep"), (95, "discard")]


def test_over_the_messages_api_a_crash_is_repaired_and_the_cap_ends_the_search(toy, server):
    server.model = Model(idea((LIB, "100", "$(oops")), idea((LIB, "$(oops", "90")))
    log = toy.execute(**toy.options(None, max_calls=2))
    assert (log["stop_reason"], log["final_score"], toy.subjects()) == ("cost", 90, ["experiment: an edit"])
    assert "unexpected EOF" in server.requests[1]["messages"][0]["content"]


def test_missing_files_are_brought_and_an_install_of_the_checkout_is_overridden(toy, mount):
    bench = "import helper, pkg\nprint('ms:', pkg.COST + len(open('data/rows.txt').read()))\n"
    toy.commit({"src/pkg/__init__.py": "COST = 50\n", "bench.py": bench, ".gitignore": "data/\nenv/\n"})
    toy.write({"helper.py": "", "data/rows.txt": "12345", "unrelated.txt": ""})
    venv.create(toy.root / "env", symlinks=True)
    steps = [f"echo 'COST = {value}' > src/pkg/__init__.py" for value in (40, 45, 30)]
    pth = next(toy.root.glob("env/lib/*/site-packages")) / "editable.pth"
    pth.write_text(f"import sys; sys.path.append({ascii(str(toy.root / 'src'))})\n")
    log = toy.run(steps, command="env/bin/python bench.py", no_mount=not mount)
    assert [entry["metric"] for entry in log["rounds"]] == [45, 50, 35]
    assert (toy.experiment.root / "env/pyvenv.cfg").is_file() and not (toy.experiment.root / "unrelated.txt").exists()


def test_a_benchmark_that_reads_other_code_is_refused(toy):
    (toy.outside / "installed.sh").write_text("echo METRIC ms=5")
    with pytest.raises(AutoresearchError, match="does not run the workspace's code"):
        toy.run([cost(90)], command=f"bash {toy.outside}/installed.sh")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"scope": ["nothing/**"]}, "matches no file"),
        ({"scope": ["b*.sh"]}, "belongs to the benchmark"),
        ({"scope": ["../x"]}, "not a relative path"),
        ({"scope": None}, "Say which files"),
        ({"direction": None}, "Give --direction"),
        ({"command": None}, "no benchmark"),
        ({"metric": "a b"}, "--metric: give the name alone"),
        ({"tag": "a b"}, "Try 'a-b'"),
        ({"guard": "false"}, "the checks exited with status 1"),
        ({"bring": ["absent"]}, "no absent in the checkout"),
        ({"share": ["src"]}, "git tracks files in src"),
        ({"resume": True, "tag": None}, "no unfinished run"),
    ],
)
def test_bad_input_gets_its_cause(toy, options, message):
    with pytest.raises(AutoresearchError, match=re.escape(message)):
        toy.run([cost(90)], **options)


def test_finalize_and_clear_from_the_command_line(toy):
    toy.commit(
        {"src/old.sh": "UNUSED=1\n", "bench.sh": BENCH.replace("echo", ". src/other.sh; COST=$((COST+A))\necho", 1)}
    )
    steps = [cost(90), "echo A=0 > src/other.sh; rm src/old.sh; echo DESCRIPTION: Drop it", cost(99), cost(80)]
    done = cli(*toy.flags(steps, json=True), cwd=toy.root, env={"LC_ALL": "C"})
    summary = json.loads(done.stdout)
    assert [summary[key] for key in ("branch", "baseline", "best", "kept")] == ["autoresearch/t", 101, 80, 3]
    assert "outside --max-cost" in done.stderr and "Warning" not in done.stderr

    first, second = json.loads(cli("metric", "finalize", "--json", cwd=toy.root).stdout)["branches"]
    assert [(each["alone"]["before"], each["alone"]["after"]) for each in (first, second)] == [(101, 81), (101, 100)]
    assert toy.git("diff", "--name-status", "main", second["branch"]) == "D\tsrc/old.sh\nM\tsrc/other.sh"

    Path(summary["workspace"], "README").write_text("edited in the worktree")
    assert cli("metric", "clear", cwd=toy.root).returncode == 0
    left = [path.read_text() for path in toy.root.glob(".git/autoresearch/**/*") if path.is_file()]
    assert left == ["edited in the worktree"] and len(toy.git("worktree", "list").splitlines()) == 1
    toy.git("merge", "-q", first["branch"], second["branch"])
    assert toy.git("diff", "main", "autoresearch/t") == ""


def test_one_scope_option_takes_several_patterns(toy):
    done = cli(*toy.flags([cost(90)], scope=None, skip_probe=True), "--scope", "README", "src/**", cwd=toy.root)
    assert "README src/**" in done.stderr and "from 100 to 90" in done.stdout


def test_a_terminal_is_asked_once(toy):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "autoresearch", "metric", "--agent", toy.agent([cost(90)]), "--max-iterations=1"]
    os.write(ours, b"Faster\nbash bench.sh\nms\n\nlower\nsrc/**\ny\n")
    process = subprocess.Popen(command, cwd=toy.root, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)
    shown = b""
    while b"Next:" not in shown:
        shown += os.read(ours, 4096)
    assert process.wait() == 0
    os.close(ours)
    assert re.search(rb"Benchmark +bash bench.sh.*Start\?.*ms went from 100 to 90", shown, re.DOTALL)


def test_status_offers_no_resume_after_a_baseline_that_failed(toy):
    assert cli(*toy.flags([cost(90)], command="exit 7"), cwd=toy.root).returncode == 2
    said = cli("status").stdout
    assert "exited with status 7" in said and "--resume" not in said
