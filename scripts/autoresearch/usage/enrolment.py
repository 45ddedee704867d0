"""Which skills the user has enrolled, and for what. The `enrolled` table of the settings file holds it.

A key is a skill's folder, or a skills folder followed by `/*`. A skill's own key wins.
"""

from pathlib import Path

from autoresearch import settings
from autoresearch.rules import Mode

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
    modes: dict[Path, Mode] = {}
    for key, mode in sorted(table().items(), key=lambda pair: pair[0].name != EVERY):
        for folder in skills_in([key.parent]) if key.name == EVERY else [key]:
            modes[folder.resolve()] = mode
    return {folder: mode for folder, mode in modes.items() if mode != "off" and (folder / "SKILL.md").is_file()}


def mode_of(folder: Path) -> Mode:
    return enrolled().get(folder.resolve(), "off")
