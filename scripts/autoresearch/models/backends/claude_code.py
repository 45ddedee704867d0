"""The `claude` program, for a Claude subscription. Each call is one process, and one request of that process."""

import asyncio
import json
import os
import re
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError, RunStopped
from autoresearch.core.events import Json
from autoresearch.core.processes import TRIAL
from autoresearch.models.backend import CallFailed, Reply, Request, Usage

PREFIX = "claude-code:"
FLAGS = (
    "--print",
    *("--input-format", "stream-json", "--output-format", "stream-json", "--verbose"),
    # None of the user's hooks, skills or notes: an installed skill must not stand in for the version on trial.
    *("--safe-mode", "--disable-slash-commands", "--tools", "", "--no-session-persistence"),
    # Whatever --max-turns says, it sends up to three more requests after a cut-off or refused reply, past what the
    # ledger reserved. A budget that any reply uses up ends it after the first.
    *("--max-turns", "1", "--max-budget-usd", "0.000001"),
)
VARIABLES = {
    TRIAL: "1",
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or "@path" in an input would send that file
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "CLAUDE_CODE_MAX_RETRIES": "0",
    "FORCE_PROMPT_CACHING_5M": "1",
}
# An API key would be billed in place of the subscription. The rest are our secrets, or tie it to a parent session.
WITHHELD = re.compile(
    r"ANTHROPIC_API_KEY|TELEGRAM_.*|AUTORESEARCH_.*|CLAUDECODE|CLAUDE_CODE_(ENTRYPOINT|SSE_PORT|.*SESSION.*)"
)
USAGE_LIMIT = re.compile(r"(hit|reached) your .*limit|usage limit reached|out of .*usage", re.IGNORECASE)
TOKEN_FIELDS = ("inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens")
LOG_IN = "Log in with `claude auth login`, or save a token from `claude setup-token` as claude_code_oauth_token."


class ClaudeCodeBackend:
    has_tools = False
    small = False

    def __init__(self) -> None:
        self._program = shutil.which("claude")
        self._environment = {name: value for name, value in os.environ.items() if not WITHHELD.fullmatch(name)}
        if token := Settings().claude_code_oauth_token:
            self._environment["CLAUDE_CODE_OAUTH_TOKEN"] = token.get_secret_value()

    async def check(self, model: str) -> None:
        if not re.fullmatch(r"\w\S*", model.removeprefix(PREFIX)):
            raise AutoresearchError(f"'{model}' names no model. Write it as {PREFIX}sonnet.")
        with tempfile.TemporaryDirectory(prefix="autoresearch-") as folder, suppress(CallFailed, ValueError):
            output, _ = await self.run(["auth", "status"], "", folder, {}, 60)
            if json.loads(output).get("loggedIn") is False:
                raise AutoresearchError(f"Claude Code is not logged in. {LOG_IN}")

    async def send(self, request: Request, seed: int) -> Reply:
        if not request.max_tokens:
            raise CallFailed("Claude Code cannot warm a cache.")
        # `client_composed` has the text taken as it is: an input that starts with a slash is no command.
        message = {"type": "user", "message": {"role": "user", "content": request.prompt}, "client_composed": True}
        with tempfile.TemporaryDirectory(prefix="autoresearch-") as folder:
            system = Path(folder, "system.txt")
            system.write_text("".join(request.system), "utf-8", "replace")
            arguments = [*FLAGS, "--model", request.model.removeprefix(PREFIX), "--system-prompt-file", str(system)]
            arguments += ["--json-schema", json.dumps(request.schema)] if request.schema else []
            limit = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)}
            seconds = 180 + request.max_tokens / 20
            output, errors = await self.run(arguments, json.dumps(message) + "\n", folder, limit, seconds)
        return _reply(events_in(output), errors)

    async def close(self) -> None:
        pass

    async def run(
        self, arguments: list[str], text: str, folder: str, variables: dict[str, str], seconds: float
    ) -> tuple[bytes, str]:
        """Start `claude` on the subscription, with `text` as its input. Gives its output and its last errors."""
        if not self._program:
            raise AutoresearchError(f"{PREFIX} models need the `claude` program. Install Claude Code, or mend PATH.")
        pipe = asyncio.subprocess.PIPE
        environment = self._environment | VARIABLES | variables
        process = await asyncio.create_subprocess_exec(
            Path(self._program).absolute(),
            *arguments,
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=folder,
            env=environment,
        )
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
    if result.get("is_error") and result.get("subtype") not in ("error_max_budget_usd", "error_max_turns"):
        raise _failure(result, events, usage)
    return result, usage


def _reply(events: list[Json], errors: str) -> Reply:
    result, usage = result_of(events, errors)
    blocks = [block for event in events if event.get("type") == "assistant" for block in event["message"]["content"]]
    for block in blocks:
        if block["type"] == "tool_use":  # how it returns JSON of a given schema
            return Reply(json.dumps(block["input"], ensure_ascii=False), usage)
    if not result.get("stop_reason"):
        raise CallFailed("`claude` ended in the middle of a reply.", maybe_billed=True)
    return Reply("".join(block["text"] for block in blocks if block["type"] == "text"), usage, result["stop_reason"])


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
