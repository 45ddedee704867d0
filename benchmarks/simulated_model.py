"""A back end that answers the product's real prompts from a simulated world, and bills them as the API would."""

import asyncio
import json
import random
import re
from collections import Counter
from functools import lru_cache
from itertools import accumulate
from pathlib import Path

import numpy as np

from autoresearch.core.events import Json
from autoresearch.models.backend import Reply, Request, Usage
from autoresearch.suite.checklist import Checklist, Item
from autoresearch.suite.inputs import Input
from benchmarks.worlds import EditId, Truth

BYTES_A_TOKEN = 4
SCHEMA_TOKENS = 200  # for what the service adds to the prompt to describe a schema
CACHE_SECONDS = 300
MOST_CRITERIA = 7
SONNET, HAIKU = (1024, 1.0, 60), (4096, 0.5, 120)  # least cached tokens, seconds to begin, tokens a second
WORDS = re.findall(r"\w+", "keep each line plain name the reader's need give one clear step cut filler add real detail")
RULE, SUBJECT, KIND = re.compile(r"\(rule (\d+)-(\d+)\)"), re.compile(r"Request (\w+):"), re.compile(r"kind-(\d+)")


def prose(rng: random.Random, tokens: int) -> str:
    return " ".join(rng.choices(WORDS, k=tokens))[: tokens * BYTES_A_TOKEN].strip()


@lru_cache(maxsize=64)
def edits_in(text: str) -> frozenset[EditId]:
    return frozenset((int(item), int(number)) for item, number in RULE.findall(text))


def rule(edit: EditId) -> str:
    """What stands for the edit in a skill's text."""
    return "(rule {}-{})".format(*edit)


def paragraphs(truth: Truth) -> list[str]:
    rng = truth.rng("body")
    return [prose(rng, 50) for _ in range(truth.world.skill_tokens // 50)]


def write_skill(truth: Truth, folder: Path) -> tuple[Checklist | None, list[Input]]:
    """Write the world's SKILL.md. Returns what it is scored on."""
    world, rng = truth.world, truth.rng("skill")
    folder.mkdir(parents=True)
    body = "\n\n".join(paragraphs(truth))
    (folder / "SKILL.md").write_text(f"---\nname: simulated\ndescription: {prose(rng, 40)}\n---\n{body}\n")

    def item(name: str, kind: int, case: str = "") -> Item:
        return Item(id=name, question=f"Is it kind-{kind}{case}, {prose(rng, 12)}?", weight=truth.weights[kind])

    inputs = []
    for case in range(world.inputs):
        kinds = rng.choices(range(world.items), k=rng.randint(4, MOST_CRITERIA)) if world.per_case else []
        items = [item(f"c{n}", kind, f" in case {case}") for n, kind in enumerate(kinds)]
        inputs.append(Input(id=f"case-{case}", text=f"Request {truth.seed}x{case}: {prose(rng, 36)}", items=items))
    shared = [item(f"item-{kind}", kind) for kind in range(world.items)]
    return None if world.per_case else Checklist(items=shared), inputs


class SimulatedModel:
    has_tools = True
    small = False

    def __init__(self, truth: Truth) -> None:
        self.truth = truth
        self._rng = truth.rng("text")
        self._filler = prose(self._rng, truth.world.output_tokens - 5)
        self._paragraphs = paragraphs(truth)
        self._proposed: Counter[int] = Counter()
        self._seen_by_mutator: set[str] = set()
        self._cache: dict[tuple[str, str], tuple[float, float]] = {}
        self._written = 0

    async def check(self, model: str) -> None:
        pass

    async def close(self) -> None:
        pass

    async def send(self, request: Request, seed: int) -> Reply:
        least, begins, speed = HAIKU if "haiku" in request.model else SONNET
        answer = getattr(self, f"_{request.role}")(request, random.Random(seed))
        text = answer if isinstance(answer, str) else json.dumps(answer)
        written, read = self._use_cache(request, least, begins)
        prompt = (sum(map(len, request.system)) + len(request.prompt)) // BYTES_A_TOKEN
        prompt += SCHEMA_TOKENS * bool(request.schema)
        usage = Usage(prompt - written - read, len(text) // BYTES_A_TOKEN, written, read)
        await asyncio.sleep(begins + usage.output / speed)
        return Reply(text, usage)

    def _use_cache(self, request: Request, least: int, begins: float) -> tuple[int, int]:
        """An entry can be read from when the response that wrote it began, until five minutes after its last use."""
        now, read, end = asyncio.get_running_loop().time(), 0, 0
        for prefix in accumulate(request.system[: request.cached]):
            if len(prefix) >= least * BYTES_A_TOKEN:
                end = len(prefix) // BYTES_A_TOKEN
                ready, expires = self._cache.get((request.model, prefix), (0, -1))
                if now > expires:
                    ready = now + begins
                if ready <= now:
                    read = end
                self._cache[request.model, prefix] = (ready, now + CACHE_SECONDS)
        return end - read, read

    def _warm(self, request: Request, rng: random.Random) -> str:
        return ""

    def _execute(self, request: Request, rng: random.Random) -> str:
        subject = SUBJECT.findall(request.prompt)[0]
        logits = self.truth.logits(edits_in("".join(request.system)), subject in self._seen_by_mutator)
        rates = 1 / (1 + np.exp(-logits - self.truth.shift(subject)))
        # Two criteria of one kind share their chance of passing, not their luck.
        turns = MOST_CRITERIA if self.truth.world.per_case else 1
        passes = "".join(str(int(rng.random() < rate)) for _ in range(turns) for rate in rates)
        return f"[{passes}] {self._filler[len(passes) - len(rates) :]}"

    def _judge(self, request: Request, rng: random.Random) -> Json:
        passes = request.prompt.partition("<output>\n[")[2]
        verdicts, world = [], self.truth.world
        for name, kind in re.findall(r"^- (\S+): Is it kind-(\d+)", request.prompt, re.MULTILINE):
            place = int(kind) + world.per_case * world.items * len(verdicts)
            passed = (passes[place] == "1") != (rng.random() < world.wrong_verdicts)
            verdicts.append({"id": name, "feedback": self._filler[: 30 if passed else 90], "passed": passed})
        return {"items": verdicts}

    def _mutate(self, request: Request, rng: random.Random) -> Json:
        self._seen_by_mutator.update(SUBJECT.findall(request.prompt))
        edits = []
        for target in request.prompt.partition("Give one edit for each")[2].split("\n- ")[1:]:
            name = target.partition(" fails ")[0]
            # For a theme it answers one of the failures that it is shown, which may have been sorted there wrongly.
            kind = int(rng.choice(KIND.findall(target) or [name.rpartition("-")[2]]))
            text = f"{prose(self._rng, 30)} {rule((kind, self._proposed[kind]))}"
            place = self.truth.rng("place", kind, self._proposed[kind])
            passage = place.choice(self._paragraphs)[:60] if place.random() < self.truth.world.in_place else ""
            self._proposed[kind] += 1
            about = {"target_item": name, "mutation_type": "add_constraint", "description": prose(self._rng, 15)}
            edits.append(about | {"old_text": passage, "new_text": f"{passage} {text}".strip()})
        return {"edits": edits}

    def _write(self, request: Request, rng: random.Random) -> Json:
        start = self._written
        self._written += int(re.findall(r"Write (\d+) new", request.prompt)[0])
        mark = rng.getrandbits(32)
        inputs = [{"text": f"Request w{mark}x{n}: {prose(rng, 36)}"} for n in range(start, self._written)]
        if '"criteria": [' not in request.prompt:
            return {"inputs": inputs}
        kinds = KIND.findall(request.prompt)
        return {
            "inputs": [each | {"criteria": [f"Is it kind-{k}, {prose(rng, 15)}?" for k in kinds]} for each in inputs]
        }

    def _compare(self, request: Request, rng: random.Random) -> Json:
        """No edit of these worlds games the checklist, so the reader goes by it, three times in four."""
        first, second = (marks.count("1") for marks in re.findall(r"\n\[([01]+)\]", request.prompt))
        better = "same" if first == second else "first" if (first > second) == (rng.random() < 0.75) else "second"
        return {"reason": self._filler[:100], "better": better}

    def _sort(self, request: Request, rng: random.Random) -> Json:
        world = self.truth.world
        themes: dict[int, list[int]] = {}
        for number, kind in enumerate(map(int, KIND.findall(request.prompt)), 1):
            if rng.random() < world.missorted:
                kind = rng.choice([other for other in range(world.items) if other != kind])
            themes.setdefault(kind, []).append(number)
        return {"not_measurable": [], "themes": [{"name": f"theme-{k}", "criteria": c} for k, c in themes.items()]}
