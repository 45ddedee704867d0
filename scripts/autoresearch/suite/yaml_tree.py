"""The one YAML reader: text to a tree that knows its lines, and the tree to plain values. Light enough for the hook.

The tree is built from the parser's events, so aliases stay unexpanded and deep nesting cannot overflow the C stack.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import yaml

from autoresearch.suite import MAX_FILE_BYTES, Lines, Place

LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
MAX_VALUES = 500_000
MAX_DEPTH = 30
QUOTE_IT = "Check the indentation (no tabs), and put quotes around text that has a colon or a quote in it"


class YamlError(Exception):
    """The message has the cause and the remedy. `line` counts from 1."""

    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Node(NamedTuple):
    """`children` of a mapping are its keys and values in turn. `end` is the index of the line after its last value."""

    event: Any
    children: list[Node]
    end: int

    @property
    def text(self) -> str | None:
        return getattr(self.event, "value", None)

    @property
    def line(self) -> int:
        return self.event.start_mark.line + 1

    @property
    def is_list(self) -> bool:
        return isinstance(self.event, yaml.SequenceStartEvent)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self.event, yaml.MappingStartEvent)

    @property
    def is_alias(self) -> bool:
        return isinstance(self.event, yaml.AliasEvent)

    def pairs(self) -> Iterator[tuple[Node, Node]]:
        return zip(self.children[::2], self.children[1::2], strict=True)

    def get(self, key: str) -> Node | None:
        return next((value for name, value in self.pairs() if name.text == key), None) if self.is_mapping else None


def parse(text: str) -> Node | None:
    """None if the text has no document."""
    try:
        events = yaml.parse(text, LOADER)
        roots = [_node(next(events), events, 0) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise YamlError(f"not valid YAML ({error.problem}). {QUOTE_IT}", line) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise YamlError(f"not valid YAML (the control character #x{error.character:02x}). Remove it", line) from None
    roots = [root for root in roots if root.text != ""]
    if len(roots) > 1:
        raise YamlError("there are several YAML documents. Remove the `---` between them", roots[1].line)
    return roots[0] if roots else None


def _node(event: Any, events: Iterator[Any], depth: int) -> Node:
    if depth > MAX_DEPTH:
        raise YamlError(f"nested more than {MAX_DEPTH} deep. Flatten it", event.start_mark.line + 1)
    children, closing = [], event
    if isinstance(event, yaml.CollectionStartEvent):
        while not isinstance(closing := next(events), yaml.CollectionEndEvent):
            children.append(_node(closing, events, depth + 1))
        if not event.flow_style:  # its closing event lies past any comments that follow it
            return Node(event, children, children[-1].end)
    end: Any = closing.end_mark
    return Node(event, children, end.line + bool(end.column))


def values(root: Node, lines: Lines, scalar: Callable[[Node, Place], Any] = lambda node, _: node.text) -> Any:
    """Dicts, lists, and what `scalar` makes of each text. `lines` gets the line of each place."""
    anchors: dict[str, Node] = {}
    characters = 0

    def convert(node: Node, place: Place) -> Any:
        nonlocal characters
        lines[place] = node.line
        if node.is_alias:
            if node.event.anchor not in anchors:
                raise YamlError("text that starts with * is read as an alias. Put quotes around it", node.line)
            node = anchors[node.event.anchor]
        elif node.event.anchor:
            anchors[node.event.anchor] = node
        characters += len(node.text or "")
        if len(lines) > MAX_VALUES or len(place) > MAX_DEPTH or characters > MAX_FILE_BYTES:
            raise YamlError("the file expands to too much. Write its values out, without aliases", node.line)
        if node.is_list:
            return [convert(child, (*place, index)) for index, child in enumerate(node.children)]
        if not node.is_mapping:
            return scalar(node, place)
        mapping = {}
        for key, child in node.pairs():
            if key.text is None:
                raise YamlError("a key must be a word. Put quotes around text that starts with { or [", key.line)
            if key.text in mapping:
                raise YamlError(f"the key '{key.text}' stands twice. Is a '- ' missing before it?", key.line)
            mapping[key.text] = convert(child, (*place, key.text))
        return _merged(mapping)

    return convert(root, ())


def _merged(mapping: dict[str, Any]) -> dict[str, Any]:
    """With the keys of the mappings under `<<`, where it has none of that name."""
    bases = mapping.pop("<<", [])
    for base in bases if isinstance(bases, list) else [bases]:
        if isinstance(base, dict):
            mapping = base | mapping
    return mapping
