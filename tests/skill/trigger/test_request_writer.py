import asyncio
import json
import re

import pytest

from autoresearch.config.options.layers import CallOptions
from autoresearch.models.backend import Reply, Usage
from autoresearch.models.caller import Caller
from autoresearch.skill.trigger.request_writer import RequestWriter, clause_without


@pytest.mark.parametrize(
    ("text", "allowed"),
    [
        ("a view of what buyers do, step by step.", True),
        ("a jour fixe for my team and the ma and pa shops?", True),
        ("a roadmap for our 2 new apps!", True),
        ("a journey through our sign-up flow.", False),
        ("some Journeys of our best buyers.", False),
        ("help with the customer-MAPPING for our app.", False),
        ("it.", False),
    ],
)
def test_a_small_models_request_cannot_have_the_words_of_the_name(text, allowed):
    assert bool(re.fullmatch(clause_without(["journey", "map", "maps"]), text)) == allowed


class Recorder:
    has_tools = False

    def __init__(self, small):
        self.small, self.requests = small, []

    async def send(self, request, seed):
        self.requests.append(request)
        texts = [{"text": f"request {number}"} for number in range(8)]
        reply = {"message": f"request {len(self.requests)}"} if self.small else {"inputs": texts}
        return Reply(json.dumps(reply), Usage())


def requests_for(name, small):
    backend = Recorder(small)
    writer = RequestWriter(Caller(CallOptions(), backend), "claude-haiku-4-5", name, "Draw what users do.", [])
    assert len(asyncio.run(writer.write("here", 7, 0))) == 7
    return backend.requests


def test_most_requests_of_a_small_writer_are_held_to_that():
    patterns = [each.schema["properties"]["message"]["pattern"] for each in requests_for("pm:journey-map", True)]
    assert [clause_without(["journey", "map"]) in pattern for pattern in patterns] == [False, True, True, True] * 2


def test_a_large_writer_is_told_the_words():
    assert "own terms, such as journey, map." in requests_for("pm:journey-map", False)[0].prompt
