"""What is kept for each skill outside its folder: drafted tests, and how its last measurement came out."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from autoresearch.core.files import PRIVATE, state_dir, write_text
from autoresearch.skill_loader import Skill


@dataclass(frozen=True)
class Measurement:
    text: str
    """The digest of the SKILL.md that was measured."""
    setup: str
    """The digest of all that decided the samples."""
    score: float
    inputs: int
    pairs: int
    finished: bool = True


def digest(*parts: str | bytes) -> str:
    hashes = (hashlib.sha256(part if isinstance(part, bytes) else part.encode(errors="replace")) for part in parts)
    return hashlib.sha256(b"".join(each.digest() for each in hashes)).hexdigest()[:20]


def home() -> Path:
    return state_dir() / "library"


def make_home() -> Path:
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home()


def drafts_folder(skill: Skill) -> Path:
    """Drafts follow from the instructions, so edited instructions get new ones. A new description or place does not."""
    return home() / f"tests-{digest(skill.name, skill.body)}"


def last_measurement(skill: Skill) -> Measurement | None:
    """Of this SKILL.md as it is now. A damaged file only means that the skill is looked at anew."""
    with suppress(OSError, ValueError, TypeError):
        found = Measurement(**json.loads(_path(skill).read_bytes()))
        return found if found.text == digest(skill.body) else None
    return None


def remember(skill: Skill, measurement: Measurement) -> None:
    make_home()
    write_text(_path(skill), json.dumps(asdict(measurement)), PRIVATE)


def _path(skill: Skill) -> Path:
    return home() / f"measured-{digest(str(skill.folder.resolve()))}.json"
