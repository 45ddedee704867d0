"""Read a YAML file into a model, or write a new one.

Every scalar is read as text and the model converts it, so an id such as `no` or `1` stays as it was typed.
"""

from pathlib import Path
from typing import Any

import yaml

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text
from autoresearch.suite import MAX_FILE_BYTES
from autoresearch.suite.validation import Invalid, Lines, M, Place, validate

MAX_VALUES = 500_000
MAX_DEPTH = 30
LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def load(path: Path, model: type[M]) -> M:
    lines: Lines = {}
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


def _parse(text: str, lines: Lines) -> Any:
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
