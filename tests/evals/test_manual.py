import re
from pathlib import Path

from autoresearch.evals.checklist import load_checklist
from autoresearch.evals.inputs import load_inputs
from support.model import make_skill

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", (DOCS / page).read_text(), re.DOTALL | re.MULTILINE)


def test_the_files_in_the_manual_can_be_read(tmp_path):
    paths = []
    for kind, text in blocks("checklists.md"):
        if kind != "sh":
            paths.append(tmp_path / f"{len(paths)}.{kind}")
            paths[-1].write_text(text)
    assert len(load_checklist(paths[0]).items) == 3
    assert [[len(entry.items) for entry in load_inputs(path)] for path in paths[1:]] == [[0, 1, 0], [2], [1, 2]]


def test_the_python_example_runs(server, tmp_path, monkeypatch, capsys):
    make_skill(tmp_path / "skills", "my-skill")
    monkeypatch.chdir(tmp_path)
    exec(dict(blocks("scoring.md"))["python"], {})
    assert capsys.readouterr().out.startswith("1.0 [] ")
