"""What `eval --against` compares a skill with: another file, a git revision, or no skill at all."""

import os
import posixpath
import subprocess
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path, PurePosixPath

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
        other = _at_revision(own, against)
    elif _commit(own.skill, against):
        raise AutoresearchError(
            f"--against: '{against}' is both a file and a git revision. Give ./{against} or {against}~0."
        )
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


def _commit(skill: Skill, revision: str) -> str | None:
    with suppress(subprocess.CalledProcessError, FileNotFoundError):  # no such revision, no repository, or no git
        name = f"{revision}^{{commit}}"
        return _words(skill.path.resolve().parent, "rev-parse", "--verify", "--end-of-options", name)[0].strip()
    return None


def _at_revision(own: Version, revision: str) -> Version | None:
    """The skill's files as they were. They are read as blobs, so none of the repository's filters or hooks runs."""
    skill, real = own.skill, own.skill.path.resolve()
    if not (commit := _commit(skill, revision)):
        raise AutoresearchError(
            f"--against: '{revision}' is neither a file nor a git revision of this skill's repository. Give a "
            f"SKILL.md, a revision such as HEAD or origin/main (a shallow clone must fetch it first), or {NO_SKILL}."
        )
    home = real.parent if real.name == MAIN else skill.folder
    try:
        if not (path := _path_then(real, commit)):
            return None
        text = _git(real.parent, "cat-file", "blob", f"{commit}:{path}").decode(errors="replace")
        files = _files(home, commit, posixpath.dirname(path) if real.name == MAIN else _prefix(home))
        # What git ignores has no history, so both versions get today's.
        ignored = set(map(plain, _words(home, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")))
    except subprocess.CalledProcessError as error:
        raise AutoresearchError(f"--against: git cannot read '{revision}': {os.fsdecode(error.stderr)}") from None
    files = {name: file for name, file in own.files.items() if name in ignored} | files
    in_order = sorted(files.items(), key=lambda entry: entry[0].split("/"))  # as in `Version.of`
    return Version(Skill.of(skill.folder, text), dict(in_order))


def _path_then(file: Path, commit: str) -> str | None:
    """From the top of the repository. A skill that was moved or renamed since is not a new one."""
    path = _prefix(file.parent) + file.name
    if _git(file.parent, "--literal-pathspecs", "ls-tree", commit, "--", file.name):
        return path
    moves = _words(file.parent, "diff-index", "--cached", "-z", "-M", "--diff-filter=R", commit, "--", ":(top)*.md")
    return dict(zip(moves[2::3], moves[1::3], strict=True)).get(path)


def _files(home: Path, commit: str, folder: str) -> dict[str, File]:
    """Those below `folder`, which is named from the top of the repository that `home` is in."""
    files, links = {}, {}
    listing = ("--literal-pathspecs", "ls-tree", "-r", "-l", "-z", "--full-tree", commit, "--", folder or ".")
    for row in _words(home, *listing):
        about, path = row.split("\t", 1)
        mode, kind, blob, size = about.split()
        name = PurePosixPath(path).relative_to(folder)
        if kind == "blob" and int(size) <= MAX_FILE_BYTES and name.parts and is_part_of_skill(name.parts):
            content = _git(home, "cat-file", "blob", blob)
            if mode == "120000":
                links[name] = posixpath.normpath(name.parent / os.fsdecode(content))
            else:
                files[name] = File(content, mode == "100755")
    linked = {
        link / name.relative_to(target): file
        for link, target in links.items()
        for name, file in files.items()
        if name.is_relative_to(target) and target != "."
    }
    return {plain(str(name)): file for name, file in (files | linked).items()}


def _prefix(folder: Path) -> str:
    return os.fsdecode(_git(folder, "rev-parse", "--show-prefix")).removesuffix("\n")


def _words(folder: Path, *arguments: str) -> list[str]:
    return [os.fsdecode(word) for word in _git(folder, *arguments).split(b"\0") if word]


def _git(folder: Path, *arguments: str) -> bytes:
    command = ["git", "-c", "core.fsmonitor=false", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, check=True).stdout
