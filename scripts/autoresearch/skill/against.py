"""What `eval --against` compares a skill with: another file, a git revision, or no skill at all."""

import os
import subprocess
from collections.abc import Collection
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import plain
from autoresearch.skill_loader import MAIN, MAX_FILE_BYTES, File, Skill, Version, is_part_of_skill, read_skill_file

NO_SKILL = "none"


def is_revision(against: str) -> bool:
    return against != NO_SKILL and not _as_file(against).is_file()


def other_version(own: Version, against: str, tests: Collection[Path] = ()) -> Version | None:
    """None if it is a revision from before the skill. Files named as this skill's `tests` are left out of it too."""
    folder, path = own.skill.folder, _as_file(against)
    if against == NO_SKILL:
        return Version(Skill(folder, "", ""))
    if is_revision(against):
        other = _at_revision(own.skill, against)
    elif path.name == MAIN:
        other = Version.of(Skill.of(path.parent, read_skill_file(path)), tests)
    else:  # a loose copy, such as a backup or a proposal, goes with this skill's other files
        other = Version(Skill.of(folder, read_skill_file(path)), own.files)
    root = folder.resolve()
    hidden = {plain(test.relative_to(root).as_posix()) for test in tests if test.is_relative_to(root)}
    return other and Version(other.skill, {name: file for name, file in other.files.items() if name not in hidden})


def _as_file(against: str) -> Path:
    path = Path(against).expanduser().absolute()
    return path / MAIN if path.is_dir() else path


def _at_revision(skill: Skill, revision: str) -> Version | None:
    """The skill's files as they were. They are read as blobs, so none of the repository's filters or hooks runs."""
    real = skill.path.resolve()
    try:
        commit = (
            _git(real.parent, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
        )
        if not _git(real.parent, "--literal-pathspecs", "ls-tree", commit, "--", real.name):
            return None
        text = _git(real.parent, "cat-file", "blob", f"{commit}:./{real.name}").decode(errors="replace")
        return Version(Skill.of(skill.folder, text), _files(real.parent if real.name == MAIN else skill.folder, commit))
    except (subprocess.CalledProcessError, FileNotFoundError):
        raise AutoresearchError(
            f"--against: '{revision}' is neither a file nor a git revision of this skill's repository. "
            f"Give a SKILL.md, a revision such as HEAD (a shallow clone must fetch it first), or {NO_SKILL}."
        ) from None


def _files(folder: Path, commit: str) -> dict[str, File]:
    files = {}
    for row in filter(None, _git(folder, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        about, name = os.fsdecode(row).split("\t", 1)
        mode, _, blob, size = about.split()
        if mode.startswith("100") and int(size) <= MAX_FILE_BYTES and is_part_of_skill(Path(name).parts):
            files[plain(name)] = File(_git(folder, "cat-file", "blob", blob), mode == "100755")
    return dict(sorted(files.items(), key=lambda entry: entry[0].split("/")))  # as in `Version.of`


def _git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout
