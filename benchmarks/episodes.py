"""Our own time for an agent's episodes and tool calls: `python -m benchmarks.episodes`.

The model answers at once, and its tool calls do next to nothing. CPU time includes that of the sandboxes.
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from autoresearch import Input, RunOptions
from autoresearch.models.backend import Reply, Request, Usage
from autoresearch.models.caller import open_caller, together
from autoresearch.skill.execute.choice import executor_for
from autoresearch.skill_loader import File, Skill, Version
from autoresearch.suite.suite import Suite

AT_ONCE, WAVES, CALLS = 8, 3, 12
SKILL_BYTES = 5_000_000
TOOL_CALLS = [
    ("Bash", {"command": "true"}),
    ("Write", {"file_path": "a.txt", "content": "line\n" * 200}),
    ("Read", {"file_path": "a.txt"}),
    ("Edit", {"file_path": "a.txt", "old_string": "line", "new_string": "row", "replace_all": True}),
    ("Glob", {"pattern": "*.txt"}),
    ("Grep", {"pattern": "row"}),
]


class Instant:
    has_tools, small = True, False

    def __init__(self, calls: list[tuple[str, dict]]) -> None:
        self._calls = calls

    async def check(self, model: str) -> None: ...

    async def close(self) -> None: ...

    async def send(self, request: Request, seed: int) -> Reply:
        turn = len(request.turns) // 2
        if turn == len(self._calls):
            return Reply("Done", Usage(1, 1))
        name, given = self._calls[turn]
        return Reply("", Usage(1, 1), "tool_use", [{"type": "tool_use", "id": str(turn), "name": name, "input": given}])


async def measure(version: Version, calls: list[tuple[str, dict]]) -> tuple[float, float]:
    """Milliseconds of wall time for a wave of episodes that start together, and of CPU time for one episode."""
    options, entry = RunOptions(skill="demo", executor="agent"), Input(id="one", text="Go")
    async with open_caller(options, Instant(calls)) as caller:
        executor = executor_for(version, Suite(items=[], inputs=[]), options, caller)
        assert executor.runs_commands
        start, cpu = time.perf_counter(), sum(os.times()[:4])
        for wave in range(WAVES):
            outputs = await together(executor.run(f"{wave}/{n}", version, entry) for n in range(AT_ONCE))
            assert all(output.answer and not any(step.failed for step in output.transcript) for output in outputs)
        return 1000 * (time.perf_counter() - start) / WAVES, 1000 * (sum(os.times()[:4]) - cpu) / WAVES / AT_ONCE


async def main() -> None:
    print(f"| Files in 5 MB | What | CPU, ms | Wall with {AT_ONCE} at once, ms |\n|--:|---|--:|--:|")
    for count in (50, 1000):
        with tempfile.TemporaryDirectory() as folder:
            files = {f"assets/{n // 50}/{n}.bin": File(os.urandom(SKILL_BYTES // count)) for n in range(count)}
            version = Version(Skill(Path(folder), "", "Do it."), files)
            wall, cpu = await measure(version, [])
            print(f"| {count} | An episode | {cpu:.0f} | {wall:.0f} |")
            for name, kinds in {"Bash": TOOL_CALLS[:1], "file tool": TOOL_CALLS[1:]}.items() if count == 50 else ():
                longer, more = await measure(version, (kinds * CALLS)[:CALLS])
                print(f"| {count} | A {name} call | {(more - cpu) / CALLS:.1f} | {(longer - wall) / CALLS:.0f} |")


if __name__ == "__main__":
    asyncio.run(main())
