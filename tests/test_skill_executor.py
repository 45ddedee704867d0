"""What is sent to the API, and what the cache makes of it."""

import threading

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.models.backend import Usage
from autoresearch.models.prices import price_of
from support.model import SKILL, make_skill

LONG = SKILL + "".join(f"\nParagraph {n} of the instructions, which is of an ordinary length.\n" for n in range(200))


def test_the_cache_is_warmed_once_and_every_version_shares_the_originals_blocks(server, tmp_path):
    optimize(RunOptions(skill=str(make_skill(tmp_path, text=LONG)), rounds=3))
    warm, *runs = [body for body in server.requests if "output_config" not in body]
    assert warm["max_tokens"] == 0 and all("cache_control" in block for block in warm["system"])
    assert "".join(block["text"] for block in warm["system"]) == LONG.partition("---\n#")[2].join(["#", ""]).strip()
    assert any(len(body["system"]) > len(warm["system"]) for body in runs)
    assert all(body["system"][: len(warm["system"])] == warm["system"] for body in runs)


def test_text_that_depends_on_the_input_is_not_cached(server, tmp_path):
    optimize(RunOptions(skill=str(make_skill(tmp_path, text=LONG + "\nTask: $ARGUMENTS\n")), dry_run=True))
    *shared, own = server.requests[1]["system"]
    assert own == {"type": "text", "text": "\n\nTask: " + server.requests[1]["messages"][0]["content"]}
    assert shared == server.requests[0]["system"]


def test_calls_are_in_flight_together_and_schemas_are_closed(server, skill):
    barrier = threading.Barrier(4, timeout=60)
    server.fault = lambda body: len(server.requests) <= 4 and barrier.wait() and None
    optimize(RunOptions(skill=str(skill), rounds=1))
    assert not barrier.broken
    schemas = [body["output_config"]["format"]["schema"] for body in server.requests if "output_config" in body]
    assert len({str(schema) for schema in schemas}) == 3
    assert all(part["additionalProperties"] is False for s in schemas for part in [s, *s["$defs"].values()])


@pytest.mark.parametrize(
    ("model", "dollars"),
    [("claude-sonnet-4-6", 22.05), ("claude-haiku-4-5-20251001", 7.35), ("local:claude", 0), ("llama", 0)],
)
def test_prices(model, dollars):
    assert price_of(model, {}).of(Usage(*[10**6] * 4)) == pytest.approx(dollars)


def test_an_unknown_claude_model_is_counted_at_the_dearest():
    assert price_of("claude-future-9", {}).output >= price_of("claude-opus-4-1", {}).output
