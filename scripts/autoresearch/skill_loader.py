"""Find, read and write a skill. Light enough for the capture hook."""

import os
import re
import stat
import unicodedata
from pathlib import Path
from typing import NamedTuple

from autoresearch import settings
from autoresearch.errors import AutoresearchError
from autoresearch.files import inside, read_text, write_text

MAX_SKILL_BYTES = 1_000_000
# Only its extent matters: the frontmatter is never parsed for writing, so it need not be valid YAML.
HEAD = re.compile(r"\ufeff?(?:\s*---[ \t]*\r?\n(?:.*?\n)??---[ \t]*(?:\r?\n|\Z))?", re.DOTALL)


def plain(text: str) -> str:
    """The same text however it was saved: composed letters, and \\n for line ends."""
    return unicodedata.normalize("NFC", text.replace("\r\n", "\n"))


class Skill(NamedTuple):
    """`head` (byte-order mark and frontmatter) and `body` are the file's text, exactly."""

    folder: Path
    head: str
    body: str

    @classmethod
    def of(cls, folder: Path, text: str) -> "Skill":
        head = HEAD.match(text)
        end = head.end() if head else 0
        return cls(folder, text[:end], text[end:])

    @property
    def name(self) -> str:
        # Under an ASCII locale, the bytes of a Korean name arrive undecoded.
        return plain(self.folder.name.encode(errors="surrogateescape").decode(errors="replace"))

    @property
    def path(self) -> Path:
        return self.folder / "SKILL.md"

    @property
    def evals(self) -> Path:
        return inside(self.folder, self.folder / "evals")

    @property
    def text(self) -> str:
        return self.head + self.body

    @property
    def description(self) -> str:
        found = re.search(r"^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n[ \t]+.*)*)", plain(self.head), re.MULTILINE)
        return " ".join(found[1].split()).strip("\"'") if found else ""


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def skills_dirs(skills_dir: str | Path | None = None) -> list[Path]:
    """Where to look for skills, in order."""
    if chosen := skills_dir or settings.load().get("skills_dir"):
        return [Path(chosen).expanduser().absolute()]
    places = [Path.cwd() / "skills", Path.cwd() / ".claude" / "skills", claude_dir() / "skills"]
    checkout = Path(__file__).resolve().parents[2]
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


def read_skill_file(path: Path) -> str:
    text = read_text(path, MAX_SKILL_BYTES, encoding="utf-8")
    if "\r" in text and "\n" not in text:
        raise AutoresearchError(f"{path} ends its lines with CR alone. Save it with LF or CRLF line ends.")
    return text


def load_skill(name: str, skills_dir: str | Path | None = None) -> Skill:
    folder = find_skill(name, skills_dir)
    return Skill.of(folder, read_skill_file(folder / "SKILL.md"))


def use_skill(name: str, user_input: str, skills_dir: str | Path | None = None) -> Skill:
    """Load a skill for real use on this input, which is captured. Runs use `load_skill`, which captures nothing."""
    from autoresearch.capture import capture_input  # it imports this module

    skill = load_skill(name, skills_dir)
    capture_input(skill.folder.name, user_input, skill.folder.parent)
    return skill


def check_writable(path: Path, other_way: str = ", or run with --apply never") -> None:
    if not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise AutoresearchError(f"{path} is read-only. Make it writable (chmod u+w){other_way}.")


def replace_skill(path: Path, expected: str, text: str) -> bool:
    """Write SKILL.md in one step, through a link if it is one. Returns False if it no longer reads as `expected`."""
    if not path.exists() or path.read_bytes() != expected.encode():
        return False
    check_writable(path)
    write_text(path.resolve(), text)
    return True
