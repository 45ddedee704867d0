"""What `setup` puts in other programs' files: the hooks, the /autoresearch skill, and its entry in a registry."""

import hashlib
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.capturing.claude_events import MATCHERS
from autoresearch.capturing.enrolment import OUR_SKILL
from autoresearch.core import processes
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text, write_text
from autoresearch.skill_loader import Skill
from autoresearch.unattended.install.foreign_json import JsonFile
from autoresearch.unattended.install.hook_health import HOOK_END, ours_in, settings_file

SOURCE = Path(__file__).with_name("SKILL.md")  # in a checkout, a link to skills/autoresearch/
REGISTRY = "skill-registry.json"
SEAL = "<!-- Installed by autoresearch setup, which leaves this file alone once it is edited. {} -->\n"


def has_hooks() -> bool:
    with suppress(AutoresearchError):
        hooks = settings_file().value.get("hooks", {})
        return all(any(map(ours_in, hooks.get(event, []))) for event in MATCHERS)
    return False


def add_hooks(file: JsonFile) -> None:
    command = shlex.join(processes.command("hook.py")) + HOOK_END
    for event, matcher in MATCHERS.items():
        groups = file.value.setdefault("hooks", {}).setdefault(event, [])
        ours = [hook for group in groups for hook in ours_in(group)]
        for hook in ours:
            hook["command"] = command
        if not ours:
            groups.append({"matcher": matcher, "hooks": [{"type": "command", "command": command, "timeout": 10}]})
    file.save()


def remove_hooks(file: JsonFile) -> None:
    """A group, an event or `hooks` itself goes too if that leaves it empty."""
    hooks = file.value.get("hooks", {})
    for event in MATCHERS:
        for group in [group for group in hooks.get(event, []) if ours_in(group)]:
            group["hooks"] = [hook for hook in group["hooks"] if hook not in ours_in(group)]
            if not group["hooks"]:
                hooks[event].remove(group)
            if not hooks[event]:
                del hooks[event]
            if not hooks:
                del file.value["hooks"]
    file.save()


def add_skill(skills_dir: Path) -> bool:
    """Returns False if a skill of that name is there which is not ours, or which the user has edited."""
    path = skills_dir / OUR_SKILL / "SKILL.md"
    if (path.exists() or path.is_symlink() or path.parent.is_symlink()) and not _is_sealed(path):
        return False
    command = shlex.join(processes.command())
    text = f"{read_text(SOURCE)}\n## On this machine\n\nIn place of `autoresearch`, always run `{command}`.\n\n"
    path.parent.mkdir(parents=True, exist_ok=True)
    write_text(path, text + _seal(text.encode("utf-8", "surrogateescape")))
    return True


def remove_skill(skills_dir: Path) -> bool:
    path = skills_dir / OUR_SKILL / "SKILL.md"
    if not _is_sealed(path):
        return False
    path.unlink()
    with suppress(OSError):  # the user has put other files there
        path.parent.rmdir()
    return True


def _seal(content: bytes) -> str:
    return SEAL.format(hashlib.sha256(content).hexdigest()[:12])


def _is_sealed(path: Path) -> bool:
    content, size = path.read_bytes() if path.is_file() else b"", len(_seal(b""))
    return content[-size:] == _seal(content[:-size]).encode()


def register(file: JsonFile) -> bool:
    """Add our entry to a registry that lists skills or maps their names. Returns False if it has one already."""
    skills = _registered(file)
    if _entry_key(skills) is not None:
        return False
    description = Skill.of(SOURCE.parent, read_text(SOURCE)).description
    entry = {"name": OUR_SKILL, "description": description, "category": "system", "path": f"{OUR_SKILL}/SKILL.md"}
    if isinstance(skills, dict):
        skills[OUR_SKILL] = entry
    else:
        skills.append(OUR_SKILL if skills and isinstance(skills[0], str) else entry)
    file.save()
    return True


def unregister(file: JsonFile) -> None:
    skills = _registered(file)
    if (key := _entry_key(skills)) is not None:
        del skills[key]
        file.save()


def _registered(file: JsonFile) -> Any:
    skills = file.value.get("skills", file.value) if isinstance(file.value, dict) else file.value
    if isinstance(skills, list) or isinstance(skills, dict) and all(isinstance(each, dict) for each in skills.values()):
        return skills
    raise AutoresearchError(f"{file.path} has no list of `skills`. Add autoresearch to it by hand.")


def _entry_key(skills: Any) -> Any:
    if isinstance(skills, dict):
        return OUR_SKILL if OUR_SKILL in skills else None
    names = [(each.get("name"), each.get("id")) if isinstance(each, dict) else (each,) for each in skills]
    return next((place for place, each in enumerate(names) if OUR_SKILL in each), None)
