"""Which output of each pair the user preferred, judging blind. Kept beside the journal, which a resume writes anew."""

from collections import Counter
from pathlib import Path

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.events import Json
from autoresearch.core.files import append_line, inside, read_lines
from autoresearch.skill.review.facts import key_of

FILE = "preferences.jsonl"


def pairs_to_judge(test: Json | None) -> dict[str, Json]:
    """Those whose outputs differ, by key. The order of the keys says nothing of the scores."""
    pairs = {key_of(pair["input"], pair["before"], pair["after"]): pair for pair in (test["inputs"] if test else [])}
    return {
        key: pair
        for key, pair in sorted(pairs.items())
        if any(pair["before"][part] != pair["after"][part] for part in ("output", "files"))
    }


def load(run_folder: Path) -> dict[str, str]:
    """By pair, oldest first: before, after or same."""
    choices = {}
    for record in read_lines(_path(run_folder)):
        match record:
            case {"pair": str(pair), "preferred": "before" | "after" | "same" | None as preferred}:
                choices.pop(pair, None)
                choices |= {pair: preferred} if preferred else {}
            case _:
                raise AutoresearchError(f"{run_folder / FILE} is damaged. Restore it, or remove it.")
    return choices


def record(run_folder: Path, pair: str, preferred: str | None) -> None:
    """None takes the choice back."""
    append_line(_path(run_folder), {"pair": pair, "preferred": preferred})


def tally(test: Json | None, choices: dict[str, str]) -> Json | None:
    counts = Counter(choices[key] for key in pairs_to_judge(test) if key in choices) if choices else None
    return {"better": counts["after"], "worse": counts["before"], "same": counts["same"]} if counts else None


def _path(run_folder: Path) -> Path:
    return inside(run_folder.parents[2], run_folder / FILE)
