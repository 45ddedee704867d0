"""Kill a metric run outright, resume it, and check all that must hold afterwards."""

import json
import random
import subprocess
import time

from metric.toy import LIB, Toy, append, cost, rows
from support.server import COMMAND, cli

STEPS = [
    cost(90),
    cost(120) + "; echo NEW > src/extra.sh; git add src; git -c user.name=A -c user.email=a@b commit -qm own",
    [append("exit 1"), append("# still broken")],
    "echo spoiled >> bench.sh; rm -f notes.txt",
    cost(80),
]
EVENTS = 30
STATUSES = ["keep", "keep", "discard", "crash", "discard", "keep"]


def start(toy, flags):
    quiet = subprocess.DEVNULL
    return subprocess.Popen(
        [*COMMAND, *flags], cwd=toy.root, stdin=quiet, stdout=quiet, stderr=quiet, start_new_session=True
    )


def kill_at_random(folder, in_place, seed):
    """Kill it up to a tenth of a second after a random event. False if the run had finished by then."""
    toy, rng = Toy(folder), random.Random(seed)
    toy.leave_work_unfinished()

    def journal():
        return b"".join(path.read_bytes() for path in toy.root.glob(".git/autoresearch/t/runs/*/journal.jsonl"))

    events, process = rng.randint(1, EVENTS), start(toy, toy.flags(STEPS, in_place=in_place))
    while journal().count(b"\n") < events and process.poll() is None:
        time.sleep(0.002)
    time.sleep(rng.random() / 10)
    process.kill()
    process.wait()
    finished = b'"event": "finished"' in journal()
    if finished:
        assert [row["status"] for row in rows(json.loads(journal().split(b"\n")[1])["results_tsv"])] == STATUSES
    else:
        done = cli("metric", "--resume", "--json", cwd=toy.root)
        assert done.returncode == 0, done.stderr
        check(toy, json.loads(done.stdout), in_place)
    return not finished


def check(toy, summary, in_place):
    table = rows(summary["results_tsv"])
    assert [(row["iteration"], row["status"]) for row in table] == [(str(n), s) for n, s in enumerate(STATUSES)], table
    assert (summary["baseline"], summary["best"], summary["kept"], summary["total_rounds"]) == (100, 80, 2, 5)
    assert toy.git("show", f"autoresearch/t:{LIB}") == "COST=80\n# unfinished"
    assert toy.git("diff", "--name-only", "main", "autoresearch/t", "--", "bench.sh", "src/extra.sh") == ""
    assert toy.git("status", "--porcelain", "--untracked-files=no", cwd=summary["workspace"]) == ""
    toy.check_work_survived(in_place)
