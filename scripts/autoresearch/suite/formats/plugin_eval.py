"""The cases of `claude plugin eval`: a folder each, with prompt.md or case.yaml, and graders."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autoresearch.core.phrases import say
from autoresearch.core.text import language_of
from autoresearch.suite import criteria, frontmatter, yaml_file
from autoresearch.suite.assertions import Values, checked, python_pattern
from autoresearch.suite.attachments import Fixtures
from autoresearch.suite.cases import Case, mapping
from autoresearch.suite.notes import LeftOut, note

PROMPT, CASE, GRADERS = "prompt.md", "case.yaml", "graders"
NOT_CASES = {"runs", "results", "mocks", "files", "fixtures", "node_modules"}
MAX_DEPTH = 4
TOOLS = {"Bash", "Read", "Write", "Edit", "Glob", "Grep", "AskUserQuestion"}
ACTING_TOOLS = {"Bash", "Write", "Edit"}
READ_KEYS = ("schema_version", "expected_outcome", "plugins", "runs", "prompt", "execution", "context", GRADERS)
STAGED = ".case"
"""Where in the workspace a script that uses its own folder waits, with that folder's files, until it is run."""


def case_folders(folder: Path, depth: int = MAX_DEPTH) -> Iterator[Path]:
    """Cases may be grouped in folders that are not cases themselves."""
    if (folder / PROMPT).is_file() or (folder / CASE).is_file():
        yield folder
    elif depth and folder.is_dir() and os.access(folder, os.R_OK | os.X_OK):
        for below in sorted(folder.iterdir()):
            if below.name not in NOT_CASES and not below.name.startswith(".") and not below.is_symlink():
                yield from case_folders(below, depth - 1)


def read_case(folder: Path, name: str, fixtures: Fixtures) -> Case:
    """`name` is the case's path below the folder of all cases."""
    case = Case(name, {"id": name}, own_keys=("items", "setup", "needs_tools"), folder=folder)
    try:
        settings, graders = _settings_and_graders(folder, fixtures)
        _read_graders(case, graders)
        case.values["text"] = settings.get("prompt")
        case.owners += [name, *map(str, criteria.listed(settings.get("tags")))]
        if not case.text:
            raise LeftOut("no_prompt")
        _read_context(case, settings, folder, fixtures)
    except LeftOut as left_out:
        case.left_out = left_out.why
    return case


def _settings_and_graders(folder: Path, fixtures: Fixtures) -> tuple[Values, list[Values]]:
    """prompt.md overrides case.yaml, and the graders of both kinds add up."""
    settings: Values = {}
    if (folder / CASE).is_file():
        settings = mapping(yaml_file.parse(folder / CASE, fixtures.text(folder / CASE), {}))
        settings |= mapping(settings.get("execution"))
    graders = [mapping(grader) for grader in criteria.listed(settings.get(GRADERS))]
    if (folder / PROMPT).is_file():
        text = fixtures.text(folder / PROMPT)
        settings |= frontmatter.read(text) | {"prompt": frontmatter.body(text).strip() or settings.get("prompt")}
    for path in sorted((folder / GRADERS).glob("*.md")):
        text = fixtures.text(path)
        graders.append({"name": path.stem, "body": frontmatter.body(text).strip()} | frontmatter.read(text))
    return settings, graders


def _read_context(case: Case, settings: Values, folder: Path, fixtures: Fixtures) -> None:
    context = mapping(settings.get("context"))
    tools = set(re.findall(r"\w+", str(settings.get("allowed_tools", ""))))
    if context.get("history_file"):
        raise LeftOut("needs_history")
    if (folder / "mocks").is_dir() or any(tool.startswith("mcp__") for tool in tools):
        raise LeftOut("needs_mcp")
    case.remarks += criteria.unread(settings, READ_KEYS, "passed_over")
    files: dict[str, bytes] = {}
    for name in map(str, criteria.listed(context.get("add_dirs"))):
        if fixtures.find(name, folder) in (folder.resolve(), *folder.resolve().parents, folder.resolve() / GRADERS):
            raise LeftOut("file_has_tests", name=name)
        files |= fixtures.copy(name, folder)
    if script := context.get("scaffold_script"):
        case.values["setup"] = _setup(str(script), folder, fixtures, files)
    case.values["files"] = files
    case.values["needs_tools"] = case.values.get("needs_tools") or bool(tools & ACTING_TOOLS)


def _setup(name: str, folder: Path, fixtures: Fixtures, files: dict[str, bytes]) -> str:
    """The script's text, or if it uses its own folder, a command that runs it from a copy that `files` gets."""
    script = fixtures.text(fixtures.find(name, folder))
    if not re.search(r"\$\{?0|BASH_SOURCE", script):
        return script
    if re.search(r"/\.\.(?![\w.])", script):
        raise LeftOut("script_reaches_out", name=name)
    for path in sorted(folder.iterdir()):
        if path.name not in (PROMPT, CASE, GRADERS) and not path.name.startswith("."):
            files |= {f"{STAGED}/{place}": content for place, content in fixtures.copy(path.name, folder).items()}
    return f'away=$(mktemp -d) && mv {STAGED} "$away" && bash "$away"/{shlex.quote(f"{STAGED}/{name}")}'


def _read_graders(case: Case, graders: list[Values]) -> None:
    items = []
    for grader in graders:
        if grader.get("type") == "tool_used" and grader.get("tool") == "Skill":
            case.expects_skill(str(grader.get("input_match", "")), chosen=str(grader.get("max")) != "0")
        if grader.get("type") == "llm" and grader.get("focus", "last_message") != "last_message":
            case.values["needs_tools"] = True
        name = str(grader.get("name") or grader.get("type"))
        try:
            item = _item(grader, name)
            items.append(
                {"id": name, "weight": grader.get("weight", 1)} | item | ({"theme": name} if "check" in item else {})
            )
        except LeftOut as left_out:
            case.remarks.append(note("not_scored", name=f"'{name}'", why=left_out.why))
    case.values["items"] = criteria.numbered(items, str(case.which))


def _item(grader: Values, name: str) -> Values:
    match grader.get("type"):
        case "llm":
            return _judged(grader)
        case "regex":
            return _regex(grader, name)
        case "file_exists":
            rule = "no_file_made" if str(grader.get("exists")).lower() == "false" else "file_exists"
            return checked(f"{rule}: {grader.get('path')}", {rule: grader.get("path")})
        case "tool_used":
            limits = {end: grader[end] for end in ("min", "max") if end in grader}
            return checked(name, {"tool_used": _tool(grader) | limits})
        case "tool_order":
            return checked(name, {"tool_order": {end: _tool(grader.get(end)) for end in ("before", "after")}})
    raise LeftOut("no_match")


def _judged(grader: Values) -> Values:
    text, looked_at = str(grader.get("criteria") or grader.get("body") or "").strip(), _looked_at(grader.get("focus"))
    if not text:
        raise LeftOut("no_words", keys=", ".join(f"'{key}'" for key in grader))
    path = looked_at.get("file")
    return {"question": say(language_of(text), "suite_about_file", path=path, text=text) if path else text}


def _regex(grader: Values, name: str) -> Values:
    written, rules = str(grader.get("pattern") or grader.get("body") or ""), _looked_at(grader.get("target"))
    if rules.get("target") == "transcript" and re.search(r'"|\\\\n', written):
        raise LeftOut("trace_format")
    pattern = python_pattern(written, str(grader.get("flags", "")))
    wanted = re.fullmatch(r"contains|not_contains|count:\s*(\d+)", str(grader.get("match", "contains")))
    if not written or not wanted:
        raise LeftOut("no_match")
    rules |= {"not_regex": pattern} if wanted[0] == "not_contains" else {"regex": pattern, "regex_count": wanted[1]}
    return checked(f"{name} ({wanted[0]} /{written}/)", rules)


def _looked_at(target: Any) -> Values:
    """The keys by which a check applies to this text."""
    if isinstance(target, dict) and target.get("path"):
        return {"file": target["path"]}
    if target in (None, "last_message"):
        return {}
    if target in ("trace", "files"):
        return {"target": "transcript" if target == "trace" else "file_names"}
    raise LeftOut("needs_mcp" if target == "mock_calls" else "no_match")


def _tool(use: Any) -> Values:
    use = use if isinstance(use, dict) else {"tool": use}
    tool, pattern = str(use.get("tool")), use.get("input_match")
    if tool not in TOOLS:
        raise LeftOut("always_loaded") if tool == "Skill" else LeftOut("no_such_tool", tool=tool)
    return {"tool": tool, "input_match": pattern and python_pattern(str(pattern))}
