"""A loopback server that speaks OpenAI's Chat Completions, Gemini's generateContent and Bedrock's Converse."""

import json
import ssl
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support.server import Loopback


def _openai(text, call, stop):
    calls = [{"id": "c1", "type": "function", "function": {"name": "Read", "arguments": json.dumps(call)}}]
    message = {"role": "assistant", "content": text} | ({"tool_calls": calls} if call else {})
    reason = {"cut": "length", "refused": "content_filter"}.get(stop, "tool_calls" if call else "stop")
    usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
    about = {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "provider": "OpenAI"}
    choices = [{"index": 0, "message": message, "finish_reason": reason}]
    return about | {"choices": choices, "usage": usage | {"prompt_tokens_details": {"cached_tokens": 30}}}


def _google(text, call, stop):
    part = {"functionCall": {"name": "Read", "args": call}, "thoughtSignature": "c2lnbmVk"} if call else {"text": text}
    reason = {"cut": "MAX_TOKENS", "refused": "SAFETY"}.get(stop, "STOP")
    usage = {
        "promptTokenCount": 100,
        "cachedContentTokenCount": 30,
        "candidatesTokenCount": 5,
        "thoughtsTokenCount": 15,
    }
    candidates = [{"content": {"role": "model", "parts": [part]}, "finishReason": reason}]
    return {"candidates": candidates, "usageMetadata": usage, "modelVersion": "m"}


def _bedrock(text, call, stop):
    block = {"toolUse": {"toolUseId": "c1", "name": "Read", "input": call}} if call else {"text": text}
    reason = {"cut": "max_tokens", "refused": "content_filtered"}.get(stop, "tool_use" if call else "end_turn")
    usage = {"inputTokens": 70, "cacheReadInputTokens": 30, "outputTokens": 20, "totalTokens": 120}
    output = {"message": {"role": "assistant", "content": [block]}}
    return {"output": output, "stopReason": reason, "usage": usage, "metrics": {"latencyMs": 1}}


FORMATS = {"/chat/completions": _openai, ":generateContent": _google, "/converse": _bedrock}


class Providers(Loopback):
    """`script` has the next answers: a dict of `text`, `call` and `stop`, or (status, body), or "drop"."""

    def __init__(self, certificate=None):
        super().__init__(ThreadingHTTPServer, _Handler)
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._http.socket = context.wrap_socket(self._http.socket, server_side=True)
            self.url = self.url.replace("http:", "https:")
        self.script, self.requests, self.headers = [], [], []
        self.answer = lambda body: {"text": '{"items": ["a"]}'}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self._send(404, {})

    def do_POST(self):
        owner, body = self.server.owner, json.loads(self.rfile.read(int(self.headers["content-length"])))
        owner.requests.append(body)
        owner.headers.append(dict(self.headers))
        shape = next((shape for end, shape in FORMATS.items() if self.path.endswith(end)), None)
        if not shape or (shape is _openai and not self.path.startswith("/v1/")):
            return self._send(404, {"detail": "Not Found"})
        answer = owner.script.pop(0) if owner.script else owner.answer(body)
        if isinstance(answer, dict):
            answer = 200, shape(answer.get("text"), answer.get("call"), answer.get("stop"))
        return None if answer == "drop" else self._send(*answer)

    def _send(self, status, body):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        self.send_header("content-type", "text/html" if isinstance(body, str) else "application/json")
        self.send_header("content-length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
