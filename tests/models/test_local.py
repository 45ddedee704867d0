"""The local back end, on a real model that is small enough to be quick."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from autoresearch.core.errors import AutoresearchError
from autoresearch.models.backend import Request
from autoresearch.models.backends.local import LocalBackend

NAME = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODEL = f"local:{NAME}"
STORY = Request("execute", MODEL, ("You are ", "a storyteller."), "Tell a long story about a fox.", 12)

torch = pytest.importorskip("torch", reason="needs the local extra")
transformers = pytest.importorskip("transformers", reason="needs the local extra")

from autoresearch.models.backends.local import engine, loading  # noqa: E402
from autoresearch.models.backends.local.attention import SerialDecoder, SharedDecoder  # noqa: E402


@pytest.fixture(scope="module")
def backend():
    backend = LocalBackend()
    asyncio.run(backend.check(MODEL))
    yield backend
    asyncio.run(backend.close())


@pytest.fixture(scope="module")
def checkpoint():
    return loading.Checkpoint(NAME)


def send(backend, *calls):
    async def together():
        return await asyncio.gather(*(backend.send(*call) for call in calls), return_exceptions=True)

    return asyncio.run(together())


def refusal(model):
    async def check():
        backend = LocalBackend()
        try:
            await backend.check(model)
        finally:
            await backend.close()

    with pytest.raises(AutoresearchError) as caught:
        asyncio.run(check())
    return str(caught.value)


def tiny(kind="Llama", **config):
    torch.manual_seed(0)
    sizes = {"vocab_size": 50, "hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2, "initializer_range": 0.3}
    return transformers.AutoModelForCausalLM.from_config(
        getattr(transformers, f"{kind}Config")(**sizes, **heads, **config)
    ).eval()


def assert_reads_like_the_model(decoder, model, sequences):
    waiting = list(sequences)
    with torch.inference_mode():
        while waiting:
            done = decoder.advance(waiting)
            for index, logits in done.items():
                expected = model(torch.tensor([waiting[index]])).logits[0, -1]
                torch.testing.assert_close(logits, expected, atol=1e-4, rtol=1e-4)
            waiting = [sequence for index, sequence in enumerate(waiting) if index not in done]


def test_it_answers_and_counts_tokens(backend, checkpoint):
    question = "What is the capital of France? Answer in one sentence."
    [reply] = send(backend, (Request("execute", MODEL, ("Be ", "brief."), question, 60), 1))
    messages = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": question}]
    prompt = checkpoint.tokenizer.apply_chat_template(messages, add_generation_prompt=True, return_dict=False)
    assert "Paris" in reply.text
    assert reply.stop == "end_turn"
    assert reply.usage.input == len(prompt)
    assert reply.usage.output == len(checkpoint.tokenizer.encode(reply.text)) + 1  # the token that ends the turn


def test_a_reply_that_is_cut_off_says_so(backend):
    replies = send(backend, (STORY, 1), (replace(STORY, max_tokens=3), 1), (replace(STORY, max_tokens=0), 1))
    assert [(reply.stop, reply.usage.output) for reply in replies] == [("max_tokens", n) for n in (12, 3, 0)]


def test_the_seed_decides_the_text(backend):
    assert send(backend, (STORY, 1)) == send(backend, (STORY, 1))
    assert len({reply.text for reply in send(backend, *((STORY, seed) for seed in range(5)))}) > 1


def test_concurrent_requests_share_their_steps(backend, monkeypatch):
    batches = []
    advance = SharedDecoder.advance
    monkeypatch.setattr(SharedDecoder, "advance", lambda self, rows: batches.append(len(rows)) or advance(self, rows))
    send(backend, *((replace(STORY, max_tokens=length), 1) for length in (6, 6, 6, 12)))
    assert max(batches) == 4
    assert batches[-1] == 1
    assert len(batches) < 18


def test_json_follows_its_schema(backend):
    properties = {"zq_animal": {"enum": ["okapi", "tapir"]}, "legs": {"type": "integer", "minimum": 7, "maximum": 9}}
    schema = {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
    request = replace(STORY, schema=schema, max_tokens=60)
    whole, cut = send(backend, (request, 1), (replace(request, max_tokens=2), 1))
    answer = json.loads(whole.text)
    assert whole.stop == "end_turn"
    assert answer["zq_animal"] in ("okapi", "tapir")
    assert answer["legs"] in (7, 8, 9)
    assert (cut.stop, cut.usage.output) == ("max_tokens", 2)


def test_a_tool_call_is_held_to_its_schema_and_the_next_turn_reads_only_what_is_new(checkpoint, tmp_path, monkeypatch):
    for file in checkpoint.folder.iterdir():
        (tmp_path / file.name).symlink_to(file)
    tools = "{% for tool in tools or [] %}{{ tool.name }} in <tool_call>\n{% endfor %}"
    (tmp_path / "chat_template.jinja").write_text(tools + checkpoint.tokenizer.chat_template)
    assert LocalBackend(f"local:{tmp_path}").has_tools and not LocalBackend(MODEL).has_tools
    # This model never calls a tool by itself, so the start of its reply is put in its mouth.
    opening, sample = checkpoint.tokenizer.encode("Looking.\n<tool_call>"), engine._sample
    monkeypatch.setattr(engine, "_sample", lambda *given: opening.pop(0) if opening else sample(*given))
    schema = {"type": "object", "properties": {"path": {"enum": ["a.md"]}}, "required": ["path"]}
    tool = {"name": "Read", "input_schema": schema | {"additionalProperties": False}}
    request = Request("execute", f"local:{tmp_path}", (), "Read it.", 40, tools=(tool,))
    runner = engine.Engine(loading.Checkpoint(str(tmp_path)), threading.Event())
    computed = []
    runner._model.register_forward_pre_hook(
        lambda _, __, inputs: computed.append(inputs["input_ids"].numel()), with_kwargs=True
    )

    def answer(request):
        computed.clear()
        generation = runner.start(request, 1)
        while not generation.reply:
            runner.step([generation])
        return generation.reply

    reply = answer(request)
    use = {"type": "tool_use", "id": "call_0", "name": "Read", "input": {"path": "a.md"}}
    assert (reply.stop, reply.content) == ("tool_use", [{"type": "text", "text": "Looking."}, use])
    answer(replace(request, prompt="Another request.", max_tokens=1))
    result = {"type": "tool_result", "tool_use_id": "call_0", "content": "Seven"}
    turns = ({"role": "assistant", "content": reply.content}, {"role": "user", "content": [result]})
    following = answer(replace(request, turns=turns, max_tokens=1))
    assert sum(computed) <= following.usage.input - reply.usage.input


def test_a_prompt_that_is_too_long_fails_alone(backend):
    error, reply = send(backend, (replace(STORY, prompt="word " * 9000), 1), (STORY, 1))
    assert isinstance(error, AutoresearchError)
    assert "too long" in str(error) and "8,192" in str(error)
    assert reply.usage.output == 12


def test_a_cancelled_request_stops_using_the_model(backend, monkeypatch):
    lengths = []
    advance = SharedDecoder.advance
    monkeypatch.setattr(
        SharedDecoder, "advance", lambda self, rows: lengths.append(max(map(len, rows))) or advance(self, rows)
    )

    async def cancel_then_ask():
        task = asyncio.create_task(backend.send(replace(STORY, prompt="word " * 4000), 1))
        while not lengths:
            await asyncio.sleep(0.01)
        task.cancel()
        return await backend.send(STORY, 1)

    assert asyncio.run(cancel_then_ask()).usage.output == 12
    assert 1 <= sum(length > 4000 for length in lengths) < 10  # reading it all takes over 60 steps


def test_shared_prefixes_give_the_models_own_logits_and_are_computed_once():
    model = tiny()
    decoder = SharedDecoder(model, stretch=5)
    prefix = list(range(10, 22))
    one, two, other = [*prefix, 1, 2], [*prefix, 3], [5, 6, 7]
    assert loading.has_plain_attention(model)
    assert_reads_like_the_model(decoder, model, [one, one, two, prefix, other])
    decoder.keep_only([two, other])
    assert_reads_like_the_model(decoder, model, [[*other, 8], [*two, 4], one, two])

    computed = []
    model.register_forward_pre_hook(
        lambda _, __, inputs: computed.append(inputs["input_ids"].numel()), with_kwargs=True
    )
    with torch.inference_mode():
        assert decoder.advance([[*prefix, 30], [*prefix, 31, 32]]).keys() == {0, 1}
        decoder.keep_only([])
        assert decoder.advance([prefix[:4]]).keys() == {0}
    assert computed == [3, 4]


def test_a_sliding_window_model_is_run_one_sequence_at_a_time():
    model = tiny("Mistral", sliding_window=4)
    assert not loading.has_plain_attention(model)
    long = list(range(10, 22))
    assert_reads_like_the_model(SerialDecoder(model, stretch=5), model, [long, [*long, 1], [*long, 1], [5, 6]])


def test_the_loaded_weights_compute_what_the_checkpoint_does(checkpoint, tmp_path):
    model = tiny(attention_bias=True).bfloat16()
    model.save_pretrained(tmp_path)
    checkpoint.tokenizer.save_pretrained(tmp_path)
    loaded = loading.Checkpoint(str(tmp_path)).load(threading.Event())
    reference = transformers.AutoModelForCausalLM.from_pretrained(tmp_path, dtype=torch.float32)
    tokens = torch.tensor([[3, 1, 4, 1, 5]])
    with torch.inference_mode():
        logits = loaded(tokens.to(loaded.device)).logits.float().cpu()
        torch.testing.assert_close(logits, reference(tokens).logits, atol=0.2, rtol=0)


def test_an_unknown_model_is_named(tmp_path):
    assert f"local:{tmp_path}/absent is not a folder" in refusal(f"local:{tmp_path}/absent")
    assert "has no model.safetensors" in refusal(f"local:{tmp_path}")


def test_a_models_own_code_is_never_run(tmp_path):
    (tmp_path / "model.safetensors").touch()
    (tmp_path / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    assert "cannot be read" in refusal(f"local:{tmp_path}")
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "llguidance", None)
    assert "needs llguidance. Install autoresearch with its `local` extra" in refusal(MODEL)


PROGRAM = f"""
import asyncio, sys
from autoresearch.models.backend import Request
from autoresearch.models.backends.local import LocalBackend

async def main():
    backend = LocalBackend()
    assert "torch" not in sys.modules
    try:
        await backend.send(Request("execute", "{MODEL}", (), "Hello", 1), 1)
        print("ready", flush=True)
        await backend.send(Request("execute", "{MODEL}", (), "word " * 8000, 100), 1)
    finally:
        await backend.close()

try:
    asyncio.run(main())
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(os.name != "posix", reason="sends a signal")
def test_ctrl_c_ends_the_process_promptly_and_quietly(backend):
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # a background job ignores it
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", start + PROGRAM], **pipes) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            time.sleep(0.3)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 130
