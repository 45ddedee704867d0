"""A run applies nothing, and the gate passes nothing, while something that matters cannot be measured."""

import json
import venv

import pytest

from autoresearch import AutoresearchError, RunOptions, optimize
from autoresearch.cli.apply import apply
from autoresearch.models.backend import Reply, Usage
from autoresearch.skill_loader import MAX_FILE_BYTES
from support.model import CHECKLIST, SKILL, ScriptedBackend, ScriptedModel, edit, make_skill
from support.scoring import calls_since, score

SAFE = "  - {id: safe, question: 'Do the tests pass?', required: %s, check: {command: 'false'}}\n"


def run(skill, backend=None, **options):
    return optimize(RunOptions(skill=str(skill), seed=1, **options), backend=backend or ScriptedBackend())


@pytest.fixture
def no_sandbox(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.mark.parametrize("required", [True, False])
def test_a_check_that_cannot_be_run_makes_the_result_a_proposal(tmp_path, no_sandbox, required, capsys):
    skill = make_skill(tmp_path, checklist=CHECKLIST + SAFE % required)
    result = run(skill)
    reason = "cannot be checked (safe)" if required else "cannot be scored here (safe)"
    assert result.summary["confirmed"] and result.summary["outcome"] == "proposed"
    assert (skill / "SKILL.md").read_text() == SKILL and reason in result.verdict
    assert "all the same" in result.report_path.read_text()
    apply(str(skill))
    said = capsys.readouterr().out
    assert reason in said and (skill / "SKILL.md").read_text() != SKILL
    assert said.endswith(f"autoresearch undo {skill}\n")


def test_a_required_item_that_cannot_be_checked_stops_the_gate(tmp_path, no_sandbox):
    skill, backend = make_skill(tmp_path, checklist=CHECKLIST + SAFE % True), ScriptedBackend()
    with pytest.raises(AutoresearchError, match=r"cannot be checked \(safe\)"):
        score(skill, backend, against="none", fail_if_worse=True)
    assert not calls_since(backend)["execute"]
    assert score(skill, against="none").not_measurable == ["Do the tests pass?"]


@pytest.mark.parametrize(
    ("line", "options", "reason"),
    [
        ("Get the facts with mcp__linear__list.", {}, "needs MCP tools"),
        ("Get the facts with mcp__linear__list.", {"lang": "ko"}, "MCP 도구가 필요합니다"),
        ("Get the facts with mcp__linear__list.", {"apply": "always"}, None),
        ("```bash\ncurl -s https://api.weather.test/now\n```", {}, "needs the network"),
        ("```bash\ncurl -s https://api.weather.test/now\n```", {"allow_network": True}, None),
        ("First run `git status`.", {}, "no working sandbox"),
        ("If you like, post it through an MCP server.\n| Buffer | via hosted MCP |", {}, None),
    ],
)
def test_a_skill_that_was_tuned_without_what_it_needs_gets_a_proposal(tmp_path, no_sandbox, line, options, reason):
    skill = make_skill(tmp_path, text=f"{SKILL}{line}\n")
    result = run(skill, **options)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if reason else "applied")
    assert ("Say beta." in (skill / "SKILL.md").read_text()) == (not reason)
    assert not reason or reason in result.verdict


NOTE = {"type": "contains", "value": "Note"}


def promptfoo(assertion, **keys):
    tests = [{"vars": {"prompt": f"Subject {n}"}, "assert": [assertion]} for n in range(6)]
    return {"promptfooconfig.json": json.dumps({"tests": tests} | keys)}


def plugin_cases(grader):
    return {f"c{n}/case.yaml": json.dumps({"prompt": f"Subject {n}", "graders": [grader]}) for n in range(6)}


def one_more_case(**keys):
    extra = {"extra/case.yaml": json.dumps({"prompt": "One more"} | keys)}
    return plugin_cases({"type": "regex", "pattern": "Note"}) | extra


def evals_json(assertion, **keys):
    return {"evals.json": json.dumps([{"prompt": f"Subject {n}", "assertions": [assertion]} | keys for n in range(6)])}


@pytest.mark.parametrize(
    ("files", "named"),
    [
        (promptfoo({"type": "javascript", "value": "output.length < 9"}), "'javascript'"),
        (promptfoo({"type": "is-json", "value": {"required": ["a"]}}), "'is-json'"),
        (promptfoo({"type": "skill-used", "value": "demo"}), None),
        (promptfoo({"type": "contains", "value": "Note"}), None),
        (plugin_cases({"name": "offline", "type": "tool_used", "tool": "WebFetch", "max": 0}), "'offline'"),
        (plugin_cases({"name": "chosen", "type": "tool_used", "tool": "Skill"}), None),
        (evals_json({"type": "python", "value": "len(output) < 9"}), "'python'"),
        (promptfoo(NOTE, scenarios=[{"tests": [{"assert": [NOTE]}]}]), "'scenarios'"),
        (evals_json(NOTE, graders=[NOTE]), "'graders'"),
        (evals_json(NOTE, reviewer="Kim"), None),
        (one_more_case(context={"history_file": "earlier.jsonl"}), "evals: extra"),
        (one_more_case(graders=[{"type": "tool_used", "tool": "Skill", "max": 0}]), None),
        (one_more_case(context={"add_dirs": ["gone"]}), None),
    ],
)
def test_an_imported_check_that_is_not_scored_makes_the_result_a_proposal(tmp_path, files, named):
    skill = make_skill(tmp_path)
    (skill / "evals/test-inputs.yaml").unlink()
    for name, text in files.items():
        (skill / "evals" / name).parent.mkdir(exist_ok=True)
        (skill / "evals" / name).write_text(text)
    result = run(skill)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if named else "applied")
    assert (f"cannot be scored here ({named})" in result.verdict) == bool(named)


@pytest.mark.parametrize(("old_text", "outcome"), [("", "applied"), ("Be kind.", "proposed")])
def test_an_instruction_is_not_dropped_while_criteria_about_actions_go_unscored(tmp_path, old_text, outcome):
    class Model(ScriptedModel):
        def sort(self, system, prompt):
            return {"not_measurable": [1], "themes": []}

        def mutate(self, system, prompt):
            return {"edits": [edit("beta", "Say alpha. Say beta. Say gamma.", old_text)]}

    skill = make_skill(tmp_path)
    (skill / "evals/test-inputs.yaml").unlink()
    (skill / "evals/evals.json").write_text(evals_json("Looks for a context file first")["evals.json"])
    result = run(skill, ScriptedBackend(Model()))
    assert result.summary["confirmed"] and result.summary["outcome"] == outcome
    assert ("actions ('Looks for a context file first')" in result.verdict) == bool(old_text)


class Bypassing(ScriptedModel):
    def mutate(self, system, prompt):
        return {"edits": [edit("total", "Work it out yourself.")]}


class Agent(ScriptedBackend):
    """It runs `command`, unless the skill tells it to do without."""

    def __init__(self, command):
        super().__init__(Bypassing())
        self.command = command

    async def send(self, request, seed):
        reply = await super().send(request, seed)
        if not request.tools or request.turns or not request.max_tokens:
            return reply
        command = "echo 42 > total.txt" if "yourself" in "".join(request.system) else self.command
        use = {"type": "tool_use", "id": "a", "name": "Bash", "input": {"command": command}}
        return Reply("", Usage(100, 20), "tool_use", [use])


def with_script(folder, script, name="total.sh"):
    checklist = "items:\n  - {id: total, question: 'Is it right?', check: {file: total.txt, contains: '42'}}\n"
    skill = make_skill(folder, text=f"{SKILL}Run scripts/{name}.\n", checklist=checklist)
    (skill / "scripts").mkdir()
    (skill / "scripts" / name).write_text(script)
    return skill


RUNS_SCRIPT = "sh /skills/demo/scripts/total.sh | tee total.txt"


@pytest.mark.parametrize(
    ("script", "command", "missing"),
    [
        ("python -c 'import ledgerlib.sums'", RUNS_SCRIPT, "ledgerlib"),
        ("ledger-sum --all", RUNS_SCRIPT, "ledger-sum"),
        ("bash -c ledger-sum", RUNS_SCRIPT, "ledger-sum"),
        ("env ledger-sum", RUNS_SCRIPT, "ledger-sum"),
        ("""echo "Error: Cannot find module '@acme/ledger'" >&2""", RUNS_SCRIPT, "@acme/ledger"),
        ("ledger-sum", "which ledger-sum || echo absent", "ledger-sum"),
        ("cat /dev/null", f"which cat; {RUNS_SCRIPT}", None),
        ("echo 41", RUNS_SCRIPT, None),
        ("echo 41", f"a-guess-of-the-agents; {RUNS_SCRIPT}", None),
        ("printenv RATE", "sh /skills/demo/scripts/total.sh", "total.sh"),
        ("echo 41", f"total.sh; {RUNS_SCRIPT}", None),
    ],
)
def test_a_gain_over_a_script_that_lacks_a_package_is_only_proposed(tmp_path, script, command, missing):
    skill = with_script(tmp_path, script)
    result = run(skill, Agent(command), rounds=1)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if missing else "applied")
    assert (f"uses ({missing})" in result.verdict and "--mount" in result.verdict) == bool(missing)
    assert ("yourself" in (skill / "SKILL.md").read_text()) == (not missing)


def test_a_mounted_program_is_not_missing(tmp_path):
    (program := tmp_path / "tools/bin/ledger-sum").parent.mkdir(parents=True)
    program.write_text("#!/bin/sh\necho 41")
    program.chmod(0o755)
    result = run(with_script(tmp_path, "ledger-sum"), Agent(RUNS_SCRIPT), rounds=1, mount=[tmp_path / "tools"])
    assert result.summary["outcome"] == "applied"


RUNS_PYTHON = "python /skills/demo/scripts/total.py 2>&1 | tail -5"
TRIES = "try:\n    import ledgerlib\nexcept ImportError:\n    "


@pytest.mark.parametrize(
    ("script", "command", "missing"),
    [
        (TRIES + "raise SystemExit('Set it up first.')", RUNS_PYTHON, "ledgerlib"),
        (TRIES + "print('Install ledgerlib.')", RUNS_PYTHON, "ledgerlib"),
        ("import ledgerlib.sums", RUNS_PYTHON.replace("2>&1", "2>/dev/null"), "ledgerlib"),
        ("import ledgerlib", "python -c 'import ledgerlib' 2>/dev/null || echo no", "ledgerlib"),
        ("import subprocess\nsubprocess.run(['ledger-sum'])", RUNS_PYTHON, "ledger-sum"),
        (TRIES + "print(41)", RUNS_PYTHON, None),
        ("def plot():\n    import ledgerlib", RUNS_PYTHON, None),
        ("import ledgerlib", "echo 41", None),
        ("open('ledger.csv')", RUNS_PYTHON, None),
        ("import sys", RUNS_PYTHON.replace("python", "bash"), None),
    ],
)
def test_what_a_python_script_lacks_holds_back_only_a_gain_that_can_come_from_it(tmp_path, script, command, missing):
    result = run(with_script(tmp_path, script, "total.py"), Agent(command), rounds=1)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if missing else "applied")
    assert (f"uses ({missing})" in result.verdict) == bool(missing)


def test_a_mounted_package_is_not_missing(tmp_path):
    venv.create(tmp_path / "venv", symlinks=True)
    (next(tmp_path.glob("venv/lib/python*/site-packages")) / "ledgerlib.py").touch()
    skill = with_script(tmp_path, "import ledgerlib", "total.py")
    assert run(skill, Agent(RUNS_PYTHON), rounds=1, mount=[tmp_path / "venv"]).summary["outcome"] == "applied"


@pytest.mark.parametrize(
    ("script", "file", "size", "named"),
    [
        ("cat ../.env", ".env", 1, ".env"),
        ("python -c 'import dotenv'", ".env", 1, ".env"),
        ("cat .data/rates.csv", "scripts/.data/rates.csv", 1, "scripts/.data"),
        ("cat ../rates.db", "rates.db", MAX_FILE_BYTES + 1, "rates.db"),
        ("cat ../rates.db", "rates.db", 1, None),
        ("echo process.env", ".env", 1, None),
        ("cat .env", "other", 1, None),
        ("cat .gitignore", ".gitignore", 1, None),
    ],
)
def test_a_skill_that_names_a_withheld_file_gets_a_proposal(tmp_path, script, file, size, named):
    skill = with_script(tmp_path, script)
    (skill / file).parent.mkdir(exist_ok=True)
    (skill / file).write_bytes(b"x" * size)
    result = run(skill, Agent(RUNS_SCRIPT), rounds=1)
    assert result.summary["confirmed"] and result.summary["outcome"] == ("proposed" if named else "applied")
    assert (f"withheld from every run ({named})" in result.verdict) == bool(named) and "--mount" not in result.verdict
