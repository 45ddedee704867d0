"""What Claude Code tells a hook when a skill is used."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.capturing import enrolment
from autoresearch.config.skill_places import PROJECT_PLACES, find_named, find_qualified, loaded_dirs, skills_dirs

MATCHERS = {"PreToolUse": "Skill", "UserPromptExpansion": ""}
"""The model uses a skill, and the user types /name."""
HEADLESS = ("sdk-cli", "mcp", "claude-code-github-action")
TRANSCRIPT_TAIL_BYTES = 4_000_000
NOT_TYPED = ("<command-", "<local-command-", "<system-reminder", "<ide_", "<task-", "<bash-", "[Request interrupted")


def use_in(source: str) -> tuple[Path, str] | None:
    """The folder of the enrolled skill that this event is about, and what it was asked."""
    event = json.loads(source)
    if event["hook_event_name"] == "UserPromptExpansion":
        name, text = event["command_name"], event.get("command_args")
    else:
        name, text = event["tool_input"]["skill"], event["tool_input"].get("args")
    folder = _skill(name.removeprefix("/"), Path(event.get("cwd") or Path.cwd()))
    if not folder or enrolment.mode_of(folder) == "off":
        return None
    if event.get("agent_id") or _is_headless():  # a use all the same, but a program wrote the request
        return folder, ""
    if not text and event["hook_event_name"] == "PreToolUse":
        with suppress(OSError, KeyError):
            text = _last_request(Path(event["transcript_path"]))
    return folder, text or ""


def _skill(name: str, cwd: Path) -> Path | None:
    """In Claude Code's order, so that an input goes to the skill that really got it."""
    if folder := find_named(name, loaded_dirs(cwd) + skills_dirs()) or find_qualified(name, cwd):
        return folder
    # A subfolder's skill may go by its bare name. Only an enrolled one matters, which saves searching the project.
    below = [key.parent for key in enrolment.table() if key.is_relative_to(cwd.resolve())]
    return find_named(name, [place for place in below if any(map(place.match, PROJECT_PLACES))])


def _is_headless() -> bool:
    """Under `claude -p`, the SDK or CI. An editor that is built on the SDK says that somebody is there."""
    attended, entry = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED"), os.environ.get("CLAUDE_CODE_ENTRYPOINT", "")
    return attended == "0" or entry in HEADLESS or entry.startswith("sdk-") and attended != "1"


def _last_request(transcript: Path) -> str:
    with transcript.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - TRANSCRIPT_TAIL_BYTES))
        lines = file.read().split(b"\n")
    for line in reversed(lines):
        with suppress(ValueError, KeyError):
            if b'"user"' in line and (text := _typed(json.loads(line))) is not None:
                return text
    return ""


def _typed(entry: dict[str, Any]) -> str | None:
    """What the user typed, if this entry is a turn of theirs. Tool results and Claude Code's own notes are not."""
    if entry["type"] != "user" or any(entry.get(flag) for flag in ("isMeta", "isSidechain", "isCompactSummary")):
        return None
    content = entry["message"]["content"]
    blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
    if any(block["type"] == "tool_result" for block in blocks):
        return None
    if any(block["type"] in ("image", "document") for block in blocks):  # the words alone are half of the request
        return ""
    texts = (block["text"] for block in blocks if block["type"] == "text")
    return "\n".join(text for text in texts if not text.startswith(NOT_TYPED))
