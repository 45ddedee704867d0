"""How often the blind comparison agrees with the labels of LLMBar (princeton-nlp/LLMBar, labelled by its authors).

`python -m benchmarks.blind path/to/LLMBar/Dataset/LLMBar`
"""

import asyncio
import json
import random
from collections import Counter
from pathlib import Path

import cyclopts

from autoresearch.config.options.layers import CallOptions
from autoresearch.models.caller import open_caller
from autoresearch.skill.score.blind import BlindReader


async def compare(data: Path, model: str, each: int, longest: int) -> None:
    rng = random.Random(0)
    async with open_caller(CallOptions(seed=0)) as caller:
        for path in sorted(data.rglob("dataset.json"), reverse=True):
            rows = [row for row in json.loads(path.read_bytes()) if len("".join(map(str, row.values()))) <= longest]
            rows = rng.sample(rows, min(each, len(rows)))
            pairs = [(row["input"], row[f"output_{3 - row['label']}"], row[f"output_{row['label']}"]) for row in rows]
            tally = Counter(await BlindReader(caller, model, "").compare(path.parent.name, pairs, rng))
            print(path.parent.name, f"right {tally['after']}, wrong {tally['before']}, tied {tally['same']}")


def main(data: Path, *, model: str = "local:HuggingFaceTB/SmolLM3-3B", each: int = 16, longest: int = 1000) -> None:
    """Args:
    each: Pairs drawn at random from each subset.
    longest: Only pairs of at most this many characters.
    """
    asyncio.run(compare(data, model, each, longest))


if __name__ == "__main__":
    cyclopts.run(main)
