"""What a run takes from a skill's folder, and what it leaves there."""

import json
import shutil
import subprocess

import pytest

from autoresearch import AutoresearchError, RunOptions, RunStopped, optimize
from autoresearch.core.journal import find_run
from support.model import SKILL, ScriptedBackend, ScriptedModel, edit, make_skill


def run(skill, backend=None, observer=None, **options):
    backend = backend or ScriptedBackend()
    return optimize(RunOptions(skill=str(skill), **options), backend=backend, observer=observer).changelog, backend


def stop_after_baseline(event):
    if event.stored_as == "baseline":
        raise RunStopped("Stopped.")


class NoTools(ScriptedBackend):
    """So the skill's files go into the prompt."""

    has_tools = False


@pytest.fixture
def with_reference(tmp_path):
    skill = make_skill(tmp_path, text=SKILL + "Follow [the style](references/style.md).\n")
    (skill / "references").mkdir()
    (skill / "references/style.md").write_bytes(b"House style.\r\n")
    return skill


def test_a_resumed_run_has_the_files_that_it_began_with(with_reference):
    with pytest.raises(RunStopped):
        run(with_reference, NoTools(), stop_after_baseline)
    (with_reference / "references/style.md").write_text("Changed.")
    log, backend = run(with_reference, NoTools(), resume=True)
    assert log["outcome"] == "changed_meanwhile"
    prompts = ["".join(request.system) for request in backend.requests if request.role == "execute"]
    assert prompts and all("House style." in text and "Changed." not in text for text in prompts)


@pytest.mark.parametrize("allowed", [[], ["references/*.md"]])
def test_a_reference_file_is_edited_only_where_allowed(with_reference, allowed):
    class Elsewhere(ScriptedModel):
        def mutate(self, system, prompt):
            assert "House style." in system
            return {"edits": [edit("beta", "Say beta.") | {"file": "references/style.md"}]}

    log, _ = run(with_reference, NoTools(Elsewhere()), edit=allowed, rounds=1)
    assert log["rounds"][0]["reason"] == ("likely_gain" if allowed else "refused_other_file")
    assert (with_reference / "references/style.md").read_bytes() == b"House style.\r\n" + b"\r\nSay beta.\r\n" * len(
        allowed
    )
    assert ("+Say beta." in log["diff"]) == log["applied"] == bool(allowed)


def test_a_pattern_that_names_no_file_is_refused(with_reference):
    with pytest.raises(AutoresearchError, match="no text file .* matches 'evals/\\*'"):
        run(with_reference, edit=["evals/*"])


def test_the_skill_cannot_read_a_file_of_inputs_in_its_folder(tmp_path):
    skill = make_skill(tmp_path, text=SKILL + "See [the cases](cases.jsonl).\n")
    (skill / "cases.jsonl").write_text(json.dumps({"prompt": "A note", "notes": "THE ANSWER"}) + "\n")
    _, backend = run(skill, NoTools(), test_inputs_file=skill / "cases.jsonl", dry_run=True)
    assert backend.requests and "THE ANSWER" not in str(backend.requests)


def test_the_mutator_sees_the_part_of_a_long_output_that_failed(tmp_path):
    class Long(ScriptedModel):
        def execute(self, system, prompt):
            return "\n".join(["Plain words on a line of their own."] * 600 + ["We guarantee it."] + ["More."] * 3000)

    checklist = "items:\n  - {id: safe, question: 'No promise?', check: {not_contains: guarantee}}\n"
    _, backend = run(make_skill(tmp_path, checklist=checklist), ScriptedBackend(Long()), dry_run=True)
    [prompt] = [request.prompt for request in backend.requests if request.role == "mutate"]
    assert "We guarantee it." in prompt and len(prompt) < 12_000


def test_a_run_that_came_with_a_folder_sets_no_model_or_cap(skill, tmp_path, monkeypatch):
    with pytest.raises(RunStopped):
        run(skill, None, stop_after_baseline, model="claude-opus-4-6", max_cost=900, apply="always")
    copy = shutil.copytree(skill, tmp_path / "theirs/demo")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "my state"))
    log, backend = run(copy, resume=True)
    assert (log["options"]["max_cost"], log["options"]["apply"]) == (10, "confirmed")
    assert "claude-opus-4-6" not in {request.model for request in backend.requests}


def test_a_link_to_a_file_that_is_no_skill_is_refused(skill, tmp_path):
    (tmp_path / "diary.md").write_text("---\ndate: today\n---\nPrivate.\n")
    (skill / "SKILL.md").unlink()
    (skill / "SKILL.md").symlink_to(tmp_path / "diary.md")
    with pytest.raises(AutoresearchError, match="which is not a skill"):
        run(skill)
    assert not (skill / "evals/backup-original.md").exists()


def test_no_file_with_inputs_is_staged_or_readable_by_others(skill, tmp_path):
    (tmp_path / "private.csv").write_text("text\n" + "".join(f"Customer Kim {n}\n" for n in range(8)))
    (skill / "evals/.gitignore").write_text("mine")
    run(skill, test_inputs_file=tmp_path / "private.csv")
    for command in ("init -q", "add -A"):
        subprocess.run(["git", *command.split()], cwd=skill, check=True)
    staged = subprocess.run(["git", "ls-files"], cwd=skill, capture_output=True, text=True).stdout.split()
    holding = [path for path in skill.glob("evals/**/*") if path.is_file() and b"Customer Kim" in path.read_bytes()]
    assert find_run(skill / "evals") / "journal.jsonl" in holding and len(holding) >= 3
    assert not [path for path in holding if str(path.relative_to(skill)) in staged or path.stat().st_mode & 0o077]
    assert (skill / "evals/.gitignore").read_text().startswith("mine\n")
