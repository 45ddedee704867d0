"""Turn the values of a user's file into a model, or into one message that names the place, the cause and the remedy."""

import difflib
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ValidationError

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.text import one_line
from autoresearch.suite import Lines, Place

Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", text.replace("\r\n", "\n")))]


class Invalid(ValueError):
    """Raised by a validator to point at a place below the model that it checks."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


@lru_cache(maxsize=256)  # thousands of inputs have the same few keys
def misspelt(key: str, known: tuple[str, ...], likeness: float) -> str | None:
    """The known key that this one nearly is."""
    return None if key in known else next(iter(difflib.get_close_matches(key, known, 1, likeness)), None)


def refuse_misspelt(keys: Iterable[str], known: tuple[str, ...], likeness: float) -> None:
    """For places where unknown keys are passed over: one that is nearly a known key would be lost in silence."""
    for key in keys:
        if meant := misspelt(key, known, likeness):
            raise Invalid(f"unknown key '{one_line(key)}'. Call it '{meant}'", key)


def validate[M: BaseModel](source: Path | str, model: type[M], values: Any, lines: Lines, at: Place = ()) -> M:
    """`values` stand at the place `at` of a file, and `lines` has the line of each of its places that has one."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        # A misspelt key also makes the right one go missing; the misspelling is the cause.
        problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    cause = problem.get("ctx", {}).get("error")
    place: Place = (*at, *problem["loc"], *getattr(cause, "place", ()))
    key = next((one_line(part) for part in reversed(place) if isinstance(part, str)), "the file")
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
    raise AutoresearchError(f"{source}, line {line}: {message}" if line else f"{source}: {message}")


def _keys(schema: dict[str, Any]) -> set[str]:
    return {key for part in [schema, *schema.get("$defs", {}).values()] for key in part.get("properties", {})}
