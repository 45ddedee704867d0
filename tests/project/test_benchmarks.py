import asyncio
from contextlib import closing

from autoresearch.core.files import read_lines
from autoresearch.models.backend import Request, Usage
from benchmarks import compare
from benchmarks.clock import SimulatedLoop
from benchmarks.simulated_model import SimulatedModel
from benchmarks.worlds import TYPICAL, Truth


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


def test_every_optimizer_gains_in_the_typical_world_within_its_cap(tmp_path, capsys):
    compare.main(seeds=2, worlds=("typical",), jobs=1, out=tmp_path)
    results = read_lines(tmp_path / "results.jsonl")
    assert {line["trial"][0] for line in results} == set(compare.OPTIMIZERS)
    for line in results:
        end = line["points"][-1]
        assert end["true"] > end["start"] + 0.05 and end["dollars"] <= (line["trial"][3] or 10)
    assert "| typical |" in capsys.readouterr().out and (tmp_path / "plot.png").exists()
