"""What Claude Code tells a hook when a skill is used."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from autoresearch.capturing import enrolment
from autoresearch.config.skill_places import claude_dir, find_named, skills_dirs

MATCHERS = {"PreToolUse": "Skill", "UserPromptExpansion": ""}
"""The model uses a skill, and the user types /name."""
TRANSCRIPT_TAIL_BYTES = 4_000_000
NOT_TYPED = ("<command-", "<local-command-", "<system-reminder", "<ide_", "<task-", "<bash-", "[Request interrupted")


def use_in(source: str) -> tuple[Path, str] | None:
    """The folder of the enrolled skill that this event is about, and what it was asked."""
    event = json.loads(source)
    if event["hook_event_name"] == "UserPromptExpansion":
        name, text = event["command_name"], event.get("command_args")
    else:
        name, text = event["tool_input"]["skill"], event["tool_input"].get("args")
    folder = find_named(name.removeprefix("/"), _places(Path(event.get("cwd") or Path.cwd())))
    if not folder or enrolment.mode_of(folder) == "off":
        return None
    # A subagent's task is not the user's request.
    if not text and event["hook_event_name"] == "PreToolUse" and not event.get("agent_id"):
        with suppress(OSError, KeyError):
            text = _last_request(Path(event["transcript_path"]))
    return folder, text or ""


def _places(project: Path) -> list[Path]:
    """In Claude Code's order, so that an input goes to the skill that really got it."""
    projects = [folder / ".claude" / "skills" for folder in (project, *project.parents)]
    return [claude_dir() / "skills", *projects, *skills_dirs()]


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
    texts = (block["text"] for block in blocks if block["type"] == "text")
    return "\n".join(text for text in texts if not text.startswith(NOT_TYPED))
