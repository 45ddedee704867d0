import pytest

from autoresearch import AutoresearchError, RunOptions
from autoresearch.skill.execute.choice import unmeasurable
from autoresearch.skill_loader import Version, load_skill
from support.episodes import episode, skill_with
from support.model import ScriptedBackend

FILES = {"scripts/a.py": "print(1)", "scripts/get.py": "requests.get(url)", "examples/sample.py": "requests.get(url)"}


@pytest.mark.parametrize(
    ("body", "entry", "why"),
    [
        ("Write a note. Run-on sentences are bad. Follow `examples/sample.py`.", {}, None),
        ("Explain this:\n```bash\nls\n```", {"files": {"a.txt": "text"}}, None),
        ("Use scripts/a.py.", {}, "scripts/a.py"),
        ("First run `git status`.", {}, "git status"),
        ("결과를 `report.md`에 저장한다.", {}, "report.md"),
        ("Save the summary to `out/summary.md`.", {}, "summary.md"),
        ("Ask with AskUserQuestion.", {}, "asks the user"),
        ("Write a note.", {"files": {"a.png": b"\0\xff"}}, "needs a workspace"),
    ],
)
def test_auto_says_which_executor_it_takes_and_why(tmp_path, body, entry, why):
    backend = ScriptedBackend()
    _, notes = episode(skill_with(tmp_path, body, FILES), {"text": "Go"} | entry, backend=backend)
    assert ("Bash" in [tool["name"] for tool in backend.requests[0].tools]) == bool(why)
    assert (why or "Executor: chat") in notes and "cannot be measured" not in notes


def test_tests_of_files_are_never_scored_without_tools(tmp_path):
    skill, checks, backend = skill_with(tmp_path, "Use scripts/a.py.", FILES), [{"file_exists": "a"}], ScriptedBackend()
    with pytest.raises(AutoresearchError, match="chat cannot be used.*c0"):
        episode(skill, checks=checks, backend=backend, executor="chat")
    backend.has_tools = False
    with pytest.raises(AutoresearchError, match="cannot call tools"):
        episode(skill, checks=checks, backend=backend)
    assert not backend.requests
    assert "cannot call tools" in episode(skill, backend=backend)[1]


@pytest.mark.parametrize(
    ("body", "without_network", "with_network"),
    [
        ("Call mcp__linear__list.", "MCP", "MCP"),
        ("Look it up with WebSearch.", "web", "web"),
        ("```bash\nnpx playwright test\n```", "browser", "browser"),
        ("```bash\ncurl -s https://api.weather.test/now\n```", "network", None),
        ("Use `scripts/get.py`.", "network", None),
        ("See https://docs.test. Selenium is a mineral.\n```bash\ncurl http://localhost:80\n```", None, None),
    ],
)
def test_what_cannot_be_measured_is_named(tmp_path, body, without_network, with_network):
    skill = str(skill_with(tmp_path, body, FILES, "allow_network: true\n"))
    for options, word in (({}, without_network), ({"allow_network": True}, with_network)):
        reason = unmeasurable(Version.of(load_skill(skill)), RunOptions(skill=skill, **options))
        assert word in reason if word else reason is None
