"""Calls made outside a run. No journal holds their bill, so an error has to carry it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from autoresearch.models.base import Backend
from autoresearch.models.caller import Caller, open_caller
from autoresearch.options.base import CallOptions


@asynccontextmanager
async def billed_caller(options: CallOptions, backend: Backend | None = None) -> AsyncIterator[Caller]:
    async with open_caller(options, backend) as caller:
        try:
            yield caller
        except Exception as error:
            if caller.ledger.total > 0:
                error.add_note(f"Spent until then: ${caller.ledger.total:.4f}.")
            raise
