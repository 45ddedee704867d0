"""Which of a small model's drafts become edits."""

import asyncio
import json
from itertools import cycle

import pytest

from autoresearch.config.options.layers import CallOptions
from autoresearch.judge import Verdict
from autoresearch.models.backend import Reply, Usage
from autoresearch.models.caller import Caller
from autoresearch.mutator import Tried
from autoresearch.skill.propose import one_rule
from autoresearch.skill.propose.targets import Target
from autoresearch.suite.checklist import Item

ITEM = Item(id="venue", question="Does the invitation name the venue and its street?")
RULE = "Always name the venue and its street."


class Drafts:
    has_tools = False
    small = True

    def __init__(self, drafts):
        self.drafts = cycle(drafts)
        self.requests = []

    async def send(self, request, seed):
        self.requests.append(request)
        draft = next(self.drafts)
        return draft if isinstance(draft, Reply) else Reply(json.dumps({"rule": draft}), Usage())


def propose(*drafts, body="Write an invitation.", tried=(), fail_rate=1.0):
    backend = Drafts(drafts)
    failure = (None, Verdict(item=ITEM, passed=False, feedback="no"))
    targets, caller = [Target(ITEM.id, fail_rate, [failure])], Caller(CallOptions(), backend)
    edits = asyncio.run(one_rule.propose(caller, "local:model", "propose/1", body, targets, list(tried)))
    return edits, backend.requests


def test_the_draft_closest_to_the_item_is_the_edit():
    cut_off = Reply('{"rule": "Always name the', Usage(), "max_tokens")
    [edit], requests = propose("Always name the venue.", cut_off, RULE, "Always smile.")
    assert (edit.target_item, edit.old_text, edit.new_text) == ("venue", "", RULE)
    assert len(requests) == 4
    assert all(ITEM.question in request.prompt for request in requests)


def test_a_rule_joins_the_list_that_ends_the_skill():
    [edit], _ = propose(RULE, body="Write an invitation.\n\n- Be warm.")
    assert edit.new_text == f"- {RULE}"


@pytest.mark.parametrize("draft", ["Always smile.", "Always name the venue and its street: 123 Main Street."])
def test_a_draft_that_is_off_topic_or_makes_up_a_figure_is_dropped(draft):
    assert propose(draft)[0] == []


def test_what_the_skill_says_already_is_not_added_again():
    assert propose(RULE, body="Write an invitation.\n\n- Name the venue and the street.")[0] == []


def test_an_item_gets_another_rule_only_after_a_revert_and_in_other_words():
    [first], _ = propose(RULE)
    other = "Never leave the venue out of an invitation."
    assert propose(other, tried=[Tried(first, "on_trial", "on_trial")]) == ([], [])
    [second], _ = propose(RULE, other, tried=[Tried(first, "reverted", "no_gain")])
    assert second.new_text == other


def test_an_item_that_seldom_fails_gets_no_rule():
    assert propose(RULE, fail_rate=0.1) == ([], [])
