"""`eval --all` on a simulated library, at list prices: what it costs, and whether it finds the worst skills.

python -m benchmarks.library [--seeds 50] [--drafted 0.5]
python -m benchmarks.library --start 400
"""

import argparse
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import fmean

import psutil
import yaml
from scipy.optimize import brentq

from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.core.events import Json
from autoresearch.library.survey import survey
from autoresearch.models.backend import Reply, Request
from benchmarks.clock import SimulatedLoop
from benchmarks.scratch import scratch
from benchmarks.simulated_model import SimulatedModel, prose, write_skill
from benchmarks.trigger_simulation import SimulatedLibrary
from benchmarks.worlds import Truth, World

WORLD = World(output_tokens=1000)
WRONG = WORLD.wrong_verdicts
"""An interval can only hold the score as this judge sees it."""
SKILLS, NAMED, TRULY_WORST = 40, 5, 8
HELPFUL_SHARE, GAIN = 0.3, 0.25
"""So many of the skills are this much better than no skill. The others make no difference."""
NAME, SEED = re.compile(r"# skill-(\d+)"), re.compile(r"Request (\d+)x")


class TruthWithScore(Truth):
    def __init__(self, seed: int, score: float) -> None:
        super().__init__(WORLD, seed)
        drawn, self.logits = self._logits, self._logits_with

        def excess(shift: float) -> float:
            self._logits = drawn + shift
            return self.score([]) - score

        excess(brentq(excess, -15, 15, xtol=1e-4))


class SkillModel(SimulatedModel):
    """Its drafts are tests that measure the skill's true score."""

    def _draft(self, request: Request, rng: random.Random) -> Json:
        truth = self.truth
        if "checklist" not in (request.schema or {})["properties"]:
            count = int(re.findall(r"Write (\d+) new", request.prompt)[0])
            return {"inputs": [{"text": f"Request {truth.seed}x{n}: {prose(rng, 36)}"} for n in range(count)]}
        items = [
            {"id": f"item-{kind}", "question": f"Is it kind-{kind}, {prose(rng, 12)}?", "important": bool(weight > 1)}
            for kind, weight in enumerate(truth.weights)
        ]
        return {"checklist": [item | {"rule": "judge", "values": []} for item in items]}


class Library:
    """Writes the skills, and answers for them all. True scores are evenly spread from 0.5 to 1."""

    has_tools, small, identity = True, False, "simulated"

    def __init__(self, folder: Path, seed: int, skills: int = SKILLS, drafted: float = 0.5) -> None:
        rng = random.Random(seed)
        self.scores: dict[str, float] = {}
        self.gains: dict[str, float] = {}
        self._models: dict[int, tuple[SkillModel, SkillModel]] = {}
        self._chooser = SimulatedLibrary(seed=seed)
        for place, number in enumerate(rng.sample(range(seed * 1000, seed * 1000 + skills), skills)):
            name, score = f"skill-{number}", min(0.999, 0.5 + 0.5 * place / (skills - 1))
            self.scores[name], self.gains[name] = score, GAIN * (rng.random() < HELPFUL_SHARE)
            own, bare = TruthWithScore(number, score), TruthWithScore(number, score - self.gains[name])
            self._models[number] = SkillModel(own), SkillModel(bare)
            _write(own, folder / name, with_tests=rng.random() >= drafted)

    async def check(self, model: str) -> None:
        pass

    async def close(self) -> None:
        pass

    async def send(self, request: Request, seed: int) -> Reply:
        if self._chooser.answers(request):
            return await self._chooser.send(request, seed)
        text = "".join(request.system) + request.prompt
        numbers = NAME.findall(text) + SEED.findall(text) + list(self._models)
        own, bare = self._models[int(numbers[0])]
        return await (bare if request.role == "execute" and not NAME.search(text) else own).send(request, seed)


def _write(truth: Truth, folder: Path, with_tests: bool) -> None:
    checklist, inputs = write_skill(truth, folder)
    path = folder / "SKILL.md"
    text = path.read_text().replace("name: simulated", f"name: {folder.name}")
    path.write_text(text.replace("\n---\n", f"\n---\n# {folder.name}\n\n"))
    if with_tests and checklist:
        (folder / "evals").mkdir()
        items = [{"id": item.id, "question": item.question, "weight": float(item.weight)} for item in checklist.items]
        (folder / "evals/checklist.yaml").write_text(yaml.safe_dump({"items": items}))
        entries = [{"id": entry.id, "text": entry.text} for entry in inputs]
        (folder / "evals/test-inputs.yaml").write_text(yaml.safe_dump({"inputs": entries}))


def measure(seed: int, drafted: float = 0.5, again: bool = True, skills: int = SKILLS) -> Json:
    with scratch() as home, closing(SimulatedLoop()) as loop:
        library = Library(home / "skills", seed, skills, drafted)
        options = LibraryOptions(skills_dir=home / "skills", max_cost=100, seed=seed)
        result = loop.run_until_complete(survey(options, library, lambda line: None))
        second = loop.run_until_complete(survey(options, library, lambda line: None)) if again else None
    worst, rows = sorted(library.scores, key=library.scores.__getitem__)[:TRULY_WORST], result.skills

    def share(holds: Callable[..., bool], gain: float | None = None) -> float:
        return fmean([holds(row) for row in rows if gain in (None, library.gains[row.skill_name])] or [0])

    return {
        "dollars": result.spent / skills,
        "likely": result.likely_cost / skills,
        "found": sum(row.skill_name in worst for row in rows[:NAMED]) >= NAMED - 1,
        "outputs": fmean(row.inputs + row.pairs for row in rows),
        "score_covered": share(
            lambda row: row.low <= WRONG + (1 - 2 * WRONG) * library.scores[row.skill_name] <= row.high
        ),
        "gain_covered": share(
            lambda row: row.gain_low <= (1 - 2 * WRONG) * library.gains[row.skill_name] <= row.gain_high
        ),
        "helpful_shown": share(lambda row: row.gain_low > 0, GAIN),
        "useless_shown": share(lambda row: row.gain_low > 0, 0),
        "again": second and second.spent,
    }


class _FirstCall(BaseHTTPRequestHandler):
    """Lists every model as active, and tells the server when a message arrives."""

    def do_GET(self) -> None:
        if not self.path.startswith("/v1/models/"):
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"type": "model", "id": "any", "lifecycle": "active"}')

    def do_POST(self) -> None:
        self.server.called = True

    def log_message(self, *_: object) -> None:
        pass


def start_seconds(skills: int, repeats: int = 5) -> list[float]:
    """CPU time of the real command until its first call reaches a server."""
    with scratch() as home:
        Library(home / "skills", 1, skills)
        return [_seconds_until_called(home) for _ in range(repeats)]


def _seconds_until_called(home: Path) -> float:
    with HTTPServer(("127.0.0.1", 0), _FirstCall) as server:
        server.called, server.timeout = False, 1
        url = f"http://127.0.0.1:{server.server_port}"
        environment = {"HOME": str(home), "ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": url}
        command = [sys.executable, "-m", "autoresearch", "eval", "--all"]
        with psutil.Popen(command, env=environment, cwd=home, stderr=subprocess.PIPE, text=True) as process:
            while not server.called:
                if process.poll() is not None:
                    raise RuntimeError(f"The command ended before its first call: {process.stderr.read()}")
                server.handle_request()
            seconds = sum(process.cpu_times()[:4])
            process.kill()
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--drafted", type=float, default=0.5, help="the share of skills that have no tests")
    parser.add_argument("--start", type=int, help="time the start with this many skills instead")
    arguments = parser.parse_args()
    if arguments.start:
        for seconds in start_seconds(arguments.start):
            print(f"{seconds:.2f} s of CPU before the first call")
        return
    rows = [measure(seed, arguments.drafted, again=seed % 5 == 0) for seed in range(arguments.seeds)]
    for key in rows[0]:
        values = [row[key] for row in rows if row[key] is not None]
        print(f"{key}: mean {fmean(values):.3f}, greatest {max(values):.3f}, of {len(values)}")
    print(f"{time.process_time():.0f} s of CPU")


if __name__ == "__main__":
    main()
