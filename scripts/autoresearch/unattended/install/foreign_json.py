"""Somebody else's JSON file, changed in its own layout."""

import json
import re
from pathlib import Path
from typing import Any

from autoresearch.core.errors import AutoresearchError
from autoresearch.core.files import check_writable, line_end, read_text, write_text


class JsonFile:
    """Change `value`, then `save`. A file that does not exist reads as an empty object."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._text = read_text(path, encoding="utf-8") if path.exists() else ""
        self.value = self._parsed()

    def save(self) -> None:
        if self.value == self._parsed():
            return
        indent = re.search(r"\n([ \t]+)\S", self._text)
        escaped = self._text.isascii() and "\\u" in self._text
        text = json.dumps(self.value, indent=indent[1] if indent else 2, ensure_ascii=escaped)
        text += "\n" if self._text.endswith("\n") or not self._text else ""
        text = "\ufeff" * self._text.startswith("\ufeff") + text.replace("\n", line_end(self._text))
        if self.path.exists():
            check_writable(self.path, "")
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_text(self.path.resolve(), text)

    def _parsed(self) -> Any:
        try:
            return json.loads(self._text.removeprefix("\ufeff").rstrip() or "{}")
        except json.JSONDecodeError as error:
            raise AutoresearchError(
                f"{self.path}, line {error.lineno}: not valid JSON ({error.msg}). Mend it."
            ) from None
