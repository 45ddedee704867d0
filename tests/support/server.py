"""A loopback server that speaks the Messages API, refuses what the real one refuses, and counts its tokens."""

import itertools
import json
import os
import re
import subprocess
import sys
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from support.model import ScriptedModel

KEY = "dummy-key"
FIELDS = {"model", "max_tokens", "messages", "system", "tools", "output_config"}
_CALL_NUMBERS = itertools.count(1)


def error(status, kind, message, **headers):
    return status, {"type": "error", "error": {"type": kind, "message": message}}, headers


def calls(name, said="", **arguments):
    """Changes to a message that make it a tool call."""
    use = {"type": "tool_use", "id": f"toolu_{next(_CALL_NUMBERS)}", "name": name, "input": arguments}
    return {"content": [{"type": "text", "text": said}, use] if said else [use], "stop_reason": "tool_use"}


def says(text, stop="end_turn"):
    return {"content": [{"type": "text", "text": text}], "stop_reason": stop}


def refuses(category="cyber", explanation="This request was declined."):
    details = {"type": "refusal", "category": category, "explanation": explanation}
    return {"content": [], "stop_reason": "refusal", "stop_details": details}


def in_turn(*answers):
    """A `fault` that gives these answers, one a turn, in every conversation that has tools. The last one repeats."""

    def fault(body):
        turn = min(len(body["messages"]) // 2, len(answers) - 1)
        return answers[turn] if body.get("tools") and body["max_tokens"] else None

    return fault


def text_in(content):
    """The text of a message's content, which is blocks when it is marked for the cache."""
    return content if isinstance(content, str) else "".join(block.get("text", "") for block in content)


class Loopback:
    """Serves on a free port while it is entered. A handler finds it as `self.server.owner`."""

    def __init__(self, kind, handler):
        self._http = kind(("127.0.0.1", 0), handler)
        self._http.owner = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class Server(Loopback):
    """`fault(body)` may return a (status, body, headers) to send instead, "drop", or changes to the message."""

    def __init__(self, model=None):
        super().__init__(_Http, _Handler)
        self.model = model or ScriptedModel()
        self.fault = lambda body: None
        self.requests = []
        self.headers = []
        self.tokens = 0
        self.retired = set()
        """Models that it has never heard of."""
        self.catalogue = {}
        """More fields of a model's entry, by its id, the newest first."""
        self.closed = set()
        self.batches = Batches(self)
        self._lock = threading.Lock()
        self.env = {"ANTHROPIC_API_KEY": KEY, "ANTHROPIC_BASE_URL": self.url}

    def respond(self, body):
        system = body.get("system", [])
        system = [{"text": system}] if isinstance(system, str) else system
        blank = any(not block["text"].strip() for block in system)
        if body.keys() - FIELDS or blank or json.dumps(body).count('"cache_control": {') > 4:
            return error(400, "invalid_request_error", "not a valid request")
        with self._lock:
            self.requests.append(body)
        fault = self.fault(body)
        if isinstance(fault, tuple):
            return fault
        schema = body.get("output_config", {}).get("format", {}).get("schema")
        system, prompt = "".join(block["text"] for block in system), text_in(body["messages"][0]["content"])
        text = self.model.answer(system, prompt, schema) if body["max_tokens"] else ""
        usage = {"input_tokens": len(system + prompt) // 4, "output_tokens": len(text) // 4}
        with self._lock:
            self.tokens += sum(usage.values())
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": body["model"], "usage": usage}
        message |= {"content": [{"type": "text", "text": text}], "stop_reason": "end_turn"}
        return None if fault == "drop" else (200, message | (fault or {}), {})


class Batches:
    """Message Batches. One ends at its first poll unless `held`. `outcome(params)` may name another type of result.

    `accepted()` is called before a new batch's id is given, which is lost if it returns "drop".
    """

    def __init__(self, server):
        self.server, self.sent, self.cancelled, self.results = server, [], set(), {}
        self.held = self.absent = False
        self.outcome = lambda params: None
        self.accepted = lambda: None
        self._created = []

    def route(self, path, body):
        number, _, action = path.removeprefix("/v1/messages/batches").strip("/").removeprefix("b").partition("/")
        if self.absent:
            return 404, {"detail": "Not Found"}, {}
        if not number and body is None:
            return 200, {"data": [self._batch(n) for n in reversed(range(len(self.sent)))], "has_more": False}, {}
        if not number:
            names = [entry["custom_id"] for entry in body["requests"]]
            if not names or len(set(names)) < len(names) or not all(re.fullmatch(r"[\w-]{1,64}", n) for n in names):
                return error(400, "invalid_request_error", "custom_id")
            self._created.append(datetime.now(UTC).isoformat())
            self.sent.append(body["requests"])
            batch = self._batch(len(self.sent) - 1)
            return None if self.accepted() == "drop" else (200, batch, {})
        number = int(number)
        if action == "cancel":
            self.cancelled.add(number)
        if action == "results":
            if number not in self.results:
                self.results[number] = [self._result(number, entry) for entry in reversed(self.sent[number])]
            return 200, "".join(json.dumps(line) + "\n" for line in self.results[number]), {}
        return 200, self._batch(number), {}

    def _batch(self, number):
        status = "in_progress" if self.held and number not in self.cancelled else "ended"
        url = f"{self.server.url}/v1/messages/batches/b{number}/results" if status == "ended" else None
        about = {"created_at": self._created[number], "request_counts": {"processing": len(self.sent[number])}}
        return {"id": f"b{number}", "type": "message_batch", "processing_status": status, "results_url": url} | about

    def _result(self, number, entry):
        result = {"type": "canceled" if number in self.cancelled else self.outcome(entry["params"])}
        if not result["type"]:
            status, body, _ = self.server.respond(entry["params"])
            result = {"type": "succeeded", "message": body} if status == 200 else {"type": "errored", "error": body}
        return {"custom_id": entry["custom_id"], "result": result}


class _Http(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(self._refusal() or self._route(None))

    def do_POST(self):
        length = int(self.headers["content-length"] or 0)
        content = self.rfile.read(length)
        if len(content) == length and (answer := self._refusal() or self._route(json.loads(content or "{}"))):
            self._send(answer)

    def _route(self, body):
        server, path = self.server.owner, unquote(self.path.partition("?")[0])
        name = body.get("model") if body else path.removeprefix("/v1/models/")
        if path.startswith("/v1/messages/batches"):
            return server.batches.route(path, body)
        if path == "/v1/models":
            return 200, {"data": [{"id": name} | entry for name, entry in server.catalogue.items()]}, {}
        if name in (server.closed if body else server.retired):
            return error(404, "not_found_error", f"model: {name}")
        if path.startswith("/v1/models/"):
            return 200, {"id": name} | server.catalogue.get(name, {}), {}
        if path == "/v1/messages/count_tokens":
            return 200, {"input_tokens": 8}, {}
        return server.respond(body) if path == "/v1/messages" else error(404, "not_found_error", "Not Found")

    def _refusal(self):
        self.server.owner.headers.append(dict(self.headers))
        known = self.headers["authorization"] == f"Bearer {KEY}" or self.headers["x-api-key"] == KEY
        return None if known else error(401, "authentication_error", "invalid API key")

    def _send(self, answer):
        status, body, headers = answer
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        kind = "text/html" if isinstance(body, str) else "application/json"
        for name, value in {"content-type": kind, "content-length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


COMMAND = [sys.executable, "-m", "autoresearch"]


def cli(*arguments, cwd=None, env=None, command=COMMAND):
    """Run the command as a process of its own."""
    return subprocess.run(
        [*command, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        encoding="utf-8",
        stdin=subprocess.DEVNULL,
        timeout=300,
    )
