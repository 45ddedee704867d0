"""Read a YAML file into a model, with errors that name the line.

Every scalar is read as text and the model converts it, so an id such as `no` or `1` stays as it was typed.
"""

import difflib
import unicodedata
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ValidationError

from autoresearch.errors import AutoresearchError
from autoresearch.files import read_text

M = TypeVar("M", bound=BaseModel)
Text = Annotated[str, AfterValidator(lambda text: unicodedata.normalize("NFC", text.replace("\r\n", "\n")))]
Place = tuple[str | int, ...]
MAX_FILE_BYTES = 20_000_000
MAX_VALUES = 500_000
MAX_DEPTH = 30
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class Invalid(ValueError):
    """Raised by a validator to point at a place below the model that it checks."""

    def __init__(self, message: str, *place: str | int) -> None:
        super().__init__(message)
        self.place = place


def load(path: Path, model: type[M]) -> M:
    lines: dict[Place, int] = {}
    try:
        values = _parse(read_text(path, MAX_FILE_BYTES), lines)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        hint = "Check the indentation (no tabs), and put quotes around text that has a colon or a quote in it"
        raise AutoresearchError(f"{path}, line {line}: not valid YAML ({error.problem}). {hint}.") from None
    except yaml.YAMLError as error:
        raise AutoresearchError(f"{path}: not valid YAML ({str(error).splitlines()[0]}). Remove it.") from None
    except Invalid as error:
        raise AutoresearchError(f"{path}, line {error.place[0]}: {error}.") from None
    return validate(path, model, values or {}, lines)


def validate(path: Path, model: type[M], values: Any, lines: dict[Place, int]) -> M:
    """`lines` has the line of each place in `values` that has one."""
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
    elif problem["type"] == "model_type":
        message = f"expected `key: value` lines in {key}. The manual's page on checklists and inputs has the format."
    else:
        message = f"{cause}." if cause else f"{key}: {problem['msg']}, not {str(problem['input'])[:60]!r}."
    line = next((lines[place[:end]] for end in range(len(place), -1, -1) if place[:end] in lines), None)
    raise AutoresearchError(f"{path}, line {line}: {message}" if line else f"{path}: {message}")


def _keys(schema: dict[str, Any]) -> set[str]:
    return {key for part in [schema, *schema.get("$defs", {}).values()] for key in part.get("properties", {})}


def _parse(text: str, lines: dict[Place, int]) -> Any:
    depth = 0
    for event in yaml.parse(text, LOADER):  # composing recurses in C, so look at the depth first
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise Invalid(f"nested more than {MAX_DEPTH} deep. Flatten it", _line(event))
    characters = 0

    def convert(node: yaml.Node, place: Place) -> Any:
        nonlocal characters
        lines[place] = _line(node)
        characters += len(node.value)
        if len(lines) > MAX_VALUES or len(place) > MAX_DEPTH or characters > MAX_FILE_BYTES:
            raise Invalid("the file expands to too much. Write its values out, without aliases", _line(node))
        if isinstance(node, yaml.SequenceNode):
            return [convert(child, (*place, index)) for index, child in enumerate(node.value)]
        if not isinstance(node, yaml.MappingNode):
            return node.value
        mapping = {}
        for key, child in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Invalid("a key must be a word. Put quotes around text that starts with { or [", _line(key))
            if key.value in mapping:
                raise Invalid(f"the key '{key.value}' stands twice. Is a '- ' missing before it?", _line(key))
            mapping[key.value] = convert(child, (*place, key.value))
        return mapping

    root = yaml.compose(text, LOADER)
    return convert(root, ()) if root else None


def _line(marked: Any) -> int:
    return marked.start_mark.line + 1


class _Dumper(yaml.SafeDumper):
    """Writes as people do: lists indented, and text of several lines as a block."""

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def represent_scalar(self, tag: str, value: str, style: str | None = None) -> yaml.ScalarNode:
        return super().represent_scalar(tag, value, "|" if "\n" in value else style)


def create(path: Path, comment: str, values: Any) -> bool:
    """Write a new file. Returns False, and leaves it alone, if the file is there."""
    text = f"# {comment}\n" + yaml.dump(values, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=1000)
    path.parent.mkdir(exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(text.encode())
    except FileExistsError:
        return False
    except OSError:
        path.unlink(missing_ok=True)  # half a file would never be drafted again
        raise
    return True
