"""Kill metric runs at random moments, and check each resumed one.

Run: PYTHONPATH=tests python -m benchmarks.metric_kills [COUNT [FIRST_SEED]]
"""

import os
import sys
import tempfile
from pathlib import Path

from metric.kills import kill_at_random


def main(count: int = 200, first: int = 0) -> None:
    resumed = 0
    for seed in range(first, first + count):
        with tempfile.TemporaryDirectory() as folder:
            path = os.environ["PATH"]
            os.environ.clear()
            os.environ.update(PATH=path, HOME=folder)
            print(f"seed {seed}", end="\r", flush=True)
            resumed += kill_at_random(Path(folder), in_place=bool(seed % 2), seed=seed)
    print(f"{resumed} runs were killed, resumed and found right; {count - resumed} finished before the kill.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
