"""Which skills the user has enrolled, and for what. The `enrolled` table of the settings file holds it.

A key is a skill's folder, or a skills folder followed by `/*`. A skill's own key wins.
"""

from pathlib import Path

from autoresearch.config import settings
from autoresearch.config.rules import Mode

EVERY = "*"
OUR_SKILL = "autoresearch"


def table() -> dict[Path, Mode]:
    return {Path(key).expanduser(): mode for key, mode in settings.from_file().get("enrolled", {}).items()}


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
    return {folder.resolve(): mode for folder in folders if (mode := _mode(folder, modes)) != "off"}


def mode_of(folder: Path) -> Mode:
    return _mode(folder, table())


def _mode(folder: Path, modes: dict[Path, Mode]) -> Mode:
    real = folder.resolve()
    if real in modes or folder.name == OUR_SKILL:
        return modes.get(real, "off")
    places = [key.parent for key in modes if key.name == EVERY]
    # Nearly always a skill has its own name there, which saves following every link.
    by_name = (place for place in places if (place / real.name).resolve() == real)
    by_link = (place for place in places if real in map(Path.resolve, skills_in([place])))
    place = next(by_name, None) or next(by_link, None)
    return modes[place / EVERY] if place else "off"
