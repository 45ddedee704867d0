"""Serve a run's page, live, to this machine only."""

import hashlib
import json
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, cast

from autoresearch.changelog import Changelog
from autoresearch.core.errors import AutoresearchError
from autoresearch.report.html import page_of

LOOPBACK = "127.0.0.1"


class PageServer(ThreadingHTTPServer):
    """`load` is called at each request, so the page can follow the newest run."""

    def __init__(self, load: Callable[[], Changelog], port: int = 0) -> None:
        try:
            super().__init__((LOOPBACK, port), _Handler)
        except (OSError, OverflowError) as error:
            raise AutoresearchError(f"Cannot listen on port {port} ({error}). Give another --port, or none.") from None
        self.url = f"http://{LOOPBACK}:{self.server_port}/"
        self._load = load
        self._drawing = threading.Lock()  # Matplotlib draws one chart at a time
        self._latest = ("", b"")

    def latest(self) -> tuple[str, bytes]:
        """The page's version and its text. It is drawn anew only when the run has changed."""
        with self._drawing:
            log = self._load()
            version = f'"{hashlib.sha256(json.dumps(log).encode()).hexdigest()[:16]}"'
            if version != self._latest[0]:
                self._latest = version, page_of(log, version)
            return self._latest


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        with suppress(ConnectionError):
            self._answer()

    def _answer(self) -> None:
        # A web site can point its own name at this machine, but its requests then carry that name.
        if self.headers.get("Host", "").partition(":")[0].lower() not in (LOOPBACK, "localhost"):
            return self.send_error(HTTPStatus.FORBIDDEN)
        if self.path.partition("?")[0] != "/":
            return self.send_error(HTTPStatus.NOT_FOUND)
        try:
            version, text = cast(PageServer, self.server).latest()
        except (AutoresearchError, OSError) as error:
            return self.send_error(HTTPStatus.SERVICE_UNAVAILABLE, explain=str(error))
        unchanged = self.headers.get("If-None-Match") == version
        self.send_response(HTTPStatus.NOT_MODIFIED if unchanged else HTTPStatus.OK)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Frame-Options", "DENY")
        self.send_header("ETag", version)
        self.end_headers()
        self.wfile.write(b"" if unchanged else text)
        return None

    def log_message(self, format: str, *args: Any) -> None:
        """The page asks every two seconds, which is no news."""
