"""Options and terminal output. No logic lives here."""

from autoresearch.core.errors import AutoresearchError


def one_or_all(skill: str | None, every: bool) -> None:
    if every == bool(skill):
        raise AutoresearchError("Name one skill, or give --all.")
