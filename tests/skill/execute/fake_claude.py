"""Speaks to its host as Claude Code 2.1.358 does, and asks the server at SERVER for each reply."""

import json
import os
import sys
from urllib.request import Request, urlopen


def tell(kind, **fields):
    print(json.dumps({"type": kind, **fields}), flush=True)


def ask_host(method, **parameters):
    tell("control_request", request_id="r", request={"message": {"method": method, "id": 1, "params": parameters}})
    while (line := json.loads(input()))["type"] != "control_response":
        unread.append(line)
    return line["response"]["response"]["mcp_response"]["result"]


def turn():
    tell("system", subtype="init", tools=[tool["name"] for tool in tools] + os.environ.get("OWN_TOOLS", "").split())
    body = json.dumps({"model": "m", "max_tokens": 9, "messages": messages, "tools": tools}).encode()
    reply = json.load(urlopen(Request(os.environ["SERVER"] + "/v1/messages", body, {"x-api-key": "dummy-key"})))
    messages.append({"role": "assistant", "content": reply["content"]})
    tell("stream_event", event={"type": "message_start", "message": {"usage": {"input_tokens": 100}}})
    tell("assistant", message=reply)
    tell("stream_event", event={"type": "message_delta", "delta": reply, "usage": {"output_tokens": 10}})
    results = []
    for call in (block for block in reply["content"] if block["type"] == "tool_use"):
        result = ask_host("tools/call", _meta={"claudecode/toolUseId": call["id"]})
        results.append({"type": "tool_result", "tool_use_id": call["id"], "content": result["content"]})
    messages.extend([{"role": "user", "content": results}] if results else [])
    return results


if sys.argv[1:] == ["auth", "status"]:
    sys.exit(tell("status", loggedIn=True))
assert sys.argv[sys.argv.index("--tools") + 1] == "" and "--strict-mcp-config" in sys.argv
unread, messages = [], []
ask_host("initialize", protocolVersion="1")
tools = ask_host("tools/list")["tools"]
while True:
    event = unread.pop(0) if unread else json.loads(input())
    messages += [event["message"]] if "message" in event else []
    if event["type"] == "user":
        while event.get("shouldQuery", True) and turn():
            pass
        tell("result")
