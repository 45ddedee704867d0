"""What is sent to the API, and what the cache makes of it."""

import itertools
import json
import threading

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.models.backend import Usage
from autoresearch.models.prices import price_of
from support.episodes import episode, skill_with, system_of
from support.model import SKILL, ScriptedBackend, make_skill
from support.server import calls, cli, in_turn, refuses, says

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
    warm, first, *_ = [body for body in server.requests if "output_config" not in body]
    *shared, own = first["system"]
    assert own == {"type": "text", "text": "\n\nTask: " + first["messages"][0]["content"]}
    assert shared == warm["system"]


def test_calls_are_in_flight_together_and_schemas_are_closed(server, skill):
    barrier = threading.Barrier(4, timeout=60)
    outputs = itertools.count(1)
    server.fault = lambda body: "output_config" not in body and next(outputs) <= 4 and barrier.wait() and None
    optimize(RunOptions(skill=str(skill), rounds=1))
    assert not barrier.broken
    schemas = [body["output_config"]["format"]["schema"] for body in server.requests if "output_config" in body]
    assert len({str(schema) for schema in schemas}) >= 3
    assert all(part["additionalProperties"] is False for s in schemas for part in [s, *s.get("$defs", {}).values()])


@pytest.mark.parametrize(
    ("model", "dollars"),
    [("claude-sonnet-4-6", 22.05), ("claude-haiku-4-5-20251001", 7.35)],
)
def test_prices(model, dollars):
    assert price_of(model, {}).of(Usage(*[10**6] * 4)) == pytest.approx(dollars)


def test_an_unknown_claude_model_is_counted_at_the_dearest():
    assert price_of("claude-future-9", {}).output >= price_of("claude-opus-4-1", {}).output


def test_only_the_last_answer_is_scored(server, tmp_path):
    skill = make_skill(tmp_path, inputs=1, checklist="items: [{id: json, question: JSON, check: {is_json: true}}]")
    (skill / "format.md").write_text("JSON")
    server.fault = in_turn(calls("read_file", "I will read the format first.", path="format.md"), says('{"a": 1}'))
    assert json.loads(cli("eval", skill, "--json").stdout)["score"] == 1


@pytest.mark.parametrize(
    "reply",
    [
        refuses(),
        {"content": []},
        says(" \n"),
        says("<think>Hm.</think>"),
        {"content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}], "stop_reason": "max_tokens"},
    ],
)
def test_a_refusal_or_a_reply_without_text_is_an_empty_answer_and_is_not_sent_again(server, skill, reply):
    server.fault = lambda body: reply
    output, _ = episode(skill)
    assert output.answer == "" and bool(output.refusal) == (reply == refuses()) and len(server.requests) == 1


def test_named_arguments_are_filled_in_and_a_price_is_warned_of(server, tmp_path):
    skill = skill_with(tmp_path, "Free is \\$0.\nGreet $who. It costs $1 each.", head="arguments: [who]\n")
    _, notes = episode(skill, "Kim now")
    assert system_of(server.requests[0]) == "Free is $0.\nGreet Kim. It costs now each." and "place: $1." in notes


def test_a_model_without_tools_is_sent_every_file_that_the_skill_names(tmp_path):
    named = ["examples/memo.md", "tone.txt", "forms/a.md", "deep/other.md", "예시/메모.md"]
    files = {name: f"<{name}>" for name in [*named, "examples/unused.md", "예시/딴것.md", "evals/answers.md"]}
    files |= {"tone.txt": "<tone.txt> See other.md", "huge.md": "x" * 500_000}
    body = "Follow `examples/memo.md`, tone.txt, forms/<kind>.md, huge.md, evals/answers.md and 예시/메모.md를."
    backend = ScriptedBackend()
    backend.has_tools = False
    _, notes = episode(skill_with(tmp_path, body, files), backend=backend)
    assert [name for name in files if f"<{name}>" in "".join(backend.requests[0].system)] == named
    assert "left out: huge.md" in notes
