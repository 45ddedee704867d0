"""Add to a file of inputs line by line. A YAML dump would lose a person's comments and layout.

A captured input is two lines, and its id ends in a checksum of its text. Once a person changes it in any way it no
longer passes for a captured one, and so is never dropped.
"""

import json
import re
from typing import NamedTuple

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import line_end, new_run_id
from autoresearch.core.text import plain
from autoresearch.suite import yaml_tree
from autoresearch.suite.captured import CAPTURED_ID, captured_id
from autoresearch.suite.yaml_tree import Node

LINE = re.compile("[^\r\n\x85\u2028\u2029]*(?:\r\n|[\r\n\x85\u2028\u2029])|.+")  # lines as YAML counts them
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


class ListedInput(NamedTuple):
    text: str
    line: int
    captured: str | None
    """When it was captured, in the form of a run's id."""


def entries(source: str) -> list[ListedInput]:
    lines = LINE.findall(source.removeprefix("\ufeff"))
    return _entries(_list(_parse(lines)), lines)


def has(listed: list[ListedInput], text: str) -> bool:
    return plain(text).strip() in (plain(entry.text).strip() for entry in listed)


def add(source: str, text: str, keep: int) -> tuple[str, list[ListedInput]]:
    """The file with `text` as its last input and no more than `keep` captured ones, and its entries."""
    lines = LINE.findall(source.removeprefix("\ufeff"))
    root = _parse(lines)
    listed = _list(root)
    old = _entries(listed, lines)
    if has(old, text):
        return source, old
    newline = line_end(source)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    at, indent = _make_room(root, listed, lines, newline)
    lines[at:at] = [" " * indent + line + newline for line in _lines(new_run_id(), text)]
    captured = [entry for entry in old if entry.captured]
    dropped = captured[: max(0, len(captured) + 1 - keep)]
    for entry in reversed(dropped):
        del lines[entry.line : entry.line + 2]
    result = "\ufeff" * source.startswith("\ufeff") + "".join(lines)
    expected = [entry.text.strip() for entry in old if entry not in dropped] + [text.strip()]
    new = entries(result)
    if [entry.text.strip() for entry in new] != expected:
        raise AutoresearchError("its layout is not one that can be added to. Start each input with `- ` on a new line.")
    return result, new


def _lines(moment: str, text: str) -> list[str]:
    quoted = UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(text, ensure_ascii=False))
    return [f"- id: {captured_id(moment, text)}", f"  text: {quoted}"]


def _entries(listed: Node | None, lines: list[str]) -> list[ListedInput]:
    found = []
    for node in listed.children if listed else []:
        text, line = (node.get("text") or node).text or "", node.line - 1
        named = CAPTURED_ID.fullmatch((node.get("id") or node).text or "")
        written = [each.strip() for each in lines[line : node.end]]
        ours = named and written == [each.strip() for each in _lines(named[1], text)]
        found.append(ListedInput(text, line, named[1] if named and ours else None))
    return found


def _list(root: Node | None) -> Node | None:
    """The list of inputs, or the empty value that stands in its place."""
    if root is None:
        return None
    listed = root.get("inputs") if root.is_mapping else root
    if not listed or not (listed.is_list or listed.text in ("", "~", "null")):
        raise AutoresearchError("it has no list under `inputs:`. Put the inputs there.")
    return listed


def _make_room(root: Node | None, listed: Node | None, lines: list[str], newline: str) -> tuple[int, int]:
    """The line at which a new input goes, and its indent."""
    if not root or not listed:
        lines.append("inputs:" + newline)
        return len(lines), 2
    if root.event.flow_style and root.children or listed.children and listed.event.flow_style:
        raise AutoresearchError("its list is written in [brackets]. Start each input with `- ` on a new line.")
    if listed.children:
        dash = next(line for line in lines[listed.event.start_mark.line :] if line.lstrip().startswith("-"))
        return listed.end, dash.index("-")
    start = listed.event.start_mark
    line = lines[start.line]
    lines[start.line] = line[: start.column] + re.sub(r"^(\[ *\]|~|null)", "", line[start.column :])
    return start.line + 1, 2


def _parse(lines: list[str]) -> Node | None:
    try:
        return yaml_tree.parse("".join(lines))
    except yaml_tree.YamlError as error:
        raise AutoresearchError(f"line {error.line}: {error}.") from None
