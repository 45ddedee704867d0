"""What is bought again and what is not, through the real SDK against a loopback server."""

import json
from dataclasses import replace

import pytest

from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models.backend import Refusal
from autoresearch.models.ledger import Ledger
from models.asking import GOOD, JUDGE, PLAIN, ask
from support.server import calls, in_turn, refuses, says

pytestmark = pytest.mark.usefixtures("any_request")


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


def test_an_answer_that_thinking_crowded_out_is_asked_for_again_but_a_long_one_is_not(server, tmp_path):
    usage = {"usage": {"input_tokens": 9, "output_tokens": 500}}
    server.fault = lambda body: says("<think>Hm", "max_tokens") | usage if body["max_tokens"] == 500 else None
    for _ in range(2):
        assert ask(PLAIN, parse=lambda reply: reply.text, file=tmp_path / "calls.jsonl")[0] == ["Hello there"]
    server.fault = lambda body: says("word " * 500, "max_tokens") | usage
    assert ask(PLAIN, parse=lambda reply: reply.stop)[0] == ["max_tokens"]
    assert [body["max_tokens"] for body in server.requests] == [500, 4000, 500]


def test_a_key_is_the_one_that_the_first_release_wrote(tmp_path):
    ask(PLAIN, parse=lambda reply: reply, file=tmp_path / "calls.jsonl")
    assert json.loads((tmp_path / "calls.jsonl").read_text().splitlines()[0])["key"] == "p0/execute#c4c308b45b59"


@pytest.mark.parametrize("cost", ["-900", "NaN", '"1"'])
def test_a_stored_call_cannot_raise_the_cap(tmp_path, cost):
    (tmp_path / "calls.jsonl").write_text(f'{{"key": "k", "attempt": 0, "model": "m", "cost": {cost}, "most": {{}}}}\n')
    with pytest.raises(AutoresearchError, match="line 1 is damaged"):
        Ledger(10).keep_in(tmp_path / "calls.jsonl")
