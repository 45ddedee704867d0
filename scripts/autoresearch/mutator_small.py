"""Edits from a small model, which needs a short prompt about one failing item."""

from autoresearch.brief import Brief, Target
from autoresearch.edits import Edit
from autoresearch.models.base import Request
from autoresearch.models.caller import Caller, together
from autoresearch.templating import render


async def propose(caller: Caller, model: str, place: str, brief: Brief) -> list[Edit]:
    async def rule_for(target: Target) -> Edit:
        prompt = render("mutator_small.j2", brief=brief, target=target)
        rule = await caller.ask(f"{place}/{target.id}", Request("mutate", model, (), prompt, 60), lambda r: r.text)
        rule = rule.strip().partition("\n")[0]
        return Edit(target_item=target.id, mutation_type="add_constraint", description=rule, old_text="", new_text=rule)

    return await together(rule_for(target) for target in brief.targets if target.failures)
