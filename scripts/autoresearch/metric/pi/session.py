"""Where pi-autoresearch's files are, in either layout, and its settings."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text

NAMES = {
    "log": (".auto/log.jsonl", "autoresearch.jsonl"),
    "brief": (".auto/prompt.md", "autoresearch.md"),
    "ideas": (".auto/ideas.md", "autoresearch.ideas.md"),
    "measure": (".auto/measure.sh", "autoresearch.sh"),
    "checks": (".auto/checks.sh", "autoresearch.checks.sh"),
    "config": (".auto/config.json", "autoresearch.config.json"),
    "hooks": (".auto/hooks", "autoresearch.hooks"),
}
PROGRAM = "program.md"
RESULTS = "results.tsv"
TOP_NAMES = (".auto", *(names[1] for names in NAMES.values()))
RULES = (
    *(name for kind in ("measure", "checks", "config") for name in NAMES[kind]),
    *(f"{folder}/{stage}.sh" for folder in NAMES["hooks"] for stage in ("before", "after")),
    PROGRAM,
)
"""The files that say how changes are measured and steered."""
PATTERNS = (*TOP_NAMES, RESULTS)
"""What never enters a commit of ours."""


def measure_script(command: str | None) -> str:
    return f"#!/usr/bin/env bash\n{command}\n"


class Config(BaseModel):
    max_runs: int | None = Field(None, alias="maxIterations", ge=0)
    """pi counts the baseline among them."""
    working_dir: str | None = Field(None, alias="workingDir")


@dataclass(frozen=True)
class Session:
    folder: Path

    def path(self, kind: str) -> Path:
        """One file under .auto/ would hide the root layout from pi, so a session stays in the layout it has."""
        auto, root = (any((self.folder / names[layout]).exists() for names in NAMES.values()) for layout in (0, 1))
        return self.folder / NAMES[kind][root and not auto]

    def hook(self, stage: str) -> Path:
        return self.path("hooks") / f"{stage}.sh"

    def script_text(self, kind: str) -> str:
        with suppress(FileNotFoundError):
            return self.path(kind).read_text("utf-8", "replace")
        return ""

    def config(self) -> Config:
        path = self.path("config")
        try:
            return Config.model_validate_json(read_text(path) if path.exists() else "{}")
        except ValidationError as error:
            problem = error.errors()[0]
            place = "".join(f"{part}: " for part in problem["loc"])
            raise AutoresearchError(f"{path}: {place}{problem['msg']}. Mend the file.") from None
