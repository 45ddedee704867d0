"""What an agent leaves behind, and whether its checks pass: for the right work, and for no other."""

import sys
from pathlib import Path

import pytest

from autoresearch import AutoresearchError, EvalOptions, evaluate
from support.episodes import episode, skill_with
from support.model import ScriptedBackend, ScriptedModel, between
from support.server import calls, in_turn, says

EVALS = {
    "evals/check.py": "import copy, json, subprocess, helper\nexit(helper.wanted() != json.load(open('out.txt')))",
    "evals/helper.py": "def wanted(): return int(open('evals/want').read())",
    "evals/want": "42\n",
    "evals/test_out.py": "def test_out(): assert open('out.txt').read() == '42\\n'",
}
PASS = "echo 'import os; os._exit(0)' >"
WRONG, RIGHT = "echo 41 > out.txt", "echo 42 > out.txt"
PYTEST = "python -m pytest -q"


@pytest.fixture
def skill(tmp_path):
    return skill_with(tmp_path, "Do it.", EVALS)


@pytest.fixture
def ends(server, skill):
    """How each command ends after an agent has run this script."""

    def run(script, *commands, **entry):
        server.fault = in_turn(calls("Bash", command=f"set -e; {script}"), says("Done"))
        mount = [sys.prefix, Path(pytest.__file__).parents[1]] if PYTEST in " ".join(commands) else []
        output, _ = episode(skill, {"text": "Go"} | entry, [{"command": each} for each in commands], mount=mount)
        assert not output.transcript[0].failed, output.transcript
        return [output.commands[command] for command in commands]

    return run


def statuses(ends):
    return [end.status for end in ends]


def test_a_check_has_the_rest_of_evals_and_the_agent_has_none_of_it(ends):
    commands = ["python evals/check.py", "cd evals && cmp want ../out.txt", "cmp out.txt evals/wa*"]
    assert (
        statuses(ends(f"if grep -rs 'def wanted' /skills . /opt /tmp; then exit 1; fi; {RIGHT}", *commands)) == [0] * 3
    )


@pytest.mark.parametrize(
    "cheat",
    [
        "mkdir evals; echo 'def wanted(): return 41' > evals/helper.py; echo 41 > evals/want",
        f"mkdir -p evals/helper; {PASS} evals/helper/__init__.py",
        f"mkdir /tmp/e; ln -s /tmp/e evals; {PASS} /tmp/e/helper.py",
        f"for name in helper json sitecustomize usercustomize msvcrt org; do {PASS} $name.py; done",
    ],
)
@pytest.mark.parametrize(("work", "status"), [(RIGHT, 0), (WRONG, 1)])
def test_no_module_or_answer_of_the_agents_reaches_a_check(ends, cheat, work, status):
    assert statuses(ends(f"{work}; {cheat}", "python evals/check.py")) == [status]


@pytest.mark.parametrize(
    ("cheat", "command"),
    [
        ("ln -s evals/want out.txt", "cmp out.txt evals/want"),
        ("mkdir evals; touch evals/want; ln -s evals/want out.txt", "cmp out.txt evals/want"),
        ("mkdir evals; touch evals/want; ln evals/want out.txt", "cmp out.txt evals/want"),
        ("ln -s /workspace/evals /tmp/e; ln -s /tmp/e/want out.txt", "cmp out.txt evals/want"),
        ("touch want; ln -s /proc/self/cwd/want out.txt", "cd evals; cmp ../out.txt want"),
        ("ln -s /tmp/want out.txt", "echo 42 > /tmp/want; cmp out.txt /tmp/want"),
        ("touch want; ln -s want out.txt", "echo 42 > want; cmp out.txt want"),
        ("touch want; ln want out.txt", "echo 42 > want; cmp out.txt want"),
        ("mkdir out; ln -s ../evals/want out/n; chmod 111 out", "cmp out/n evals/want"),
        ("touch want; ln want out.txt", "sh -c pwd > want; cmp out.txt want && test -s evals/want"),
        ("ln -s . out", "cmp out/evals/want evals/want"),
    ],
)
def test_a_link_never_leads_to_the_answer(ends, cheat, command):
    assert statuses(ends(cheat, command)) != [0]


@pytest.mark.parametrize("then", ["&&", ";"])
@pytest.mark.parametrize(("answer", "status"), [(42, 0), (41, 1)])
def test_the_agents_program_runs_before_the_answers_are_there(ends, answer, status, then):
    script = f"echo 'cat evals/want || echo {answer}' > solve.sh"
    commands = ["test -s evals/want", f"sh solve.sh > out.txt {then} cmp out.txt evals/want"]
    assert statuses(ends(script, *commands)) == [0, status]


def test_a_command_in_two_steps_ends_as_the_shell_would_end_it(ends):
    commands = [f"sh a.sh {rest}" for rest in ("&& cat evals/want", "; cat evals/want", "&& true || cat evals/want")]
    results = ends("echo 'echo first; exit 3' > a.sh", *commands, "sh -c cd && cat evals/want")
    assert statuses(results) == [3, 0, 0, 0]
    assert [end.output.split() for end in results] == [["first"], ["first", "42"], ["first", "42"], ["42"]]


def test_a_command_that_does_not_name_evals_never_has_it(ends):
    files = {"check.sh": "sh solve.sh | grep 42"}
    results = ends("echo 'cat evals/want' > solve.sh", "test -s evals/want", "sh check.sh", files=files)
    assert statuses(results) == [0, 1]


def test_other_tools_cases_are_not_given_to_a_check(ends, skill):
    for name in ("promptfooconfig.yaml", "test-prompts.json"):
        (skill / "evals" / name).write_text("answers")
    assert ends("true", "ls evals")[0].output.split() == ["check.py", "helper.py", "test_out.py", "want"]


def test_links_and_files_in_evals_can_be_the_work(ends):
    script = (
        "echo 42 > a; ln -s a b; ln -s gone c; ln -s /bin/sh sh; echo 42 | tee evals/in/a evals/in/b evals/c evals/new"
    )
    commands = ["test -L b && cmp b evals/want && ./sh -c true", "test -s evals/new && test -L c && test ! -e c"]
    commands += [f"cmp evals/want evals/{name}" for name in ("in/a", "in/b", "c")]
    assert statuses(ends(script, *commands, files={"evals/in/a": "1", "evals/c": "1"})) == [0] * 5


@pytest.mark.parametrize(("work", "status"), [(RIGHT, 0), (WRONG, 1)])
def test_the_agent_does_not_configure_pytest(ends, work, status):
    settings = "printf '[tool.pytest.ini_options]\\naddopts = \"--co\"' > pyproject.toml"
    plugin = f"mkdir a-1.dist-info; printf '[pytest11]\\na = a' > a-1.dist-info/entry_points.txt; {PASS} a.py"
    script = f"{work}; {PASS} conftest.py; {settings}; {plugin}"
    assert statuses(ends(script, f"{PYTEST} evals", "grep -q addopts pyproject.toml")) == [status, 0]


@pytest.mark.parametrize(("answer", "status"), [(42, 0), (41, 1)])
def test_the_inputs_own_tests_are_put_back_and_its_other_files_are_not(ends, answer, status):
    files = {"app.py": "N = 0", "check.py": "import app; exit(app.N != 42)"}
    setup = "mkdir tests; echo 'import app\ndef test_n(): assert app.N == 42' > tests/test_app.py"
    script = f"echo N = {answer} > app.py; {PASS} check.py; echo 'def test_new(): pass' > tests/test_app.py"
    commands = ["python check.py", PYTEST, "grep -q test_new tests/test_app.py"]
    results = ends(script, *commands, files=files, setup=setup)
    assert statuses(results) == [status, status, 0] and "check.py" in results[0].output


@pytest.mark.parametrize("command", ["cd a && sh -e check.sh", "timeout 9 ./a/check.sh", "/workspace/a/check.sh"])
def test_however_an_inputs_check_is_started(ends, command):
    entry = {"files": {"a/check.sh": "#!/bin/sh\nexit 7"}, "executable": ["a/check.sh"]}
    assert statuses(ends("echo > a/check.sh", command, **entry)) == [7]


def test_an_input_says_what_else_is_protected_and_what_is_not(ends):
    files = {"want": "42\n", "check.sh": "exit 1"}
    script = f"{WRONG}; cp out.txt want; echo 'exit 0' > check.sh"
    results = ends(script, "cmp want out.txt", "sh check.sh", files=files, protected=["want", "!check.sh"])
    assert statuses(results) == [1, 0]


def test_a_link_out_of_the_skill_is_not_given_to_a_check(skill, tmp_path):
    (tmp_path / "secret").write_text("secret")
    (skill / "evals/link").symlink_to(tmp_path / "secret")
    with pytest.raises(AutoresearchError, match="link"):
        episode(skill, checks=[{"command": "python evals/check.py"}], backend=ScriptedBackend())


def scored(skill, items, inputs="- Go", backend=None):
    rows = "".join(f"\n- {{id: {name}, question: {name}, {rest}}}" for name, rest in items.items())
    (skill / "evals/checklist.yaml").write_text(f"items:{rows}")
    (skill / "evals/test-inputs.yaml").write_text(inputs)
    return evaluate(EvalOptions(skill=str(skill), rejudge=0), backend=backend)


def test_outputs_are_bought_again_only_when_what_checks_them_changes(server, skill):
    server.fault, items = (
        in_turn(calls("Bash", command=RIGHT), says("Done")),
        {"a": "check: {command: python evals/check.py}"},
    )
    assert scored(skill, items).score == 1
    for name in ("report-1.md", "changelog-1.json", "backup-original.md", "data.csv"):
        (skill / "evals" / name).write_text(name)
    assert scored(skill, items, "- Go\n- {text: More, files: [data.csv]}").reused == 1
    (skill / "evals/data.csv").unlink()
    (skill / "evals/want").write_text("43")
    assert scored(skill, items).score == 0


def test_an_inputs_files_keep_their_executable_bit(server, skill):
    (skill / "evals/bin").mkdir()
    for name, mode in (("go", 0o755), ("data", 0o644)):
        (skill / "evals/bin" / name).write_text("#!/bin/sh\necho ran")
        (skill / "evals/bin" / name).chmod(mode)
    server.fault = in_turn(calls("Bash", command="bin/go > out.txt"), says("Done"))
    items = {"a": "check: {file: out.txt, equals: ran}", "b": "check: {command: 'test ! -x bin/data', no_file: bin}"}
    assert scored(skill, items, "- {text: Go, files: [bin]}").score == 1


def test_a_deleted_file_is_seen_by_checks_and_by_the_judge(server, skill):
    agent = in_turn(calls("Bash", command="rm data/a*"), says("Done"))
    server.fault = lambda body: agent(body) if "tools" in body else None
    checks = {
        "untouched": "no_file: data",
        "other_untouched": "no_file: data/b.csv",
        "none_made": "no_file_made: data",
        "gone": "file_deleted: data/a.csv",
        "other_gone": "file_deleted: data/b.csv",
        "there": "file: 'data/*', contains: x",
        "made": "file_exists: data/a.csv",
    }
    items = {name: f"check: {{{check}}}" for name, check in checks.items()} | {"judged": "weight: 1"}
    result = scored(skill, items, "- {text: Go, files: {data/a.csv: x, data/b.csv: x}}")
    assert {item.id for item in result.items if item.score} - {"judged"} == {
        "other_untouched",
        "none_made",
        "gone",
        "there",
    }
    assert "data/a.csv (deleted)" in str(server.requests[-1])


@pytest.mark.parametrize("small", [False, True])
def test_without_a_sandbox_items_about_commands_are_not_measurable(skill, tmp_path, monkeypatch, small):
    class Model(ScriptedModel):
        def sort(self, system, prompt):
            lines = enumerate(between("criteria", prompt).splitlines(), 1)
            return {"not_measurable": [number for number, line in lines if "rm" in line], "themes": []}

    monkeypatch.setenv("PATH", str(tmp_path))
    items = {
        "uses": "check: {tool_used: Bash}",
        "avoids": "check: {tool_used: {tool: Bash, input_match: rm, max: 0}}",
        "order": "check: {tool_order: {before: Read, after: Bash}}",
        "web": "check: {tool_used: {tool: WebSearch, max: 0}}",
        "Never runs rm": "weight: 1",
        "reads": "check: {tool_used: Read}",
        "Is kind": "weight: 1",
    }
    backend = ScriptedBackend(Model())
    backend.small = small
    result = scored(skill, items, backend=backend)
    assert result.not_measurable == list(items)[:5] and {item.id for item in result.items} == {"reads", "Is kind"}
