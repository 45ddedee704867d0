"""A scripted model for triggers. It picks the first skill whose line has the request's first word."""

import itertools
import json
import re

from autoresearch.models.backend import Reply, Usage
from support.model import between, edit

HEADS = {
    "notes": "---\r\nname: notes # kept\r\ndescription: >-\r\n  Helps with work.\r\nlicense:   MIT\r\n---\r\n",
    "slides": "---\nname: slides\ndescription: Makes decks.\n---\n",
    "taxes": "---\nname: taxes\ndescription: Files returns.\n---\n",
}
TOPICS = {"notes": "minutes", "slides": "decks", "taxes": "returns"}


def make_library(folder):
    """Only `notes` has a description that lacks its topic."""
    for name, head in HEADS.items():
        add_skill(folder, name, head, f"Topic: {TOPICS[name]}.\n")
    return folder


def add_skill(folder, name, head, body="Topic: other.\n"):
    (folder / name).mkdir(parents=True)
    (folder / name / "SKILL.md").write_bytes((head + body).encode())
    return folder / name


class ChoosingModel:
    def __init__(self, *edits):
        """`edits` are the texts that it appends, in turn."""
        self._edits = itertools.cycle(edits or ["Writes minutes."])
        self._numbers = itertools.count()

    def choose(self, system, prompt):
        lines = re.findall(r"^- (\S+?)(?:: (.*))?$", system, re.MULTILINE)
        return next((name for name, text in lines if prompt.split()[0] in text), None)

    def answer(self, system, prompt, schema):
        key = next(iter(schema["properties"])) if schema else None
        if key == "edits":
            return json.dumps({"edits": [edit("fires", next(self._edits))]})
        if key == "inputs":
            count = int(re.search(r"Write (\d+) new", prompt)[1])
            return json.dumps({"inputs": [self._request(system, "near misses" not in prompt) for _ in range(count)]})
        if key == "message":
            topic = re.search(r"Topic: (\w+)|service: \w+ (\w+)", system + prompt)
            return json.dumps({key: f"{topic[1] or topic[2]} for case {next(self._numbers)},"})
        if key == "reason":
            return json.dumps({key: "general", "gives_away": False})
        if key == "sentence":
            return json.dumps({key: next(self._edits)})
        chosen = self.choose(system, prompt) or "none"
        return json.dumps({key: chosen}) if key else chosen

    def _request(self, system, should_trigger):
        own, number = re.search(r"Topic: (\w+)", between("skill", system))[1], next(self._numbers)
        others = [(name, topic) for name, topic in TOPICS.items() if topic != own] + [("", "weather")]
        name, topic = ("", own) if should_trigger else others[number % len(others)]
        return {"text": f"{topic} for case {number}", "skill": name}


def invokes(*names):
    calls = [{"type": "tool_use", "id": f"call_{name}", "name": "Skill", "input": {"skill": name}} for name in names]
    return Reply("", Usage(100, 50), "tool_use", calls)


class ChoosingBackend:
    """`fault(request)` may return a reply to give instead, or raise."""

    def __init__(self, model=None, *, has_tools=True, small=False):
        self.model, self.has_tools, self.small, self.warms = model or ChoosingModel(), has_tools, small, not small
        self.fault = lambda request: None
        self.requests = []

    async def check(self, model):
        pass

    async def close(self):
        pass

    def sent(self, role):
        return [request for request in self.requests if request.role == role]

    async def send(self, request, seed):
        self.requests.append(request)
        if reply := self.fault(request):
            return reply
        text = self.model.answer("".join(request.system), request.prompt, request.schema) if request.max_tokens else ""
        return invokes(text) if request.tools and text not in ("", "none") else Reply(text, Usage(100, len(text) // 4))
