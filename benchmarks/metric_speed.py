"""Our own time for one metric experiment in a large repository. Run: python -m benchmarks.metric_speed [FILES]

It is the time from one verdict to the next, with a benchmark and a proposer that take a few milliseconds.
"""

import asyncio
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import count, pairwise
from pathlib import Path
from statistics import median

from autoresearch import runner
from autoresearch.config.options import MetricOptions
from autoresearch.core.events import Event
from autoresearch.metric.metric_job import MetricJob
from autoresearch.models.backend import Reply, Request, Usage

ROUNDS = 30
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


def measure(root: Path, name: str, **options: object) -> None:
    marks: list[tuple[float, float]] = []

    def mark(event: Event) -> None:
        if event.stored_as == "metric_round":
            marks.append((time.perf_counter(), processor_time()))

    started = time.perf_counter()
    usual = {"command": "cat src/0/0", "metric": "ms", "direction": "lower", "scope": ["src/**", "src/0/0"]}
    job = MetricJob(MetricOptions(**usual, max_iterations=ROUNDS, **options), root)
    result = asyncio.run(runner.execute(job, mark, InstantModel()))
    assert result.changelog["kept"] == ROUNDS // 3
    wall, processor = ([after[kind] - before[kind] for before, after in pairwise(marks)] for kind in (0, 1))
    print(f"| {name} | {median(wall):.2f} | {max(wall):.2f} | {median(processor):.2f} | {marks[0][0] - started:.1f} |")


def main(files: int = 10_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, root = os.environ["PATH"], Path(folder) / "repository"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder)
        for number in range(files):
            (root / f"src/{number // 100}").mkdir(parents=True, exist_ok=True)
            (root / f"src/{number // 100}/{number}").write_text(f"line {number}\n" * 100 if number else "ms: 100\n")
        git = "git -c user.name=a -c user.email=a@example.com -c gc.auto=0"
        subprocess.run(f"git init -q && git add -A && {git} commit -qm all", shell=True, cwd=root, check=True)
        print("| Mode | Median, s | Slowest, s | Processor time, s | To the first verdict, s |\n|---|--:|--:|--:|--:|")
        measure(root, "Worktree, built-in mutator")
        measure(root, "Worktree, agent", agent=AGENT)
        measure(root, "In place, agent", agent=AGENT, in_place=True)
        print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
