"""Answers in the shapes seen from Claude Code 2.1.358. The file `answer` has events to print in place of a reply."""

import json
import os
import re
import sys
from pathlib import Path

here, arguments = Path(__file__).parent, sys.argv[1:]
if arguments == ["auth", "status"]:
    print(json.dumps({"loggedIn": not (here / "logged-out").exists()}))
    sys.exit()
message = json.loads(sys.stdin.buffer.read())
system = Path(arguments[arguments.index("--system-prompt-file") + 1]).read_text("utf-8")
with (here / "calls").open("a") as calls:
    calls.write(
        json.dumps({"arguments": arguments, "message": message, "system": system, "env": {**os.environ}}) + "\n"
    )
count = len((here / "calls").read_text().splitlines())
if (here / "answer").exists() and count > int((here / "answer").read_text().split("\n")[0]):
    print((here / "answer").read_text().partition("\n")[2])
    sys.exit(1)
block = {"type": "text", "text": " ".join(["Note:", *re.findall(r"Say (\w+)\.", system)])}
if "--json-schema" in arguments:
    edit = {"target_item": "alpha", "mutation_type": "add_constraint", "description": "Ask for alpha", "old_text": ""}
    written = {"inputs": [{"text": f"Request {os.getpid()} {n}"} for n in range(40)]}
    edits = {"edits": [edit | {"new_text": "Say alpha."}]}
    answers = {"edits": edits, "better": {"reason": "Alike", "better": "same"}}
    keys = json.loads(arguments[-1])["properties"]
    block = {"type": "tool_use", "input": next((answers[key] for key in keys if key in answers), written)}
print(json.dumps({"type": "assistant", "message": {"content": [block]}}))
usage = {"claude-sonnet": {"inputTokens": 100, "outputTokens": 20, "cacheReadInputTokens": 5}}
result = {"type": "result", "subtype": "error_max_budget_usd", "is_error": True, "modelUsage": usage}
print(json.dumps(result | {"stop_reason": "end_turn" if block["type"] == "text" else None}))
sys.exit(1)
