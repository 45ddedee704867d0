"""Time the capture hook as Claude Code runs it: a shell, a new interpreter, and an event on standard input.

    python benchmarks/hook.py

Exits 1 if a median is over the limit.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from autoresearch.core import processes

LIMIT_MS = 100
REPEATS = 40
SKILLS = 50
REQUEST = "보험 설계사 모집 광고를 써 주세요. 연락처는 010-1234-5678, kim@example.com입니다. " * 5


def prepare(home: Path) -> str:
    """A user with many enrolled skills. Returns the hook's command."""
    for number in range(SKILLS):
        folder = home / ".claude" / "skills" / f"skill-{number}"
        (folder / "evals").mkdir(parents=True)
        (folder / "SKILL.md").write_text("Write an advertisement.\n")
        own = "".join(f"  - id: own-{n}\n    text: {REQUEST}{n}\n" for n in range(80))
        (folder / "evals" / "test-inputs.yaml").write_text(f"inputs:\n{own}", "utf-8")
    (home / ".claude" / "skills" / "skill-2" / ".git").mkdir()
    turn = json.dumps({"type": "assistant", "message": {"content": "x" * 2000}}) + "\n"
    (home / "transcript").write_text(turn * 10_000)
    for arguments in (["setup", "--lang", "ko"], ["auto", "enable", "--all", "--capture-only"]):
        run([*processes.command(), *arguments], home)
    hooks = json.loads((home / ".claude" / "settings.json").read_text())["hooks"]
    return hooks["PreToolUse"][0]["hooks"][0]["command"]


def run(command: list[str], home: Path, text: str = "") -> tuple[float, float]:
    """Milliseconds on the clock, and on a processor."""

    def processor() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    environment = {"HOME": str(home), "PATH": str(home)}
    clock, used = time.perf_counter(), processor()
    subprocess.run(command, input=text.encode(), env=environment, cwd=home, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - clock) * 1000, (processor() - used) * 1000


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder)
        hook, transcript = ["/bin/sh", "-c", prepare(home)], home / "transcript"

        def from_transcript(number: int) -> dict[str, str]:
            with transcript.open("a") as file:
                print(json.dumps({"type": "user", "message": {"content": f"{REQUEST}asked {number}"}}), file=file)
            return {"skill": "skill-1"}

        cases: dict[str, Callable[[int], dict[str, str]]] = {
            "Not enrolled": lambda _: {"skill": "other", "args": REQUEST},
            "Captured, beside 80 own inputs": lambda number: {"skill": "skill-0", "args": f"{REQUEST}new {number}"},
            "The same, from a 20 MB transcript": from_transcript,
            "The same, in a git repository": lambda number: {"skill": "skill-2", "args": f"{REQUEST}new {number}"},
        }
        print(f"{REPEATS} uses each, {SKILLS} skills, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}\n")
        print("| Use | Median | 90th percentile | Processor time |\n|---|---|---|---|")
        medians = []
        for name, tool_input in cases.items():
            event = {"hook_event_name": "PreToolUse", "transcript_path": str(transcript)}
            times = [run(hook, home, json.dumps(event | {"tool_input": tool_input(n)})) for n in range(REPEATS)]
            clock, used = zip(*times, strict=True)
            medians.append(statistics.median(clock))
            figures = (medians[-1], statistics.quantiles(clock, n=10)[-1], statistics.median(used))
            print(f"| {name} | {' | '.join(f'{figure:.0f} ms' for figure in figures)} |")
        for name in ("skill-0", "skill-1", "skill-2"):
            files = (home / ".claude/skills" / name / "evals").glob("*-inputs.yaml")
            if sum(path.read_text("utf-8").count("captured-") for path in files) != 20:
                sys.exit(f"The hook did not capture for {name}, so its times mean nothing.")
    return int(max(medians) > LIMIT_MS)


if __name__ == "__main__":
    sys.exit(main())
