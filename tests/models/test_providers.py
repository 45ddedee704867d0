"""Each provider's wire format, through the real libraries against a loopback server."""

import json
import socket
import subprocess
import sys
from dataclasses import replace

import pytest

from autoresearch import RunOptions, optimize
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.models import sender
from autoresearch.models.backend import Refusal, Usage
from autoresearch.models.backends.registry import backend_for
from models.asking import JUDGE, PLAIN, READ, ask, whole
from models.provider_server import Providers
from support.model import SKILL, ScriptedModel

pytest.importorskip("pydantic_ai", reason="needs the providers extra")

MODELS = {
    "openai:gpt-4o": ("OPENAI_API_KEY", "OPENAI_BASE_URL", "/v1"),
    "ollama:qwen3:8b": ("OLLAMA_API_KEY", "OLLAMA_HOST", ""),
    "openrouter:openai/gpt-4o": ("OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "/v1"),
    "google:gemini-2.5-pro": ("GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL", ""),
    "bedrock:us.anthropic.claude-sonnet-4-6": ("AWS_ACCESS_KEY_ID", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", ""),
}
each_provider = pytest.mark.parametrize("model", MODELS)


def problem(status, message, **more):
    return status, {"error": {"message": message, "code": status, **more}, "message": message}


@pytest.fixture(autouse=True)
def providers(clean_environment, monkeypatch):
    monkeypatch.setattr(sender, "_backoff", lambda failures: 0)
    for name, value in {"AWS_EC2_METADATA_DISABLED": "true", "NO_GCE_CHECK": "true", "AWS_REGION": "us-east-1"}.items():
        monkeypatch.setenv(name, value)
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "ANTHROPIC_API_KEY"):
        monkeypatch.setenv(name, f"dummy-{name}")
    with Providers() as running:
        for key, url, path in MODELS.values():
            monkeypatch.setenv(key, f"dummy-{key}")
            monkeypatch.setenv(url, running.url + path)
        yield running


@each_provider
def test_a_schema_is_sent_with_only_its_own_key_and_the_usage_is_priced(providers, model):
    [reply], ledger = ask(replace(JUDGE, model=model, cached=1), parse=whole)
    assert (reply.text, reply.stop, reply.usage) == ('{"items": ["a"]}', "end_turn", Usage(70, 20, 0, 30))
    assert (ledger.bill == 0) if model.startswith("ollama") else (0.0002 < ledger.bill < 0.001)
    (body,), (headers,) = providers.requests, providers.headers
    assert all(word in json.dumps(body) for word in ("Judge.", "<output>", "items", "array"))
    assert str(headers).count("dummy-") == 1 and f"dummy-{MODELS[model][0]}" in str(headers)


@each_provider
def test_a_tool_is_called_and_its_result_goes_back(providers, model, tmp_path):
    providers.script = [{"call": {"path": "a.md"}}, {"text": "Done"}]
    request = replace(PLAIN, model=model, tools=(READ,), cache_turns=True)
    [reply], _ = ask(request, parse=whole, file=tmp_path / "calls.jsonl")
    assert ask(request, parse=whole, file=tmp_path / "calls.jsonl")[0] == [reply]
    (use,) = (block for block in reply.content if block["type"] == "tool_use")
    assert (reply.stop, use["name"], use["input"]) == ("tool_use", "Read", {"path": "a.md"})
    result = {"type": "tool_result", "tool_use_id": use["id"], "content": "The file's text"}
    turns = ({"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]})
    assert ask(replace(request, turns=turns), parse=whole)[0][0].text == "Done"
    sent = json.dumps(providers.requests[1])
    assert all(word in sent for word in ("Read a file", "a.md", "The file's text"))
    assert ("c2lnbmVk" in sent) == model.startswith("google")


@each_provider
def test_passing_failures_are_sent_again_once_each_and_all_are_in_the_ledger(providers, model):
    faults = [problem(429, "slow down"), problem(500, "broken"), "drop", (200, "<html>gateway</html>"), (200, {})]
    providers.script = [*faults, {"text": '{"items', "stop": "cut"}]
    results, ledger = ask(replace(JUDGE, model=model))
    assert results == [["a"]]
    assert ledger.count == len(providers.requests) == 7


@each_provider
def test_a_refusal_is_not_sent_again(providers, model):
    providers.script = [{"text": "", "stop": "refused"}]
    with pytest.raises(Refusal, match="content_filter|SAFETY"):
        ask(replace(JUDGE, model=model))
    assert len(providers.requests) == 1


@pytest.mark.parametrize(
    ("model", "answer"),
    [
        ("openai:gpt-4o", problem(400, "The response was filtered.", code="content_filter", param="prompt")),
        ("openai:gpt-4o", problem(400, "Invalid prompt: your prompt was flagged.", code="invalid_prompt")),
        ("openai:gpt-4o", problem(400, "litellm.ContentPolicyViolationError: filtered")),
        ("openrouter:openai/gpt-4o", problem(403, "Your input was flagged.", metadata={"reasons": ["violence"]})),
    ],
)
def test_a_content_filters_error_refuses_only_that_request(providers, model, answer):
    providers.script = [answer]
    (refused, next_one), _ = ask(*[replace(PLAIN, model=model)] * 2, parse=whole)
    assert (refused.stop, next_one.stop, len(providers.requests)) == ("refusal", "end_turn", 2)
    assert refused.refusal in answer[1]["message"]


def test_an_error_that_quotes_a_prompt_about_filters_is_no_refusal(providers):
    providers.script = [problem(400, f"Unknown field. {'The request was. ' * 10} Apply our content policy.")]
    with pytest.raises(RunStopped, match="answered 400"):
        ask(replace(PLAIN, model="openai:gpt-4o"), parse=whole)


@pytest.mark.parametrize("said", ["Not Found", "The URL /v1/v1beta/models/gemini-2.5-pro was not found"])
def test_googles_address_is_said_to_have_no_version(providers, monkeypatch, said):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", f"{providers.url}/v1")
    providers.script = [problem(404, said)]
    with pytest.raises(RunStopped, match="GOOGLE_GEMINI_BASE_URL: it must not end in /v1"):
        ask(replace(JUDGE, model="google:gemini-2.5-pro"))


@each_provider
@pytest.mark.parametrize(
    ("status", "said", "words"),
    [
        (401, "Bad key {}", "key was refused.*Check {}|refused the AWS credentials"),
        (404, "No such model", "unknown or retired"),
    ],
)
def test_a_lasting_failure_stops_at_once_and_shows_no_key(providers, model, status, said, words):
    providers.script = [problem(status, said.format("" if "bedrock" in model else f"dummy-{MODELS[model][0]}"))]
    with pytest.raises(RunStopped, match=words.format(MODELS[model][0])) as caught:
        ask(replace(JUDGE, model=model))
    assert len(providers.requests) == 1 and "dummy-" not in str(caught.value)


def test_an_empty_account_is_not_taken_for_a_rate_limit(providers):
    providers.script = [problem(429, "You exceeded your quota", code="insufficient_quota", type="insufficient_quota")]
    with pytest.raises(RunStopped, match="cannot pay"):
        ask(replace(JUDGE, model="openai:gpt-4o"))


def test_bedrock_takes_an_api_key_and_needs_a_region(monkeypatch, tmp_path):
    pem = str(tmp_path / "loopback.pem")
    subject = ["-subj", "/CN=loopback", "-addext", "subjectAltName=IP:127.0.0.1"]
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", pem]
    subprocess.run(["openssl", "req", "-x509", *subject, *key, "-out", pem], check=True, capture_output=True)
    with Providers(pem) as secure:
        for name in ("AWS_CA_BUNDLE", "SSL_CERT_FILE"):
            monkeypatch.setenv(name, pem)
        monkeypatch.setenv("AUTORESEARCH_BEDROCK_API_KEY", "dummy-bedrock")
        monkeypatch.setenv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", secure.url)
        ask(replace(JUDGE, model="bedrock:amazon.nova-pro-v1:0"))
        secure.script = [problem(403, "Bearer Token has expired")]
        with pytest.raises(RunStopped, match=r"refused the API key \(AWS_BEARER_TOKEN_BEDROCK\).*has expired"):
            ask(replace(JUDGE, model="bedrock:amazon.nova-pro-v1:0"))
    assert secure.headers[0]["Authorization"] == "Bearer dummy-bedrock"
    monkeypatch.delenv("AWS_REGION")
    with pytest.raises(AutoresearchError, match=r"Set AWS_REGION\."):
        ask(replace(JUDGE, model="bedrock:amazon.nova-pro-v1:0"))


def test_bedrocks_api_key_is_not_sent_in_the_clear(providers, monkeypatch):
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "dummy-bedrock")
    with pytest.raises(AutoresearchError, match="only over HTTPS.*Give AWS_ENDPOINT_URL_BEDROCK_RUNTIME an https:"):
        ask(replace(JUDGE, model="bedrock:amazon.nova-pro-v1:0"))
    assert not providers.requests


def test_a_compatible_server_gets_the_limit_under_the_name_that_all_obey(providers):
    ask(replace(JUDGE, model="openai:my-model"), replace(JUDGE, model="openai:gpt-5"))
    plain, thinker = providers.requests
    assert plain["max_tokens"] == 2000 and "reasoning_effort" not in plain
    assert (thinker["max_completion_tokens"], thinker["reasoning_effort"]) == (6000, "low")


def test_a_model_whose_name_gives_a_small_size_gets_the_short_prompts():
    small = ["ollama:llama3.2:3b", "ollama:qwen3:0.6b", "openai:SmolLM2-360M-Instruct"]
    others = ["ollama:qwen3:14b", "ollama:qwen3:30b-a3b", "openai:gpt-4o", "openai:qwen2.5-7b-instruct-1m"]
    assert [model for model in small + others if backend_for(model).small] == small


def test_what_is_missing_is_named(providers, monkeypatch):
    request = replace(JUDGE, model="openai:gpt-4o")
    monkeypatch.setenv("OPENAI_BASE_URL", providers.url)
    with pytest.raises(RunStopped, match="usually ends in /v1"):
        ask(request)
    with socket.socket() as silent, pytest.raises(AutoresearchError, match="Cannot reach.*OPENAI_BASE_URL"):
        silent.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
        ask(request)
    monkeypatch.setitem(sys.modules, "pydantic_ai", None)
    with pytest.raises(AutoresearchError, match="`providers` extra"):
        ask(request)


def test_a_whole_run_in_every_role(providers, skill):
    def answer(body):
        texts = {message["role"]: message["content"] for message in body["messages"]}
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema")
        return {"text": ScriptedModel().answer(texts.get("system", ""), texts["user"], schema)}

    providers.answer = answer
    log = optimize(RunOptions(skill=str(skill), model="openai:gpt-4o", rounds=3)).changelog
    assert log["applied"] and (skill / "SKILL.md").read_text() != SKILL
    assert log["spent"] == pytest.approx(len(providers.requests) * (70 * 2.5 + 30 * 1.25 + 20 * 10) / 1e6, abs=1e-6)
