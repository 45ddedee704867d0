"""What is bought again and what is not, through the real SDK against a loopback server."""

import asyncio
import json
from dataclasses import replace

import pytest

from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import RunStopped
from autoresearch.models.backend import Refusal, Request
from autoresearch.models.caller import open_caller
from autoresearch.models.ledger import Ledger
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from support.server import calls, in_turn, refuses, says


class Items(ReplyModel):
    items: list[str]


JUDGE = Request("judge", "claude-haiku-4-5", ("Judge.",), "<output>\nx\n</output>", 2000, schema_of(Items))
PLAIN = Request("execute", "claude-sonnet-4-6", ("Be brief.",), "Hello", 500)
GOOD = says('{"items": ["a"]}')


@pytest.fixture(autouse=True)
def any_schema(server):
    server.model.answer = lambda system, prompt, schema: "Hi"


def items(reply):
    return parse_json(reply, Items).items


def ask(*requests, parse=items, file=None, **options):
    """Asks one after the other. Gives the results, and the ledger."""

    async def go():
        ledger = Ledger(options.get("max_cost", 10))
        if file:
            ledger.keep_in(file)
        async with open_caller(CallOptions(**options), ledger=ledger) as caller:
            await caller.check(request.model for request in requests)
            return [await caller.ask(f"p{n}", request, parse) for n, request in enumerate(requests)], ledger

    return asyncio.run(go())


def test_a_refusal_is_bought_once_and_named_also_after_a_restart(server, tmp_path):
    server.fault = lambda body: refuses("frontier_llm", "It may speed up AI.")
    for _ in range(2):
        with pytest.raises(Refusal) as caught:
            ask(JUDGE, file=tmp_path / "calls.jsonl")
        assert caught.value.refusal == "frontier_llm: It may speed up AI."
    assert len(server.requests) == 1


def test_json_that_thinking_cut_off_gets_more_room_and_so_do_later_requests(server, tmp_path):
    thought = {"content": [{"type": "thinking", "thinking": "Hm", "signature": "s"}], "stop_reason": "max_tokens"}
    server.fault = lambda body: GOOD if body["max_tokens"] > 10_000 else thought
    for _ in range(2):
        assert ask(JUDGE, JUDGE, file=tmp_path / "calls.jsonl")[0] == [["a"], ["a"]]
    assert [body["max_tokens"] for body in server.requests] == [2000, 8000, 32_000, 32_000]


@pytest.mark.parametrize(
    "text",
    [
        '<think>Maybe {"items": ["draft"]} or {x}</think>\n{"items": ["a"]}',
        'Maybe {"items": ["draft"]}.</think>```json\n{"items": ["a"]}\n```\nUse {braces} and {"other": 1}.',
    ],
)
def test_thinking_and_prose_around_json_cost_no_second_call(server, text):
    server.fault = lambda body: says(text)
    assert ask(JUDGE)[0] == [["a"]]
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("<think>\nplan\n</think>\n\nHi", "Hi"),
        ("<think>never ends", ""),
        ("Write <think>x</think> tags", "Write <think>x</think> tags"),
        ("a\ud83db", "a\ufffdb"),
    ],
)
def test_an_answer_has_no_thinking_and_is_valid_text(server, tmp_path, text, answer):
    server.fault = lambda body: says(text)
    assert ask(PLAIN, parse=lambda reply: reply.text, file=tmp_path / "calls.jsonl")[0] == [answer]


def test_a_reply_that_is_never_usable_is_bought_four_times(server):
    server.fault = lambda body: says("No JSON here.")
    with pytest.raises(RunStopped, match="failed 4 times"):
        ask(JUDGE)
    assert len(server.requests) == 4


def test_a_model_that_has_recovered_before_gets_more_tries(server):
    replies = iter([*[says("no")] * 2, GOOD, *[says("no")] * 6, GOOD])
    server.fault = lambda body: next(replies)
    assert ask(JUDGE, JUDGE)[0] == [["a"], ["a"]]


def test_the_last_turn_is_marked_for_the_cache_within_the_limit_of_four(server):
    server.fault = in_turn(calls("Read", file_path="a"), says("Done"))
    tool = {"name": "Read", "description": "Read", "input_schema": {"type": "object"}}
    first = replace(PLAIN, system=tuple("abcd"), cached=4, tools=(tool,), cache_turns=True)
    [reply], _ = ask(first, parse=lambda reply: reply)
    result = {"type": "tool_result", "tool_use_id": reply.content[0]["id"], "content": "text"}
    turns = ({"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]})
    assert ask(replace(first, turns=turns), parse=lambda reply: reply.text)[0] == ["Done"]
    assert all("cache_control" in body["messages"][-1]["content"][-1] for body in server.requests)
    assert "cache_control" not in json.dumps(turns)


def test_the_stored_calls_under_a_place_can_be_recalled(server, tmp_path):
    _, first = ask(*[PLAIN] * 11, parse=lambda reply: reply, file=tmp_path / "calls.jsonl")
    ledger = Ledger(10)
    ledger.keep_in(tmp_path / "calls.jsonl")
    ledger.recall("p1")
    assert ledger.bill_replayed == pytest.approx(first.bill / 11)
