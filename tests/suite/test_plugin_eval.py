import subprocess

import pytest

from autoresearch import AutoresearchError, EvalOptions, evaluate
from autoresearch.suite import trigger_requests
from autoresearch.suite.checks import Check
from suite.trees import load, plugin_with, questions, skill_with, tree
from support.server import calls, in_turn, says

FIRED = """type: tool_used\ntool: Skill\ninput_match: '"skill"\\s*:\\s*"(?:[\\w-]+:)?{}"'"""
OTHER = {"evals/other/prompt.md": "Other", "evals/other/graders/a.md": "---\ntype: llm\n---\nIs kind."}


def case(name, grader, body="", prompt="Write"):
    return {f"evals/{name}/prompt.md": prompt, f"evals/{name}/graders/g.md": f"---\n{grader}\n---\n{body}"}


@pytest.mark.parametrize(
    "grader, check",
    [
        ("type: regex\npattern: '^## A '\nflags: gmi", {"regex": "(?im)^## A "}),
        ("type: regex\nmatch: not_contains", {"not_regex": "body"}),
        (
            "type: regex\npattern: a\nmatch: 'count:3'\ntarget: files",
            {"regex": "a", "regex_count": 3, "target": "file_names"},
        ),
        ("type: regex\npattern: a\ntarget: {source: file, path: o.md}", {"regex": "a", "file": "o.md"}),
        ("type: regex\npattern: pytest\ntarget: trace", {"regex": "pytest", "target": "transcript"}),
        ("type: file_exists\npath: '*.md'", {"file_exists": "*.md"}),
        ("type: file_exists\npath: a\nexists: false", {"no_file_made": "a"}),
        (
            "type: tool_used\ntool: Bash\ninput_match: rm\nmin: 0\nmax: 0",
            {"tool_used": {"tool": "Bash", "input_match": "rm", "min": 0, "max": 0}},
        ),
        ("type: tool_order\nbefore: Read\nafter: {tool: Edit}", {"tool_order": {"before": "Read", "after": "Edit"}}),
    ],
)
def test_a_grader_becomes_a_check(tmp_path, grader, check):
    suite = load(plugin_with(tmp_path, case("one", grader + "\nweight: 2", "body\n")))
    (item,) = suite.inputs[0].items
    assert (item.id, item.weight, item.check, suite.notes) == ("one.g", 2, Check(**check), [])


def test_both_files_make_one_case(tmp_path):
    files = case(
        "group/one",
        "type: llm\nfocus: {source: file, path: o.md}",
        "PASS if kind.",
        "---\nmax_turns: 3\n---\n\nWrite\n",
    )
    files["evals/group/one/case.yaml"] = (
        "schema_version: '1.1'\nname: one\ncontext: {add_dirs: [data]}\nexecution: {prompt: unused}\n"
        "graders:\n- {name: short, type: llm, criteria: Is short.}"
    )
    suite = load(skill_with(tmp_path, files | {"evals/group/one/data/a.bin": b"\0", "evals/results/x/prompt.md": "no"}))
    (entry,) = suite.inputs
    assert (entry.id, entry.text, entry.files, entry.needs_tools) == ("group/one", "Write", {"data/a.bin": b"\0"}, True)
    assert questions(entry) == ["Is short.", "Of the file o.md: PASS if kind."]
    assert suite.notes == ["evals, case group/one: not honoured here: 'max_turns'."]


@pytest.mark.parametrize(
    "files, says",
    [
        (case("one", "type: baseline\nbaseline_file: a.jsonl"), "'g' is not scored"),
        (case("one", FIRED.format("demo")), "autoresearch trigger"),
        (case("one", "type: tool_used\ntool: WebFetch"), "no tool WebFetch"),
        (case("one", "type: regex\npattern: '('"), "not valid"),
        (case("one", """type: regex\npattern: '"name":"Bash"'\ntarget: trace"""), "format of Claude Code's trace"),
        (case("one", "type: llm\nfocus: mock_calls", "x"), "MCP"),
        (case("one", "type: llm", "x") | {"evals/one/mocks/s/t.md": ""}, "left out: it needs MCP"),
        (case("one", "type: llm", "x") | {"evals/one/case.yaml": "context: {history_file: h}"}, "saved conversation"),
        (case("one", "type: llm", "x") | {"evals/one/case.yaml": "context: {add_dirs: [.]}"}, "the tests themselves"),
        (case("one", "type: llm", "x", "---\nmax_turns: 2\n---\n"), "left out: it has no prompt"),
    ],
)
def test_what_cannot_be_honoured_is_named(tmp_path, files, says):
    suite = load(plugin_with(tmp_path, files | OTHER))
    assert [entry.id for entry in suite.inputs] == ["other"] and says in suite.notes[0]


def test_a_case_goes_to_the_skill_that_it_names_and_tests_its_trigger_too(tmp_path):
    files = case("a", FIRED.format("demo"), prompt="fire") | case(
        "b", FIRED.format("demo") + "\nmin: 0\nmax: 0", prompt="not"
    )
    files |= (
        case("c", FIRED.format("second")) | case("demo-writes", "type: llm", "x") | case("second/d", "type: llm", "x")
    )
    folder = plugin_with(
        tmp_path, files | {"skills/demo/evals/checklist.yaml": "items: [{id: a, question: q}]"}, ["demo", "second"]
    )
    assert [entry.id for entry in load(folder).inputs] == ["a", "demo-writes"]
    assert trigger_requests.load(folder) == [("fire", True), ("not", False)]


def test_the_manifest_may_move_the_cases_but_not_out_of_the_plugin(tmp_path):
    moved = {name.replace("evals", "qa"): text for name, text in OTHER.items()}
    folder = plugin_with(
        tree(tmp_path, moved) / "kit", moved | {".claude-plugin/plugin.json": {"experimental": {"evals": "qa"}}}
    )
    assert load(folder).inputs[0].text == "Other"
    tree(tmp_path / "kit", {".claude-plugin/plugin.json": {"experimental": {"evals": "../qa"}}})
    with pytest.raises(AutoresearchError, match="autoresearch init"):
        load(folder)


@pytest.mark.parametrize("script", ["echo a > a.txt", 'cp "$(dirname "$0")/seed/a.txt" .'])
def test_a_scaffold_script_fills_the_workspace_and_leaves_no_trace_of_the_case(tmp_path, script):
    extra = {"case.yaml": "context: {scaffold_script: make it.sh}", "make it.sh": script, "seed/a.txt": "a\n"}
    files = case("one", "type: llm", "x") | {f"evals/one/{name}": text for name, text in extra.items()}
    (entry,) = load(skill_with(tmp_path, files)).inputs
    assert not any("graders" in name or "prompt" in name for name in entry.files)
    (workspace := tree(tmp_path / "workspace", entry.files)).mkdir(exist_ok=True)
    subprocess.run(["bash", "-c", f"TMPDIR={tmp_path}; export TMPDIR; {entry.setup}"], cwd=workspace, check=True)
    assert [(path.name, path.read_text()) for path in workspace.iterdir()] == [("a.txt", "a\n")]


def test_a_case_is_for_the_skill_that_it_wants_chosen_not_the_one_that_it_forbids(tmp_path):
    forbids = {"evals/a/graders/a.md": f"---\n{FIRED.format('demo')}\nmax: 0\n---\n"}
    folder = plugin_with(tmp_path, case("a", FIRED.format("second")) | forbids, ["demo", "second"])
    assert [trigger_requests.load(folder.with_name(name)) for name in ("demo", "second")] == [[], [("Write", True)]]


@pytest.mark.parametrize("command, score", [("cat seed.txt data/more.txt > out.txt", 1), ("true", 0.25)])
def test_an_agent_runs_a_case_as_it_is(tmp_path, server, command, score):
    graders = [
        {"name": "ran", "type": "tool_used", "tool": "Bash"},
        {"name": "made", "type": "file_exists", "path": "out.*"},
        {
            "name": "both",
            "type": "regex",
            "pattern": "^a\nb",
            "weight": 2,
            "target": {"source": "file", "path": "out.txt"},
        },
    ]
    context = {"scaffold_script": "make.sh", "add_dirs": ["data"]}
    files = {"case.yaml": {"execution": {"prompt": "Join"}, "context": context, "graders": graders}}
    files |= {"make.sh": 'cp "$(dirname "$0")/first" seed.txt', "first": "a\n", "data/more.txt": "b\n"}
    folder = plugin_with(tmp_path, {f"evals/one/{name}": content for name, content in files.items()})
    server.fault = in_turn(calls("Bash", command=command), says("Done"))
    assert evaluate(EvalOptions(skill=str(folder))).summary["score"] == score
