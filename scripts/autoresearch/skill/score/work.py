"""What an agent did and made, as text for the judge. Every action and file is there, however many there are."""

import json
import re
from collections.abc import Collection, Sequence

from autoresearch.core.text import data, one_line, plain
from autoresearch.skill_executor import MadeFile, Output, Step
from autoresearch.skill_loader import Version

# In characters: the room that all texts of a kind share, and the most that one of them gets.
ROOM_FOR_CALLS, LONGEST_CALL = 60_000, 4_000
ROOM_FOR_RESULTS, LONGEST_RESULT = 30_000, 3_000
ROOM_FOR_FILES = 120_000
LEAST_SHARE = 120
WITHHELD = "[text of the skill, withheld]"
PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst")
LINE_LABEL = re.compile(r"^(?:\S+?\.\w+[:-])?\s*(?:\d+[:\t→-])?")  # what Read, `cat -n` and grep put before a line


def work_of(output: Output, withheld: Collection[str] = ()) -> str:
    """Empty for a plain exchange of text. A tool's result loses the lines that are in `withheld`."""
    made = {path: file for path, file in output.files.items() if file.made or file.deleted}
    parts = [data(_actions(output.transcript, withheld), "actions")] if output.transcript else []
    return "\n".join(parts + ([data(_files(made), "files")] if made else []))


def lines_of(version: Version, original: Version) -> frozenset[str]:
    """The lines from which a judge could tell this version from another, if a tool printed them."""
    files = [file for name, file in version.files.items() if name.endswith(PROSE) or file != original.files.get(name)]
    texts = [version.skill.text, *(file.content.decode(errors="replace") for file in files)]
    return frozenset(line.strip() for text in texts for line in plain(text).splitlines()) - {""}


def arguments_of(step: Step) -> str:
    return json.dumps(step.arguments, ensure_ascii=False, separators=(",", ":"))


def _actions(steps: Sequence[Step], withheld: Collection[str]) -> str:
    calls = _fit([arguments_of(step) if step.kind == "tool" else "" for step in steps], ROOM_FOR_CALLS, LONGEST_CALL)
    texts = [_without(step.text, withheld) if step.kind == "tool" else step.text for step in steps]
    lines = []
    for step, call, text in zip(steps, calls, _fit(texts, ROOM_FOR_RESULTS, LONGEST_RESULT), strict=True):
        quoted = json.dumps(text, ensure_ascii=False)  # on one line, so that no text can pose as an action
        if step.kind == "tool":
            lines.append(f"called {one_line(step.tool)} {call}, which {'failed' if step.failed else 'gave'}: {quoted}")
        else:
            lines.append(f"{'the user' if step.kind == 'user' else 'the assistant'} said: {quoted}")
    return "\n".join(f"{number}. {line}" for number, line in enumerate(lines, 1))


def _files(files: dict[str, MadeFile]) -> str:
    texts = _fit([file.text or "" for file in files.values()], ROOM_FOR_FILES, ROOM_FOR_FILES)
    return "\n".join(
        f"{one_line(path)} ({'deleted' if file.deleted else f'{file.size:,} bytes'})"
        + (f"\n{data(text, 'content')}" if text else "")
        for (path, file), text in zip(files.items(), texts, strict=True)
    )


def _without(result: str, withheld: Collection[str]) -> str:
    kept: list[str] = []
    for line in plain(result).splitlines():
        bare = LINE_LABEL.sub("", line[:200]) + line[200:]
        hide = line.strip() in withheld or bare.strip() in withheld
        if kept[-1:] != [WITHHELD] or (bare.strip() and not hide):
            kept.append(WITHHELD if hide else line)
    return "\n".join(kept)


def _fit(texts: Sequence[str], room: int, longest: int) -> list[str]:
    """Short texts stay whole. The long ones share the rest of the room equally, and lose their middles."""
    share = longest
    for done, size in enumerate(sorted(map(len, texts))):
        share = min(longest, max(LEAST_SHARE, room // (len(texts) - done)))
        if size > share:
            break
        room -= size
    return [
        f"{text[: share * 2 // 3]}[… {len(text) - share:,} characters not shown …]{text[-(share // 3) :]}"
        if len(text) > share
        else text
        for text in texts
    ]
