"""Read and change the description in a skill's frontmatter. Every byte outside its value stays."""

import json
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

import yaml

from autoresearch.core.files import line_end
from autoresearch.core.patches import Refused, apply, locate
from autoresearch.core.text import plain
from autoresearch.skill_loader import HEAD
from autoresearch.suite import frontmatter

FILE = "description"
"""What a round on the description has as its `file`."""
MOST_CHARACTERS = 1024
FENCES = re.compile(r"(.*?---[ \t]*\r?\n)(.*)(^---.*)", re.DOTALL | re.MULTILINE)
# For frontmatter that is not valid YAML: the key's line, and the indented lines after it.
ENTRY = re.compile(r"""^["']?description["']?[ \t]*:[ \t]*([^\r\n]*(?:(?:\r?\n)+[ \t]+[^\r\n]*)*)""", re.MULTILINE)
BLOCK = re.compile(r"([>|][^\r\n]*\r?\n)(?:[ \t]*\r?\n)*([ ]+)")
WIDTH = 100


def read(head: str) -> str:
    value = frontmatter.read(head).get("description")
    if isinstance(value, list | dict) and (span := _value_span(fields := _parts(head)[1])):
        value = fields[span[0] : span[1]]  # such as [TODO: say what it does], which was meant as text
    return "" if value is None else plain(str(value)).strip()


def edited(head: str, old_text: str, new_text: str) -> str:
    """The head with one edit in its description. An empty `old_text` appends. Raises `Refused`."""
    value = read(head)
    if old_text.strip():
        return replaced(head, apply(value, [locate(FILE, value, old_text, new_text)]))
    return replaced(head, f"{value} {new_text.strip()}")


def replaced(head: str, text: str) -> str:
    """The head with `text` as its description, in the style that it had if that can hold it. Raises `Refused`."""
    text = plain(text).strip()
    if text == read(head):
        return head
    if len(text) > MOST_CHARACTERS:
        raise Refused("size_limit")
    wanted = _other_fields(head)
    for candidate in _candidates(head, text):
        whole = HEAD.match(candidate)
        if whole and whole[0] == candidate and read(candidate) == text and _other_fields(candidate) == wanted:
            return candidate
    raise Refused("frontmatter")


def can_be_changed(head: str) -> bool:
    """Not if another field depends on it, as an alias does."""
    try:
        return replaced(head, "b" if read(head) == "a" else "a") != head
    except Refused:
        return False


def _other_fields(head: str) -> dict[str, object]:
    return {key: value for key, value in frontmatter.read(head).items() if key != "description"}


def _parts(head: str) -> tuple[str, ...]:
    """The opening fence, the fields and the closing fence. A head with no frontmatter gets new fences."""
    fences, fence = FENCES.fullmatch(head), f"---{line_end(head)}"
    return fences.groups() if fences else (head + fence, "", fence)


def _candidates(head: str, text: str) -> Iterator[str]:
    eol = line_end(head)
    opening, fields, closing = _parts(head)
    if span := _value_span(fields):
        before, old, after = fields[: span[0]], fields[span[0] : span[1]], fields[span[1] :]
        before += " " * before.endswith(":")
    else:
        indent = re.search(r"^( *)[^\s#]", fields, re.MULTILINE)
        before, old, after = f"{fields}{indent[1] if indent else ''}description: ", "", eol
    for spelling in _spellings(old, text):
        if _is_yaml_for(spelling, text):
            yield opening + before + spelling.replace("\n", eol) + after + closing


def _value_span(fields: str) -> tuple[int, int] | None:
    with suppress(yaml.YAMLError):
        return _parsed_span(fields)
    entry = ENTRY.search(fields)
    if not entry:
        return None
    with suppress(yaml.YAMLError):  # the fault may lie in another field
        if span := _parsed_span(entry[0]):
            return entry.start() + span[0], entry.start() + span[1]
    return entry.start(1), entry.start(1) + len(entry[1].rstrip())


def _parsed_span(fields: str) -> tuple[int, int] | None:
    """Of the last top-level description, which is the one that counts."""
    depth, nodes = 0, []
    for event in yaml.parse(fields, yaml.SafeLoader):
        if depth == 1 and isinstance(event, yaml.NodeEvent):
            nodes.append([getattr(event, "value", None), event.start_mark.index, 0])  # pyright: ignore
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth == 1 and nodes:
            nodes[-1][2] = event.end_mark.index  # pyright: ignore
    spans = [value[1:] for key, value in zip(nodes[::2], nodes[1::2], strict=False) if key[0] == "description"]
    if not spans:
        return None
    start, end = spans[-1]
    return start, start + len(fields[start:end].rstrip())


def _spellings(old: str, text: str) -> Iterator[str]:
    """Ways to write the text, the old value's own style first. Double quotes can hold any text."""
    if block := BLOCK.match(old):
        header, indent = plain(block[1]), block[2]
        lines = text.split("\n")
        if header.startswith(">"):
            wrap = textwrap.TextWrapper(WIDTH - len(indent), break_long_words=False, break_on_hyphens=False).wrap
            lines = [piece for line in lines for piece in (*wrap(line), "")][:-1]
        yield header + "\n".join(line and indent + line for line in lines)
    elif old.startswith("'"):
        yield "'" + text.replace("'", "''") + "'"
    elif not old.startswith('"'):
        yield text
    yield json.dumps(text, ensure_ascii=False)


def _is_yaml_for(spelling: str, text: str) -> bool:
    """Claude Code forgives some faults that other readers do not."""
    with suppress(yaml.YAMLError, ValueError):
        value = yaml.safe_load(f"description: {spelling}")["description"]
        return isinstance(value, str) and value.strip() == text
    return False
