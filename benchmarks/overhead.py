"""Our own CPU time and memory, apart from any model's: `python -m benchmarks.overhead`."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

RUN = """
from autoresearch import RunOptions, runner
from autoresearch.skill_job import SkillJob
from benchmarks.clock import SimulatedLoop
from benchmarks.simulated_model import SimulatedModel, write_skill
from benchmarks.worlds import Truth, World
from pathlib import Path
import tempfile
truth, folder = Truth(World(inputs={inputs}, items={items}), 0), Path(tempfile.mkdtemp(dir="."), "skill")
job = SkillJob(RunOptions(skill=str(folder), seed=0, target_score=1), *write_skill(truth, folder))
result = SimulatedLoop().run_until_complete(runner.execute(job, backend=SimulatedModel(truth)))
assert result.summary["total_rounds"] == 50
"""
CASES = {
    "50 rounds, 20 inputs, 10 items": ["-c", RUN.format(inputs=20, items=10)],
    "50 rounds, 200 inputs, 10 items": ["-c", RUN.format(inputs=200, items=10)],
    "50 rounds, 20 inputs, 100 items": ["-c", RUN.format(inputs=20, items=100)],
    "`--help`": ["-m", "autoresearch", "--help"],
    "`run --help`": ["-m", "autoresearch", "run", "--help"],
    "`status`, with the 9 runs above": ["-m", "autoresearch", "status"],
}


def used_by(arguments: list[str], home: str, env: dict[str, str]) -> tuple[float, float]:
    """The CPU seconds and peak megabytes of a Python process that sees nothing of the user's."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, *arguments], cwd=home, env=env | {"HOME": home}, **streams)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    print("| Median of 3 | CPU seconds | Peak MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as home:
        for name, arguments in CASES.items():
            used = [used_by(arguments, home, {"PYTHONPATH": str(Path(__file__).parents[1])}) for _ in range(3)]
            print("| {} | {:.2f} | {:.0f} |".format(name, *map(median, zip(*used, strict=True))), flush=True)


if __name__ == "__main__":
    main()
