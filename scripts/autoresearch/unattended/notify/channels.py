"""Ways to Telegram: its Bot API, and cokacdir. The token is part of every URL, so no error leaves here unscrubbed."""

import hashlib
import json
import re
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from tenacity import Retrying, retry_if_exception, stop_after_attempt

from autoresearch.config.options import Settings
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, new_run_id, state_dir, write_text

MAX_MESSAGE = 4096
MAX_FILE_BYTES = 50_000_000
ATTEMPTS = 5
LONGEST_WAIT = 120


class DeliveryFailed(AutoresearchError):
    """`wait` is the seconds before another attempt: None to back off, and `passing` False for no other attempt."""

    exit_status = 1

    def __init__(self, message: str, passing: bool = True, wait: float | None = None) -> None:
        super().__init__(message)
        self.passing, self.wait = passing, wait


class Document(NamedTuple):
    name: str
    text: str


class Channel(Protocol):
    def send(self, text: str, file: Document | None = None) -> None: ...


def is_set_up(saved: Settings) -> bool:
    return bool(saved.telegram_chat_id and (saved.telegram_bot_token or saved.cokacdir_key))


def open_channel(saved: Settings, attempts: int = ATTEMPTS) -> Channel:
    """Refuses settings that cannot work, and sends nothing."""
    token = saved.telegram_bot_token.get_secret_value().strip() if saved.telegram_bot_token else ""
    chat = str(saved.telegram_chat_id or "").strip()
    key = saved.cokacdir_key.get_secret_value() if saved.cokacdir_key and saved.notify_via == "cokacdir" else ""
    needs = {"TELEGRAM_BOT_TOKEN": token or key, "TELEGRAM_CHAT_ID": chat}
    if missing := " and ".join(name for name, value in needs.items() if not value):
        raise AutoresearchError(f"Notification is not set up. Run `autoresearch setup`, or set {missing}.")
    if not re.fullmatch(r"[\w:-]*", token, re.ASCII):
        raise AutoresearchError(
            "The Telegram bot token has characters that no token has. Copy it from @BotFather again."
        )
    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, DeliveryFailed) and error.passing),
        stop=stop_after_attempt(attempts),
        wait=_wait,
        reraise=True,
    )
    if saved.notify_via == "telegram":
        return Telegram(saved.telegram_api_url, token, chat, retrying)
    if not (program := shutil.which("cokacdir")):
        raise AutoresearchError(
            "cokacdir is not on PATH. Install it, or run `autoresearch setup --notify-via telegram`."
        )
    return Cokacdir(program, key or hashlib.sha256(token.encode()).hexdigest()[:16], chat, retrying)


def _wait(state: Any) -> float:
    asked = state.outcome.exception().wait
    return min(LONGEST_WAIT, 2 ** (state.attempt_number - 1) if asked is None else asked)


class Telegram:
    def __init__(self, url: str, token: str, chat: str, retrying: Retrying) -> None:
        self._url, self._token, self._chat, self._retrying = url.rstrip("/"), token, chat, retrying

    def send(self, text: str, file: Document | None = None) -> None:
        self._retrying(self._call, "sendMessage", {"text": _fitted(text), "disable_web_page_preview": "true"})
        if file:
            document = (file.name, file.text.encode(errors="replace")[:MAX_FILE_BYTES], "text/markdown; charset=utf-8")
            self._retrying(self._call, "sendDocument", {"disable_notification": "true"}, {"document": document})

    def _call(self, method: str, fields: dict[str, str], files: dict[str, Any] | None = None) -> None:
        import httpx2  # only now: every run imports this module

        url = f"{self._url}/bot{self._token}/{method}"
        try:
            response = httpx2.post(url, data={"chat_id": self._chat, **fields}, files=files, timeout=30)
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            cause = self._scrubbed(f"{type(error).__name__}: {error}")
            raise DeliveryFailed(f"Cannot reach Telegram ({cause}). Check the network and TELEGRAM_API_URL.") from None
        answer: dict[str, Any] = {}
        with suppress(ValueError, TypeError):
            answer = dict(response.json())
        if answer.get("ok"):
            return
        advice, status = answer.get("parameters") or {}, response.status_code
        said = f"Telegram answered {status} ({self._scrubbed(answer.get('description', 'not a Bot API answer'))})."
        if moved := advice.get("migrate_to_chat_id"):
            self._chat = str(moved)
            raise DeliveryFailed(said, wait=0)
        if status in (200, 429) or status >= 500:
            raise DeliveryFailed(f"{said} Try again later.", wait=advice.get("retry_after"))
        remedy = "Check the bot's token." if status in (401, 404) else "Check the chat id, and send /start to the bot."
        raise DeliveryFailed(f"{said} {remedy}", passing=False)

    def _scrubbed(self, text: object) -> str:
        # Only the part after the colon is secret, and it reads the same in an escaped URL.
        return str(text).replace(self._token.rpartition(":")[2] or self._token, "***")[:300]


def _fitted(text: str) -> str:
    """Telegram counts in UTF-16 units."""
    units = text.encode("utf-16-le", "replace")
    fits = len(units) <= 2 * MAX_MESSAGE
    return units.decode("utf-16-le") if fits else units[: 2 * MAX_MESSAGE - 2].decode("utf-16-le", "ignore") + "…"


class Cokacdir:
    """It sends only files, and only queues their paths. So the text leads a copy of the file, and that copy stays."""

    def __init__(self, program: str, key: str, chat: str, retrying: Retrying) -> None:
        self._program, self._key, self._chat, self._retrying = program, key, chat, retrying

    def send(self, text: str, file: Document | None = None) -> None:
        path = state_dir() / "outbox" / f"autoresearch-{new_run_id()}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, f"{text}\n\n{file.text if file else ''}", PRIVATE)
        self._retrying(self._queue, path)

    def _queue(self, path: Path) -> None:
        command = [self._program, "--sendfile", path, "--chat", self._chat, "--key", self._key]
        try:
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
        except subprocess.TimeoutExpired:
            raise DeliveryFailed("cokacdir gave no answer in 60 s. Check that it works.") from None
        with suppress(ValueError, AttributeError):  # an older cokacdir exits 0 on a usage error
            if json.loads(done.stdout).get("status") == "ok":
                return
        said = (done.stdout + done.stderr).decode("utf-8", "replace").replace(self._key, "***").strip()[:300]
        raise DeliveryFailed(f"cokacdir did not take the file ({said}). Check its version, the chat id and the key.")
