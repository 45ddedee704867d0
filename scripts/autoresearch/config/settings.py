"""The settings file and `AUTORESEARCH_…` variables, as plain values. `options` validates them."""

import os
import tomllib
from pathlib import Path
from typing import Any

import platformdirs

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text

PREFIX = "AUTORESEARCH_"
WELL_KNOWN_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "TELEGRAM_BOT_TOKEN",
    "TELEGRAM_CHAT_ID",
    "TELEGRAM_API_URL",
)


def config_path() -> Path:
    return platformdirs.user_config_path("autoresearch") / "config.toml"


def from_file() -> dict[str, Any]:
    path = config_path()
    if not path.exists():
        return {}
    try:
        return {key.replace("-", "_"): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise AutoresearchError(f"{path} is not valid TOML: {error}. Mend that line.") from None


def from_environment() -> dict[str, str]:
    known = {name: os.environ.get(name, "") for name in WELL_KNOWN_VARIABLES}
    ours = {name.removeprefix(PREFIX): value for name, value in os.environ.items() if name.startswith(PREFIX)}
    return {name.lower(): value for name, value in [*known.items(), *ours.items()] if value}


def load() -> dict[str, Any]:
    return from_file() | from_environment()


def secrets() -> set[str]:
    """Every key and token of ours, also one in the file that a variable overrides."""
    layers = [*from_file().items(), *from_environment().items()]
    return {str(value) for name, value in layers if value and name.endswith(("_key", "_token"))}
