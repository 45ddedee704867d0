"""Our own time for one metric experiment in a large repository. Run: PYTHONPATH=tests python -m benchmarks.metric_speed

It is the time from one verdict to the next of the real command, with a benchmark and a proposer that take a few
milliseconds. The home folder is as full as a developer's. All is deleted afterwards.
"""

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
from subprocess import PIPE, Popen

from support.server import COMMAND, Server, cli

ROUNDS = 30
FILES, PACKAGE_FILES, HIDDEN_ENTRIES = 10_000, 30_000, 60
DATA_FILES, DATA_FILE_SIZE = 20, 100_000_000
# Every third change is a gain.
AGENT = (
    '[[ $(cat) =~ Iteration\\ ([0-9]+) ]]; n=${BASH_REMATCH[1]}; echo "ms: $((n % 3 ? 100 + n : 100 - n))" > src/0/0'
)


class InstantModel:
    def __init__(self) -> None:
        self._rounds = count(1)
        self._best = 100

    def answer(self, system: str, prompt: str, schema: dict) -> str:
        if "paths" in schema["properties"]:
            return '{"paths": ["src/0/0"]}'
        number = next(self._rounds)
        value = 100 + number if number % 3 else 100 - number
        edit = {"path": "src/0/0", "old_text": str(self._best), "new_text": str(value)}
        self._best = min(self._best, value)
        return json.dumps({"hypothesis": "", "description": "an edit", "edits": [edit]})


def yardstick(root: Path) -> float:
    """The processor time of `git status`, in milliseconds. It shows how fast the machine is just now."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    for _ in range(20):
        subprocess.run(["git", "status"], cwd=root, capture_output=True, check=True)
    return (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) * 1000 / 20


def measure(root: Path, name: str, *flags: str, command: str = "cat src/0/0") -> None:
    usual = ["--command", command, "--metric=ms", "--direction=lower", "--scope", "src/**", "src/0/0", "--json"]
    arguments = [*COMMAND, "metric", *usual, f"--max-iterations={ROUNDS}", *flags]
    times, pipes = [time.perf_counter()], {"stdin": subprocess.DEVNULL, "stdout": PIPE, "stderr": PIPE, "text": True}
    with Server(InstantModel()) as server, Popen(arguments, cwd=root, env=os.environ | server.env, **pipes) as run:
        times += (time.perf_counter() for line in run.stderr if line.startswith(("Baseline: ", "Round ")))
        assert json.load(run.stdout)["kept"] == ROUNDS // 3 and len(times) == ROUNDS + 2
    start, *rounds = (later - earlier for earlier, later in pairwise(times))
    print(f"| {name} | {median(rounds):.2f} s | {fmean(rounds):.2f} s | {start:.0f} s | {yardstick(root):.0f} ms |")
    cli("metric", "clear", cwd=root).check_returncode()


def write_files(top: Path, number: int, in_a_folder: int) -> None:
    for each in range(number):
        (folder := top / str(each // in_a_folder)).mkdir(parents=True, exist_ok=True)
        (folder / str(each)).write_text(f"line {each}\n" * 100)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path, root = os.environ["PATH"], Path(folder) / "repository"
        os.environ.clear()
        os.environ.update(PATH=path, HOME=folder)
        hidden = (f"{'.config/' if number % 2 else '.'}program{number}" for number in range(HIDDEN_ENTRIES))
        for name in (".cache/pip", "Documents", *hidden):
            Path(folder, name).mkdir(parents=True)
        write_files(root / "src", FILES, 100)
        (root / "src/0/0").write_text("ms: 100\n")
        (root / ".gitignore").write_text("data/\nnode_modules/\n")
        git = "git -c user.name=a -c user.email=a@example.com -c gc.auto=0"
        subprocess.run(f"git init -q && git add -A && {git} commit -qm all", shell=True, cwd=root, check=True)
        print("| Mode | An experiment: median | mean | The start | git status |\n|---|--:|--:|--:|--:|")
        measure(root, "Built-in mutator")
        measure(root, "Agent", "--agent", AGENT)
        (root / "data").mkdir()
        for number in range(DATA_FILES):
            (root / f"data/{number}").write_bytes(os.urandom(1000) * (DATA_FILE_SIZE // 1000))
        measure(root, "Agent, 2 GB of ignored data", "--agent", AGENT, command="ls data && cat src/0/0")
        shutil.rmtree(root / "data")
        write_files(root / "node_modules", PACKAGE_FILES, 15)
        measure(root, "Agent, 30,000 more files in `node_modules`", "--agent", AGENT)
        shutil.rmtree(root / "node_modules")
        measure(root, "Agent, `--in-place --no-mount`", "--agent", AGENT, "--in-place", "--no-mount")


if __name__ == "__main__":
    main()
