import re
from pathlib import Path

from docs.generate_reference import PAGE, page

ROOT = Path(__file__).parents[2]
PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "scripts/autoresearch/README.md"]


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
