"""Why a run stopped, in the user's language. A server's or a program's own words stay as they are."""

from contextlib import suppress

from autoresearch.core.phrases import say
from autoresearch.core.text import language_of


def in_language(lang: str, reason: str, message: str) -> str:
    """A sentence that says it in this language, or nothing if the message does."""
    if lang == "en" or language_of(message) == lang:
        return ""
    with suppress(KeyError):
        return say(lang, f"stopped_{reason}")
    return say(lang, "stopped_error")


def explained(lang: str, reason: str, message: str) -> str:
    sentence = in_language(lang, reason, message)
    return f"{sentence} ({message})" if sentence else message
