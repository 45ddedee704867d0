"""Where skills are. Light enough for the capture hook."""

import os
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from autoresearch.config import plugins, settings
from autoresearch.config.plugins import claude_dir
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import inside, state_dir
from autoresearch.core.text import plain

PROJECT_PLACES = (".claude/skills", ".agents/skills")
NOT_SEARCHED = {"node_modules", "venv", "site-packages", "__pycache__", "evals"}
GROUP_DEPTH, PROJECT_DEPTH = 3, 5
"""How far below a skills folder a skill may lie, and how far below the working directory a subproject."""


class Found(NamedTuple):
    name: str
    """As Claude Code lists it: `deploy`, `apps/web:deploy` or `plugin:deploy`."""
    folder: Path
    plugin: bool


def skills_dirs(skills_dir: str | Path | None = None, cwd: Path | None = None) -> list[Path]:
    """The folder that was chosen for skills, or else the usual ones, in order."""
    if chosen := skills_dir or settings.load().get("skills_dir"):
        return [_full(chosen)]
    return _usual_dirs(cwd or Path.cwd())


def _full(path: str | Path) -> Path:
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100  (a linked folder keeps its own name)


def _usual_dirs(cwd: Path) -> list[Path]:
    places = [cwd / "skills", cwd / ".claude/skills", claude_dir() / "skills"]
    places += [cwd / ".agents/skills", Path.home() / ".agents/skills"]
    checkout = Path(__file__).resolve().parents[3]
    if cwd.is_relative_to(checkout / "scripts"):  # `python runner.py`, from its own folder
        places.insert(0, checkout / "skills")
    return list(dict.fromkeys(places))


def loaded_dirs(cwd: Path) -> list[Path]:
    """The skills folders of a Claude Code that works in `cwd`. Of two skills of one name, it takes the first."""
    projects = [folder / place for folder in (cwd, *cwd.parents) for place in PROJECT_PLACES]
    return [claude_dir() / "skills", *projects, Path.home() / ".agents/skills"]


def all_skills(skills_dir: str | Path | None = None, cwd: Path | None = None) -> list[Found]:
    """Every skill, once however many links lead to it. Two may have one name; a command takes the first.

    `skills_dir`, a folder of skills or a plugin, is searched alone. Without it, or if it is the saved setting, the
    user's skills, the project's, its subfolders' and those of installed plugins follow the saved folder's.
    """
    cwd = cwd or Path.cwd()
    found = [each for place in skills_dirs(skills_dir, cwd) for each in _in_folder(place)]
    if not _is_alone(skills_dir):
        found += [each for place in dict.fromkeys(_usual_dirs(cwd) + loaded_dirs(cwd)) for each in _in_folder(place)]
        for project in _subprojects(cwd):
            prefix = plain(project.relative_to(cwd).as_posix())
            folders = [folder for place in PROJECT_PLACES for folder in _skill_folders(project / place)]
            found += [Found(f"{prefix}:{plain(folder.name)}", folder, False) for folder in folders]
        found += plugin_skills(cwd)
    distinct: dict[Path, Found] = {}
    for each in found:
        distinct.setdefault(each.folder.resolve(), each)
    return list(distinct.values())


def one_of_each_name(skills: Iterable[Found]) -> dict[str, Found]:
    """Of two, the one that Claude Code takes. One that lies elsewhere is taken for the source of an installed copy."""
    places = loaded_dirs(Path.cwd())

    def rank(found: Found) -> int:
        return next((number for number, place in enumerate(places) if found.folder.is_relative_to(place)), -1)

    chosen: dict[str, Found] = {}
    for each in skills:
        chosen[each.name] = min(chosen[each.name], each, key=rank) if each.name in chosen else each
    return chosen


def plugin_skills(cwd: Path) -> list[Found]:
    return [each for name, root in plugins.installed(cwd).items() for each in _in_plugin(name, root)]


def skills_of_plugin(root: Path) -> list[Found]:
    return _in_plugin(plugins.name_of(root), root)


def _is_alone(skills_dir: str | Path | None) -> bool:
    return bool(skills_dir) and not (settings.load().get("skills_dir") and skills_dirs(skills_dir) == skills_dirs())


def _in_folder(place: Path) -> list[Found]:
    if (place / plugins.MANIFEST).is_file():
        return skills_of_plugin(place)
    return [Found(plain(folder.name), folder, False) for folder in _skill_folders(place)]


def _in_plugin(name: str, root: Path) -> list[Found]:
    places = plugins.skill_places(name, root)
    folders = [each for place in places for each in ([place] if _is_skill(place) else _skill_folders(place))]
    return [Found(f"{name}:{name if folder == root else plain(folder.name)}", folder, True) for folder in folders]


def _skill_folders(place: Path, depth: int = GROUP_DEPTH) -> Iterator[Path]:
    for folder in _subfolders(place):
        if _is_skill(folder):
            yield folder
        elif depth > 1 and folder.name not in NOT_SEARCHED:
            yield from _skill_folders(folder, depth - 1)


def _subprojects(folder: Path, depth: int = PROJECT_DEPTH) -> Iterator[Path]:
    """Every folder below a project. The home folder is none, and would take minutes to search."""
    if depth and not Path.home().is_relative_to(folder):
        for below in _subfolders(folder):
            if below.name not in NOT_SEARCHED and not below.is_symlink():
                yield below
                yield from _subprojects(below, depth - 1)


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            return sorted(Path(entry) for entry in entries if not entry.name.startswith(".") and entry.is_dir())
    except OSError:
        return []


def _is_skill(folder: Path) -> bool:
    return os.path.isfile(folder / "SKILL.md")  # noqa: PTH113  (Path.is_file raises where it may not look)


def in_plugin_cache(folder: Path) -> bool:
    """Nothing is written there: the plugin's next update would take it away."""
    return folder.resolve().is_relative_to(plugins.cache_dir().resolve())


def lasting_path(folder: Path) -> Path:
    """What a skill is remembered by: its real folder, or for a plugin's skill that folder without the version."""
    real, cache = folder.resolve(), plugins.cache_dir().resolve()
    if not real.is_relative_to(cache):
        return real
    parts = real.relative_to(cache).parts
    return cache.joinpath(*parts[:2], "any-version", *parts[3:]) if len(parts) > 2 else real


def writable_evals(folder: Path) -> Path:
    """Where we keep files for a skill: its evals/, or for a plugin's skill a folder of ours that outlasts updates."""
    if in_plugin_cache(folder):
        return state_dir() / "plugins" / lasting_path(folder).relative_to(plugins.cache_dir().resolve()) / "evals"
    return inside(folder, folder / "evals")


def _is_name(text: str) -> bool:
    return Path(text).name == text and text not in ("", "..")


def find_named(name: str, places: list[Path]) -> Path | None:
    """The first skill of this name in these skills folders. A path is no name, so it cannot lead out of them."""
    spellings = dict.fromkeys([name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)])
    folders = (place / spelling for place in places for spelling in spellings if _is_name(name))
    return next(filter(_is_skill, folders), None)


def find_qualified(name: str, cwd: Path) -> Path | None:
    """The skill that Claude Code calls `plugin:name` or `apps/web:name`."""
    prefix, _, own = name.rpartition(":")
    if not prefix or Path(prefix).is_absolute() or ".." in Path(prefix).parts:
        return None
    root = plugins.installed(cwd).get(prefix)
    of_plugin = (each.folder for each in (_in_plugin(prefix, root) if root else []) if each.name == plain(name))
    places = [folder / prefix / place for folder in (cwd, *cwd.parents) for place in PROJECT_PLACES]
    return next(of_plugin, None) or find_named(own, places)


def find_skill(name: str, skills_dir: str | Path | None = None) -> Path:
    """The folder of a skill given by name, by folder, or by the path of its SKILL.md."""
    given = _full(name)
    given = given.parent if given.name == "SKILL.md" else given
    if Path(name).is_absolute() and _is_skill(given):
        return given
    places = skills_dirs(skills_dir)
    named = find_named(name, places) or find_qualified(name, Path.cwd())
    meant = [named] if named else []
    if _is_skill(given) and not (named and _is_alone(skills_dir)):
        meant.append(given)
    if not meant and _is_name(name):
        meant = [each.folder for each in all_skills(skills_dir) if each.name.rpartition(":")[2] == plain(name)]
    if len({folder.resolve() for folder in meant}) > 1:
        raise AutoresearchError(
            f"The name '{name}' is ambiguous: it could be {' or '.join(map(str, meant))}. Give the path of one."
        )
    if not meant:
        where = ", ".join(map(str, places)) if _is_name(name) else given
        remedy = _likely_meant(name, skills_dir) or "Check the name, or give its path or --skills-dir."
        raise AutoresearchError(f"No skill '{name}' (a folder with a SKILL.md) is in {where}. {remedy}")
    return meant[0]


def _likely_meant(name: str, skills_dir: str | Path | None) -> str | None:
    from difflib import get_close_matches  # the hook does not need it

    names = [each.name for each in all_skills(skills_dir)] if _is_name(name) else []
    return next((f"Did you mean '{close}'?" for close in get_close_matches(name, names, 1, cutoff=0.75)), None)
