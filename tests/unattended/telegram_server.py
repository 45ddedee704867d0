"""A loopback Bot API server with the real one's limits: sizes, and one message a second to a chat."""

import json
import time
from email import policy
from email.parser import BytesParser
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl

from support.server import Loopback

TOKEN = "1234567890:" + "dummy" * 7
CHAT = "42"


def refusal(status, description, **parameters):
    return status, {"ok": False, "error_code": status, "description": description, "parameters": parameters}


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Telegram(Loopback):
    """`faults` are sent first, one a request. `gap` is the least seconds between two messages."""

    def __init__(self):
        super().__init__(HTTPServer, _Handler)
        self.messages, self.documents, self.faults = [], [], []
        self.chat, self.gap, self._last = CHAT, 0, 0
        self.env = {"TELEGRAM_BOT_TOKEN": TOKEN, "TELEGRAM_CHAT_ID": CHAT, "TELEGRAM_API_URL": self.url}

    def respond(self, path, fields):
        if self.faults:
            return self.faults.pop(0)
        if not path.startswith(f"/bot{TOKEN}/"):
            return refusal(401, f"Unauthorized: {path}")
        if fields.get("chat_id") != self.chat:
            return refusal(400, "Bad Request: chat not found")
        if time.monotonic() < self._last + self.gap:
            return refusal(429, "Too Many Requests", retry_after=self.gap)
        if path.endswith("/sendMessage") and 0 < units(fields["text"].strip()) <= 4096:
            self.messages.append(fields["text"])
        elif path.endswith("/sendDocument") and 0 < len(fields["document"].encode()) <= 50_000_000:
            if units(fields.get("caption", "")) > 1024:
                return refusal(400, "Bad Request: message caption is too long")
            self.documents.append(fields["document"])
        else:
            return refusal(400, "Bad Request: message is empty or too long")
        self._last = time.monotonic()
        return 200, {"ok": True, "result": {}}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body, kind = self.rfile.read(int(self.headers["content-length"])), self.headers["content-type"]
        if kind.startswith("multipart/"):
            parts = BytesParser(policy=policy.HTTP).parsebytes(f"content-type: {kind}\r\n\r\n".encode() + body)
            fields = {
                part.get_param("name", header="content-disposition"): part.get_payload(decode=True).decode()
                for part in parts.iter_parts()
            }
        else:
            fields = dict(parse_qsl(body.decode()))
        status, answer = self.server.owner.respond(self.path, fields)
        self.send_response(status)
        self.end_headers()
        self.wfile.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())

    def log_message(self, *_):
        pass
