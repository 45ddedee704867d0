"""Whether the installed hooks can still start. They fail in silence, so `status` asks. Light."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.capturing.claude_events import MATCHERS
from autoresearch.config.plugins import claude_dir
from autoresearch.core.errors import AutoresearchError
from autoresearch.unattended.install.foreign_json import JsonFile

# Python exits 2 when its script is gone, and exit 2 blocks the user's prompt.
HOOK_END = " >/dev/null 2>&1 || true # autoresearch"


def settings_file() -> JsonFile:
    file = JsonFile(claude_dir() / "settings.json")
    hooks = file.value.get("hooks", {}) if isinstance(file.value, dict) else None
    if not isinstance(hooks, dict) or not all(isinstance(hooks.get(event, []), list) for event in MATCHERS):
        raise AutoresearchError(f"{file.path} does not have the shape of Claude Code's settings. Mend its `hooks`.")
    return file


def ours_in(group: Any) -> list[dict[str, Any]]:
    hooks = (group.get("hooks") if isinstance(group, dict) else None) or []
    return [hook for hook in hooks if isinstance(hook, dict) and str(hook.get("command")).endswith(HOOK_END)]


def missing_program() -> str | None:
    """The interpreter or script that a hook names and that is gone, as after a virtual environment was removed."""
    with suppress(AutoresearchError, ValueError):
        hooks = settings_file().value.get("hooks", {})
        for hook in (hook for event in MATCHERS for group in hooks.get(event, []) for hook in ours_in(group)):
            interpreter, script = shlex.split(hook["command"].removesuffix(HOOK_END))
            if not os.access(interpreter, os.X_OK):
                return interpreter
            if not Path(script).is_file():
                return script
    return None
