"""Edits from a small model, which can turn one failing item into one rule, and little more.

It is shown neither the skill nor an output: given either, it copies from them instead of answering.
"""

import re

from autoresearch.core.templating import render
from autoresearch.core.text import one_line
from autoresearch.models.backend import Request
from autoresearch.models.caller import Caller, together
from autoresearch.models.replies import one_text, text_of
from autoresearch.mutator import Edit, Tried
from autoresearch.skill.propose.targets import Target

DRAFTS = 4
MAX_TOKENS = 100
LEAST_FAIL_RATE = 0.2
ON_TOPIC = 0.35
SAID_ALREADY = 0.7
FILLER = {"always", "never", "does", "do", "is", "are", "the", "a", "an", "of", "to", "for", "in", "that"}
LIST_ITEM = re.compile(r"[-*+] ")


async def propose(
    caller: Caller, model: str, place: str, body: str, targets: list[Target], tried: list[Tried]
) -> list[Edit]:
    """At most one rule an item. A second would say the same again, so it waits until the first is reverted."""
    covered = {each.edit.target_item for each in tried if each.decision != "reverted"}
    targets = [t for t in targets if t.failures and t.fail_rate >= LEAST_FAIL_RATE and t.id not in covered]
    edits = await together(_edit_for(caller, model, f"{place}/{target.id}", body, target, tried) for target in targets)
    return [edit for edit in edits if edit]


async def _edit_for(
    caller: Caller, model: str, place: str, body: str, target: Target, tried: list[Tried]
) -> Edit | None:
    item = target.failures[0][1].item
    question = one_line(item.theme or item.question)
    # Left to itself the model often describes a good output. An English rule can be made to start as an order.
    schema = one_text("rule", r"(Always|Never) [^\n]+" if question.isascii() else r"[^\n]+")
    request = Request("mutate", model, (render("skill/propose/one_rule.j2"),), f"Check: {question}", MAX_TOKENS, schema)
    drafts = await together(caller.ask(f"{place}/{number}", request, text_of) for number in range(DRAFTS))
    said = [*body.splitlines(), *(each.edit.new_text for each in tried)]
    usable = [rule for rule in map(one_line, drafts) if _is_usable(rule, question, said)]
    if not usable:
        return None
    rule = max(usable, key=lambda rule: _likeness(rule, question))
    marker = LIST_ITEM.match(body.rpartition("\n")[2])
    text = marker[0] + rule if marker else rule
    return Edit(target_item=target.id, mutation_type="add_constraint", description=rule, old_text="", new_text=text)


def _is_usable(rule: str, question: str, said: list[str]) -> bool:
    # A figure that the item does not name was made up, or is there only to match a pattern.
    invents = set(re.findall(r"\d+", rule)) - set(re.findall(r"\d+", question))
    repeats = any(_likeness(rule, line) >= SAID_ALREADY for line in said)
    return _likeness(rule, question) >= ON_TOPIC and not invents and not repeats


def _likeness(one: str, other: str) -> float:
    """The share of their words that two texts have in common (Dice). Words are cut short in place of stemming."""
    ours, theirs = ({w[:5] for w in re.findall(r"\w+", text.casefold()) if w not in FILLER} for text in (one, other))
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))
