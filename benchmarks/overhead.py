"""Our own CPU time and memory, apart from any model's: `python -m benchmarks.overhead`."""

import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

RUN = """
from autoresearch import RunOptions, runner
from autoresearch.skill.job import SkillJob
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
# A process's peak memory starts at its parent's, so the parent must be small.
LAUNCHER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)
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
    command = [sys.executable, "-c", LAUNCHER, sys.executable, *arguments]
    seconds, megabytes = subprocess.check_output(command, cwd=home, env=env | {"HOME": home}).split()
    return float(seconds), float(megabytes)


def main() -> None:
    print("| Median of 3 | CPU seconds | Peak MB |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as home:
        for name, arguments in CASES.items():
            used = [used_by(arguments, home, {"PYTHONPATH": str(Path(__file__).parents[1])}) for _ in range(3)]
            print("| {} | {:.2f} | {:.0f} |".format(name, *map(median, zip(*used, strict=True))), flush=True)


if __name__ == "__main__":
    main()
