"""Turn the values of a user's file into a model, or into one message that names the place, the cause and the remedy."""

import difflib
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError

from autoresearch.core.errors import AutoresearchError
from autoresearch.suite import Lines, Place

M = TypeVar("M", bound=BaseModel)
Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", text.replace("\r\n", "\n")))]


class Invalid(ValueError):
    """Raised by a validator to point at a place below the model that it checks."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


class LeftOut(Exception):
    """A case or a criterion that cannot be used, while the rest of its file can. The message says why."""


def refuse_misspelt(keys: Iterable[str], known: tuple[str, ...], likeness: float) -> None:
    """For places where unknown keys are passed over: one that is nearly a known key would be lost in silence."""
    for key in keys:
        if key not in known and (close := difflib.get_close_matches(key, known, 1, likeness)):
            raise Invalid(f"unknown key '{key}'. Call it '{close[0]}'", key)


def validate(source: Path | str, model: type[M], values: Any, lines: Lines, unit: str = "line") -> M:
    """`lines` has the line (or other `unit`) of each place in `values` that has one."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    cause = problem.get("ctx", {}).get("error")
    place: Place = (*problem["loc"], *getattr(cause, "place", ()))
    key = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key, _keys(model.model_json_schema()), 1)
        message = f"unknown key '{key}'. " + (f"Did you mean '{close[0]}'?" if close else "Remove it.")
    elif problem["type"] == "missing":
        message = f"'{key}' is missing. Add it."
    elif problem["type"] in ("too_short", "string_too_short"):
        message = f"'{key}' is empty. Fill it in."
    elif problem["type"] == "model_type":
        message = f"expected `key: value` lines in {key}. The manual's page on checklists and inputs has the format."
    else:
        message = f"{cause}." if cause else f"{key}: {problem['msg']}, not {str(problem['input'])[:60]!r}."
    line = next((lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in lines), None)
    raise AutoresearchError(f"{source}, {unit} {line}: {message}" if line else f"{source}: {message}")


def _keys(schema: dict[str, Any]) -> set[str]:
    return {key for part in [schema, *schema.get("$defs", {}).values()] for key in part.get("properties", {})}
