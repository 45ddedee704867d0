"""How often `eval --fail-if-worse` fails a change, on simulated verdicts: `python -m benchmarks.gate`."""

import asyncio
import random
from collections.abc import Sequence
from statistics import fmean

from autoresearch.judge import Verdict
from autoresearch.skill.score.gate import Gate, Pair
from autoresearch.skill.score.sampler import Sample
from autoresearch.skill.score.scorecard import compare, scorecard
from autoresearch.skill_executor import Output
from autoresearch.suite.checklist import Item
from autoresearch.suite.inputs import Input

TRIALS = 400
PASSES, RUINED = 0.8, 0.1
# Inputs, items, and on how many inputs the change ruins the output.
CASES = [
    (3, 1, 0),
    (3, 5, 0),
    (12, 1, 0),
    (12, 5, 0),
    (1, 5, 1),
    (3, 1, 3),
    (3, 5, 3),
    (6, 5, 2),
    (12, 5, 1),
    (12, 5, 3),
]


async def trial(count: int, item_count: int, ruined: int, rng: random.Random) -> tuple[bool, int]:
    """Whether the gate fails, and how many more pairs it bought. The first item is required."""
    items = [Item(id=str(number), question="?", required=number == 0) for number in range(item_count)]

    def sample(entry: Input, rate: float) -> Sample:
        return Sample(entry, Output("."), [Verdict(item, rng.random() < rate, "") for item in items])

    async def draw(wanted: Sequence[tuple[Input, int]]) -> list[Pair]:
        return [(sample(e, RUINED if int(e.id) < ruined else PASSES), sample(e, PASSES)) for e, _ in wanted]

    pairs = await draw([(Input(id=str(number), text="."), 0) for number in range(count)])
    own, other = map(scorecard, zip(*pairs, strict=True))
    result = await Gate(pairs, 1, draw).settle(compare(own, other, "base"))
    return result.verdict == "worse" or bool(result.required_worse), result.extra_pairs


async def main() -> None:
    print("| Inputs | Items | Inputs ruined | Fails | More pairs |\n|--:|--:|--:|--:|--:|")
    for case in CASES:
        rng = random.Random(0)
        fails, pairs = map(fmean, zip(*[await trial(*case, rng) for _ in range(TRIALS)], strict=True))
        print("|", " | ".join(map(str, case)), f"| {fails:.1%} | {pairs:.0f} |", flush=True)


if __name__ == "__main__":
    asyncio.run(main())
