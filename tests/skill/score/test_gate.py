import json
import os
import re
import subprocess
import tomllib
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from packaging.specifiers import SpecifierSet

from autoresearch import AutoresearchError
from autoresearch.cli.evaluate import EvalArguments, evaluate
from autoresearch.models.backend import Reply, Usage
from autoresearch.report.result_files import ResultFiles
from autoresearch.skill.against import other_version
from autoresearch.skill_loader import Version, load_skill
from support.model import CHECKLIST, SKILL, ScriptedBackend, ScriptedModel, make_skill
from support.scoring import calls_since, commit, git, score, teach
from support.server import COMMAND, cli


class Harmed(ScriptedModel):
    """`Spoil 1 5.` in the skill ruins the outputs for those inputs."""

    def execute(self, system, prompt):
        spoilt = " ".join(re.findall(r"Spoil ([\d ]+)\.", system)).split()
        return "Nothing" if prompt.split()[-1] in spoilt else super().execute(system, prompt)


def changed(tmp_path, text, inputs=12, checklist=CHECKLIST):
    skill = make_skill(tmp_path, inputs=inputs, text=SKILL + "Say alpha. Say beta.", checklist=checklist)
    commit(tmp_path)
    (skill / "SKILL.md").write_text(SKILL + text)
    return skill


@pytest.mark.parametrize("inputs, spoilt", [(1, "0"), (2, "0 1"), (3, "0 1 2"), (4, "2"), (30, "3 7")])
def test_a_few_cases_with_a_plain_loss_fail(tmp_path, inputs, spoilt):
    skill, backend = changed(tmp_path, f"Say alpha. Say beta. Spoil {spoilt}.", inputs), ScriptedBackend(Harmed())
    assert score(skill, backend, against="main").passed
    result = score(skill, backend, against="main", fail_if_worse=True)
    assert not result.passed and result.against.verdict == "worse" and result.against.extra_pairs <= 8


def test_a_required_item_fails_it_although_the_score_rose(tmp_path):
    checklist = CHECKLIST.replace("check:", "required: true\n    check:")
    skill = changed(tmp_path, "Say alpha. Say beta. Say gamma. Spoil 4.", 20, checklist)
    result = score(skill, ScriptedBackend(Harmed()), against="main", fail_if_worse=True)
    assert not result.passed and result.against.gain > 0 and result.against.required_worse == ["alpha"]


def test_no_loss_passes_and_buys_nothing_more(tmp_path):
    skill, backend = changed(tmp_path, "Say alpha. Say beta. Be brief."), ScriptedBackend()
    assert score(skill, backend, against="main", fail_if_worse=True).passed and calls_since(backend)["execute"] == 24
    with pytest.raises(AutoresearchError, match="Give --against"):
        score(skill, fail_if_worse=True)


def test_one_unlucky_output_passes(tmp_path):
    class Unlucky(ScriptedModel):
        luck = iter([False])

        def execute(self, system, prompt):
            return super().execute(system, prompt) if "brief" not in system or next(self.luck, True) else "Nothing"

    result = score(
        changed(tmp_path, "Say alpha. Say beta. Be brief."),
        ScriptedBackend(Unlucky()),
        against="main",
        fail_if_worse=True,
    )
    assert result.passed and result.against.gain < 0 and result.against.extra_pairs == 8


@pytest.mark.parametrize(("better", "passes"), [(5, False), (7, True)])
def test_a_loss_on_one_input_is_found_among_noise_unless_the_total_holds(tmp_path, better, passes):
    class Noisy(Harmed):
        """Ten more inputs lose an item in one version at first, and in the other when they are run again."""

        def __init__(self):
            super().__init__()
            self.seen = Counter()

        def execute(self, system, prompt):
            number, new = int(prompt.split()[-1]), "Spoil" in system
            self.seen[number, new] += 1
            favours_new = (number <= better) == (self.seen[number, new] == 1)
            answer = super().execute(system, prompt)
            return answer.replace("alpha", "") if 1 <= number <= 10 and new != favours_new else answer

    skill = changed(tmp_path, "Say alpha. Say beta. Spoil 0.")
    assert score(skill, ScriptedBackend(Noisy()), against="main", fail_if_worse=True).passed == passes


def test_a_skill_that_was_moved_is_compared_with_its_old_self(tmp_path):
    skill = make_skill(tmp_path / "old", inputs=4, text=SKILL + "A line.\n" * 9 + "Say alpha. Say beta.")
    (skill / "notes.md").write_text("Old")
    commit(tmp_path)
    git(tmp_path, "mv", skill, moved := tmp_path / "새 name")
    (moved / "SKILL.md").write_text(SKILL + "A line.\n" * 9)
    (moved / "notes.md").write_text("New")
    git(tmp_path, "commit", "-qam", "Move")
    result = score(moved, against="HEAD~1", fail_if_worse=True)
    assert not result.new_skill and not result.passed
    assert other_version(Version.of(load_skill(str(moved))), "HEAD~1").text("notes.md") == "Old"


@pytest.mark.parametrize("at_the_top", [True, False])
def test_an_unchanged_skill_is_its_own_revision_with_its_links_and_ignored_files(tmp_path, at_the_top):
    skill = make_skill(tmp_path / "repository")
    (skill / "docs").mkdir()
    for name, text in {"docs/a.md": "A", "built.dat": "B", ".gitignore": "*.dat", "../outside.md": "C"}.items():
        (skill / name).write_text(text)
    for link, target in {"docs/b.md": "a.md", "more": "docs/a.md", "out.md": "../outside.md"}.items():
        (skill / link).symlink_to(target)
    commit(skill if at_the_top else skill.parent)
    own = Version.of(load_skill(str(skill)))
    assert list(own.files) == ["built.dat", "docs/a.md", "docs/b.md", "more"]
    assert list(other_version(own, "main").files.items()) == list(own.files.items())


def test_a_file_named_like_the_revision_is_not_taken_for_it(tmp_path, monkeypatch):
    skill = changed(tmp_path, "Be brief.", 4)
    monkeypatch.chdir(tmp_path)
    Path("main").write_text("#!/bin/sh\n")
    with pytest.raises(AutoresearchError, match="both a file and a git revision"):
        score(skill, against="main")
    assert score(skill, against="main~0").against.gain < 0 == score(skill, against="./main").against.gain


def test_the_files_replace_only_an_earlier_result_and_tell_of_an_error(server, tmp_path):
    skill = changed(tmp_path, "Say alpha. Say beta.", 2)
    files = {"markdown": tmp_path / "a.md", "junit": tmp_path / "a.xml"}
    files["markdown"].touch()

    def check(against, **files):
        return evaluate(EvalArguments(skill=[str(skill)], against=against, fail_if_worse=True), **files)

    assert check("main", **files) == 0 and "No loss" in files["markdown"].read_text()
    with pytest.raises(AutoresearchError, match="is not a result"):
        check("main", markdown=files["markdown"], junit=skill / "evals/checklist.yaml")
    with pytest.raises(AutoresearchError, match="the same file"):
        check("main", markdown=files["markdown"], junit=files["markdown"])
    assert (skill / "evals/checklist.yaml").read_text() == CHECKLIST and "No loss" in files["markdown"].read_text()
    with pytest.raises(AutoresearchError, match="neither a file"):
        check("mian", **files)
    assert re.search("❌.*not scored", files["markdown"].read_text(), re.DOTALL)
    assert "not scored" in ElementTree.parse(files["junit"]).find(".//failure").text


def test_the_summary_names_what_was_not_scored_and_keeps_a_log_that_it_is_sent_to(server, tmp_path):
    (tmp_path / "demo").mkdir()
    (tmp_path / "demo/SKILL.md").write_text(SKILL)
    asserts = [{"type": "contains", "value": "Note"}, {"type": "latency", "threshold": 5}]
    config = {"prompts": ["{{topic}}"], "tests": [{"vars": {"topic": "Tax"}, "assert": asserts}]}
    (tmp_path / "demo/promptfooconfig.yaml").write_text(json.dumps(config))
    (log := tmp_path / "log").write_text("Earlier\n")
    with log.open("a") as file:
        subprocess.run([*COMMAND, "eval", tmp_path / "demo", "--markdown", "/dev/stdout"], stdout=file, check=True)
    assert re.match("Earlier.*## demo.*'latency' is not scored", log.read_text(), re.DOTALL)


def test_a_new_skill_is_scored(tmp_path):
    commit(tmp_path)
    skill = make_skill(tmp_path / "skills", "새 [skill]")
    teach(skill, "beta")
    result = score(skill, against="main", fail_if_worse=True)
    assert (result.passed, result.new_skill, result.against, result.score) == (True, True, None, 0.5)


def test_the_command_fails_and_writes_its_files_with_users_text_as_text(server, tmp_path):
    odd = "a|b <img src=x> @team ]]> \x1b\ufffe"
    items = [{"id": "alpha", "question": odd}, {"id": odd, "question": "Q", "check": {"contains": "<beta>"}}]
    skill = changed(tmp_path, "Be brief.", 5, json.dumps({"items": items}))
    markdown, junit = tmp_path / "out/a.md", tmp_path / "out/a.xml"
    done = cli("eval", skill, "--against", "main", "--fail-if-worse", "--markdown", markdown, "--junit", junit)
    assert done.returncode == 1 and "The skill is worse" in done.stdout
    text = markdown.read_text()
    assert "Failed: the score fell" in text and "@team" not in text and not re.search(r"(?<!\\)<(?!!--)", text)
    rows = [len(re.findall(r"(?<!\\)\|", line)) for line in text.splitlines() if line.startswith("|")]
    assert rows == [6] * (4 + 7)
    gate, inputs = root = ElementTree.parse(junit).getroot()
    assert (root.get("tests"), len(root.findall(".//failure")), len(inputs)) == ("6", 6, 5)
    assert gate[0].get("name") == "--fail-if-worse" and "<img src=x>" in inputs[0][0].text
    assert "subject number" not in text + junit.read_text()


def test_the_workflow_of_the_manual_scores_just_the_changed_skills(tmp_path):
    page = (Path(__file__).parents[3] / "docs/ci.md").read_text()
    steps = yaml.safe_load(re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])["jobs"]["skills"]["steps"]
    script = next(step["run"] for step in steps if "autoresearch eval" in step.get("run", ""))
    repository = tmp_path / "repository"
    skills = {name: make_skill(repository / ".claude/skills", name) for name in ("한 글", "same", "same too", "gone")}
    commit(repository)
    (skills["한 글"] / "notes.md").write_text("New")
    (skills["same too"] / "SKILL.md").write_text("Changed")
    (make_skill(repository / "skills", "untested") / "evals").rename(tmp_path / "away")
    git(repository, "rm", "-rq", skills["gone"])
    commit(repository)
    (tmp_path / "autoresearch").write_text('#!/bin/sh\necho "scored $2"\ncase "$2" in *too) exit 1;; esac\n')
    (tmp_path / "autoresearch").chmod(0o755)
    env = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "RUNNER_TEMP": str(tmp_path), "GITHUB_STEP_SUMMARY": os.devnull}
    done = subprocess.run(["bash", "-e", "-c", script], cwd=repository, env=env, capture_output=True, encoding="utf-8")
    assert re.findall("scored ./.claude/skills/(.*)", done.stdout) == ["same too", "한 글"] and done.returncode == 1
    assert done.stdout.count("scored") == 2


def test_the_workflow_installs_a_python_that_can_run_the_package():
    root = Path(__file__).parents[3]
    needed = tomllib.loads((root / "pyproject.toml").read_text())["project"]["requires-python"]
    [installed] = re.findall(r'python-version: "(.+)"', (root / "docs/ci.md").read_text("utf-8"))
    assert installed in SpecifierSet(needed)


class Squeamish(ScriptedBackend):
    """The judge refuses an output that has the word "vile"."""

    async def send(self, request, seed):
        if request.role == "judge" and "vile" in request.prompt:
            return Reply("", Usage(10, 0), "refusal", refusal="abuse")
        return await super().send(request, seed)


class Vile(Harmed):
    """`Taint 1 5.` in the skill adds that word for those inputs."""

    def execute(self, system, prompt):
        tainted = " ".join(re.findall(r"Taint ([\d ]+)\.", system)).split()
        return super().execute(system, prompt) + " vile" * (prompt.split()[-1] in tainted)


@pytest.mark.parametrize(
    ("before", "after", "passes"),
    [
        ("", "Taint 1 5.", False),
        ("Taint 1 5.", "Taint 1 5. Be brief.", True),
        ("Taint 1 5.", "Taint 2 6.", True),
        ("Taint 1 2 3 4.", "Spoil 5 6.", False),
    ],
)
def test_an_output_that_the_judge_refuses_is_a_loss_and_never_a_gain(tmp_path, before, after, passes):
    skill = make_skill(tmp_path, text=f"{SKILL}Say alpha. Say beta. {before}")
    commit(tmp_path)
    (skill / "SKILL.md").write_text(f"{SKILL}Say alpha. Say beta. {after}")
    assert score(skill, Squeamish(Vile()), against="main", fail_if_worse=True).passed == passes


@pytest.mark.parametrize("captured", [False, True])
def test_a_result_file_is_kept_out_of_git_if_it_may_quote_a_captured_input(tmp_path, captured):
    skill = changed(tmp_path, "Say alpha.", inputs=2)
    if captured:
        (skill / "evals/captured-inputs.yaml").write_text("inputs:\n  - id: captured-1\n    text: Input 7\n")
    ResultFiles(tmp_path / "result.md", None).write(score(skill, ScriptedBackend()))
    staged = subprocess.run(["git", "add", "-An"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert (tmp_path / "result.md").exists() and (b"result.md" in staged) != captured
