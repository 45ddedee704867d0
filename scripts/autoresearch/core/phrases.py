"""What we say to users, in Korean and English. The phrases are in words/."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml


@cache
def _words() -> dict[str, dict[str, str]]:
    files, loader = sorted(Path(__file__).parent.glob("words/*.yaml")), getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    return {key: texts for path in files for key, texts in yaml.load(path.read_bytes(), loader).items()}


def say(lang: str, key: str, /, **values: Any) -> str:
    return _words()[key][lang].format(**values)
