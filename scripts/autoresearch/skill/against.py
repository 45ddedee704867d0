"""What `eval --against` compares a skill with: another file, a git revision, or no skill at all."""

import os
import subprocess
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import plain
from autoresearch.skill_loader import MAIN, MAX_FILE_BYTES, File, Skill, Version, is_part_of_skill, read_skill_file

NO_SKILL = "none"


def other_version(own: Version, against: str) -> Version:
    folder = own.skill.folder
    if against == NO_SKILL:
        return Version(Skill(folder, "", ""))
    path = Path(against).expanduser().absolute()
    path = path / MAIN if path.is_dir() else path
    if path.is_file() and path.name == MAIN:
        return Version.of(Skill.of(path.parent, read_skill_file(path)))
    if path.is_file():  # a loose copy, such as a backup or a proposal, goes with this skill's other files
        return Version(Skill.of(folder, read_skill_file(path)), own.files)
    try:
        return _at_revision(own.skill, against)
    except (subprocess.CalledProcessError, FileNotFoundError):
        raise AutoresearchError(
            f"--against: '{against}' is neither a file nor a git revision that has this skill. "
            f"Give a SKILL.md, a revision such as HEAD (a shallow clone must fetch it first), or {NO_SKILL}."
        ) from None


def _at_revision(skill: Skill, revision: str) -> Version:
    """The skill's files as they were. They are read as blobs, so none of the repository's filters or hooks runs."""
    real = skill.path.resolve()
    commit = _git(real.parent, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    text, files = _git(real.parent, "cat-file", "blob", f"{commit}:./{real.name}").decode(errors="replace"), {}
    folder = real.parent if real.name == "SKILL.md" else skill.folder
    for row in filter(None, _git(folder, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        about, name = os.fsdecode(row).split("\t", 1)
        mode, _, blob, size = about.split()
        if mode.startswith("100") and int(size) <= MAX_FILE_BYTES and is_part_of_skill(Path(name).parts):
            files[plain(name)] = File(_git(folder, "cat-file", "blob", blob), mode == "100755")
    return Version(Skill.of(skill.folder, text), files)


def _git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout
