"""`autoresearch setup`."""

import sys
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from cyclopts import Parameter
from rich.prompt import Confirm, Prompt

from autoresearch.config import settings
from autoresearch.config.options import Settings
from autoresearch.config.options.layers import Language
from autoresearch.config.plugins import claude_dir
from autoresearch.config.skill_places import skills_dirs
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import printable
from autoresearch.unattended.install import installation, readiness
from autoresearch.unattended.notify import channels

BATCH_QUESTION = "Let unattended runs use batches, which take hours and cost half?"


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Choices:
    skills_dir: Path | None = None
    """Where your skills are."""
    model: str | None = None
    """One model for every role. With Claude Code and no API key: claude-code:sonnet, judged by claude-code:haiku."""
    model_execute: str | None = None
    """The model that runs a skill."""
    model_mutate: str | None = None
    """The model that proposes edits."""
    model_judge: str | None = None
    """The model that scores outputs."""
    batch: bool | None = None
    """Unattended runs use Claude's Message Batches: half the price, and hours instead of minutes."""
    lang: Language | None = None
    """The language of reports and messages. By default each skill's own."""
    telegram_bot_token: str | None = None
    """The bot's token. To keep it out of the shell's history, answer the question or set TELEGRAM_BOT_TOKEN."""
    telegram_chat_id: str | None = None
    """The chat that gets the reports."""
    telegram_api_url: str | None = None
    """A self-hosted Bot API server."""
    notify_via: Literal["telegram", "cokacdir"] | None = None
    """Send through the Bot API, or through `cokacdir --sendfile`."""
    cokacdir_key: str | None = None
    """cokacdir's --key, in place of the bot's token."""


def setup(*, choices: Choices | None = None, no_hooks: bool = False, remove: bool = False) -> None:
    """Save your settings, and add the Claude Code hooks and the /autoresearch skill. With no options, it asks.

    Args:
        no_hooks: Add nothing to Claude Code.
        remove: Take away what setup added, and end every enrolment.
    """
    processes.refuse_windows("setup")
    given = {name: value for name, value in asdict(choices or Choices()).items() if value is not None}
    if remove:
        if given or no_hooks:
            raise AutoresearchError("--remove takes no other option. Leave them out.")
        lang = settings.language()
        print(*installation.uninstall(lang), say(lang, "setup_what_stays"), sep="\n")
        return
    values = installation.complete(given or (_ask() if sys.stdin.isatty() else {}))
    for line in installation.install(values, hooks=not no_hooks):
        print(line)
    lang = settings.language()
    print(say(lang, "setup_models", models=", ".join(dict.fromkeys(readiness.saved_models()))))
    saved = installation.own_settings(values)
    if channels.is_set_up(saved):
        languages = [lang] if settings.load().get("lang") else ["ko", "en"]
        try:
            text = "\n".join(say(each, "notice_test") for each in languages)
            channels.open_channel(saved, attempts=2).send(text)
        except AutoresearchError as error:
            error.add_note("All else is set up. Only the test message failed.")
            raise
        print(say(lang, "setup_test_sent"))
    else:
        print(say(lang, "setup_no_telegram"))
    print(say(lang, "setup_next"))


def _ask() -> dict[str, Any]:
    """An answer that only accepts what stands already is not saved again."""
    saved = settings.load()
    folder = next((place for place in skills_dirs() if place.is_dir()), claude_dir() / "skills")
    model = installation.SUBSCRIPTION_MODELS["model"] if installation.has_only_subscription() else None
    model = model or readiness.saved_models()[0]
    try:
        answers: dict[str, Any] = {"skills_dir": Prompt.ask("Skills folder", default=str(folder))}
        if answers["skills_dir"] == str(folder) and not folder.is_dir():
            answers.clear()
        if current := readiness.current_models():
            print(f"Choose the model that will run your skills. The current ones: {printable(', '.join(current))}")
        if (chosen := Prompt.ask("Model (claude-code:sonnet uses your subscription)", default=model)) != model:
            answers["model"] = chosen
        standing = "keeps the one you have" if saved.get("telegram_bot_token") else "skips Telegram"
        answers["telegram_bot_token"] = Prompt.ask(f"Telegram bot token (Enter {standing})", password=True)
        if answers["telegram_bot_token"] or saved.get("telegram_bot_token"):
            chat = str(saved.get("telegram_chat_id", ""))
            while not answers.get("telegram_chat_id"):
                answers["telegram_chat_id"] = Prompt.ask("Telegram chat id", default=chat, show_default=bool(chat))
        batch = Settings().batch
        if settings.service_of(chosen) == "anthropic" and batch != Confirm.ask(BATCH_QUESTION, default=batch):
            answers["batch"] = not batch
    except EOFError:
        raise AutoresearchError("The questions were cut short, and nothing was changed. Run setup again.") from None
    return {name: answer for name, answer in answers.items() if answer != ""}
