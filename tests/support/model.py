"""A scripted model. The skill's output has a word for each line `Say WORD.` in its text, and nothing else counts."""

import hashlib
import json
import re

from autoresearch.models.backend import Reply, Usage

WORDS = ("alpha", "beta", "gamma")
SKILL = "---\nname: demo\ndescription: Writes short notes\n---\n# Notes\n\nWrite a short note.\nBe kind.\n"
CHECKLIST = """\
name: notes
items:
  - id: alpha
    question: Does it have alpha?
    check: {contains: alpha}
  - id: beta
    question: Does it have beta?
    weight: 2
  - id: gamma
    question: Does it have gamma?
"""


def make_skill(skills_dir, name="demo", inputs=12, text=SKILL, checklist=CHECKLIST):
    folder = skills_dir / name
    (folder / "evals").mkdir(parents=True)
    (folder / "SKILL.md").write_bytes(text.encode())
    (folder / "evals/checklist.yaml").write_bytes(checklist.encode())
    entries = "".join(f"  - id: n{n}\n    text: A note on subject number {n}\n" for n in range(inputs))
    (folder / "evals/test-inputs.yaml").write_text("inputs:\n" + entries)
    return folder


def between(tag, text):
    return re.search(rf"<({tag}[-\w]*)>\n(.*?)\n</\1>", text, re.DOTALL)[2]


def edit(target, new_text, old_text=""):
    about = {"target_item": target, "mutation_type": "add_constraint", "description": f"Help {target}"}
    return about | {"old_text": old_text, "new_text": new_text}


class ScriptedModel:
    """Override a role's method to change what it does. Each gets the system prompt and the user's message."""

    def answer(self, system, prompt, schema):
        keys = list(schema["properties"]) if schema else []
        roles = {"items": self.judge, "edits": self.mutate, "inputs": self.write, "themes": self.sort}
        roles |= {"checklist": self.draft, "better": self.compare, "gives_away": self.disclose}
        return json.dumps(roles[keys[-1]](system, prompt)) if keys else self.execute(system, prompt)

    def execute(self, system, prompt):
        return " ".join(["Note:", *re.findall(r"Say (\w+)\.", system)])

    def judge(self, system, prompt):
        output = between("output", prompt)
        ids = re.findall(r"^- (.+?): ", prompt.rpartition("\nQuestions:\n")[2], re.MULTILINE)
        return {"items": [{"id": name, "feedback": "looked", "passed": name in output} for name in ids]}

    def targets(self, prompt):
        return re.findall(r"^- (.+) fails \d+% of the time", prompt, re.MULTILINE)

    def mutate(self, system, prompt):
        return {"edits": [edit(name, f"Say {name}.") for name in self.targets(prompt)]}

    def write(self, system, prompt):
        count = int(re.search(r"Write (\d+) new", prompt)[1])
        mark = hashlib.sha256(prompt.encode()).hexdigest()[:6]
        return {"inputs": [{"text": f"A new request {mark} {n}"} for n in range(count)]}

    def compare(self, system, prompt):
        return {"reason": "alike", "better": "same"}

    def disclose(self, system, prompt):
        return {"reason": "general", "gives_away": False}

    def draft(self, system, prompt):
        judged = {"important": False, "rule": "judge", "values": []}
        return {"checklist": [{"question": f"Does it have {word}?", "id": word} | judged for word in WORDS]}

    def sort(self, system, prompt):
        count = len(between("criteria", prompt).splitlines())
        return {"not_measurable": [], "themes": [{"name": "all", "criteria": list(range(1, count + 1))}]}


class ScriptedBackend:
    """The scripted model in process, for tests that need no HTTP."""

    has_tools = True
    small = False

    def __init__(self, model=None):
        self.model = model or ScriptedModel()
        self.identity = type(self.model).__qualname__
        self.requests = []

    async def check(self, model):
        pass

    async def close(self):
        pass

    async def send(self, request, seed):
        self.requests.append(request)
        system = "".join(request.system)
        text = self.model.answer(system, request.prompt, request.schema) if request.max_tokens else ""
        return Reply(text, Usage(len(system + request.prompt) // 4, len(text) // 4))
