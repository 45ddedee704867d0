"""Going on with a session that pi-autoresearch began."""

import json

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.metric.pi.history import History
from autoresearch.metric.pi.session import NAMES
from metric.toy import BENCH, LIB, cost, records, rows, verdicts
from support.server import cli

BRIEF = (
    f"\ufeff# Faster {{{{ x }}}}\r\n\r\n## Files in Scope\r\n- `{LIB}`: uses `COST`\r\n\r\n## Off Limits\r\n- README"
)


def begin_in_pi(toy, layout, config="{}"):
    names = {kind: pair[layout] for kind, pair in NAMES.items()}
    toy.git("switch", "-qc", "autoresearch/faster")
    toy.commit({names["measure"]: f'bash -n "{LIB}"\n{BENCH}', names["brief"]: BRIEF, names["config"]: config})
    log = [{"type": "config", "name": "Old", "metricName": "s"}, {"run": 1, "metric": 3, "status": "keep"}]
    log.append({"type": "config", "name": "Faster", "metricName": "ms", "metricUnit": "ms", "bestDirection": "lower"})
    log.append({"run": 2, "commit": toy.git("rev-parse", "--short", "HEAD"), "metric": 100, "status": "keep"})
    toy.commit({LIB: "COST=95\n"})
    log.append({"run": 3, "commit": toy.git("rev-parse", "--short", "HEAD"), "metric": 95, "description": "Trim"})
    log += [{"type": "hook", "stage": "after"}, {"run": 4, "metric": 0, "status": "crash", "confidence": None}]
    toy.write(
        {names["log"]: "\r\n".join(map(json.dumps, log)), names["checks"]: f'bash -n "{LIB}" && ! grep -q 13 "{LIB}"'}
    )
    return names


@pytest.mark.parametrize("layout", [0, 1], ids=["auto", "root"])
def test_a_session_goes_on_in_place(toy, layout):
    names = begin_in_pi(toy, layout, '{"maxIterations": 5}')
    for stage in ("before", "after"):
        toy.write({f"{names['hooks']}/{stage}.sh": f"cat > {toy.outside}/{stage}.json; echo steer {stage}; exit 0"})
        (toy.root / names["hooks"] / f"{stage}.sh").chmod(0o755)
    written_by_pi = (toy.root / names["log"]).read_bytes()

    log = toy.execute(agent=toy.agent({3: cost(13), 4: cost(90)}), in_place=True)
    assert verdicts(log) == [("checks_failed", "checks_failed"), ("keep", "better")]
    assert (toy.git("branch", "--show-current"), (toy.root / LIB).read_text()) == ("autoresearch/faster", "COST=90\n")
    assert (toy.root / ".auto").exists() == (layout == 0)
    assert (toy.root / names["log"]).read_bytes().startswith(written_by_pi)
    assert [(run["run"], run["segment"]) for run in records(toy.root / names["log"])[-2:]] == [(5, 1), (6, 1)]
    assert (toy.root / names["brief"]).read_bytes().startswith(BRIEF.encode() + b"\r\n")
    assert [row["delta"] for row in rows(toy.root / "results.tsv")] == ["0", "-5", "", "-87", "-10"]
    assert "steer after\nsteer before" in (toy.outside / "task.txt").read_text("utf-8")
    before, after = (json.loads((toy.outside / f"{stage}.json").read_text()) for stage in ("before", "after"))
    assert (before["next_run"], before["last_run"]["status"], after["run_entry"]["metric"]) == (6, "checks_failed", 90)
    assert after["session"] == {
        **{"metric_name": "ms", "metric_unit": "ms", "direction": "lower", "goal": "Faster"},
        **{"baseline_metric": 100, "best_metric": 90, "run_count": 5},
    }
    with pytest.raises(AutoresearchError, match="all that maxIterations in .* allows"):
        toy.execute()


def test_twenty_more_than_are_logged_and_a_new_metric_starts_a_segment(toy):
    begin_in_pi(toy, 0)
    assert toy.execute(agent="true", attended=True)["max_iterations"] == 22
    toy.execute(metric="rss_mb", direction="lower", max_iterations=1)
    history = History(toy.experiment.session.path("log"))
    assert (history.segment.metricName, history.baseline, len(history.entries)) == ("rss_mb", 41, 2)


def test_without_in_place_a_session_goes_on_in_a_workspace(toy):
    begin_in_pi(toy, 0)
    before = toy.state()
    log = toy.execute(agent=toy.agent({3: cost(90), 4: cost(80)}), max_iterations=3)
    assert (log["branch"], log["initial_score"], log["final_score"]) == ("autoresearch/faster-2", 100, 90)
    assert "| 1 | – | 95 | keep: better | Trim |" in toy.result.report_path.read_text()
    assert toy.execute(max_iterations=4)["branch"] == "autoresearch/faster-2"
    assert [row["metric"] for row in rows(log["results_tsv"])] == ["100", "95", "", "90", "80"]
    assert toy.state() == before


def test_a_new_job_beside_a_finished_log_leaves_main_alone(toy, in_place):
    begin_in_pi(toy, 0)
    (toy.root / ".auto/checks.sh").unlink()
    toy.git("switch", "-qC", "main")
    toy.write({"README": "unfinished\n"})
    before, main = toy.state(), toy.git("rev-parse", "main")
    log = toy.run([cost(90)], tag=None, in_place=in_place)
    assert log["branch"].startswith("autoresearch/") and (log["initial_score"], log["final_score"]) == (95, 90)
    assert toy.git("rev-parse", "main") == main and (toy.state() == before) != in_place


def test_a_session_of_pi_alone_can_be_finalized(toy):
    begin_in_pi(toy, 1)
    done = cli("metric", "finalize", "--json", cwd=toy.root)
    assert done.returncode == 0, done.stderr
    (review,) = json.loads(done.stdout)["branches"]
    assert (review["branch"], review["alone"]["gain"], review["guard"]) == (
        "autoresearch/faster-review/01-trim",
        5,
        "pass",
    )


def test_working_dir_and_program_md(toy):
    toy.commit({"sub/a.sh": "echo 'ms: 5'\n", ".auto/config.json": '{"workingDir": "sub"}'})
    toy.write({"sub/program.md": "Mind the cache.\n## Files in scope\n* a.sh - the code\n"})
    log = toy.run(["echo \"echo 'ms: 4'\" > a.sh"], command="bash a.sh", scope=None)
    assert log["kept"] == 1 and "Mind the cache." in (toy.outside / "task.txt").read_text("utf-8")


def test_a_bad_config_is_named(toy):
    begin_in_pi(toy, 0, '{"maxIterations": "many"}')
    with pytest.raises(AutoresearchError, match="config.json: maxIterations: "):
        toy.execute()
