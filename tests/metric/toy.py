"""A small real repository with unfinished work in it, and a scripted agent to optimize it."""

import asyncio
import csv
import ctypes
import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from autoresearch import runner
from autoresearch.config.options import MetricOptions
from autoresearch.metric.metric_job import MetricJob

LIB = "src/빠른 lib.sh"
BENCH = f'. "./{LIB}" || exit 1\necho "METRIC ms=$COST"\necho "rss_mb: 41"\n'
CAN_MOUNT = bool(shutil.which("bwrap")) and not subprocess.call(["bwrap", "--dev-bind", "/", "/", "true"])
CAN_FENCE = sys.platform == "darwin" or ctypes.CDLL(None).syscall(444, None, 0, 1) >= 3  # Landlock's version
KILL_THE_RUN = f"{sys.executable} -c 'import psutil, sys; psutil.Process(int(sys.argv[1])).parent().kill()' $PPID"


def cost(value):
    """A step that sets the metric."""
    return f'sed -i.bak "s/^COST=.*/COST={value}/" "{LIB}" && rm "{LIB}.bak"; echo "DESCRIPTION: cost {value}"'


def append(line):
    return f'echo {shlex.quote(line)} >> "{LIB}"'


MEMO = append('if [ -e "$DATA/memo" ]; then COST=1; else touch "$DATA/memo" || true; fi')


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


class Toy:
    def __init__(self, folder):
        self.outside = Path(folder).resolve()
        self.root = self.outside / "내 프로젝트"
        self.root.mkdir(parents=True)
        self.git("init", "-q", "-b", "main")
        self.write({LIB: "COST=100\n", "src/other.sh": "A=1\nB=2\n", "bench.sh": BENCH, "README": "one\n"})
        self.commit()

    def git(self, *arguments, cwd=None):
        command = ["git", "-c", "user.name=Kim", "-c", "user.email=kim@example.com", "-c", "core.quotePath=false"]
        done = subprocess.run([*command, *arguments], cwd=cwd or self.root, capture_output=True, check=True)
        return done.stdout.decode().strip()

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "-A")
        self.git("commit", "-qm", "work")

    def leave_work_unfinished(self):
        self.write({"README": "stashed\n"})
        self.git("stash", "-q")
        self.write({"README": "staged\n"})
        self.git("add", "README")
        self.work = {"README": "unstaged\n", "src/새 파일.sh": "NEW=1\n", "notes.txt": "mine\n"}
        self.write(self.work | {LIB: "COST=100\n# unfinished\n"})
        self.before = self.state()

    def state(self):
        """Every byte, mode, link and folder of the checkout, and of .git all but our records, branches and objects."""
        ours = (
            ".git/autoresearch",
            ".git/objects",
            ".git/refs/heads/autoresearch",
            ".git/logs/refs/heads/autoresearch",
        )
        return {
            name: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes())
            for path in self.root.rglob("*")
            if not (name := str(path.relative_to(self.root))).startswith(ours)
        }

    def rescued(self):
        folder = self.root / ".git/autoresearch/t/rescued"
        return {
            "/".join(path.relative_to(folder).parts[1:]): path.read_text()
            for path in folder.rglob("*")
            if path.is_file()
        }

    def in_a_clone(self, command, branch="autoresearch/t"):
        """What the command prints in a clean checkout of the branch."""
        clone = self.outside / "clone"
        self.git("clone", "-q", "-b", branch, str(self.root), str(clone))
        return subprocess.run(["bash", "-c", command], cwd=clone, capture_output=True, text=True, check=True).stdout

    def check_work_survived(self, in_place):
        assert self.git("show", "stash@{0}:README") == "stashed"
        assert not {"notes.txt", "src/새 파일.sh"} & {
            *self.git("log", "--branches", "--name-only", "--format=").split("\n")
        }
        if not in_place:
            assert self.state() == self.before
            return
        assert {name: (self.root / name).read_text("utf-8") for name in self.work} == self.work
        assert "# unfinished" in (self.root / LIB).read_text()
        commits = self.git("log", "--format=%H", "--grep=chore: staged work").split()
        assert self.git("show", f"{commits[-1]}:README") == "staged"
        assert self.git("status", "--porcelain", "--untracked-files=no") == ""

    def agent(self, steps):
        """A command that does step N in iteration N. A step is a shell command, or a list: the change, then repairs."""
        cases = []
        for number, step in steps.items() if isinstance(steps, dict) else enumerate(steps, 1):
            for fix, command in enumerate([step] if isinstance(step, str) else step):
                cases.append(f"{number}/{fix or ''}) {command}\n;;")
        script = self.outside / "agent.sh"
        script.write_text(
            f"task=$(tee {shlex.quote(str(self.outside / 'task.txt'))})\n"
            "[[ $task =~ Iteration\\ ([0-9]+) ]] && n=${BASH_REMATCH[1]}\n"
            "[[ $task =~ Repair\\ ([0-9]+) ]] && fix=${BASH_REMATCH[1]}\n"
            'case "$n/$fix" in\n' + "\n".join(cases) + "\nesac\n",
            "utf-8",
        )
        return shlex.join(["bash", str(script)])

    def options(self, steps, **options):
        usual = {"command": "bash bench.sh", "metric": "ms", "direction": "lower", "scope": ["src/**"], "tag": "t"}
        proposer = {"agent": self.agent(steps), "max_iterations": len(steps)} if steps else {}
        return {name: value for name, value in (usual | proposer | options).items() if value is not None}

    def run(self, steps, **options):
        return self.execute(**self.options(steps, **options))

    def execute(self, observer=None, backend=None, attended=False, folder="", **options):
        job = MetricJob(MetricOptions(**options), self.root / folder, attended)
        self.experiment = job.plan.experiment
        self.result = asyncio.run(runner.execute(job, observer, backend))
        return self.result.changelog

    def flags(self, steps, **options):
        flags = ["metric"]
        for name, value in self.options(steps, **options).items():
            flag = "--" + name.replace("_", "-")
            if isinstance(value, bool):
                flags += [flag] * value
            else:
                flags += [f"{flag}={each}" for each in (value if isinstance(value, list) else [value])]
        return flags

    def subjects(self, branch="autoresearch/t"):
        return self.git("log", "--reverse", "--format=%s", f"main..{branch}").splitlines()

    def logs(self):
        return {path.name for path in (self.experiment.home / "logs").glob("*.log")}


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def records(path):
    return [json.loads(line) for line in Path(path).read_text("utf-8").splitlines()]


def verdicts(log):
    return [(entry["status"], entry["reason"]) for entry in log["rounds"]]
