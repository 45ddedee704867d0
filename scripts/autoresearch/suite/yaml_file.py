"""Read a YAML file into a model, or write a new one.

Every scalar is read as text and the model converts it, so an id such as `no` or `1` stays as it was typed.
"""

import re
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import read_text
from autoresearch.core.text import one_line
from autoresearch.suite import MAX_FILE_BYTES, Lines, Place, yaml_tree
from autoresearch.suite.validation import validate

# Where people type sentences. Elsewhere, as in `weight: 2 #most`, what follows a # is surely a comment.
PROSE_KEYS = {
    *("text", "question", "user", "prompt", "criteria", "value", "pattern"),
    *("equals", "contains", "contains_any", "not_contains", "starts_with", "regex", "not_regex", "command"),
}
HASH_IN_TEXT = re.compile(r"[ \t]+(#[^\s#].*)| (# \d.*)")


def load[M: BaseModel](path: Path, model: type[M]) -> M:
    lines: Lines = {}
    return validate(path, model, read(path, lines) or {}, lines)


def read(path: Path, lines: Lines) -> Any:
    return parse(path, read_text(path, MAX_FILE_BYTES), lines)


def parse(path: Path, source: str, lines: Lines) -> Any:
    """The values in the text of this file. `lines` gets the line of each."""
    try:
        root = yaml_tree.parse(source)
        return root and yaml_tree.values(root, lines, lambda node, place: _whole_text(source, node, place))
    except yaml_tree.YamlError as error:
        raise AutoresearchError(f"{path}, line {error.line}: {one_line(error)}.") from None


def _whole_text(source: str, node: yaml_tree.Node, place: Place) -> str | None:
    """Refuses an unquoted text of which YAML would drop a part in silence."""
    event = node.event
    if event.style or not place or not (isinstance(place[-1], int) or place[-1] in PROSE_KEYS):
        return node.text
    if found := HASH_IN_TEXT.match(source, event.end_mark.index):
        cause = f"YAML takes '{found[0].strip()[:40]}' for a comment, since a space comes before the #"
    elif event.tag and event.tag.startswith("!"):
        cause = f"YAML takes '{event.tag[:40]}' for a tag, since it starts with !"
    elif event.anchor and f"*{event.anchor}" not in source:
        cause = f"YAML takes '&{event.anchor[:40]}' for an anchor, since it starts with &"
    else:
        return node.text
    raise yaml_tree.YamlError(f"{cause}. Put quotes around the text", event.end_mark.line + 1)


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
