"""The values in a Markdown file's frontmatter. Like Claude Code, it also takes frontmatter that is not valid YAML."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import Any

from autoresearch.suite import Place, yaml_tree

HEAD = re.compile(r"\ufeff?\s*---[ \t]*\r?\n(?P<values>(?:.*?\n)??)---[ \t]*(?:\r?\n|\Z)", re.DOTALL)
ENTRY = re.compile(r"^(?P<key>[\w-]+):(?P<value>(?:[ \t].*)?(?:\n(?:[ \t-].*)?)*)$", re.MULTILINE)
WORDS = {"true": True, "false": False, "null": None, "~": None}


def read(head: str) -> dict[str, Any]:
    """The values between the `---` lines at the start of `head`. Never raises.

    An unquoted true or false is a bool, and a key with no value is left out. Numbers stay text.
    """
    found = HEAD.match(head)
    text = found["values"].replace("\r\n", "\n") if found else ""
    values = _as_yaml(text)
    if values is None:  # an unquoted colon or a leading backtick spoils only its own entry
        values = {}
        for entry in ENTRY.finditer(text):
            values |= _as_yaml(entry[0]) or {entry["key"]: " ".join(entry["value"].split())}
    return {key: value for key, value in values.items() if value is not None}


def body(text: str) -> str:
    found = HEAD.match(text)
    return text[found.end() :] if found else text


@lru_cache(maxsize=2048)
def _as_yaml(text: str) -> dict[str, Any] | None:
    with suppress(yaml_tree.YamlError):
        root = yaml_tree.parse(text)
        if root and root.is_mapping:
            return yaml_tree.values(root, {}, _scalar)
    return None


def _scalar(node: yaml_tree.Node, _: Place) -> Any:
    text = node.text or ""
    return text if node.event.style else WORDS.get(text.lower(), text or None)
