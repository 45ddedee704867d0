"""Do corrections raise a real judge's agreement on other outputs? `python -m benchmarks.corrections MODEL [ITEM…]`.

The outputs are short replies put together from fixed phrases. Each question stands for a check, which gives the true
verdict and the note; as with a real checklist, the question does not spell out where its author draws the line.
"""

import asyncio
import random
import sys
import tempfile
from pathlib import Path

from autoresearch.config.options.layers import CallOptions
from autoresearch.judge import Exhibit, Judge
from autoresearch.models.caller import open_caller, together
from autoresearch.skill.score.corrections import Correction
from autoresearch.skill.score.guidance import GuidanceTest, guidance_from, guided
from autoresearch.skill.score.store import Memory, Store
from autoresearch.suite.checklist import Item
from autoresearch.suite.checks import Check
from autoresearch.suite.suite import Suite

CORRECTIONS, OTHERS = 10, 20  # of each item; half of them pass
OPENINGS = ("Sorry about that.", "We apologize.", "That is a pity.", "We regret this.", "Thanks for telling us.")
ACTIONS = ("We will resend it", "Your refund comes", "A courier will call", "We will fix it", "A new one ships")
TIMES = ("in 2 days", "on 5 May", "within 24 hours", "by 3 pm", "tomorrow", "next week", "on Friday", "soon", "today")
ITEMS = (
    (Item(id="when", question="Does it say exactly when?"), Check(regex=r"\d"), "The time must have a number in it."),
    (Item(id="sorry", question="Does it apologize properly?"), Check(contains=["sorry"]), "It must say 'sorry'."),
)


def labelled(item: Item, check: Check, note: str, rng: random.Random) -> list[Correction]:
    """Passes and failures in turn."""
    replies = [f"{opening} {action} {time}." for opening in OPENINGS for action in ACTIONS for time in TIMES]
    rng.shuffle(replies)
    kinds = [[reply for reply in replies if any(check.failures(reply)) != passed] for passed in (True, False)]
    return [
        Correction(item=item.id, output=kinds[n % 2][n // 2], passed=n % 2 == 0, note=note * (n % 2))
        for n in range(CORRECTIONS + OTHERS)
    ]


async def agreed(judge: Judge, item: Item, others: list[Correction]) -> str:
    verdicts = await together(judge.verdicts("others", [item], Exhibit("", each.output)) for each in others)
    right = [each.passed for each, (verdict,) in zip(others, verdicts, strict=True) if verdict.passed == each.passed]
    return f"{len(right)} of {len(others)} (true passes {sum(right)}, true failures {len(right) - sum(right)})"


async def main(store: Path, model: str, *only: str) -> None:
    async with open_caller(CallOptions(seed=0, concurrency=20)) as caller:
        judge, memory = Judge(caller, model), Memory(Store(store))
        for item, check, note in (each for each in ITEMS if not only or each[0].id in only):
            cases = labelled(item, check, note, random.Random(item.id))
            corrections, others = cases[:CORRECTIONS], cases[CORRECTIONS:]
            test = GuidanceTest(judge, item, Suite(items=[item], inputs=[]), memory)
            print("Held back in turn:", *(await test.run(corrections))[1], flush=True)
            print(f"{item.id}, others, plain: {await agreed(judge, item, others)}", flush=True)
            taught = guided(judge, item, guidance_from(corrections))
            print(f"{item.id}, others, guided: {await agreed(taught, item, others)}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch, "store.sqlite"), *sys.argv[1:]))
