"""The brief: what a proposer should know. One marked section of it is ours, and is kept current."""

import re
from pathlib import Path
from typing import Any

from autoresearch.core.files import PRIVATE, line_end, read_text, write_text
from autoresearch.core.templating import render
from autoresearch.metric.pi.session import PROGRAM, Session

LIMIT = 1_000_000
START, END = "<!-- autoresearch: this section is rewritten after each round -->", "<!-- autoresearch: end -->"
OURS = re.compile(f"{re.escape(START)}.*{re.escape(END)}", re.DOTALL)
SCOPE_SECTION = re.compile(r"^#+ *Files in Scope[^\n]*\n(.*?)(?=^#|\Z)", re.DOTALL | re.MULTILINE | re.IGNORECASE)
LISTED_PATH = re.compile(r"^[ \t]*(?:[-*+|]|\d+\.)?[ \t]*(?:\**`([^`\n]+)`|([\w*-]*[./][\w./*-]*[\w/*]))", re.MULTILINE)


def _text(path: Path, encoding: str = "utf-8-sig") -> str:
    return read_text(path, LIMIT, encoding) if path.is_file() else ""


def without_our_section(text: str) -> str:
    return OURS.sub("", text).strip()


def read(session: Session) -> str:
    """What people and agents have written: program.md, the brief less our section, and the ideas."""
    texts = (_text(path) for path in (session.folder / PROGRAM, session.path("brief"), session.path("ideas")))
    return "\n\n".join(filter(None, map(without_our_section, texts)))


def scope_in(session: Session) -> list[str]:
    """The paths listed under pi's heading "Files in Scope"."""
    section = SCOPE_SECTION.search(read(session))
    return [quoted or bare for quoted, bare in LISTED_PATH.findall(section[1])] if section else []


def update(session: Session, **facts: Any) -> None:
    """Every byte outside our section stays as it is."""
    path = session.path("brief")
    text = _text(path, "utf-8")
    end = line_end(text)
    section = f"{START}\n{render('metric/pi/brief.md.j2', **facts)}\n{END}".replace("\n", end)
    new, found = OURS.subn(lambda _: section, text)
    path.parent.mkdir(exist_ok=True)
    write_text(path.resolve(), new if found else text + end * 2 * bool(text) + section + end, None if text else PRIVATE)
