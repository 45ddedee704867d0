"""Our own time for one metric experiment in a large repository. Run: python -m benchmarks.metric_speed

It is the time from one verdict to the next, with a benchmark and a proposer that take a few milliseconds.
Then the start is timed with 2 GB of ignored data, which is deleted afterwards.
"""

import asyncio
import json
import os
import resource
import shutil
import subprocess
import tempfile
import time
from itertools import count, pairwise
from pathlib import Path
from statistics import fmean, median

from autoresearch import runner
from autoresearch.config.options import MetricOptions
from autoresearch.core.events import Event
from autoresearch.metric.metric_job import MetricJob
from autoresearch.models.backend import Reply, Request, Usage

ROUNDS = 30
FILES = 10_000
DATA_FILES, DATA_FILE_SIZE = 20, 100_000_000
# Every third change is a gain.
AGENT = (
    '[[ $(cat) =~ Iteration\\ ([0-9]+) ]]; n=${BASH_REMATCH[1]}; echo "ms: $((n % 3 ? 100 + n : 100 - n))" > src/0/0'
)


class InstantModel:
    has_tools = small = False

    def __init__(self) -> None:
        self._rounds = count(1)
        self._best = 100

    async def send(self, request: Request, seed: int) -> Reply:
        if request.role == "read":
            return Reply('{"paths": ["src/0/0"]}', Usage())
        number = next(self._rounds)
        value = 100 + number if number % 3 else 100 - number
        edit = {"path": "src/0/0", "old_text": str(self._best), "new_text": str(value)}
        self._best = min(self._best, value)
        return Reply(json.dumps({"hypothesis": "", "description": "an edit", "edits": [edit]}), Usage())

    async def check(self, model: str) -> None: ...

    async def close(self) -> None: ...


def processor_time() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def yardstick(root: Path) -> float:
    """The processor time of `git status`, in milliseconds. It shows how fast the machine is just now."""
    before = processor_time()
    for _ in range(20):
        subprocess.run(["git", "status"], cwd=root, capture_output=True, check=True)
    return (processor_time() - before) * 1000 / 20


def measure(root: Path, name: str, rounds: int = ROUNDS, **options: object) -> None:
    marks = [(time.perf_counter(), processor_time())]

    def mark(event: Event) -> None:
        if event.stored_as in ("metric_baseline", "metric_round"):
            marks.append((time.perf_counter(), processor_time()))

    usual = {"command": "cat src/0/0", "metric": "ms", "direction": "lower", "scope": ["src/**", "src/0/0"]}
    job = MetricJob(MetricOptions(**usual | options, max_iterations=rounds), root)
    result = asyncio.run(runner.execute(job, mark, InstantModel()))
    assert result.changelog["kept"] == rounds // 3
    (start, *wall), (start_cpu, *cpu) = ([b[kind] - a[kind] for a, b in pairwise(marks)] for kind in (0, 1))
    figures = (median(cpu), fmean(cpu), median(wall), start_cpu, start)
    print(f"| {name} | {' | '.join(f'{figure:.2f} s' for figure in figures)} | {yardstick(root):.0f} ms |", flush=True)
    shutil.rmtree(job.plan.experiment.base)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, root = os.environ["PATH"], Path(folder) / "repository"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder)
        for name in (".cache/pip", ".config", "Documents"):
            Path(folder, name).mkdir(parents=True)
        for number in range(FILES):
            (root / f"src/{number // 100}").mkdir(parents=True, exist_ok=True)
            (root / f"src/{number // 100}/{number}").write_text(f"line {number}\n" * 100 if number else "ms: 100\n")
        (root / ".gitignore").write_text("data/\n")
        git = "git -c user.name=a -c user.email=a@example.com -c gc.auto=0"
        subprocess.run(f"git init -q && git add -A && {git} commit -qm all", shell=True, cwd=root, check=True)
        print("| Mode | Processor time: median | mean | Wall time: median | The start: processor | wall | git status |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        measure(root, "Built-in mutator")
        measure(root, "Agent", agent=AGENT)
        (root / "data").mkdir()
        for number in range(DATA_FILES):
            (root / f"data/{number}").write_bytes(os.urandom(1000) * (DATA_FILE_SIZE // 1000))
        measure(root, "Agent, 2 GB of ignored data copied", 6, agent=AGENT, command="ls data && cat src/0/0")
        shutil.rmtree(root / "data")
        measure(root, "Agent, `--in-place --no-mount`", agent=AGENT, in_place=True, no_mount=True)
        print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
