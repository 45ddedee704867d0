"""Run one input through the executor that a command would choose."""

import asyncio

from autoresearch import Checklist, Input, RunOptions
from autoresearch.models.caller import open_caller
from autoresearch.skill.execute.choice import executor_for, notes_on
from autoresearch.skill_loader import Version, load_skill
from autoresearch.suite.suite import Suite


def skill_with(folder, body, files=None, head=""):
    for name, text in {"SKILL.md": f"---\nname: demo\n{head}---\n{body}", **(files or {})}.items():
        (folder / "demo" / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / "demo" / name).write_text(text)
    return folder / "demo"


def episode(skill, entry="Do it", checks=({"min_words": 1},), backend=None, **options):
    """The output, and the notes that came before it."""
    entry = Input(id="one", **{"text": entry} if isinstance(entry, str) else entry)
    items = [{"id": f"c{number}", "question": "?", "check": check} for number, check in enumerate(checks)]
    suite = Suite(items=Checklist.model_validate({"items": items}).items, inputs=[entry])
    options, version = RunOptions(skill=str(skill), **options), Version.of(load_skill(str(skill)))

    async def run():
        async with open_caller(options, backend) as caller:
            notes = "\n".join(notes_on(version, suite, options, "en", caller))
            return await executor_for(version, suite, options, caller).run("here", version, entry), notes

    return asyncio.run(run())


def system_of(body):
    return "".join(block["text"] for block in body["system"])
