"""Find out now, while somebody is watching, what would make a later unattended run fail."""

import asyncio

from autoresearch.config.options import RunOptions, Settings
from autoresearch.config.options.layers import ROLES
from autoresearch.models.caller import open_caller
from autoresearch.unattended.notify import channels


def saved_models() -> list[str]:
    options = RunOptions(skill="any")
    return [getattr(options, role) for role in ROLES]


def check(must_notify: bool = False) -> bool:
    """Returns whether reports will be sent."""

    async def check_models() -> None:
        async with open_caller(RunOptions(skill="any")) as caller:
            await caller.check(saved_models())

    saved = Settings()
    if notifies := must_notify or channels.is_set_up(saved):
        channels.open_channel(saved)
    asyncio.run(check_models())
    return notifies
