"""Which skills a command means."""

from pathlib import Path

from autoresearch.capturing import enrolment
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.config.skill_places import Found, all_skills, find_skill, skills_dirs
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import plain


def skills_below(name: str) -> list[Found]:
    """Those of a plugin's folder, or of a folder of skills. Empty for any other name."""
    path = Path(name).expanduser()
    return all_skills(path) if path.is_dir() and not (path / "SKILL.md").exists() else []


def select(options: LibraryOptions) -> list[Found]:
    """Each once, however many names lead to it."""
    if not (names := options.skills or ([options.skill] if options.skill else [])):
        return every_skill(options.skills_dir)
    return list({each.folder.resolve(): each for name in names for each in _named(name, options.skills_dir)}.values())


def is_ours(folder: Path) -> bool:
    """The skill that `setup` installs."""
    return folder.name == enrolment.OUR_SKILL


def every_skill(skills_dir: Path | None) -> list[Found]:
    if found := [each for each in all_skills(skills_dir) if not is_ours(each.folder)]:
        return found
    places = ", ".join(map(str, skills_dirs(skills_dir)))
    raise AutoresearchError(f"There is no skill in {places}. Give --skills-dir, or save it with `autoresearch setup`.")


def _named(name: str, skills_dir: Path | None) -> list[Found]:
    if below := skills_below(name):
        return below
    folder = find_skill(name, skills_dir)
    qualified = ":" in name and not Path(name).exists()
    return [Found(plain(name if qualified else folder.name), folder, False)]
