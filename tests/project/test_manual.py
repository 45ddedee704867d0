"""The manual's commands and examples, run as written against the scripted model."""

import json
import re
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from autoresearch.capturing import enrolment
from autoresearch.cli.main import _call, build_app
from autoresearch.suite.checklist import load_checklist
from autoresearch.suite.inputs import load_inputs
from metric.toy import Toy
from support.model import SKILL, ScriptedModel, make_skill
from support.server import COMMAND, cli
from unattended.helpers import FAKES, texts

ROOT = Path(__file__).parents[2]
STAND_INS = {
    "local:HuggingFaceTB/SmolLM2-1.7B-Instruct": "scripted",
    "--max-iterations 12": "--max-iterations 1",
    "path/to/my-skill": "skills/my-skill",
    "python scripts/autoresearch/runner.py": "autoresearch run",
}
BENCH = "from src.parse import COST\nprint(f'METRIC parse_ms={COST}')\n"
EDITS = {"src/parse.py": ("COST = 9", "COST = 5"), "model.py": ("max_iter=20", "max_iter=60")}


class Model(ScriptedModel):
    def answer(self, system, prompt, schema):
        if not schema or "hypothesis" not in schema["properties"]:
            return super().answer(system, prompt, schema)
        edits = [
            {"path": path, "old_text": old, "new_text": new} for path, (old, new) in EDITS.items() if old in system
        ]
        return json.dumps({"hypothesis": "It helps", "description": "Change a number", "edits": edits})


def blocks(page, kind):
    return re.findall(rf"^```{kind}\n(.*?)^```", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def commands(page):
    text = "".join(blocks(page, "sh")).replace("\\\n", "")
    for written, stand_in in STAND_INS.items():
        text = text.replace(written, stand_in)
    return [shlex.split(line, comments=True)[1:] for line in text.splitlines() if line.startswith("autoresearch ")]


def follow(lines):
    assert lines
    for arguments in lines:
        # The scripted model has one idea, after which an unattended metric run hands back.
        assert _call(arguments) in ((0, 3) if "--command" in arguments else (0,)), arguments


@pytest.fixture
def project(server, tmp_path, monkeypatch):
    """A repository with the sample skill, my-skill and a benchmark. PATH has no `claude`, and our own `crontab`."""
    server.model, programs = Model(), tmp_path / "bin"
    programs.mkdir()
    for name in ("git", "bash", "env", "bwrap", "setpriv"):
        (programs / name).symlink_to(shutil.which(name))
    scripts = {
        "python": f'#!/bin/sh\nexec {sys.executable} "$@"',
        "pytest": "#!/bin/sh\nexec python -c 'import src.parse'",
        "crontab": f"#!{sys.executable}\n{(FAKES / 'crontab.py').read_text()}",
    }
    for name, text in scripts.items():
        (programs / name).write_text(text)
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(programs))
    toy = Toy(tmp_path)
    shutil.copytree(ROOT / "skills/ad-creative", toy.root / "skills/ad-creative")
    make_skill(toy.root / "skills", "my-skill")
    toy.commit({"bench.py": BENCH, "src/parse.py": "COST = 9\n"})
    monkeypatch.chdir(toy.root)
    return toy


def test_no_page_with_commands_is_left_out():
    pages = [path.relative_to(ROOT).as_posix() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]]
    assert not [page for page in pages if commands(page) and f'"{page}"' not in Path(__file__).read_text()]


@pytest.mark.parametrize("page", ["README.md", "README.ko.md"])
def test_the_readme(project, page):
    follow(commands(page))
    assert "Say beta." in Path("skills/my-skill/SKILL.md").read_text() and enrolment.enrolled()
    assert "Change a number" in project.git("log", "--branches", "--format=%s")


def test_getting_started(project, capsys):
    follow(commands("docs/getting-started.md"))
    assert Path("report.html").exists() and "Say " in Path("skills/ad-creative/SKILL.md").read_text()
    capsys.readouterr()
    exec(blocks("docs/getting-started.md", "python")[0], {})
    assert "report-" in capsys.readouterr().out


def test_getting_started_in_korean(project):
    follow(commands("docs/getting-started.ko.md"))
    assert "적용" in next(Path("skills/ad-creative/evals").glob("report-*.md")).read_text()


def test_checklists(project):
    paths = []
    for kind in ("yaml", "json", "csv"):
        for text in blocks("docs/checklists.md", kind):
            paths.append(Path(f"{len(paths)}.{kind}"))
            paths[-1].write_text(text)
    assert len(load_checklist(paths[0]).items) == 3
    assert [[len(entry.items) for entry in load_inputs(path)] for path in paths[1:]] == [[0, 1, 0], [2], [1, 2]]
    for arguments, count in zip(commands("docs/checklists.md"), (20, 40), strict=True):
        shutil.rmtree("skills/my-skill/evals")
        follow([arguments])
        assert len(texts(Path("skills/my-skill"))) == count


def test_scoring(project, capsys):
    follow([["run", "my-skill"]])
    for number in range(3):
        project.commit({"README": str(number)})
    capsys.readouterr()
    follow(commands("docs/scoring.md"))
    assert capsys.readouterr().out.count("better") == 3
    exec(blocks("docs/scoring.md", "python")[0], {})
    assert capsys.readouterr().out.startswith("1.0 [] ")


def test_the_page_and_the_local_model(project):
    *printing, serving, apply, reject, undo = commands("docs/page.md")
    follow(commands("docs/local-model.md") + printing)
    assert "Say beta." in Path("run.html").read_text()
    with subprocess.Popen([*COMMAND, *serving], stdout=subprocess.PIPE, text=True) as process:
        try:
            assert b"Say beta." in urlopen(process.stdout.readline().split()[1]).read()
        finally:
            process.send_signal(signal.SIGINT)
    assert process.returncode == 0
    follow([undo, [*apply[:-1], "1,2"], reject])
    assert Path("skills/my-skill/SKILL.md").read_text().count("Say ") == 2


def test_the_other_pages(project, capsys):
    shutil.copytree(ROOT / "examples/expenses", "examples/expenses")
    for name in ("deploy", "review-pr"):
        make_skill(Path("skills"), name, inputs=4)
    make_skill(Path.home() / "src/my-plugin/skills", "of-a-plugin", inputs=4)
    project.git("branch", "-M", "main")
    follow(commands("docs/ci.md") + commands("docs/library.md") + commands("docs/agents.md"))
    assert all(Path(name).stat().st_size for name in ("summary.md", "results.xml", "library.html"))
    assert "of-a-plugin" in capsys.readouterr().out


@pytest.mark.parametrize("page", ["docs/trigger.md", "docs/models.md"])
def test_commands_that_need_another_kind_of_model_are_well_formed(page):
    for arguments in commands(page):
        command, _, _ = build_app().parse_args(arguments, exit_on_error=False)
        assert command.__name__ == arguments[0]


def test_unattended(project, capsys):
    follow(commands("docs/unattended.md"))
    assert "Timed runs removed: 2." in capsys.readouterr().out
    assert list(Path("skills/my-skill/evals/runs").glob("*/proposal.md"))
    assert Path("skills/my-skill/SKILL.md").read_text() == SKILL
    names = {"contextlib": __import__("contextlib"), "subprocess": subprocess, "PYTHON": sys.executable}
    follow(commands("docs/capture.md"))
    for example in blocks("docs/capture.md", "python"):
        exec(example, names | {"name": "ad-creative", "text": "From another environment"})
    captured = load_inputs(Path("skills/ad-creative/evals/captured-inputs.yaml"))
    assert [entry.text for entry in captured] == ["보험 FA 모집 광고", "From another environment"]


def test_the_metric_loop(project, capsys):
    *general, digits = commands("docs/metric-loop.md")
    follow(general)
    assert "-review/01-change-a-number" in project.git("branch")
    project.commit({path.name: path.read_text() for path in (ROOT / "examples/digits").glob("*.py")})
    capsys.readouterr()
    follow([[*digits, "--json"]])
    assert json.loads(capsys.readouterr().out)["holdout"]["gain"] > 0


def test_the_comparison_for_a_user_with_a_key(project):
    line = next(text for text in blocks("docs/benchmarks.md", "sh") if "path/to/my-skill" in text)
    skills = shlex.quote(str(Path("skills").absolute()))
    arguments = shlex.split(line.replace("path/to", skills).replace("--seeds 3", "--seeds 1"))
    done = cli(*arguments[1:], "--rounds", "4", cwd=ROOT, command=[sys.executable])
    rows = [line.strip("| ").split(" | ") for line in done.stdout.splitlines()[2:]]
    assert [row[2] for row in rows] == ["0.000"] + ["1.000"] * 4, done.stderr
