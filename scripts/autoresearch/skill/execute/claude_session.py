"""An episode in Claude Code itself, on a subscription.

Its own tools are all turned off. It is given ours, as an MCP server on its standard streams, so it is as confined as
any other model. It sends its next request only once we answer its tool calls, so each request is a call of its own in
the ledger.
"""

import asyncio
import json
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Self

from autoresearch.core.errors import RunStopped
from autoresearch.core.events import Json
from autoresearch.models.backend import CallFailed, Reply, Request, Usage
from autoresearch.models.backends.claude_code import ISOLATED, PREFIX, ClaudeCodeBackend, result_of
from autoresearch.models.caller import Caller

NUDGE_TOKENS = 1000
"""Room for what it tells the model when it goes on by itself."""
SERVER = "sandbox"
FLAGS = (
    *ISOLATED,
    *("--include-partial-messages", "--strict-mcp-config"),
    *("--permission-mode", "dontAsk", "--allowedTools", f"mcp__{SERVER}"),
)
VARIABLES = {
    "CLAUDE_AGENT_SDK_MCP_NO_PREFIX": "1",  # the tools keep their names
    "ENABLE_TOOL_SEARCH": "false",
    "MAX_MCP_OUTPUT_TOKENS": "100000",
    # Each of these would be a request that the ledger has not reserved.
    "DISABLE_AUTO_COMPACT": "1",
    "CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK": "1",
}
TOKEN_FIELDS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeSession:
    """`send` answers the requests of one conversation. If its process is gone, a new one is told the turns so far."""

    def __init__(self, backend: ClaudeCodeBackend, caller: Caller, place: str) -> None:
        self._backend, self._caller, self._place = backend, caller, place
        self._folder = tempfile.TemporaryDirectory(prefix="autoresearch-")
        self._process: asyncio.subprocess.Process | None = None
        self._tools: Sequence[Json] = ()
        self._results: dict[str, Json] = {}
        self._waiting: list[Json] = []
        """Its tool calls that have come before their results."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._end()
        self._folder.cleanup()

    def most_cost(self, request: Request) -> float:
        """Of the request, and of one more that has its reply, which the program may begin before it is ended."""
        added = request.max_tokens + self._backend.thinking_room(request.role) + NUDGE_TOKENS
        return sum(map(self._caller.greatest_cost, (request, replace(request, prompt=request.prompt + " " * added))))

    async def send(self, request: Request, seed: int) -> Reply:
        seconds = 180 + request.max_tokens / 20
        try:
            async with asyncio.timeout(seconds):
                await (self._go_on(request.turns[-1]["content"]) if self._process else self._start(request))
                reply = self._backend.counted(request, await self._next_reply())
        except BaseException as error:
            await self._end()
            if isinstance(error, TimeoutError):
                raise CallFailed(f"`claude` gave no answer in {seconds:.0f} s.", maybe_billed=True) from None
            raise
        # After anything but a proper answer or proper tool calls, it would go on without waiting for us.
        names = {block["name"] for block in reply.content if block["type"] == "tool_use"}
        waits = names <= self._tool_names if names else reply.stop == "end_turn" and bool(reply.text.strip())
        if not waits or reply.stop not in ("end_turn", "tool_use"):
            await self._end()
            most = Usage(0, request.max_tokens, reply.usage.prompt + reply.usage.output + NUDGE_TOKENS)
            self._caller.ledger.charge(f"{self._place}/unasked", request.model, self._backend.price.of(most), most)
        return reply

    @property
    def _tool_names(self) -> set[str]:
        return {tool["name"] for tool in self._tools}

    async def _start(self, request: Request) -> None:
        system = Path(self._folder.name, "system.txt")
        system.write_text("".join(request.system), "utf-8", "replace")
        arguments = [*FLAGS, "--model", request.model.removeprefix(PREFIX), "--system-prompt-file", str(system)]
        variables = VARIABLES | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)}
        self._tools, self._results, self._waiting = request.tools, {}, []
        self._process = await self._backend.start(arguments, self._folder.name, variables)
        opening = {"subtype": "initialize", "sdkMcpServers": [SERVER]}
        self._write({"type": "control_request", "request_id": "start", "request": opening})
        *earlier, last = [{"role": "user", "content": request.prompt}, *request.turns]
        for number, turn in enumerate(earlier):
            if turn["role"] == "user":
                self._tell(turn["content"], shouldQuery=False)
                await self._end_of_turn()
            else:
                text = isinstance(turn["content"], str)
                content = [{"type": "text", "text": turn["content"]}] if text else turn["content"]
                message = {"id": f"earlier_{number}", "role": "assistant", "content": content}
                self._write({"type": "assistant", "message": message | {"usage": dict.fromkeys(TOKEN_FIELDS, 0)}})
        self._tell(last["content"])

    async def _go_on(self, content: str | list[Json]) -> None:
        if isinstance(content, str):
            await self._end_of_turn()
            self._tell(content)
        else:
            self._results = {block["tool_use_id"]: block for block in content}
            waiting, self._waiting = self._waiting, []
            for call in waiting:
                self._serve(call)

    async def _next_reply(self) -> Reply:
        blocks, counts, stop, details, events = [], {}, None, {}, []
        while True:
            event = await self._next_event()
            part: Json = event["event"] if event["type"] == "stream_event" else {"type": ""}
            if event["type"] == "assistant":
                blocks += event["message"]["content"]
            elif part["type"] == "message_start":
                blocks, counts = [], part["message"]["usage"]
            elif part["type"] == "message_delta":
                counts |= {name: count for name, count in part["usage"].items() if count}
                stop, details = part["delta"].get("stop_reason"), part["delta"].get("stop_details") or {}
                if stop:
                    break
            elif event["type"] in ("result", "rate_limit_event"):
                events.append(event)
                if event["type"] == "result":
                    result_of(events, "")
                    raise CallFailed("`claude` ended in the middle of a reply.", maybe_billed=True)
        text = "".join(block["text"] for block in blocks if block["type"] == "text")
        usage = Usage(*(counts.get(name) or 0 for name in TOKEN_FIELDS))
        refusal = details.get("explanation") if stop == "refusal" else None
        return Reply(text, usage, stop, blocks if stop == "tool_use" else [], refusal)

    async def _end_of_turn(self) -> None:
        while (await self._next_event())["type"] != "result":
            pass

    async def _next_event(self) -> Json:
        assert self._process and self._process.stdout and self._process.stderr
        while line := await self._process.stdout.readline():
            event = None
            with suppress(ValueError):
                event = json.loads(line)
            if not isinstance(event, dict) or "type" not in event:
                continue
            if event["type"] == "control_request":
                self._serve(event)
            elif event.get("subtype") == "init" and set(event.get("tools", ())) != self._tool_names:
                raise RunStopped(
                    "This Claude Code cannot be held to the sandbox's tools, so it cannot run the skill as an agent. "
                    "Run `claude update`, use an API key, or give --executor chat."
                )
            else:
                return event
        errors = (await self._process.stderr.read()).decode(errors="replace").strip()[-300:]
        await self._process.wait()
        return result_of([], errors)[0]

    def _serve(self, event: Json) -> None:
        message = event["request"].get("message") or {}
        parameters, result = message.get("params") or {}, {}
        if message.get("method") == "initialize":
            about = {"capabilities": {"tools": {}}, "serverInfo": {"name": SERVER, "version": "1"}}
            result = about | {"protocolVersion": parameters["protocolVersion"]}
        elif message.get("method") == "tools/list":
            result = {"tools": [{"inputSchema": tool["input_schema"]} | tool for tool in self._tools]}
        elif message.get("method") == "tools/call":
            if not (block := self._results.pop(parameters["_meta"]["claudecode/toolUseId"], None)):
                self._waiting.append(event)
                return
            result = {"content": [{"type": "text", "text": block["content"]}], "isError": block.get("is_error", False)}
        answer = {"mcp_response": {"jsonrpc": "2.0", "id": message.get("id", 0), "result": result}}
        response = {"subtype": "success", "request_id": event["request_id"], "response": answer}
        self._write({"type": "control_response", "response": response})

    def _tell(self, content: str | list[Json], **more: bool) -> None:
        # `client_composed` has the text taken as it is: an input that starts with a slash is no command.
        self._write({"type": "user", "message": {"role": "user", "content": content}, "client_composed": True} | more)

    def _write(self, message: Json) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write(json.dumps(message).encode() + b"\n")

    async def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()
