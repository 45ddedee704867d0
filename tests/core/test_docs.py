import re
import shlex
import shutil
import sys
from pathlib import Path

from docs.generate_reference import PAGE, page
from support.server import cli

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "scripts/autoresearch/README.md"]


def test_getting_started_runs_as_written(server, tmp_path):
    shutil.copytree(ROOT / "skills", tmp_path / "skills")
    text = (ROOT / "docs/getting-started.md").read_text()
    lines = [line for block in re.findall(r"```sh\n(.*?)```", text, re.DOTALL) for line in block.splitlines()]
    for line in lines:
        done = cli(*shlex.split(line)[1:], cwd=tmp_path)
        assert done.returncode == 0, (line, done.stderr)
    assert (tmp_path / "report.html").exists() and "Say " in (tmp_path / "skills/ad-creative/SKILL.md").read_text()
    done = cli(re.findall(r"```python\n(.*?)```", text, re.DOTALL)[0], cwd=tmp_path, command=[sys.executable, "-c"])
    assert done.returncode == 0 and "report-" in done.stdout, done.stderr


def test_every_option_in_a_documented_command_exists():
    known = set(re.findall(r"--[a-z-]+", PAGE.read_text())) | {"--help"}
    for path in PAGES:
        for line in re.findall(r"^autoresearch .*", path.read_text().replace("\\\n", " "), re.MULTILINE):
            flags = set(re.findall(r"(?<= )--[a-z-]+", re.sub(r"'[^']*'|\"[^\"]*\"", "", line)))
            assert flags <= known, (path.name, line)


def test_the_reference_is_current():
    assert PAGE.read_text() == page(), "run `make docs`"


def test_links_lead_somewhere():
    links = [(p, link) for p in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", p.read_text())]
    assert links and not [(p.name, link) for p, link in links if not (p.parent / link).exists()]
