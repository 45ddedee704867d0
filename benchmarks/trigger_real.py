"""`trigger` on a real model and public skills, scored on their authors' queries, which no method sees.

python -m benchmarks.trigger_real SKILLS WORK [--count 10] [--methods trigger rewrite skill-creator] [--develop]

SKILLS is the skills/ folder of product-on-purpose/pm-skills (Apache-2.0). Ten skills make up the list. Each in turn
gets a vague description, while the other nine keep their authors'. Results are kept in WORK as they come.
"""

import argparse
import asyncio
import json
import random
import shutil
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from pathlib import Path

from autoresearch import runner
from autoresearch.config.options.trigger_run import LIST_CHARACTERS, TriggerOptions
from autoresearch.config.skill_places import all_skills
from autoresearch.core.events import Json
from autoresearch.models.backend import Backend, Request
from autoresearch.models.backends.local import LocalBackend
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import one_text, text_of
from autoresearch.skill import description
from autoresearch.skill.trigger.chooser import Chooser
from autoresearch.skill.trigger.listing import Listing, listed_entry
from autoresearch.skill.trigger.request_writer import RequestWriter, small_system
from autoresearch.skill.trigger.trigger_job import TriggerJob
from autoresearch.skill.trigger.user_requests import by_label
from autoresearch.skill_loader import Skill, load_skill
from autoresearch.suite import trigger_requests

MODEL = "local:HuggingFaceTB/SmolLM3-3B"
VAGUE = "Helps with product work."
FOR_DEVELOPMENT = ("define-", "deliver-", "develop-")
ITERATIONS = 5
WRITE = "Write the description by which an assistant will pick this skill: what it does, and when to use it."
IMPROVE = """An assistant picks this skill by its description, which is now: {current}

It should have been picked for these requests, and was not:
{missed}
It was picked for these, and should not have been:
{wrong}
Descriptions tried before:
{tried}

Write a better description. Start with an order, such as "Use this skill for". Speak of what users want, in general \
terms, and make the skill stand out among others."""
DESCRIPTION = one_text("description", r'[^\n"]{20,250}[^\n".]*\.')  # past 250 characters, the next full stop ends it


@dataclass
class Subject:
    """One skill with a vague description, in a library of its own that holds no queries."""

    skill: Skill
    listing: Listing
    options: TriggerOptions
    backend: Backend
    caller: Caller

    async def fires(self, text: str, requests: list[str]) -> list[bool]:
        entry = listed_entry(self.listing, self.skill)
        chooser = Chooser(self.caller, MODEL, self.listing.with_entry(replace(entry, text=text)))
        return [entry.name in chosen for chosen in await together(chooser.choose("score", each) for each in requests)]

    async def describe(self, place: str, prompt: str) -> str:
        """Every method sees the same part of the body."""
        request = Request("mutate", MODEL, (small_system(self.skill.body),), prompt, 150, DESCRIPTION)
        return await self.caller.ask(place, request, text_of) or VAGUE

    def result(self, text: str) -> Json:
        tokens = self.caller.ledger.tokens
        return {"description": text, "read": tokens.input, "written": tokens.output}


async def trigger(subject: Subject) -> Json:
    ledger = subject.caller.ledger
    result = await runner.execute(TriggerJob(subject.options), backend=subject.backend, ledger=ledger)
    live = load_skill(str(subject.skill.folder))
    return subject.result(description.read(live.head)) | {"verdict": result.verdict}


async def rewrite(subject: Subject) -> Json:
    return subject.result(await subject.describe("rewrite", WRITE))


async def skill_creator(subject: Subject) -> Json:
    """Its loop, in our words: 20 queries split 12 to 8, a whole new description an iteration, the best on the 8.

    Each query runs once and not three times, and on the chooser in place of Claude Code.
    """
    neighbours = subject.listing.neighbours(listed_entry(subject.listing, subject.skill))
    writer = RequestWriter(subject.caller, MODEL, subject.skill.name, subject.skill.body, neighbours)
    kinds = by_label(await writer.write("set", 10, 10))
    train, test = [each for kind in kinds for each in kind[4:]], [each for kind in kinds for each in kind[:4]]
    current, scores = VAGUE, {}
    for iteration in range(1, ITERATIONS + 1):
        fired = await subject.fires(current, [each.text for each in train + test])
        failed = [each for each, hit in zip(train + test, fired, strict=True) if hit != each.should_trigger]
        scores.setdefault(current, sum(each not in failed for each in test))
        missed, wrong = by_label([each for each in failed if each in train])
        if iteration == ITERATIONS or not (missed or wrong):
            break
        lists = {"missed": [each.text for each in missed], "wrong": [each.text for each in wrong], "tried": scores}
        shown = {name: "\n".join(f"- {text}" for text in texts) or "(none)" for name, texts in lists.items()}
        current = await subject.describe(f"improve/{iteration}", IMPROVE.format(current=current, **shown))
    return subject.result(max(scores, key=scores.__getitem__))


METHODS: dict[str, Callable[[Subject], Awaitable[Json]]] = {
    "trigger": trigger,
    "rewrite": rewrite,
    "skill-creator": skill_creator,
}


def choose_skills(data: Path, develop: bool) -> list[str]:
    """Drawn at random, in an order that makes any first few a fair sample."""
    names = sorted(path.parents[1].name for path in data.glob("*/evals/trigger-fixtures.json"))
    return random.Random(0).sample([name for name in names if name.startswith(FOR_DEVELOPMENT) == develop], 10)


def make_subject(data: Path, names: list[str], name: str, place: Path, backend: Backend) -> Subject:
    shutil.rmtree(place, ignore_errors=True)
    for other in names:
        skill = load_skill(str(data / other))
        head = description.replaced(skill.head, VAGUE) if other == name else skill.head
        (place / other).mkdir(parents=True)
        (place / other / "SKILL.md").write_text(head + skill.body)
    options = TriggerOptions(skill=name, skills_dir=place, model=MODEL, seed=0, concurrency=32)
    listing = Listing.of(all_skills(place), LIST_CHARACTERS)
    return Subject(load_skill(name, place), listing, options, backend, Caller(options, backend))


async def measure(data: Path, work: Path, names: list[str], count: int, methods: list[str]) -> None:
    backend = LocalBackend(MODEL)
    for name in names[:count]:
        path, queries = work / f"{name}.json", trigger_requests.load(data / name)
        found: Json = json.loads(path.read_text()) if path.exists() else {}
        given = {"vague": VAGUE, "authors": description.read(load_skill(str(data / name)).head)}
        for method in (each for each in (*methods, *given) if each not in found):
            subject = make_subject(data, names, name, work / name / method, backend)
            row = await METHODS[method](subject) if method in METHODS else subject.result(given[method])
            same = [other["fired"] for other in found.values() if other["description"] == row["description"]]
            fired = same[0] if same else await subject.fires(row["description"], [text for text, _ in queries])
            found[method] = row | {"fired": fired, "labels": [label for _, label in queries]}
            path.write_text(json.dumps(found, indent=1))
            print(name, method, counts([found[method]]), row, flush=True)
    await backend.close()


def counts(rows: list[Json]) -> tuple[int, int, int, int]:
    """Right triggers, of so many queries; wrong triggers, of so many."""
    pairs = [pair for row in rows for pair in zip(row["fired"], row["labels"], strict=True)]
    should, should_not = ([hit for hit, label in pairs if label == kind] for kind in (True, False))
    return sum(should), len(should), sum(should_not), len(should_not)


def print_table(results: list[Json]) -> None:
    print(f"\nSkills: {len(results)}\n| Description | Triggers | Gap won back | Wrong triggers | Read | Written |")
    low, high = (counts([result[method] for result in results])[0] for method in ("vague", "authors"))
    for method in ("vague", "authors", *METHODS):
        if all(method in result for result in results):
            rows = [result[method] for result in results]
            hits, should, wrong, should_not = counts(rows)
            read, written = (sum(row[key] for row in rows) // len(rows) for key in ("read", "written"))
            gap = f"{(hits - low) / (high - low):.0%}" if high > low else "–"
            print(f"| {method} | {hits} of {should} | {gap} | {wrong} of {should_not} | {read:,} | {written:,} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("skills", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--count", type=int, default=10)
    parser.add_argument("--methods", nargs="*", choices=list(METHODS), default=list(METHODS))
    parser.add_argument("--develop", action="store_true", help="take the skills that the method was developed on")
    arguments = parser.parse_args()
    names, work = choose_skills(arguments.skills, arguments.develop), arguments.work.absolute()
    work.mkdir(parents=True, exist_ok=True)
    asyncio.run(measure(arguments.skills, work, names, arguments.count, arguments.methods))
    print_table([json.loads((work / f"{name}.json").read_text()) for name in names[: arguments.count]])


if __name__ == "__main__":
    main()
