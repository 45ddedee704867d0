"""Where skills are. Light enough for the capture hook."""

import os
import unicodedata
from pathlib import Path

from autoresearch.config import settings
from autoresearch.core.errors import AutoresearchError


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def skills_dirs(skills_dir: str | Path | None = None) -> list[Path]:
    """Where to look for skills, in order."""
    if chosen := skills_dir or settings.load().get("skills_dir"):
        return [Path(chosen).expanduser().absolute()]
    places = [Path.cwd() / "skills", Path.cwd() / ".claude" / "skills", claude_dir() / "skills"]
    checkout = Path(__file__).resolve().parents[3]
    if Path.cwd().is_relative_to(checkout / "scripts"):  # `python runner.py`, from its own folder
        places.insert(0, checkout / "skills")
    return places


def _is_name(text: str) -> bool:
    return Path(text).name == text and text not in ("", "..")


def find_named(name: str, places: list[Path]) -> Path | None:
    """The first skill of this name in these skills folders. A path is no name, so it cannot lead out of them."""
    spellings = dict.fromkeys([name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)])
    folders = (place / spelling for place in places for spelling in spellings if _is_name(name))
    return next((folder for folder in folders if (folder / "SKILL.md").is_file()), None)


def find_skill(name: str, skills_dir: str | Path | None = None) -> Path:
    """The folder of a skill given by name, by folder, or by the path of its SKILL.md."""
    places = skills_dirs(skills_dir)
    given = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100  (a linked folder keeps its own name)
    folder = find_named(name, places) or (given.parent if given.name == "SKILL.md" else given)
    if (folder / "SKILL.md").is_file():
        return folder
    where = ", ".join(map(str, places)) if _is_name(name) else given
    raise AutoresearchError(
        f"No skill '{name}' (a folder with a SKILL.md) is in {where}. Check the name, or give its path or --skills-dir."
    )
