"""Which skill a case is for, where the skills of a plugin share their tests."""

import re
from functools import cached_property
from pathlib import Path

from autoresearch.config import plugins
from autoresearch.config.skill_places import skills_of_plugin
from autoresearch.core.files import inside
from autoresearch.core.text import plain
from autoresearch.suite.cases import Case

COMMAND = re.compile(r"^\s*[/$]([\w:-]+)")


def shared_root(folder: Path) -> Path | None:
    """The folder of the plugin that has this skill. A plugin needs no manifest, so any with skills/ may be one."""
    real = folder.resolve()
    above = real.parent.parent if real.parent.name == "skills" and not real.parent.parent.name.startswith(".") else None
    root = plugins.root_of(real) or above
    return root if root != real else None


class Family:
    """A skill and the others of its plugin."""

    def __init__(self, folder: Path) -> None:
        self._given, self._folder = folder, folder.resolve()
        self.name, self.root = plain(self._folder.name), shared_root(folder)

    def unlinked(self, path: Path) -> Path:
        """A file that was found in the skill's folder or its plugin's, once it is known to be no link out of there."""
        base = next((base for base in (self._given, self.root) if base and path.is_relative_to(base)), None)
        return inside(base, path) if base else path

    @cached_property
    def _names(self) -> set[str]:
        listed = [each.folder for each in skills_of_plugin(self.root)] if self.root else []
        beside = [] if self._folder in listed else [path.parent for path in self._folder.parent.glob("*/SKILL.md")]
        return {plain(folder.name) for folder in (self._folder, *beside, *listed)}

    @cached_property
    def _mention(self) -> re.Pattern[str]:
        """Also as the start of a case's name, but not as the plugin's name before a colon."""
        longest_first = sorted(self._names, key=len, reverse=True)
        return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, longest_first))})(?!\w|[\w-]*:)")

    def owns(self, case: Case, file_owners: list[str]) -> bool | None:
        """None if nothing tells. `file_owners` may name the skill of a whole file."""
        own = [str(case.keyed[key]) for key in ("skill", "skill_name", "skills") if key in case.keyed]
        command = COMMAND.findall(case.text or "")
        for text in [*own, *case.owners, *command, *file_owners]:
            if named := self._mention.findall(plain(text)):
                return self.name in named
        return True if len(self._names) == 1 else None
