"""Claude Code's plugins and their skills. Light enough for the capture hook."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def cache_dir() -> Path:
    """It has a folder MARKETPLACE/PLUGIN/VERSION for each plugin, which the next update replaces."""
    return claude_dir() / "plugins" / "cache"


def installed(cwd: Path) -> dict[str, Path]:
    """The folders, by name, of the plugins that are on in this working directory."""
    listed = read_json(claude_dir() / "plugins" / "installed_plugins.json").get("plugins")
    if not isinstance(listed, dict):
        versions = sorted((path for path in cache_dir().glob("*/*/*") if path.is_dir()), key=os.path.getmtime)
        listed = {f"{path.parent.name}@{path.parents[1].name}": {"installPath": str(path)} for path in versions}
    switches: dict[str, Any] = {}
    for path in (claude_dir() / "settings.json", cwd / ".claude/settings.json", cwd / ".claude/settings.local.json"):
        if isinstance(enabled := read_json(path).get("enabledPlugins"), dict):
            switches |= enabled
    return {
        key.partition("@")[0]: Path(row["installPath"])
        for key, rows in listed.items()
        for row in (rows if isinstance(rows, list) else [rows])
        if switches.get(key) is not False and isinstance(row, dict) and isinstance(row.get("installPath"), str)
        if cwd.is_relative_to(str(row.get("projectPath") or cwd))
    }


def root_of(folder: Path) -> Path | None:
    """The folder of the plugin that this skill is a part of."""
    real, cache = folder.resolve(), cache_dir().resolve()
    for place in (real, *real.parents[:3]):
        in_cache = place.parents[2:3] == (cache,)
        if in_cache or (place / MANIFEST).is_file() or (place / MARKETPLACE).is_file():
            return place
    return None


def name_of(root: Path) -> str:
    in_cache = root.resolve().is_relative_to(cache_dir().resolve())
    return str(read_json(root / MANIFEST).get("name") or (root.parent if in_cache else root).name)


def skill_places(name: str, root: Path) -> list[Path]:
    """The plugin's skills, and its folders of skills."""
    offered = read_json(root / MARKETPLACE).get("plugins")
    entries = [each for each in offered if isinstance(each, dict)] if isinstance(offered, list) else []
    # Several plugins of a marketplace can share one folder, and each then lists the skills that are its own.
    own = [path for entry in entries if entry.get("name") == name for path in _paths(entry)]
    paths = [*(own or ["skills"]), *_paths(read_json(root / MANIFEST)), *["."] * (root / "SKILL.md").is_file()]
    return [root / path for path in paths if (root / path).resolve().is_relative_to(root.resolve())]


def read_json(path: Path) -> dict[str, Any]:
    """Empty if the file is missing or broken: it is another program's, and no reason to stop."""
    with suppress(OSError, ValueError, RecursionError):
        values = json.loads(path.read_bytes())
        return values if isinstance(values, dict) else {}
    return {}


def _paths(entry: dict[str, Any]) -> list[str]:
    paths = entry.get("skills")
    return [path for path in (paths if isinstance(paths, list) else [paths]) if isinstance(path, str)]
