"""`setup` and its reversal. A receipt says what was added, so that only that is taken away."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autoresearch.capturing.enrolment import OUR_SKILL
from autoresearch.config import settings
from autoresearch.config.options import RunOptions, Settings
from autoresearch.config.options.layers import ROLES
from autoresearch.config.plugins import claude_dir
from autoresearch.config.skill_places import skills_dirs
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import state_dir
from autoresearch.core.phrases import say
from autoresearch.models.backends.claude_code import PREFIX as SUBSCRIPTION
from autoresearch.unattended.install import claude_setup, hook_health, saving
from autoresearch.unattended.install.foreign_json import JsonFile
from autoresearch.unattended.notify import channels

LOGIN_TOKEN = "sk-ant-oat"
"""Starts a claude.ai token, which by Claude Code's terms no other program may store."""
SUBSCRIPTION_MODELS = {"model": f"{SUBSCRIPTION}sonnet", "model_judge": f"{SUBSCRIPTION}haiku"}


def has_only_subscription() -> bool:
    """No model has been chosen, there is no way to the API, and Claude Code is installed."""
    chosen = settings.load().keys() & {"model", *ROLES, *settings.SERVICES["anthropic"].names}
    return not chosen and bool(shutil.which("claude"))


def complete(given: dict[str, Any]) -> dict[str, Any]:
    """The settings to save: those given, and what hooks and cron would miss from this shell. Refuses bad ones."""
    values = dict(given)
    if not values.keys() & {"model", *ROLES} and has_only_subscription():
        values |= SUBSCRIPTION_MODELS
    options = RunOptions(skill="any", **{name: values[name] for name in values if name in RunOptions.model_fields})
    if "skills_dir" in values and options.skills_dir:
        values["skills_dir"] = options.skills_dir
        if not options.skills_dir.is_dir():
            raise AutoresearchError(f"--skills-dir: {options.skills_dir} is not a folder. Check the path.")
    services = {settings.service_of(getattr(options, role)) for role in ROLES}
    for service in filter(None, ["telegram", *services]):
        values = _from_shell(settings.SERVICES[service]) | values
    if "model" in values:  # a role saved earlier would win over it
        values = dict.fromkeys(ROLES) | values
    saved = own_settings(values)
    if channels.is_set_up(saved) or any(name.startswith(("telegram_", "notify_", "cokacdir_")) for name in given):
        channels.open_channel(saved)
    return values


def _from_shell(service: settings.Service) -> dict[str, Any]:
    """A service's settings in this shell. A key and its server replace the saved ones together."""
    saved, variables = settings.from_file(), settings.from_environment()
    shell = {name: value for name, value in variables.items() if name in service.names and LOGIN_TOKEN not in value}
    moved = service.url in shell and service.url_in(shell) != service.url_in(saved)
    rekeyed = any(name in shell and shell[name] != saved.get(name) for name in service.keys)
    if service.has_key_in(saved) and (moved or rekeyed):
        return dict.fromkeys((service.url, *service.keys)) | shell
    return shell


def own_settings(values: dict[str, Any]) -> Settings:
    return Settings(
        **{name: value for name, value in values.items() if name in Settings.model_fields and value is not None}
    )


def install(values: dict[str, Any], hooks: bool) -> Iterator[str]:
    """Yields a line for each thing done."""
    claude, receipt = hook_health.settings_file(), _receipt()
    lang = values.get("lang") or settings.language()
    if names := [name for name, value in values.items() if value is not None]:
        _note(receipt, "settings", *(name for name in names if name not in settings.from_file()))
        saving.save(values)
        for path in dict.fromkeys(map(saving.place_of, names)):
            here = ", ".join(name for name in names if saving.place_of(name) == path)
            yield say(lang, "setup_saved", path=path, names=here)
    places = [claude_dir() / "skills"] if hooks else []
    if hooks:
        _note(receipt, "created", *([] if claude.path.exists() else [str(claude.path)]))
        claude_setup.add_hooks(claude)
        yield say(lang, "setup_hooks", path=claude.path)
    registries = [place for place in skills_dirs(values.get("skills_dir")) if (place / claude_setup.REGISTRY).exists()]
    for place in dict.fromkeys(place.resolve() for place in places + registries):
        if not claude_setup.add_skill(place):
            yield say(lang, "setup_skill_left", path=place / OUR_SKILL)
            continue
        _note(receipt, "skills", str(place))
        yield say(lang, "setup_skill", path=place / OUR_SKILL)
    for path in (place / claude_setup.REGISTRY for place in registries):
        try:
            if claude_setup.register(JsonFile(path)):
                _note(receipt, "registries", str(path))
                yield say(lang, "setup_registered", path=path)
        except AutoresearchError as error:
            yield str(error)


def uninstall(lang: str) -> Iterator[str]:
    claude, receipt = hook_health.settings_file(), _receipt()
    claude_setup.remove_hooks(claude)
    if not claude.value and str(claude.path) in receipt.value.get("created", []):
        claude.path.unlink(missing_ok=True)
    yield say(lang, "setup_no_hooks", path=claude.path)
    for place in dict.fromkeys(map(Path, [*receipt.value.get("skills", []), claude_dir() / "skills"])):
        if claude_setup.remove_skill(place):
            yield say(lang, "setup_removed", path=place / OUR_SKILL)
    for path in map(Path, receipt.value.get("registries", [])):
        claude_setup.unregister(JsonFile(path))
        yield say(lang, "setup_unregistered", path=path)
    names = [name for name in [*receipt.value.get("settings", []), "enrolled"] if name in settings.from_file()]
    if names:
        saving.save(dict.fromkeys(names))
        yield say(lang, "setup_unsaved", names=", ".join(names))
    receipt.path.unlink(missing_ok=True)


def _receipt() -> JsonFile:
    return JsonFile(state_dir() / "setup.json")


def _note(receipt: JsonFile, kind: str, *added: str) -> None:
    receipt.value[kind] = list(dict.fromkeys([*receipt.value.get(kind, []), *added]))
    receipt.save()
