"""Find out now, while somebody is watching, what would make a later unattended run fail."""

import asyncio

from autoresearch.config import settings
from autoresearch.config.options import RunOptions, Settings
from autoresearch.config.options.layers import ROLES
from autoresearch.models.caller import open_caller
from autoresearch.unattended.notify import channels


def saved_models() -> list[str]:
    options = RunOptions(skill="any")
    return [getattr(options, role) for role in ROLES]


def current_models() -> list[str]:
    """The newest Claude model of each line, as the catalogue has them. Empty if it cannot be read."""
    from autoresearch.models.backends.messages_api import MessagesBackend

    async def look_up() -> list[str]:
        backend = MessagesBackend("")
        async with backend.client:
            return list((await backend.current_models()).values())

    return asyncio.run(look_up()) if settings.SERVICES["anthropic"].has_key_in(settings.load()) else []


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
