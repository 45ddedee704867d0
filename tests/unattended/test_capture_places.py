"""Where a captured input goes, and which requests are not captured."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from autoresearch.capture import capture_input, captured_requests, read_inputs
from autoresearch.capturing import due, enrolment, inputs_file, records
from autoresearch.capturing.claude_events import use_in
from autoresearch.suite.captured import lacks_material
from suite.trees import install_plugin, load, tree
from support.model import CHECKLIST, make_skill
from unattended.helpers import command

GIT = shutil.which("git")


def hook(name, text=None, **fields):
    event = {"hook_event_name": "PreToolUse", "tool_input": {"skill": name, "args": text}, "cwd": str(Path.cwd())}
    if use := use_in(json.dumps(event | fields)):
        capture_input(use[0].name, use[1], use[0].parent)


def git(folder, *arguments):
    return subprocess.run([GIT, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("linked", [False, True])
def test_in_a_repository_nothing_captured_can_be_committed(tmp_path, claude_skills, linked):
    folder = make_skill(tmp_path / "repo/skills", inputs=1)
    own = folder / "evals/test-inputs.yaml"
    own.write_text(inputs_file.add(own.read_text(), "captured before", 20)[0])
    (folder / "evals/.gitignore").write_text("mine")
    git(tmp_path / "repo", "init")
    claude_skills.mkdir(parents=True)
    (claude_skills / "demo").symlink_to(folder)
    before = own.read_bytes()
    for text in ("Kim lives at 12 Oak Road", "captured before", "Kim lives at 12 Oak Road"):
        capture_input("demo", text, claude_skills if linked else folder.parent)
    git(tmp_path / "repo", "add", "-A")
    assert "Oak Road" not in git(tmp_path / "repo", "diff", "--cached") and own.read_bytes() == before
    assert (folder / "evals/captured-inputs.yaml").stat().st_mode & 0o777 == 0o600
    assert (folder / "evals/.gitignore").read_text().startswith("mine\n")
    assert [entry.text for entry in load(folder).inputs][1:] == ["captured before", "Kim lives at 12 Oak Road"]
    assert captured_requests(folder) == ["captured before", "Kim lives at 12 Oak Road"]
    assert due.new_inputs(folder, read_inputs(folder)) == 2


@pytest.mark.parametrize("linked", [False, True])
def test_outside_a_repository_the_file_becomes_private_and_stays_out_of_a_later_one(skill, linked):
    own = skill / "evals/test-inputs.yaml"
    if linked:
        own.symlink_to(own.rename(skill / "my [1] inputs.yaml"))
    capture_input("demo", "Kim lives at 12 Oak Road")
    assert "Oak Road" in own.read_text() and own.stat().st_mode & 0o777 == 0o600
    git(skill.parent, "init")
    git(skill.parent, "add", "-A")
    staged = git(skill.parent, "diff", "--cached")
    assert "Does it have alpha?" in staged and "Oak Road" not in staged


def test_a_file_with_nothing_captured_is_not_ignored(skill):
    capture_input("demo", "A note on subject number 1")
    assert not (skill / "evals/.gitignore").exists() and not records.problems()


MISSING = [
    *(
        "README.md",
        "@notes/draft.md",
        "위 내용 검사",
        "report.pdf를 요약해 줘",
        "보고서.hwp 검토",
        "~/notes",
        "src/app",
    ),
    *("Proofread docs/plan.md and keep the tone", "방금 쓴 글 다듬어 줘", "이 파일 검사해줘", "이거 좀 고쳐줘", "계속"),
    *(
        "fix this",
        "Check the text above",
        "Summarize the above",
        "yes",
        "https://example.com/post 요약",
        "[Image #1] what?",
    ),
    *(
        "Compare with @a.md:\n\n" + "pasted words " * 40,
        r"C:\Users\kim\memo",
        "review the attached file",
        "위 글을 영어로",
    ),
]
WHOLE = [
    *(
        "보험 FA 모집 광고",
        "위 건강 영양제 광고",
        "방금 주문했는데 취소해 주세요",
        "이 문장 검사: 나는 학교에 갔읍니다",
    ),
    *("My parcel is above the weight limit", "Write an ad for our Node.js course", "Thank @kim at kim@example.com"),
    *(
        "Fix this:\nI has a dog",
        "Review main.py\n```\nprint(1)\n```",
        "나는 학교에 갔읍니다.\n위 내용 검사",
        "It is 3.5 and/or 4",
    ),
    "Write a launch post for our new shop at https://example.com, aimed at students",
    "Proofread my release note\n\n" + "We moved the settings to config.yaml, and nothing else changes. " * 5,
]


@pytest.mark.parametrize("text", MISSING + WHOLE, ids=range(len(MISSING + WHOLE)))
def test_whether_a_request_lacks_its_material(text):
    assert lacks_material(text) == (text in MISSING)


def test_a_request_without_its_material_is_not_kept_run_on_or_counted(tmp_path):
    folder = make_skill(tmp_path / "skills", inputs=1)
    tree(tmp_path, {"README.md": "private words"})
    own = folder / "evals/test-inputs.yaml"
    own.write_text(inputs_file.add(own.read_text(), "위 내용 검사", 20)[0] + "  - README.md\n")
    before = own.read_bytes()
    capture_input("demo", "Check README.md")
    assert own.read_bytes() == before and not records.problems()
    assert due.new_inputs(folder, read_inputs(folder)) == 0 and captured_requests(folder) == []
    suite = load(folder)
    assert [(entry.text, entry.files) for entry in suite.inputs][1:] == [("README.md", {})]
    assert "line 4 is left out" in suite.notes[0]


@pytest.mark.parametrize(
    "fields, variables, captured",
    [
        ({}, {"ENTRYPOINT": "cli"}, True),
        ({}, {"ENTRYPOINT": "sdk-ts", "SESSION_ATTENDED": "1"}, True),
        ({"agent_id": "a1"}, {}, False),
        ({}, {"ENTRYPOINT": "sdk-cli"}, False),
        ({}, {"ENTRYPOINT": "sdk-py"}, False),
        ({}, {"ENTRYPOINT": "cli", "SESSION_ATTENDED": "0"}, False),
    ],
)
def test_only_a_persons_request_is_captured(skill, monkeypatch, fields, variables, captured):
    command("auto", "enable", "demo", "--capture-only")
    for name, value in variables.items():
        monkeypatch.setenv(f"CLAUDE_CODE_{name}", value)
    hook("demo", "Write a note", **fields)
    assert captured_requests(skill) == ["Write a note"] * captured and records.of(skill)["uses"] == 1


def test_a_message_with_a_picture_is_not_captured(skill, tmp_path):
    command("auto", "enable", "demo", "--capture-only")
    turn = {"type": "user", "message": {"content": [{"type": "image"}, {"type": "text", "text": "Write an ad"}]}}
    hook("demo", transcript_path=str(tree(tmp_path, {"transcript": turn}) / "transcript"))
    assert captured_requests(skill) == [] and records.of(skill)["uses"] == 1


def test_nested_skills_and_those_of_other_agents_are_captured(tmp_path):
    nested, other = make_skill(tmp_path / "apps/web/.claude/skills", "deploy"), make_skill(tmp_path / ".agents/skills")
    command("auto", "enable", "--all", "--capture-only")
    for name in ("apps/web:deploy", "deploy", "demo"):
        hook(name, f"Asked as {len(name)}")
    assert (captured_requests(nested), captured_requests(other)) == (["Asked as 15", "Asked as 6"], ["Asked as 4"])


@pytest.mark.parametrize("which", ["kit:demo", "--all"])
def test_a_plugins_inputs_lie_outside_its_cache_and_outlast_an_update(tmp_path, which, server):
    old = install_plugin("1.0")
    hook("kit:demo", "before enrolment")
    command("auto", "enable", which, "--apply", "--after", "1")
    hook("kit:demo", "first")
    new = install_plugin("2.0")
    hook("kit:demo", "second")
    assert [[path.name for path in folder.iterdir()] for folder in (old, new)] == [["SKILL.md"]] * 2
    checklist = tree(tmp_path, {"list.yaml": CHECKLIST}) / "list.yaml"
    assert [entry.text for entry in load(new, checklist=checklist).inputs] == ["first", "second"]
    assert enrolment.enrolled() == {new: "capture"} and records.of(new)["uses"] == 2


def test_the_hook_imports_nothing_heavy():
    script = "import sys, autoresearch.capture, autoresearch.capturing.claude_events; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "yaml" in loaded and not {"pydantic", "jinja2", "regex", "autoresearch.core.events"} & set(loaded)
