"""Calls made outside a run. No journal holds their bill, so an error has to carry it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from autoresearch.config.options.layers import CallOptions
from autoresearch.models.backend import Backend
from autoresearch.models.caller import Caller, open_caller


@asynccontextmanager
async def billed_caller(options: CallOptions, backend: Backend | None = None) -> AsyncIterator[Caller]:
    async with open_caller(options, backend) as caller:
        try:
            yield caller
        except Exception as error:
            if caller.ledger.bill > 0:
                error.add_note(f"Spent until then: ${caller.ledger.bill:.4f}.")
            raise
