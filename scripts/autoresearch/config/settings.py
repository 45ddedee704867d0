"""The settings file and the variables, as plain values. `options` validates them."""

import os
import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text, state_dir

PREFIX = "AUTORESEARCH_"
Layer = dict[str, Any]


class Service(NamedTuple):
    """The settings that say where a service is, and that open it."""

    url: str
    default_url: str
    keys: tuple[str, ...]
    others: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        return (self.url, *self.keys, *self.others)

    def url_in(self, layer: Layer) -> str:
        return str(layer.get(self.url) or self.default_url).strip().rstrip("/")

    def has_key_in(self, layer: Layer) -> bool:
        return any(layer.get(name) for name in self.keys)


SERVICES = {
    "anthropic": Service(
        "anthropic_base_url", "https://api.anthropic.com", ("anthropic_api_key", "anthropic_auth_token")
    ),
    "openai": Service("openai_base_url", "https://api.openai.com/v1", ("openai_api_key",)),
    "google": Service("google_base_url", "https://generativelanguage.googleapis.com", ("google_api_key",)),
    "ollama": Service("ollama_base_url", "http://localhost:11434", ("ollama_api_key",)),
    "openrouter": Service("openrouter_base_url", "https://openrouter.ai/api/v1", ("openrouter_api_key",)),
    "bedrock": Service("bedrock_base_url", "", ("bedrock_api_key",), ("aws_region", "aws_profile")),
    "telegram": Service("telegram_api_url", "https://api.telegram.org", ("telegram_bot_token",), ("telegram_chat_id",)),
}
OTHER_SPELLINGS = {
    "google_base_url": ("GOOGLE_GEMINI_BASE_URL", "GOOGLE_BASE_URL"),
    "google_api_key": ("GOOGLE_API_KEY", "GEMINI_API_KEY"),
    "ollama_base_url": ("OLLAMA_BASE_URL", "OLLAMA_HOST"),
    "bedrock_base_url": ("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "AWS_ENDPOINT_URL"),
    "bedrock_api_key": ("AWS_BEARER_TOKEN_BEDROCK",),
    "aws_region": ("AWS_REGION", "AWS_DEFAULT_REGION"),
}
VARIABLES = {name: OTHER_SPELLINGS.get(name, (name.upper(),)) for each in SERVICES.values() for name in each.names}
"""The usual variables of each service's settings. The first that is set counts."""


def service_of(model: str) -> str | None:
    """The service that a model is reached through. None for `local:` and `claude-code:`, which need no key."""
    prefix, colon, _ = model.partition(":")
    if colon and prefix in ("local", "claude-code"):
        return None
    return prefix if colon and prefix in SERVICES.keys() - {"telegram"} else "anthropic"


def config_path() -> Path:
    return platformdirs.user_config_path("autoresearch") / "config.toml"


def keys_path() -> Path:
    """Where `setup` saves keys and their servers when the settings file is linked, or lies in a git repository."""
    return state_dir() / "keys" / "keys.toml"


def read(path: Path) -> Layer:
    if not path.exists():
        return {}
    try:
        return {key.replace("-", "_"): value for key, value in tomllib.loads(read_text(path)).items()}
    except tomllib.TOMLDecodeError as error:
        raise AutoresearchError(f"{path} is not valid TOML: {error}. Mend that line.") from None


def from_file() -> Layer:
    keys, config = paired(read(keys_path()), read(config_path()))
    return keys | config


def from_environment() -> dict[str, str]:
    known = [(name, os.environ.get(variable, "")) for name, each in VARIABLES.items() for variable in reversed(each)]
    ours = [(name.removeprefix(PREFIX), value) for name, value in os.environ.items() if name.startswith(PREFIX)]
    return {name.lower(): value for name, value in [*known, *ours] if value}


def paired(lower: Layer, upper: Layer) -> tuple[Layer, Layer]:
    """Two layers, without the keys that would otherwise go to a server for which they were not given."""
    for service in SERVICES.values():
        if service.has_key_in(lower):
            if not upper.get(service.url) and service.url_in(lower) != service.default_url:
                upper = _without(upper, service.keys)
            elif service.has_key_in(upper) or service.url_in(upper) != service.url_in(lower):
                lower = _without(lower, service.keys)
    return lower, upper


def _without(layer: Layer, names: tuple[str, ...]) -> Layer:
    return {name: value for name, value in layer.items() if name not in names}


def load() -> Layer:
    saved, shell = paired(from_file(), from_environment())
    return saved | shell


def language() -> str:
    """Of commands that concern no one skill."""
    return "ko" if load().get("lang") == "ko" else "en"


def secrets(models: Iterable[str] = ()) -> set[str]:
    """Every key and token of ours, also one that another overrides.

    Another provider's variable is ours only if one of these models needs it: the user's own programs may use it.
    """
    used = {"anthropic", "telegram", *map(service_of, models)}
    others = {name for service in SERVICES.keys() - used for name in SERVICES[service].keys}
    shell = [each for each in from_environment().items() if each[0] not in others]
    layers = [*read(keys_path()).items(), *read(config_path()).items(), *shell]
    return {str(value) for name, value in layers if value and name.endswith(("_key", "_token"))}


def overriding_variables() -> list[str]:
    """Those of every service that the settings cover. A run that a hook starts must not inherit them."""
    saved = from_file()
    return variables_of(name for name, each in SERVICES.items() if saved.keys() & {each.url, *each.keys})


def variables_of(services: Iterable[str]) -> list[str]:
    return [variable for service in services for name in SERVICES[service].names for variable in VARIABLES[name]]
