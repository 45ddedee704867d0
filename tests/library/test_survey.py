import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from autoresearch.capturing import records
from autoresearch.cli.main import _call, build_app
from autoresearch.config.options.library_options import LibraryOptions
from autoresearch.core.errors import AutoresearchError
from autoresearch.library import allocation, display, pricing
from autoresearch.library.allocation import Interval
from autoresearch.library.rows import Row, choose_step
from autoresearch.library.survey import evaluate_all
from autoresearch.models.backend import Reply, Usage
from benchmarks.library import measure
from support.model import SKILL, ScriptedBackend, ScriptedModel, make_skill
from support.server import error

GOOD = "Say alpha.\nSay beta.\nSay gamma.\n"


class Chooses(ScriptedBackend):
    """A request for a skill names it, and gets it unless the name has `shy` in it. No near miss gets any."""

    async def send(self, request, seed):
        system = "".join(request.system)
        if request.role == "trigger":
            self.requests.append(request)
            name = request.prompt.removeprefix("For ").split()[0]
            if request.prompt.startswith("For ") and "shy" not in name:
                call = {"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": name}}
                return Reply("", Usage(10, 10), "tool_use", [call])
            return Reply("none", Usage(10, 1))
        if request.role == "write" and "test requests for an assistant" in system:
            self.requests.append(request)
            start = "Not for" if "near misses" in request.prompt else "For"
            name = re.search(r"I am (\S+)", system)[1]
            return Reply(json.dumps({"inputs": [{"text": f"{start} {name} {n}"} for n in range(10)]}), Usage(10, 10))
        return await super().send(request, seed)


def add(place, name, rules="", tests=True):
    text = SKILL.replace("name: demo", f"name: {name}") + f"I am {name}\n{rules}"
    if tests:
        return make_skill(place, name, text=text)
    (place / name).mkdir(parents=True)
    (place / name / "SKILL.md").write_text(text)
    return place / name


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def skills(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    place = tmp_path / "skills"
    add(place, "good", GOOD)
    add(place, "half", "Say beta.\n")
    add(place, "shy", GOOD)
    add(place / "group", "bare", "Say alpha.\n", tests=False)
    return place


def table(backend=None, notes=None, **options):
    on_note = (notes if notes is not None else []).append
    result = evaluate_all(LibraryOptions(**options), backend=backend or Chooses(), on_note=on_note)
    return result, {row.skill_name: row for row in result.skills}


def test_one_row_a_skill_the_worst_first_each_with_its_next_step(skills):
    before, notes = snapshot(skills), []
    with records.changing(skills / "half") as record:
        record["uses"] = 7
    result, rows = table(notes=notes)
    assert [row.skill_name for row in result.skills][:2] == ["bare", "half"]
    assert {name: row.next_step.command for name, row in rows.items()} == {
        "bare": f"autoresearch init {skills}/group/bare",
        "half": f"autoresearch run {skills}/half",
        "shy": f"autoresearch trigger {skills}/shy",
        "good": f"autoresearch init {skills}/good --harder",
    }
    half = rows["half"]
    assert (half.score, half.gain, half.recall, half.false_rate, half.uses) == (0.5, 0.5, 1, 0, 7)
    assert 0 < half.gain_low < 0.5 and half.characters == len((skills / "half/SKILL.md").read_text())
    assert rows["shy"].recall == 0 and not half.drafted
    assert [Path(path).is_relative_to(Path.home()) for path in rows["bare"].drafted] == [True, True]
    assert snapshot(skills) == before and "Likely cost $" in notes[0]


def test_only_what_changed_is_paid_for_again(skills):
    first, backend = table()[0], Chooses()
    second = table(backend)[0]
    assert (backend.requests, second.spent, second.likely_cost, second.skills) == ([], 0, 0, first.skills)
    with (skills / "half/SKILL.md").open("a") as file:
        file.write("Say alpha.\n")
    assert table(backend)[1]["half"].score == 0.75
    outputs = [request for request in backend.requests if request.role == "execute"]
    assert outputs and all("I am half" in "".join(request.system) for request in outputs)


def test_one_cap_holds_and_the_same_command_goes_on(skills):
    class Wordy(ScriptedModel):
        def execute(self, system, prompt):
            return super().execute(system, prompt) + " and more" * 400

    backend, notes = Chooses(Wordy()), []
    result, rows = table(backend, notes, max_cost=0.45)
    assert result.stopped and 0.2 < result.spent <= 0.45 and "will not cover" in notes[1]
    assert rows["half"].score == 0.5 and any(row.unfinished for row in result.skills)
    result, rows = table(backend)
    assert not result.stopped and all(row.pairs >= 5 for row in result.skills)
    outputs = [("".join(each.system), each.prompt) for each in backend.requests if each.role == "execute"]
    with_a_skill = [output for output in outputs if "I am" in output[0]]
    assert len(with_a_skill) == len(set(with_a_skill))


def test_a_skill_that_is_broken_or_cannot_be_measured_costs_the_others_nothing(skills):
    class Confused(ScriptedModel):
        def draft(self, system, prompt):
            return {"checklist": []}

    (add(skills, "broken") / "evals/checklist.yaml").write_text("items: [")
    (add(skills, "binary") / "SKILL.md").write_bytes(b"\xff\xfe")
    add(skills, "remote", "Always call mcp__github__create_issue first.\n")
    backend = Chooses(Confused())
    result, rows = table(backend)
    assert [name for name, row in rows.items() if row.error] == ["binary", "broken", "bare"] and not result.stopped
    assert [rows[name].next_step.step for name in ("binary", "broken", "bare")] == ["mend", "mend", "retry"]
    assert "checklist.yaml, line" in rows["broken"].next_step.text and rows["good"].score == 1
    assert rows["remote"].score is None and any("MCP" in line for line in display.footnotes(result))
    assert not any("I am remote" in "".join(each.system) for each in backend.requests if each.role == "execute")


def test_a_skill_that_is_too_long_for_the_model_costs_the_others_nothing(skills, server):
    too_long = error(400, "invalid_request_error", "prompt is too long")
    server.fault = lambda body: too_long if "I am half" in json.dumps(body) else None
    half, good = sorted(evaluate_all(LibraryOptions(skills=["half", "good"])).skills, key=lambda row: not row.error)
    assert "too long" in half.error and (good.score, good.unfinished) == (1, False) and good.pairs


def test_a_link_to_a_private_file_is_not_sent(skills, tmp_path):
    (tmp_path / "diary.txt").write_text("my secret")
    (skills / "linked").mkdir()
    (skills / "linked/SKILL.md").symlink_to(tmp_path / "diary.txt")
    backend = Chooses()
    assert "is a link" in table(backend)[1]["linked"].error
    assert not any("my secret" in "".join(each.system) + each.prompt for each in backend.requests)


def test_a_plugins_cache_is_measured_and_never_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = Path.home() / ".claude/plugins/cache/market/kit/1.0"
    add(root / "skills", "notes", tests=False)
    (root / ".claude-plugin").mkdir()
    (root / ".claude-plugin/plugin.json").write_text('{"name": "kit"}')
    before = snapshot(root)
    row = table(skills=[str(root)])[1]["kit:notes"]
    assert (row.score, row.next_step.step) == (0, "copy") and snapshot(root) == before
    copied = [subprocess.run(row.next_step.command, shell=True, capture_output=True).returncode for _ in range(2)]
    assert copied == [0, 1] and (Path.home() / ".claude/skills/notes/SKILL.md").exists()
    step = table(skills=[str(root)])[1]["kit:notes"].next_step
    assert (step.step, step.command) == ("copied", f"autoresearch trigger {Path.home()}/.claude/skills/notes")


def test_outputs_that_were_refused_empty_or_cut_off_are_named(skills):
    replies = {"good": ("", "refusal"), "half": (" ", "end_turn"), "shy": ("a " * 9000, "max_tokens")}

    class Troubled(Chooses):
        async def send(self, request, seed):
            for name, (text, stop) in replies.items():
                if request.role == "execute" and f"I am {name}" in "".join(request.system):
                    return Reply(text, Usage(10, 10), stop)
            return await super().send(request, seed)

    result, rows = table(Troubled())
    counts = {name: (row.unanswered / row.inputs, row.cut_off / row.inputs) for name, row in rows.items()}
    assert counts == {"good": (1, 0), "half": (1, 0), "shy": (0, 1), "bare": (0, 0)}
    notes = list(display.footnotes(result))
    assert any("refused or empty" in line and f"good ({rows['good'].inputs})" in line for line in notes)
    assert any("cut off" in line and "shy (" in line for line in notes)


def test_a_next_command_keeps_the_models_and_the_list_that_were_measured(skills):
    rows = table(skills_dir=skills, model="claude-haiku-4-5", max_cost=5, max_turns=3)[1]
    commands = {name: shlex.split(row.next_step.command)[1:] for name, row in rows.items()}
    assert commands["shy"] == ["trigger", f"{skills}/shy", "--model", "claude-haiku-4-5", "--skills-dir", str(skills)]
    assert commands["half"] == ["run", f"{skills}/half", "--model", "claude-haiku-4-5", "--max-turns", "3"]
    for arguments in commands.values():
        build_app().parse_args(arguments, exit_on_error=False)


def test_the_list_has_the_saved_size_and_a_skill_with_no_room_on_it_is_not_sent_to_be_tuned(skills, monkeypatch):
    monkeypatch.setenv("AUTORESEARCH_LIST_CHARACTERS", "30")
    shy = table()[1]["shy"]
    assert (shy.description_fits, shy.next_step.command) == (False, "autoresearch trigger --all --check")


def test_the_users_skill_hides_the_projects_of_the_same_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    projects, users = (add(place / ".claude/skills", "notes") for place in (tmp_path, Path.home()))
    result = table()[0]
    found = {row.folder: (row.recall, row.hidden_by) for row in result.skills}
    assert found == {str(users): (1, None), str(projects): (None, str(users))}
    assert any(f"{projects} is never chosen" in line for line in display.footnotes(result))


def test_a_cap_with_no_room_for_a_call_is_not_told_to_go_on(skills):
    result, _ = table(max_cost=0.0001)
    assert "Raise --max-cost" in result.stopped and result.spent == 0


def test_the_likely_cost_of_a_large_library_comes_from_a_sample(skills, monkeypatch):
    for number in range(8):
        add(skills, f"more-{number}", GOOD)
    whole = table(max_cost=0.0001)[0].likely_cost
    monkeypatch.setattr(pricing, "MOST_READ", 3)
    assert table(max_cost=0.0001)[0].likely_cost == pytest.approx(whole, rel=0.1)


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_the_command_prints_a_table_json_and_a_page(skills, server, capsys, tmp_path, lang):
    odd = add(skills, "[red]<b>odd")
    assert _call(["eval", "good", str(odd), "--lang", lang, "--html", "table.html"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "table.html").read_text()
    assert "[red]<b>odd" in printed and f"{skills}/good" in printed
    assert "[red]&lt;b&gt;odd" in page and "half" not in page + printed
    assert ("다음 단계" in printed and "다음 단계" in page) == (lang == "ko")
    _call(["eval", "--all", "--json"])
    summary = json.loads(capsys.readouterr().out)
    assert len(summary["skills"]) == 5 and Path(summary["page"]).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Name one skill"),
        (["good", "--all"], "Name one skill"),
        (["good", "nowhere"], "No skill 'nowhere'"),
        (["good", "halff"], "Did you mean 'half'"),
        (["--all", "--against", "none"], "--against is for one skill"),
        (["--all", "--test-input", "x"], "--test-input is for one skill"),
        (["--all", "--html", "skills/good/SKILL.md"], "Markdown"),
    ],
)
def test_a_wrong_command_spends_nothing(skills, server, arguments, cause):
    with pytest.raises(AutoresearchError, match=cause):
        _call(["eval", *arguments])
    assert not server.requests


def test_more_is_bought_only_where_the_answer_is_open():
    scores = {"near": Interval(0.58, 0.4, 0.75), "nearer": Interval(0.54, 0.4, 0.7), "far": Interval(0.9, 0.7, 1)}
    assert allocation.open_ranks(scores, 0.55, skills=40) == ["nearer", "near"]
    assert allocation.open_ranks(scores, 0.55, skills=3) == ["nearer"]
    gains = {"plain": Interval(0.4, 0.2, 0.6), "likely": Interval(0.15, -0.02, 0.3), "nil": Interval(0, -0.1, 0.1)}
    assert allocation.open_gains(gains, skills=40) == ["likely"]


@pytest.mark.parametrize(
    ("facts", "step"),
    [
        ({"score": 0.5, "gain": -0.3, "gain_high": -0.1}, "harms"),
        ({"score": 0.5, "gain": -0.3, "gain_high": 0.1}, "run"),
        ({"score": 1, "gain": 0, "gain_high": 0.05}, "not_needed"),
        ({"score": 0.9, "recall": 0.9, "false_rate": 0.4}, "trigger"),
        ({"score": 0.3, "recall": 0.7}, "run"),
        ({"score": 0.3, "confirmed_run": "1"}, "apply"),
        ({"unmeasurable": "it needs MCP", "recall": 0.2}, "trigger"),
        ({"unfinished": True, "recall": 0.2}, "unfinished"),
    ],
)
def test_the_next_step_aims_at_the_largest_shortfall(facts, step):
    assert choose_step(Row("a", "/a", 0, **facts), target=0.95) == step


def test_a_simulated_library_is_cheap_and_its_likely_cost_is_near_the_bill():
    found = measure(seed=1, skills=16)
    assert found["dollars"] <= 0.4 and found["again"] == 0
    assert found["likely"] == pytest.approx(found["dollars"], rel=0.25)


def test_fresh_measures_triggering_anew_on_the_same_requests(skills):
    table(first := Chooses())
    table(again := Chooses(), fresh=True)
    asked = [sorted(each.prompt for each in backend.requests if each.role == "trigger") for backend in (first, again)]
    assert asked[0] == asked[1] != []
