"""Small requests, and a way to ask them."""

import asyncio

from autoresearch.config.options.layers import CallOptions
from autoresearch.models.backend import Request
from autoresearch.models.caller import open_caller
from autoresearch.models.ledger import Ledger
from autoresearch.models.replies import ReplyModel, parse_json, schema_of
from support.server import says

READ = {
    "name": "Read",
    "description": "Read a file",
    "input_schema": {"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]},
}


class Items(ReplyModel):
    items: list[str]


JUDGE = Request("judge", "claude-haiku-4-5", ("Judge.",), "<output>\nx\n</output>", 2000, schema_of(Items))
PLAIN = Request("execute", "claude-sonnet-4-6", ("Be brief.",), "Hello", 500)
GOOD = says('{"items": ["a"]}')


def whole(reply):
    return reply


def items(reply):
    return parse_json(reply, Items).items


def ask(*requests, parse=items, file=None, **options):
    """Asks one after the other. Gives the results, and the ledger."""

    async def go():
        ledger = Ledger(options.get("max_cost", 10))
        if file:
            ledger.keep_in(file)
        async with open_caller(CallOptions(**options), ledger=ledger) as caller:
            await caller.check(request.model for request in requests)
            return [await caller.ask(f"p{n}", request, parse) for n, request in enumerate(requests)], ledger

    return asyncio.run(go())
