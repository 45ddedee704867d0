"""Prompts and reports are Jinja templates. Users' text enters them as values, never as template source."""

import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import yaml

FOLDER = Path(__file__).parent / "templates"
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: object) -> str:
    """Without the control characters that would let a text drive a terminal."""
    return CONTROL.sub("", str(text))


def one_line(text: object) -> str:
    return " ".join(printable(text).split())


def data(text: str, name: str) -> str:
    """Mark a text off in a prompt, between tags that the text itself cannot close."""
    if f"</{name}" in text.lower():
        name += "-" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:8]
    return f"<{name}>\n{text}\n</{name}>"


def clip(text: str, length: int) -> str:
    """A long text's start and end."""
    if len(text) <= length:
        return text
    return f"{text[: length * 2 // 3]}\n[…]\n{text[-(length // 3) :]}"


def markdown(text: object) -> str:
    """One line of Markdown that shows the text as it is, also in a table."""
    return re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", one_line(text))


def fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{printable(text).rstrip()}\n{fence}"


def language_of(text: str) -> str:
    hangul = len(re.findall("[\u1100-\u1112가-힣]", text))
    return "ko" if hangul * 4 > len(re.findall("[A-Za-z]", text)) else "en"


@cache
def _words() -> dict[str, dict[str, str]]:
    files = sorted(FOLDER.glob("words/*.yaml"))
    return {key: texts for path in files for key, texts in yaml.safe_load(path.read_bytes()).items()}


def say(lang: str, key: str, /, **values: Any) -> str:
    """A phrase from templates/words/, in Korean or English."""
    return _words()[key][lang].format(**values)


@jinja2.pass_context
def _say(context: jinja2.runtime.Context, key: str, /, **values: Any) -> str:
    return say(context["lang"], key, **values)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER),
        undefined=jinja2.StrictUndefined,
        autoescape=jinja2.select_autoescape(["html.j2"]),
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters.update(data=data, clip=clip, md=markdown, fenced=fenced, one_line=one_line)
    environment.globals.update(t=_say)  # pyright: ignore[reportCallIssue, reportArgumentType]
    return environment


def render(template: str, /, **values: Any) -> str:
    """Fill in a template. One that calls `t(key)` for a phrase needs `lang`."""
    return _environment().get_template(template).render(values).strip()
