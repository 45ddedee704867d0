"""Turn requests into tokens, sample the replies step by step, and hold JSON replies to their schema."""

import json
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import jinja2
import llguidance
import llguidance.hf
import torch

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.models.backend import Reply, Request, Usage
from autoresearch.models.backends.local import tool_calls
from autoresearch.models.backends.local.attention import Decoder, SerialDecoder, SharedDecoder, Tokens
from autoresearch.models.backends.local.loading import Checkpoint, has_plain_attention

# Small models follow instructions better when cold. Edits and new inputs are asked for again, and must then differ.
COLD, WARM = 0.3, 0.7
COLD_ROLES = ("execute", "judge", "trigger")
MIN_P = 0.1  # a token less than this fraction as likely as the likeliest is never drawn
KEPT_PROMPTS, KEPT_CONVERSATIONS = 4, 8
CPU_STRETCH, GPU_STRETCH = 64, 1024  # tokens a step: Ctrl+C waits for the end of one
# Given free whitespace, a small model can write nothing else.
JSON_STYLE: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}


@dataclass(eq=False)
class Generation:
    request: Request
    tokens: Tokens
    prompt_length: int
    limit: int
    temperature: float
    random: torch.Generator
    grammar: llguidance.LLMatcher | None
    call_start: int = 0
    """Where the JSON of a tool call starts in `tokens`, once the model has begun one."""
    reply: Reply | None = None


class Engine:
    def __init__(self, checkpoint: Checkpoint, closing: threading.Event) -> None:
        self._checkpoint = checkpoint
        self._closing = closing
        self._tokenizer = checkpoint.tokenizer
        self._recent: dict[tuple[str, ...], Tokens] = {}  # the last prompt under each recent system prompt
        self._conversations: dict[tuple[str, ...], Tokens] = {}  # those that may get another turn, with their replies
        self._running: set[Generation] = set()

    def start(self, request: Request, seed: int) -> Generation:
        prompt = self._encode(request)
        room = self._checkpoint.context - len(prompt)
        if room <= 0:
            raise RunStopped(
                f"A prompt of {len(prompt):,} tokens is too long for {request.model}, which holds "
                f"{self._checkpoint.context:,}. Shorten the skill or the input, or choose a model with more context."
            )
        self._recent.pop(request.system, None)
        self._recent = dict([*self._recent.items(), (request.system, prompt)][-KEPT_PROMPTS:])
        grammar = self._grammar(request.schema) if request.schema else None
        random = torch.Generator().manual_seed(seed)
        temperature = COLD if request.role in COLD_ROLES else WARM
        limit = min(request.max_tokens, room)
        generation = Generation(request, list(prompt), len(prompt), limit, temperature, random, grammar)
        if request.tools or request.cache_turns:
            opening = (*request.system, request.prompt)
            self._conversations.pop(opening, None)
            kept = [*self._conversations.items(), (opening, generation.tokens)]
            self._conversations = dict(kept[-KEPT_CONVERSATIONS:])
        self._extend(generation, [])
        return generation

    def step(self, generations: Sequence[Generation]) -> None:
        """Take the unfinished generations a little further. One that ends gets its `reply`."""
        decoder = self._decoder
        sequences = [generation.tokens for generation in generations]
        with torch.inference_mode():
            if self._running != set(generations):
                self._running = set(generations)
                decoder.keep_only([*sequences, *self._recent.values(), *self._conversations.values()])
            for index, logits in decoder.advance(sequences).items():
                generation = generations[index]
                self._extend(generation, [_sample(generation, logits.float().cpu())])

    def _extend(self, generation: Generation, tokens: Tokens) -> None:
        if grammar := generation.grammar:
            grammar.consume_tokens(tokens)
            forced = grammar.compute_ff_tokens()  # what the schema leaves no choice about needs no step
            grammar.consume_tokens(forced)
            if grammar.is_error():
                raise ValueError(grammar.get_error())
            tokens = tokens + forced
        generation.tokens += tokens
        written = generation.tokens[generation.prompt_length :]
        said_end = bool(tokens) and tokens[-1] in self._ends
        ended = (said_end or bool(grammar and grammar.is_stopped())) and len(written) <= generation.limit
        if ended or len(written) >= generation.limit:
            written = written[: generation.limit]
            usage = Usage(generation.prompt_length, len(written))
            text = self._decode(written[:-1] if said_end and ended else written)
            generation.reply = Reply(text, usage, "end_turn" if ended else "max_tokens")
            if generation.call_start:
                before = self._decode(generation.tokens[generation.prompt_length : generation.call_start])
                said = before.removesuffix(tool_calls.CALL_START).rstrip()
                content = tool_calls.blocks(said, text.removeprefix(before), generation.request) if ended else []
                generation.reply = Reply(said, usage, "tool_use" if ended else "max_tokens", content)
        elif generation.request.tools and not grammar and self._begins_call(written):
            generation.call_start = len(generation.tokens)
            generation.grammar = self._grammar(tool_calls.call_schema(generation.request), opening="\n")
            self._extend(generation, [])

    def _begins_call(self, written: Tokens) -> bool:
        return self._tokenizer.decode(written[-len(tool_calls.CALL_START) :]).endswith(tool_calls.CALL_START)

    def _decode(self, tokens: Tokens) -> str:
        return self._tokenizer.decode(tokens, skip_special_tokens=True)

    def _encode(self, request: Request) -> Tokens:
        def encode(*messages: Json) -> Tokens:
            return self._tokenizer.apply_chat_template(
                [message | {"content": message["content"].encode(errors="replace").decode()} for message in messages],
                tools=tool_calls.functions(request) or None,
                add_generation_prompt=True,
                enable_thinking=False,
                return_dict=False,
            )

        system, (first, *turns) = "".join(request.system), tool_calls.messages(request)
        if not system:
            return encode(first, *turns)
        try:
            return encode({"role": "system", "content": system}, first, *turns)
        except jinja2.TemplateError:  # some chat templates have no system role
            return encode(first | {"content": f"{system}\n\n{request.prompt}"}, *turns)

    def _grammar(self, schema: Json, opening: str = "") -> llguidance.LLMatcher:
        start = f"{json.dumps(opening)} value" if opening else "value"
        source = f"start: {start}\nvalue: %json {json.dumps(schema | {'x-guidance': JSON_STYLE})}"
        return llguidance.LLMatcher(self._vocabulary, llguidance.LLMatcher.grammar_from_lark(source), log_level=0)

    @cached_property
    def _model(self) -> Any:
        return self._checkpoint.load(self._closing)

    @cached_property
    def _decoder(self) -> Decoder:
        kind = SharedDecoder if has_plain_attention(self._model) else SerialDecoder
        return kind(self._model, CPU_STRETCH if self._model.device.type == "cpu" else GPU_STRETCH)

    @cached_property
    def _ends(self) -> Tokens:
        ends = self._model.generation_config.eos_token_id
        ends = [*(ends if isinstance(ends, list) else [ends]), self._tokenizer.eos_token_id]
        return [token for token in dict.fromkeys(ends) if token is not None]

    @cached_property
    def _vocabulary(self) -> llguidance.LLTokenizer:
        size = max(len(self._tokenizer), self._checkpoint.config.get_text_config().vocab_size)
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=size, eos_token=self._ends)


def _sample(generation: Generation, logits: torch.Tensor) -> int:
    """Each generation has its own random numbers, so that its text does not depend on what runs beside it."""
    if generation.grammar:
        allowed = torch.frombuffer(bytearray(generation.grammar.compute_logit_bias()), dtype=torch.uint8)
        logits = logits.masked_fill(allowed[: len(logits)] == 0, -torch.inf)
    odds = ((logits - logits.max()) / generation.temperature).exp()
    return int(torch.multinomial(odds.masked_fill(odds < MIN_P, 0), 1, generator=generation.random))
