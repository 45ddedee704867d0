"""Which of a skill's other files its text points to."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from urllib.parse import unquote

from autoresearch.core.text import plain

LINK = re.compile(r"\]\(<?(?![a-z][a-z0-9+.-]*:|[#/])([^()\s#<>]+)[^()\n]*\)|`((?:\./)?references/[^`\s*<{]+)`")
FENCE = re.compile(r"^ *```.*?^ *```", re.DOTALL | re.MULTILINE)
NO_NAME_FOLLOWS = r"(?![\w.-]*[^\W_]\.\w|[\w-]+/|[^\0-\x7f]+\.\w)"
"""After a folder's slash comes neither a file's name nor another folder's, so the folder itself is meant."""


def linked_files(body: str) -> list[str]:
    links = (found[1] or found[2] for found in LINK.finditer(FENCE.sub("", plain(body))))
    return list(dict.fromkeys(unquote(link).removeprefix("./") for link in links if PurePosixPath(link).suffix))


def named_files(files: Iterable[str], text: str) -> list[str]:
    """Those of the files that the text names: by path, by name alone, or by their folder, as in `forms/<kind>.md`."""
    text = unquote(plain(text))

    def names(word: str, ending: str) -> bool:
        return word in text and bool(re.search(rf"(?<![\w.-]){re.escape(word)}{ending}", text, re.ASCII))

    paths = [PurePosixPath(name) for name in files]
    folders = {folder for path in paths for folder in path.parents[:-1]}
    whole = {folder for folder in folders if names(f"{folder}/", NO_NAME_FOLLOWS)}
    by_name = [path for path in paths if names(path.name if path.suffix else str(path), r"(?![\w-])")]
    return [str(path) for path in dict.fromkeys([*by_name, *(path for path in paths if whole & {*path.parents})])]
