"""Prices, current models, gateways and odd servers, through the real SDK against a loopback server."""

import asyncio
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.config import settings
from autoresearch.config.options.layers import CallOptions
from autoresearch.core.errors import AutoresearchError, BudgetExhausted, RunStopped
from autoresearch.models.backend import Usage
from autoresearch.models.backends import messages_api
from autoresearch.models.caller import Caller, open_caller, together
from models.asking import JUDGE, PLAIN, ask, whole
from support.model import ScriptedModel
from support.server import KEY, Server, error, says

pytestmark = pytest.mark.usefixtures("any_request")
OLD, NEW = "claude-sonnet-4-6", "claude-sonnet-5-6"


def save(text):
    settings.config_path().parent.mkdir(parents=True, exist_ok=True)
    settings.config_path().write_text(text)


@pytest.mark.parametrize(
    ("model", "rates", "source"),
    [
        ("anthropic/claude-haiku-4.5", (1, 5), "list"),
        ("us.anthropic.claude-sonnet-4-6", (3.3, 16.5), "list"),
        ("gpt-4o", (2.5, 10), "list"),
        ("claude-code:claude-haiku-4-5", (1, 5), "list"),
        ("our-own-alias", (15, 75), "dearest"),
        ("local:claude", (0, 0), "free"),
        ("priced", (0.5, 2), "settings"),
    ],
)
def test_a_models_price(model, rates, source):
    save("[prices.priced]\ninput = 0.5\noutput = 2")
    price = Caller(CallOptions()).price(model)
    assert ((price.input, price.output), price.source) == (rates, source)


def test_a_long_prompt_is_priced_in_its_tier():
    price = Caller(CallOptions()).price("claude-sonnet-4-5")
    assert (price.of(Usage(100_000)), price.of(Usage(300_000))) == pytest.approx((0.3, 1.8))


def test_a_model_that_a_server_on_this_machine_runs_itself_is_free(server):
    server.catalogue = {"m.gguf": {"owned_by": "llamacpp"}}
    assert Caller(CallOptions()).price("qwen").source == "free"


@pytest.mark.parametrize("usage", [{}, None, "12 tokens", {"input_tokens": -5, "output_tokens": None}])
@pytest.mark.parametrize("model", ["gpt-4o", "our-own-alias"])
def test_the_cap_holds_when_a_gateway_reports_no_usage(server, model, usage):
    server.fault = lambda body: says("word " * 100) | {"usage": usage}
    with pytest.raises(BudgetExhausted):
        ask(*[replace(PLAIN, model=model)] * 50, parse=whole, max_cost=0.05)
    assert 0 < len(server.requests) < 10


@pytest.mark.parametrize(
    ("content", "text"),
    [([{"type": "text", "text": None}], ""), ([None, {"text": 3}, {"type": "text", "text": "a"}], "a"), ([], "")],
)
def test_odd_blocks_and_counts_in_quotes_are_read(server, content, text):
    server.fault = lambda body: {"content": content, "usage": {"input_tokens": "12", "output_tokens": "3"}}
    [reply], _ = ask(PLAIN, parse=whole)
    assert (reply.text, reply.usage) == (text, Usage(12, 3))


def test_a_model_that_thinks_gets_an_effort_and_room_by_role(server):
    server.catalogue = {NEW: {"max_tokens": 13_000}}
    requests = [replace(JUDGE, model=NEW), replace(JUDGE, model=NEW, role="mutate"), replace(PLAIN, model=NEW), JUDGE]
    ask(*requests, parse=whole)
    sent = [(body.get("output_config", {}).get("effort"), body["max_tokens"]) for body in server.requests]
    assert sent == [("low", 6000), ("medium", 13_000), (None, 12_500), (None, 2000)]


@pytest.mark.parametrize("state", ["retired", "closed", "unknown", "deprecated"])
def test_a_default_gives_way_only_when_it_cannot_be_called(server, skill, state):
    server.model = ScriptedModel()
    server.catalogue = {
        "claude-opus-5-6": {"line": "opus", "lifecycle": "active"},
        NEW: {"line": "sonnet", "lifecycle": "active"},
        "claude-sonnet-5": {"line": "sonnet", "lifecycle": "active"},
        OLD: {"line": "sonnet", "lifecycle": "retired" if state == "retired" else "deprecated"},
    }
    server.closed, server.retired = ({OLD} if state == each else set() for each in ("closed", "unknown"))
    optimize(RunOptions(skill=str(skill), dry_run=True))
    used = {body["model"] for body in server.requests if "sonnet" in body["model"]}
    assert used == {OLD if state == "deprecated" else NEW}


@pytest.mark.parametrize("where", ["option", "settings"])
def test_a_model_that_was_named_is_never_swapped(server, skill, where):
    server.catalogue = {NEW: {"line": "sonnet", "lifecycle": "active"}, OLD: {"lifecycle": "retired"}}
    save(f'model_execute = "{OLD}"' * (where == "settings"))
    with pytest.raises(AutoresearchError, match="unknown or retired"):
        optimize(RunOptions(skill=str(skill), **{"model_execute": OLD} if where == "option" else {}))
    assert not server.requests


def test_a_gateways_token_is_sent_as_a_bearer_and_no_key_with_it(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", KEY)
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-anthropic-only")
    assert ask(JUDGE)[0] == [["a"]]
    assert "for-anthropic-only" not in str(server.headers) and f"Bearer {KEY}" in str(server.headers[-1])


def test_a_saved_key_does_not_follow_another_address(server, monkeypatch):
    save(f'anthropic_api_key = "{KEY}"\nanthropic_base_url = "{server.url}/"')
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    assert ask(JUDGE)[0] == [["a"]]
    with Server() as other, pytest.raises(AutoresearchError, match="only to the server that it was saved with"):
        monkeypatch.setenv("ANTHROPIC_BASE_URL", other.url)
        ask(JUDGE)
    assert other.headers and KEY not in str(other.headers)


def test_a_key_from_the_shell_does_not_go_to_a_gateway_that_has_its_own(server, monkeypatch):
    save(f'anthropic_api_key = "{KEY}"\nanthropic_base_url = "{server.url}"')
    monkeypatch.delenv("ANTHROPIC_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "for-anthropic-only")
    assert ask(JUDGE)[0] == [["a"]]
    assert "for-anthropic-only" not in str(server.headers)


def test_an_address_that_ends_in_v1_is_named(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"{server.url}/v1/")
    with pytest.raises(AutoresearchError, match=f"must not end in /v1.*Set it to {server.url}\\."):
        ask(JUDGE)


@pytest.mark.parametrize(
    "answer",
    [(404, {"detail": "Not Found"}, {}), error(404, "not_found_error", "No route"), (200, {"choices": []}, {})],
)
def test_a_server_of_another_kind_is_named(server, answer):
    server.fault = lambda body: answer
    with pytest.raises(RunStopped, match="does not speak the Messages API.*openai:"):
        ask(JUDGE)


@pytest.mark.parametrize("text", ["Keep each line plain and short. " * 700, "문장은 짧고 쉽게 씁니다. " * 700])
def test_a_prompt_that_the_server_cut_stops_the_run(server, text):
    request = replace(PLAIN, model="qwen3", system=(text,))
    server.fault = lambda body: {"usage": {"input_tokens": 5200, "output_tokens": 3}}
    ask(request, parse=whole)
    server.fault = lambda body: {"usage": {"input_tokens": 4096, "output_tokens": 3}}
    with pytest.raises(RunStopped, match="cut the prompt short.*OLLAMA_CONTEXT_LENGTH"):
        ask(request, parse=whole)


def test_a_server_that_answers_one_request_at_a_time_does_not_time_out(server, monkeypatch):
    monkeypatch.setattr(messages_api, "LONGEST_START", 1.5)
    monkeypatch.setattr(messages_api, "SLOWEST_TOKENS_A_SECOND", 1e9)
    turn = threading.Lock()

    def slowly(body):
        with turn:
            time.sleep(0.3)

    async def go():
        async with open_caller(CallOptions()) as caller:
            await together(caller.ask(str(n), PLAIN, whole) for n in range(8))

    server.fault = slowly
    asyncio.run(go())
    assert len(server.requests) == 8


def test_a_content_filters_error_refuses_only_that_request(server):
    answers = iter([error(400, "invalid_request_error", "Output blocked by content filtering policy")])
    server.fault = lambda body: next(answers, None)
    replies, _ = ask(PLAIN, PLAIN, parse=whole)
    assert [reply.refusal for reply in replies] == ["Output blocked by content filtering policy", None]


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_most_of_the_sdk_is_never_loaded_and_other_imports_are_left_alone():
    code = (
        "import sys; from autoresearch.models.backends.messages_api import MessagesBackend\n"
        "MessagesBackend('claude-haiku-4-5').client.messages.batches\n"
        "print(sum(name.startswith('anthropic') for name in sys.modules), sys.get_lazy_imports())"
    )
    count, mode = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert int(count) < 1000 and mode == "normal"
