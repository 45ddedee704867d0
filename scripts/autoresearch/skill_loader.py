"""Read and write a skill, and take the snapshot of its folder that a run works on."""

import hashlib
import io
import os
import re
import zipfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from autoresearch.capture import capture_input
from autoresearch.config.skill_places import find_skill
from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import PRIVATE, inside, read_text, write_bytes
from autoresearch.core.text import plain

MAIN = "SKILL.md"
MAX_SKILL_BYTES = 1_000_000
MAX_FILE_BYTES = 25_000_000
NOT_PART_OF_IT = (MAIN, "LICENSE", "LICENSE.txt", "LICENSE.md", "evals.json", "test-prompts.json")
# Only its extent matters: the frontmatter is never parsed for writing, so it need not be valid YAML.
HEAD = re.compile(r"\ufeff?(?:\s*---[ \t]*\r?\n(?:.*?\n)??---[ \t]*(?:\r?\n|\Z))?", re.DOTALL)


class Skill(NamedTuple):
    """`head` (byte-order mark and frontmatter) and `body` are the file's text, exactly."""

    folder: Path
    head: str
    body: str

    @classmethod
    def of(cls, folder: Path, text: str) -> Skill:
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


class File(NamedTuple):
    content: bytes
    executable: bool = False


@dataclass(frozen=True)
class Version:
    """A snapshot of a skill's folder, perhaps with edits. What happens to the folder later does not change it."""

    skill: Skill
    files: Mapping[str, File] = field(default_factory=dict)
    """All but SKILL.md, by their paths in the folder."""

    @classmethod
    def of(cls, skill: Skill, tests: Collection[Path] = ()) -> Version:
        """Never has evals/, the `tests` (real paths), a hidden file, or anything that a link leads out to."""
        root, files, tests = skill.folder.resolve(), {}, set(tests)
        for top in sorted(root.iterdir()):
            below = sorted(top.rglob("*")) if top.is_dir() and _belongs(root, top) else [top]
            for path in below:
                if (
                    path.is_file()
                    and _belongs(root, path)
                    and path.resolve() not in tests
                    and path.stat().st_size <= MAX_FILE_BYTES
                ):
                    files[plain(path.relative_to(root).as_posix())] = File(path.read_bytes(), os.access(path, os.X_OK))
        return cls(skill, files)

    @classmethod
    def load(cls, skill: Skill, archive: Path) -> Version:
        with zipfile.ZipFile(archive) as saved:
            return cls(skill, {i.filename: File(saved.read(i), i.comment == b"x") for i in saved.infolist()})

    def save(self, archive: Path) -> None:
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as saved:
            for name, file in self.files.items():
                info = zipfile.ZipInfo(name)
                info.comment = b"x" * file.executable
                saved.writestr(info, file.content)
        write_bytes(archive, content.getvalue(), PRIVATE)

    @cached_property
    def digest(self) -> str:
        """Of the files besides SKILL.md."""
        parts = (
            name.encode(errors="replace") + hashlib.sha256(file.content).digest() for name, file in self.files.items()
        )
        return hashlib.sha256(b"".join(parts)).hexdigest()

    def text(self, name: str) -> str:
        """What edits can change of a file: of SKILL.md, the body. Raises `UnicodeDecodeError` if it is not text."""
        return self.skill.body if name == MAIN else self.files[name].content.decode()

    def with_text(self, name: str, text: str) -> Version:
        if name == MAIN:
            return Version(self.skill._replace(body=text), self.files)
        return Version(self.skill, {**self.files, name: self.files[name]._replace(content=text.encode())})


def is_part_of_skill(parts: tuple[str, ...]) -> bool:
    private = parts[0].lower() == "evals" or any(part.startswith(".") or part == "__pycache__" for part in parts)
    return not private and parts[0] not in NOT_PART_OF_IT


def withheld_files(skill: Skill) -> Iterator[str]:
    """The files and folders that a `Version` lacks because they are hidden, too large, or links that lead out."""
    root = skill.folder.resolve()
    for top, folders, files in root.walk():
        for path in sorted(top / name for name in folders + files):
            if path.name.lower() == "evals" or path.name in (*NOT_PART_OF_IT, "__pycache__") or not path.exists():
                continue
            if not _belongs(root, path) or path.stat().st_size > MAX_FILE_BYTES:
                yield plain(path.relative_to(root).as_posix())
        folders[:] = [name for name in sorted(folders) if _belongs(root, top / name)]


def _belongs(root: Path, path: Path) -> bool:
    real = path.resolve()
    return real.is_relative_to(root) and real != root and is_part_of_skill(real.relative_to(root).parts)


def read_skill_file(path: Path) -> str:
    text = read_text(path, MAX_SKILL_BYTES, encoding="utf-8")
    if "\r" in text and "\n" not in text:
        raise AutoresearchError(f"{path} ends its lines with CR alone. Save it with LF or CRLF line ends.")
    return text


def load_skill(name: str, skills_dir: str | Path | None = None) -> Skill:
    folder = find_skill(name, skills_dir)
    skill = Skill.of(folder, read_skill_file(folder / MAIN))
    real = skill.path.resolve()
    describes_a_skill = skill.description and re.search(r"^name:", skill.head, re.MULTILINE)
    if not (real.name == MAIN or describes_a_skill):
        raise AutoresearchError(
            f"{skill.path} is a link to {real}, which is not a skill. Put the skill's own text there."
        )
    return skill


def use_skill(name: str, user_input: str, skills_dir: str | Path | None = None) -> Skill:
    """Load a skill for real use on this input, which is captured. Runs use `load_skill`, which captures nothing."""
    skill = load_skill(name, skills_dir)
    capture_input(skill.folder.name, user_input, skill.folder.parent)
    return skill
