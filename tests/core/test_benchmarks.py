import asyncio
import sys
from contextlib import closing
from pathlib import Path

from autoresearch.models.base import Request, Usage
from benchmarks import compare, tables
from benchmarks.clock import SimulatedLoop
from benchmarks.simulated_model import SimulatedModel
from benchmarks.worlds import TYPICAL, Truth
from support.server import cli


def test_the_simulated_cache_is_readable_only_once_a_response_has_begun_and_for_five_minutes():
    model, request = SimulatedModel(Truth(TYPICAL, 0)), Request("warm", "sonnet", ("x" * 8000,), "", 0, cached=1)

    async def usages():
        replies = await asyncio.gather(model.send(request, 0), model.send(request, 1))
        replies.append(await model.send(request, 2))
        await asyncio.sleep(301)
        return [reply.usage for reply in [*replies, await model.send(request, 3)]]

    write, read = Usage(cache_write=2000), Usage(cache_read=2000)
    with closing(SimulatedLoop()) as loop:
        assert loop.run_until_complete(usages()) == [write, write, read, write]


def test_every_optimizer_gains_in_the_typical_world_within_its_cap(tmp_path):
    rows = [compare.trial("typical", seed) for seed in range(2)]
    for name in ("autoresearch", *tables.RIVALS):
        assert all(row[name][-1]["true"] > row[name][-1]["start"] + 0.05 for row in rows)
    assert all(row["GEPA"][-1]["dollars"] <= 6 and row["autoresearch"][0]["dollars"] <= compare.CAPS[0] for row in rows)
    assert "| typical | 2 |" in tables.markdown({"typical": rows})


def test_the_comparison_on_a_real_model_runs_through_the_api(server, skill):
    command = [sys.executable, "-m", "benchmarks.real"]
    done = cli(skill, "--seeds", "1", "--rounds", "4", cwd=Path(__file__).parents[2], command=command)
    scores = dict(line.strip("| ").split(" | ")[:2] for line in done.stdout.splitlines()[2:])
    assert scores == {"original": "0.00"} | dict.fromkeys(["autoresearch", *tables.RIVALS], "1.00"), done.stderr
