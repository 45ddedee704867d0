"""The `claude` program, for a Claude subscription. Each call is one process, and one request of that process."""

import asyncio
import json
import os
import re
import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json
from autoresearch.core.processes import TRIAL
from autoresearch.models import prices
from autoresearch.models.backend import CallFailed, Reply, Request, Usage
from autoresearch.models.backends import thinking
from autoresearch.models.backends.model_backend import HIDDEN_PROMPT_TOKENS, ModelBackend

PREFIX = "claude-code:"
ISOLATED = (
    "--print",
    *("--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    # None of the user's hooks, skills or notes: an installed skill must not stand in for the version on trial.
    *("--safe-mode", "--disable-slash-commands", "--tools", "", "--no-session-persistence"),
    *("--setting-sources", ""),  # an apiKeyHelper or `env` there would outrank the login
)
# Whatever --max-turns says, it sends up to three more requests after a cut-off or refused reply, past what the
# ledger reserved. A budget that any reply uses up ends it after the first.
FLAGS = (*ISOLATED, "--max-turns", "1", "--max-budget-usd", "0.000001")
VARIABLES = {
    TRIAL: "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or "@path" in an input would send that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "FORCE_PROMPT_CACHING_5M": "1",
}
# A key, a server or a cloud would take the subscription's place. The rest are secrets, or tie it to a parent session.
WITHHELD = re.compile(
    r"ANTHROPIC_.*|CLAUDE_CODE_USE_.*|CLAUDE_CODE_EFFORT_LEVEL|AUTORESEARCH_.*|TELEGRAM_.*"
    r"|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|.*SESSION.*)|" + "|".join(settings.variables_of(settings.SERVICES))
)
USAGE_LIMIT = re.compile(r"(hit|reached) your .*limit|usage limit reached|out of .*usage", re.IGNORECASE)
TOKEN_FIELDS = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
LOG_IN = "Log in with `claude auth login`."


class ClaudeCodeBackend(ModelBackend):
    has_tools = False

    def __init__(self, model: str = "") -> None:
        super().__init__(model)
        self._program = shutil.which("claude")
        self._environment = {name: value for name, value in os.environ.items() if not WITHHELD.fullmatch(name)}
        if token := Settings().claude_code_oauth_token:
            self._environment["CLAUDE_CODE_OAUTH_TOKEN"] = token.get_secret_value()

    def list_price(self) -> prices.Price:
        """Claude Code takes the name of a line, such as sonnet, for its newest model."""
        name = self.model.removeprefix(PREFIX).removesuffix("[1m]")
        return prices.listed(prices.newest_of(name) or name) or prices.dearest()

    def thinking_room(self, role: str) -> int:
        """Under Claude Code, every model thinks."""
        return thinking.room(role)

    def most(self, request: Request) -> Usage:
        """It adds a prompt of its own, and caches everything."""
        most = super().most(request)
        return replace(most, input=0, cache_write=most.prompt + HIDDEN_PROMPT_TOKENS)

    async def check(self, model: str) -> None:
        if not re.fullmatch(r"\w\S*", model.removeprefix(PREFIX)):
            raise AutoresearchError(f"'{model}' names no model. Write it as {PREFIX}sonnet.")
        with tempfile.TemporaryDirectory(prefix="autoresearch-") as folder, suppress(CallFailed, ValueError):
            output, _ = await self.run(["auth", "status"], "", folder, {}, 60)
            if json.loads(output).get("loggedIn") is False:
                raise AutoresearchError(f"Claude Code is not logged in. {LOG_IN}")

    async def send(self, request: Request, seed: int) -> Reply:
        # `client_composed` has the text taken as it is: an input that starts with a slash is no command.
        message = {"type": "user", "message": {"role": "user", "content": request.prompt}, "client_composed": True}
        with tempfile.TemporaryDirectory(prefix="autoresearch-") as folder:
            system = Path(folder, "system.txt")
            system.write_text("".join(request.system), "utf-8", "replace")
            arguments = [*FLAGS, "--model", request.model.removeprefix(PREFIX), "--system-prompt-file", str(system)]
            arguments += ["--json-schema", json.dumps(request.schema)] if request.schema else []
            limit = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)}
            limit |= {"CLAUDE_CODE_EFFORT_LEVEL": effort} if (effort := thinking.effort(request.role)) else {}
            seconds = 180 + request.max_tokens / 20
            output, errors = await self.run(arguments, json.dumps(message) + "\n", folder, limit, seconds)
        return self.counted(request, _reply(events_in(output), errors))

    async def start(self, arguments: list[str], folder: str, variables: dict[str, str]) -> asyncio.subprocess.Process:
        """Start `claude` on the subscription, with all three streams piped."""
        if not self._program:
            raise AutoresearchError(f"{PREFIX} models need the `claude` program. Install Claude Code, or mend PATH.")
        pipe = asyncio.subprocess.PIPE
        return await asyncio.create_subprocess_exec(
            Path(self._program).absolute(),
            *arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=folder,
            env=self._environment | VARIABLES | variables,
            limit=2**26,
        )

    async def run(
        self, arguments: list[str], text: str, folder: str, variables: dict[str, str], seconds: float
    ) -> tuple[bytes, str]:
        """Run it to its end, with `text` as its input. Gives its output and its last errors."""
        process = await self.start(arguments, folder, variables)
        try:
            output, errors = await asyncio.wait_for(process.communicate(text.encode()), seconds)
        except TimeoutError:
            raise CallFailed(f"`claude` gave no answer in {seconds:.0f} s.", maybe_billed=True) from None
        finally:
            if process.returncode is None:
                process.kill()
                await process.wait()
        return output, errors.decode("utf-8", "replace").strip()[-300:]


def events_in(output: bytes) -> list[Json]:
    events = []
    for line in output.splitlines():
        with suppress(ValueError):
            events.append(json.loads(line))
    return [event for event in events if isinstance(event, dict)]


def result_of(events: list[Json], errors: str) -> tuple[Json, Usage]:
    """The program's last event, and the tokens of all its requests. Raises if it failed."""
    result = next((event for event in events if event.get("type") == "result"), None)
    if result is None:
        if "unknown option" in errors:
            raise RunStopped(f"This Claude Code is too old ({errors}). Run `claude update`.")
        raise CallFailed(f"`claude` ended without a result. {errors}", maybe_billed=True)
    rows = (result.get("modelUsage") or {}).values()
    usage = Usage(*(sum(row.get(field, 0) for row in rows) for field in TOKEN_FIELDS))
    at_a_limit = result.get("subtype") in ("error_max_budget_usd", "error_max_turns")
    if result.get("is_error") and not at_a_limit and result.get("stop_reason") != "refusal":
        raise _failure(result, events, usage)
    return result, usage


def _reply(events: list[Json], errors: str) -> Reply:
    result, usage = result_of(events, errors)
    if result.get("stop_reason") == "refusal":
        return Reply("", usage, "refusal", refusal=" ".join(str(result.get("result") or "").split())[:300])
    blocks = [block for event in events if event.get("type") == "assistant" for block in event["message"]["content"]]
    for block in blocks:
        if block["type"] == "tool_use":  # how it returns JSON of a given schema
            return Reply(json.dumps(block["input"], ensure_ascii=False), usage)
    if not result.get("stop_reason"):
        raise CallFailed("`claude` ended in the middle of a reply.", maybe_billed=True)
    text = "".join(block.get("text") or "" for block in blocks if block["type"] == "text")
    return Reply(text, usage, result["stop_reason"])


def _failure(result: Json, events: list[Json], usage: Usage) -> Exception:
    said = " ".join(str(result.get("result") or result.get("errors")).split())[:300].rstrip(".")
    status = result.get("api_error_status")
    limits = [event["rate_limit_info"].get("status") for event in events if event.get("type") == "rate_limit_event"]
    if (status == 429 and "rejected" in limits) or USAGE_LIMIT.search(said):
        return RunStopped(f"The subscription's usage limit is reached ({said}).", reason="usage_limit")
    if status == 401 or "/login" in said:
        return RunStopped(f"Claude Code's login was refused ({said}). {LOG_IN}")
    if status and status < 500 and status not in (408, 409, 429):
        return RunStopped(f"Claude Code refused the call: {said}.")
    return CallFailed(f"{said}.", maybe_billed=not status or usage != Usage())
