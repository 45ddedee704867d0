"""Which skills the user has enrolled, and for what. The `enrolled` table of the settings file holds it.

A key is a skill's lasting path, or a skills folder or the plugins' cache followed by `/*`. A skill's own key wins.
"""

from pathlib import Path

from autoresearch.config import plugins, settings
from autoresearch.config.rules import Mode
from autoresearch.config.skill_places import in_plugin_cache, lasting_path, plugin_skills

EVERY = "*"
OUR_SKILL = "autoresearch"


def table() -> dict[Path, Mode]:
    return {Path(key).expanduser(): mode for key, mode in settings.from_file().get("enrolled", {}).items()}


def every_plugin() -> Path:
    return plugins.cache_dir().resolve() / EVERY


def skills_in(places: list[Path]) -> list[Path]:
    """Each skill once, however many links lead to it."""
    found: dict[Path, Path] = {}
    for path in (path for place in places for path in sorted(place.glob("*/SKILL.md"))):
        if path.parent.name != OUR_SKILL:
            found.setdefault(path.parent.resolve(), path.parent)
    return list(found.values())


def enrolled() -> dict[Path, Mode]:
    """The enrolled skills that exist, by their real folders."""
    modes = table()
    named = [key for key in modes if (key / "SKILL.md").is_file()]
    folders = named + skills_in([key.parent for key in modes if key.name == EVERY])
    if any(map(in_plugin_cache, modes)):
        folders += [each.folder for each in plugin_skills(Path.cwd())]
    return {folder.resolve(): mode for folder in folders if (mode := _mode(folder, modes)) != "off"}


def mode_of(folder: Path) -> Mode:
    return _mode(folder, table())


def _mode(folder: Path, modes: dict[Path, Mode]) -> Mode:
    real = lasting_path(folder)
    if in_plugin_cache(real):  # a run writes in the skill's folder, which the plugin's next update replaces
        return "off" if modes.get(real, modes.get(every_plugin(), "off")) == "off" else "capture"
    if real in modes or folder.name == OUR_SKILL:
        return modes.get(real, "off")
    places = [key.parent for key in modes if key.name == EVERY]
    # Nearly always a skill has its own name there, which saves following every link.
    by_name = (place for place in places if (place / real.name).resolve() == real)
    by_link = (place for place in places if real in map(Path.resolve, skills_in([place])))
    place = next(by_name, None) or next(by_link, None)
    return modes[place / EVERY] if place else "off"
