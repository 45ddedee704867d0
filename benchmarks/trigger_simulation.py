"""`trigger` against a simulated model, at list prices: what it costs, and how often it changes a description.

python -m benchmarks.trigger_simulation [--seeds 100] [WORLD ...]
"""

import argparse
import asyncio
import json
import random
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from autoresearch import runner
from autoresearch.config.options import TriggerOptions
from autoresearch.core.events import Json
from autoresearch.models.backend import Reply, Request, Usage
from autoresearch.skill.trigger.trigger_job import TriggerJob
from benchmarks.clock import SimulatedLoop
from benchmarks.scratch import scratch

FACETS = 4
"""Kinds of request that a skill serves."""
TOOL_PROMPT_TOKENS, SCHEMA_TOKENS, TOOL_CALL_TOKENS = 600, 200, 55
LEAST_CACHED = {"sonnet": 1024, "haiku": 4096}
WORDS = re.findall(r"\w+", "keep each line plain name the reader need give one clear step cut filler add real detail")
MARK = re.compile(r"\[(own|miss) (\S*) (\d) (\w+)\]")


@dataclass(frozen=True)
class World:
    recall: float = 0.4
    """On a kind of request that the description does not cover."""
    covered_recall: float = 0.95
    false_rate: float = 0.05
    helps: float = 0.6
    """The share of edits that cover the kind of request that they aim at."""
    side_effect: float = 0.0
    """What such an edit adds to the false rate."""
    overfits: bool = False
    """An edit mends the requests that the mutator saw."""


WORLDS = {
    "vague": World(),
    "good": World(recall=0.95),
    "nothing helps": World(recall=0.6, helps=0, false_rate=0.15),
    "edits overfit": World(recall=0.6, helps=0, overfits=True),
    "edits steal": World(recall=0.2, helps=1, side_effect=0.1),
}


def prose(rng: random.Random, tokens: int) -> str:
    return " ".join(rng.choices(WORDS, k=tokens))[: tokens * 4].strip()


def write_library(folder: Path, count: int) -> list[Path]:
    rng, folders = random.Random(0), [folder / f"skill-{number:03}" for number in range(count)]
    for each in folders:
        each.mkdir(parents=True)
        head = f"---\nname: {each.name}\ndescription: {prose(rng, 44)}.\n---\n"
        (each / "SKILL.md").write_text(f"{head}# {each.name}\n\n{prose(rng, 3500)}\n")
    return folders


class SimulatedLibrary:
    """Half of a choice is the request's own difficulty, and half is the call's luck."""

    has_tools = True
    small = False
    warms = True

    def __init__(self, world: World = WORLDS["good"], seed: int = 0) -> None:
        self.world = world
        self._rng = random.Random(seed)
        self._seen_by_mutator: set[str] = set()
        self._cache: dict[tuple[str, str], tuple[float, float]] = {}

    async def check(self, model: str) -> None:
        pass

    async def close(self) -> None:
        pass

    def answers(self, request: Request) -> bool:
        tools = [tool["name"] for tool in request.tools]
        return tools == ["Skill"] or "test requests for an assistant" in "".join(request.system)

    def rates(self, description: str) -> tuple[list[float], float]:
        """The true recall on each kind of request, and the true false rate."""
        world, covered = self.world, set(re.findall(r"covers (\d)", description))
        recalls = [world.covered_recall if str(facet) in covered else world.recall for facet in range(FACETS)]
        return recalls, world.false_rate + world.side_effect * len(covered)

    async def send(self, request: Request, seed: int) -> Reply:
        answer = None if request.role == "warm" else getattr(self, f"_{request.role}")(request, random.Random(seed))
        if request.role == "trigger" and answer:
            call = {"type": "tool_use", "id": "call", "name": "Skill", "input": {"skill": answer}}
            reply = Reply("", self._usage(request, TOOL_CALL_TOKENS), "tool_use", [call])
        else:
            text = json.dumps(answer) if answer else "none"
            reply = Reply(text, self._usage(request, min(request.max_tokens, len(text) // 4 + 3)))
        await asyncio.sleep(1 + reply.usage.output / 60)
        return reply

    def _usage(self, request: Request, output: int) -> Usage:
        """A cache entry can be read from a second after it was written, until five minutes after its last use."""
        system, now = "".join(request.system), asyncio.get_running_loop().time()
        prefix = len(system) // 4 + TOOL_PROMPT_TOKENS * bool(request.tools) + SCHEMA_TOKENS * bool(request.schema)
        rest = len(request.prompt) // 4 + 5
        if not request.cached or prefix < LEAST_CACHED["haiku" if "haiku" in request.model else "sonnet"]:
            return Usage(prefix + rest, output)
        ready, expires = self._cache.get((request.model, system), (0, -1))
        ready = now + 1 if now > expires else ready
        self._cache[request.model, system] = ready, now + 300
        return Usage(rest, output, cache_read=prefix) if ready <= now else Usage(rest, output, cache_write=prefix)

    def _trigger(self, request: Request, rng: random.Random) -> str | None:
        lines = dict(re.findall(r"^- ([^\s:]+(?::\S+)?)(?:: (.*))?$", request.system[0], re.MULTILINE))
        if not (mark := MARK.search(request.prompt)):
            return None
        kind, name, facet, number = mark.groups()
        recalls, false_rate = self.rates(lines.get(name, ""))
        luck = rng.random() if rng.random() < 0.5 else random.Random(number).random()
        mended = self.world.overfits and number in self._seen_by_mutator and "(edit" in lines.get(name, "")
        if luck < (recalls[int(facet)] + mended if kind == "own" else false_rate - mended):
            return name
        others = [other for other in lines if other != name]
        return rng.choice(others) if others and rng.random() < 0.7 else None

    def _write(self, request: Request, rng: random.Random) -> Json:
        name = "".join(re.findall(r"<skill>\n# (\S+)", request.system[0]))
        kind = "miss" if "near misses" in request.prompt else "own"
        neighbours = re.findall(r"^- (\S+): ", request.prompt, re.MULTILINE)
        count = int(re.findall(r"Write (\d+) new", request.prompt)[0])
        texts = [f"[{kind} {name} {n % FACETS} {self._rng.getrandbits(40):x}] {prose(rng, 32)}" for n in range(count)]
        aims = [{"skill": rng.choice([*neighbours, "", ""])} if kind == "miss" else {} for _ in texts]
        return {"inputs": [{"text": text} | aim for text, aim in zip(texts, aims, strict=True)]}

    def _mutate(self, request: Request, rng: random.Random) -> Json:
        marks = MARK.findall(request.prompt)
        self._seen_by_mutator.update(number for *_, number in marks)
        missed = [facet for kind, _, facet, _ in marks if kind == "own"]
        effect = f"covers {rng.choice(missed)}" if missed and rng.random() < self.world.helps else "idle"
        text = f"Use it for matter {rng.getrandbits(32):x} and {rng.getrandbits(32):x} (edit {effect})."
        edit = {"target_item": "fires", "mutation_type": "add_constraint", "description": prose(rng, 60)}
        return {"edits": [edit | {"old_text": "", "new_text": text}]}


def tune(world: World, seed: int, skills: int = 40) -> Json:
    """One default run on the first of a library whose list is full."""
    with scratch() as home, closing(SimulatedLoop()) as loop:
        folder, model = write_library(home / "skills", skills)[0], SimulatedLibrary(world, seed)
        job = TriggerJob(TriggerOptions(skill=folder.name, skills_dir=folder.parent, seed=seed))
        result = loop.run_until_complete(runner.execute(job, backend=model))
        recalls, false_rate = model.rates((folder / "SKILL.md").read_text())
    return {
        "dollars": result.changelog["spent"],
        "changed": result.summary["applied"],
        "recall": fmean(recalls),
        "false_rate": false_rate,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("worlds", nargs="*", default=list(WORLDS))
    parser.add_argument("--seeds", type=int, default=100)
    arguments = parser.parse_args()
    print("| World | Changed | True recall | True false rate | Mean cost | Greatest cost |\n|---|--:|--:|--:|--:|--:|")
    for name in arguments.worlds:
        world = WORLDS[name]
        rows = [tune(world, seed) for seed in range(arguments.seeds)]
        mean = {key: fmean(row[key] for row in rows) for key in rows[0]}
        print(
            f"| {name} | {mean['changed']:.0%} | {world.recall:.2f} → {mean['recall']:.2f} "
            f"| {world.false_rate:.2f} → {mean['false_rate']:.2f} "
            f"| ${mean['dollars']:.2f} | ${max(row['dollars'] for row in rows):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
