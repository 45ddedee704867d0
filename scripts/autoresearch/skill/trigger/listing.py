"""The list of skills that Claude Code shows its model, and which skills on it are alike."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from autoresearch.capturing import records
from autoresearch.config.options.trigger_run import LIST_CHARACTERS
from autoresearch.config.skill_places import Found, all_skills, lasting_path, one_of_each_name
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.phrases import say
from autoresearch.core.text import plain
from autoresearch.skill import description
from autoresearch.skill_loader import MAIN, Skill, load_skill
from autoresearch.suite import frontmatter

LINE_CHARACTERS = 1536
NEIGHBOURS = 4
OPENING_CHARACTERS = 1500
"""Of a body, to tell what the skill is about."""
WORD = re.compile(r"[가-힣]{2}|[^\W\d_가-힣]{3,6}")  # cut short, in place of stemming


@dataclass(frozen=True)
class Entry:
    name: str
    folder: Path
    text: str
    """What follows the name on its line."""
    opening: str = ""
    uses: int = 0


def line_text(skill: Skill) -> str:
    first_paragraph = plain(skill.body).strip().partition("\n\n")[0].lstrip("# ")
    when = plain(str(frontmatter.read(skill.head).get("when_to_use", ""))).strip()
    text = " - ".join(filter(None, (description.read(skill.head) or first_paragraph, when)))
    return text if len(text) <= LINE_CHARACTERS else text[: LINE_CHARACTERS - 1] + "…"


def _entry(found: Found, uses: int) -> Entry | None:
    """None for a skill that cannot be read, or that only a person may invoke."""
    try:
        skill = load_skill(str(found.folder))
    except AutoresearchError:
        return None
    if str(frontmatter.read(skill.head).get("disable-model-invocation")).lower() == "true":
        return None
    return Entry(found.name, found.folder, line_text(skill), plain(skill.body).strip()[:OPENING_CHARACTERS], uses)


@dataclass(frozen=True)
class Listing:
    entries: Sequence[Entry]
    limit: int
    """Characters. Past it, the least used skills keep only their names."""

    @classmethod
    def of(cls, skills: Iterable[Found], limit: int = LIST_CHARACTERS) -> Listing:
        known, listed = records.load(), one_of_each_name(skills).values()
        entries = (_entry(each, known.get(str(lasting_path(each.folder)), {}).get("uses", 0)) for each in listed)
        return cls([entry for entry in entries if entry], limit)

    def find(self, folder: Path) -> Entry | None:
        return self._by_folder.get(folder.resolve())

    def hiding(self, found: Found) -> Entry | None:
        """The other skill that is on the list under this one's name."""
        return None if self.find(found.folder) else next((e for e in self.entries if e.name == found.name), None)

    def with_entry(self, entry: Entry) -> Listing:
        return replace(self, entries=[entry if each.name == entry.name else each for each in self.entries])

    @cached_property
    def text(self) -> str:
        return "\n".join(f"- {e.name}" if e.name in self.name_only else f"- {e.name}: {e.text}" for e in self.entries)

    @property
    def full_size(self) -> int:
        """In characters, with every description."""
        return self._names_size + sum(len(f": {entry.text}") for entry in self.entries)

    @cached_property
    def name_only(self) -> set[str]:
        """The skills whose descriptions do not fit."""
        room, left_out = self.limit - self._names_size, set()
        for entry in sorted(self.entries, key=lambda entry: -entry.uses):
            if (size := len(f": {entry.text}")) <= room:
                room -= size
            else:
                left_out.add(entry.name)
        return left_out

    @property
    def cut_short(self) -> list[str]:
        return [entry.name for entry in self.entries if len(entry.text) == LINE_CHARACTERS and entry.text[-1] == "…"]

    def neighbours(self, entry: Entry) -> list[Entry]:
        """The skills whose words are most like this one's (TF-IDF, cosine)."""
        own = self._weights[entry.name]

        def likeness(other: Entry) -> float:
            theirs = self._weights[other.name]
            return sum(own[word] * theirs[word] for word in sorted(own.keys() & theirs.keys()))

        others = (other for other in self.entries if other.name != entry.name)
        return sorted(others, key=likeness, reverse=True)[:NEIGHBOURS]

    @property
    def _names_size(self) -> int:
        return len("\n".join(f"- {entry.name}" for entry in self.entries))

    @cached_property
    def _by_folder(self) -> dict[Path, Entry]:
        return {entry.folder.resolve(): entry for entry in self.entries}

    @cached_property
    def _weights(self) -> dict[str, dict[str, float]]:
        counts = {e.name: Counter(WORD.findall(f"{e.name} {e.text} {e.opening}".casefold())) for e in self.entries}
        skills_with = Counter(word for words in counts.values() for word in words)
        weights = {}
        for name, words in counts.items():
            raw = {word: n**0.5 * math.log((len(counts) + 1) / skills_with[word]) for word, n in words.items()}
            length = math.hypot(*raw.values())
            weights[name] = {word: weight / length for word, weight in raw.items()}
        return weights


def skills_around(folders: Sequence[Path], skills_dir: Path | None) -> list[Found]:
    """The user's skills, with these among them. One from elsewhere brings the skills that lie beside it.

    Each takes the place of any other skill of its name, so that an installed copy does not win its requests.
    """
    skills = {found.folder.resolve(): found for found in all_skills(skills_dir)}
    real = {folder: folder.resolve() for folder in folders}
    for folder in folders:
        if real[folder] not in skills:
            beside = sorted({folder, *(path.parent for path in folder.parent.glob(f"*/{MAIN}"))})
            skills = {each.resolve(): Found(plain(each.name), each, False) for each in beside} | skills
    own = one_of_each_name(skills[real[folder]] for folder in folders)
    return [own.get(found.name, found) for found in skills.values()]


def listed_entry(listing: Listing, skill: Skill, lang: str = "en") -> Entry:
    if entry := listing.find(skill.folder):
        return entry
    raise AutoresearchError(say(lang, "trigger_manual_only", path=skill.path))
