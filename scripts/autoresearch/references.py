"""A skill's other files, which the executor may read on demand."""

import re
from pathlib import Path
from urllib.parse import unquote

from autoresearch.errors import AutoresearchError
from autoresearch.files import read_text
from autoresearch.skill_loader import plain

MAX_REFERENCE_BYTES = 400_000
LINK = re.compile(r"\]\(<?(?![a-z][a-z0-9+.-]*:|[#/])([^()\s#<>]+)[^()\n]*\)|`((?:\./)?references/[^`\s*<{]+)`")
FENCE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
NOT_FOR_THE_MODEL = ("SKILL.md", "LICENSE", "LICENSE.txt", "LICENSE.md")


class References:
    """Files of the skill's own folder. Never evals/, a hidden file, or anything that a link leads out to."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        root = folder.resolve()
        self.paths: dict[str, Path] = {}
        for top in sorted(root.iterdir()):
            if _readable(root, top):
                for path in sorted(top.rglob("*")) if top.is_dir() else [top]:
                    if path.is_file() and _readable(root, path):
                        self.paths[plain(path.relative_to(root).as_posix())] = path

    def read(self, name: str) -> str:
        """Raises `LookupError`, with a message for the model, if the file cannot be had."""
        path = self.paths.get(plain(name).removeprefix(f"{self._folder}/").removeprefix("./"))
        if path is None:
            raise LookupError("This skill has no such file.")
        try:
            return plain(read_text(path, MAX_REFERENCE_BYTES))
        except AutoresearchError:
            raise LookupError("This file is too large, or is not text.") from None

    def linked(self, body: str) -> list[str]:
        links = (found[1] or found[2] for found in LINK.finditer(FENCE.sub("", plain(body))))
        return list(dict.fromkeys(unquote(link).removeprefix("./") for link in links if Path(link).suffix))

    def missing(self, body: str) -> list[str]:
        return [name for name in self.linked(body) if name not in self.paths]


def _readable(root: Path, path: Path) -> bool:
    real = path.resolve()
    if not real.is_relative_to(root) or real == root:
        return False
    parts = real.relative_to(root).parts
    private = parts[0].lower() == "evals" or any(part.startswith(".") or part == "__pycache__" for part in parts)
    return not private and parts[0] not in NOT_FOR_THE_MODEL
