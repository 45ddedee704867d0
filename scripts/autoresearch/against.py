"""What `eval --against` compares a skill with: another file, a git revision, or no skill at all."""

import os
import subprocess
from pathlib import Path

from autoresearch.errors import AutoresearchError
from autoresearch.files import inside
from autoresearch.references import MAX_REFERENCE_BYTES
from autoresearch.skill_loader import Skill, read_skill_file

NO_SKILL = "none"


def other_version(skill: Skill, against: str, scratch: Path) -> Skill:
    """`scratch` is an empty folder, for a version that has no folder of its own."""
    if against == NO_SKILL:
        return Skill(scratch, "", "")
    path = Path(against).expanduser().absolute()
    path = path / "SKILL.md" if path.is_dir() else path
    if path.is_file():
        # A loose copy, such as a backup or a proposal, goes with this skill's other files.
        return Skill.of(path.parent if path.name == "SKILL.md" else skill.folder, read_skill_file(path))
    try:
        _check_out(skill, against, scratch)
    except (subprocess.CalledProcessError, FileNotFoundError):
        raise AutoresearchError(
            f"--against: '{against}' is neither a file nor a git revision that has this skill. "
            f"Give a SKILL.md, a revision such as HEAD (a shallow clone must fetch it first), or {NO_SKILL}."
        ) from None
    return Skill.of(scratch, read_skill_file(scratch / "SKILL.md"))


def _check_out(skill: Skill, revision: str, scratch: Path) -> None:
    """The skill's files as they were. They are read as blobs, so none of the repository's filters or hooks runs."""
    real = skill.path.resolve()
    commit = _git(real.parent, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()
    (scratch / "SKILL.md").write_bytes(_git(real.parent, "cat-file", "blob", f"{commit}:./{real.name}"))
    folder = real.parent if real.name == "SKILL.md" else skill.folder
    for row in filter(None, _git(folder, "ls-tree", "-r", "-l", "-z", commit).split(b"\0")):
        about, name = os.fsdecode(row).split("\t", 1)
        mode, _, blob, size = about.split()
        if mode.startswith("100") and int(size) <= MAX_REFERENCE_BYTES and not name.startswith(("evals/", ".")):
            path = inside(scratch, scratch / name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_git(folder, "cat-file", "blob", blob))


def _git(folder: Path, *arguments: str) -> bytes:
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=True).stdout
