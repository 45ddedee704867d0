import json
import stat
from pathlib import Path

import pytest

from autoresearch import AutoresearchError, RunStopped, TriggerOptions, check_triggers
from autoresearch.capture import capture_input
from autoresearch.core.files import state_dir
from autoresearch.models.backend import CallFailed, Reply, Usage
from support.choosing import ChoosingBackend, add_skill, invokes, make_library


def check(library, backend, skill="", **options):
    return check_triggers(TriggerOptions(skill=skill, skills_dir=library, **options), backend=backend)


def write_requests(folder, **labels):
    (folder / "evals").mkdir(exist_ok=True)
    rows = [{"query": f"{word} from the file", "should_trigger": label} for word, label in labels.items()]
    (folder / "evals/trigger-evals.json").write_text(json.dumps(rows))


@pytest.mark.parametrize("kind", [{}, {"has_tools": False}, {"small": True}], ids=str)
def test_it_measures_each_skill_among_the_others(library, kind):
    backend, before = ChoosingBackend(**kind), sorted(library.rglob("*"))
    report = check(library, backend)
    assert [(each.name, each.recall, each.false_rate) for each in report.checked] == [
        ("notes", 0, 0),
        ("slides", 1, 0),
        ("taxes", 1, 0),
    ]
    assert len(backend.sent("trigger")) == 60
    (system,) = {request.system for request in backend.sent("trigger")}
    assert system[0].endswith("- notes: Helps with work.\n- slides: Makes decks.\n- taxes: Files returns.")
    assert all(request.cached and bool(request.tools) != bool(kind) for request in backend.sent("trigger"))
    assert sorted(library.rglob("*")) == before


def test_requests_come_from_files_and_capture_and_a_writer_who_does_not_see_the_description(library):
    write_requests(library / "slides", decks=True, pictures=True, Makes=False)
    write_requests(library / "taxes", returns=True)
    capture_input("slides", "decks for the board meeting on Friday", library)
    backend = ChoosingBackend()
    (result,) = check(library, backend, "slides").checked
    own = {(each.text, each.should_trigger, each.neighbour) for each, _ in result.choices if not each.model_written}
    assert {("decks for the board meeting on Friday", True, ""), ("returns from the file", False, "taxes")} < own
    assert (result.recall, result.false_rate) == (0.9, 0.1)
    for request in backend.sent("write"):
        assert "Topic: decks" in request.system[0] and "Files returns." in request.prompt
        assert "Makes decks" not in request.system[0] + request.prompt


def test_it_names_confused_pairs_and_descriptions_that_do_not_fit(library):
    add_skill(library, "greedy", "---\ndescription: All decks.\n---\n")
    add_skill(library, "wordy", f"---\ndescription: {'long ' * 100}\n---\n")
    summary = check(library, ChoosingBackend(), list_characters=300).summary
    assert (summary["confused"][0]["meant_for"], summary["confused"][0]["taken_by"]) == ("slides", "greedy")
    assert summary["do_not_fit"] == ["wordy"]


def test_only_what_changed_is_bought_again(library):
    backend = ChoosingBackend()
    first = check(library, backend)
    backend.requests.clear()
    assert check(library, backend).checked == first.checked
    assert not backend.requests
    assert {stat.S_IMODE(path.stat().st_mode) for path in (state_dir() / "triggers").iterdir()} == {0o600}

    path = library / "notes/SKILL.md"
    path.write_bytes(path.read_bytes().replace(b"work", b"minutes"))
    assert check(library, backend).summary["recall"] == 1
    assert not backend.sent("write")


def test_after_the_cap_a_second_call_goes_on(library):
    backend = ChoosingBackend()
    report = check(library, backend, max_calls=35)
    assert (len(report.checked), report.waiting) == (1, ["slides", "taxes"])
    assert len(check(library, backend).checked) == 3
    assert len(backend.sent("trigger")) == 60


def test_one_broken_file_does_not_stop_the_others(library):
    (library / "taxes/evals").mkdir()
    (library / "taxes/evals/trigger-evals.json").write_text("[{")
    report = check(library, ChoosingBackend())
    assert len(report.checked) == 2 and "trigger-evals.json" in report.failed["taxes"]
    with pytest.raises(AutoresearchError, match="trigger-evals.json"):
        check(library, ChoosingBackend(), "taxes")


FAILURES = {
    "overloaded": CallFailed("overloaded", retry_after=0),
    "empty": Reply(" ", Usage()),
    "cut off while thinking": Reply("", Usage(), "max_tokens"),
    "no name": Reply("", Usage(), "tool_use", [{"type": "tool_use", "name": "Skill", "input": {}}]),
}


@pytest.mark.parametrize("failure", FAILURES)
@pytest.mark.parametrize("passes", [True, False])
def test_a_failed_call_is_never_not_triggered(library, failure, passes):
    backend, failed = ChoosingBackend(), set()

    def fault(request):
        if request.role != "trigger" or (passes and request.prompt in failed):
            return None
        failed.add(request.prompt)
        if isinstance(FAILURES[failure], Exception):
            raise FAILURES[failure]
        return FAILURES[failure]

    backend.fault = fault
    if passes:
        assert check(library, backend, "slides").checked[0].recall == 1
    else:
        with pytest.raises(RunStopped):
            check(library, backend, "slides")


def test_refusals_count_in_no_rate_and_other_replies_are_read_as_meant(library):
    write_requests(library / "slides", refused=True, both=True, essay=False)
    replies = {
        "refused": Reply("", Usage(), "refusal"),
        "both": invokes("taxes", "/slides"),
        "essay": Reply("I would use slides, but " * 30, Usage(), "max_tokens"),
    }
    backend = ChoosingBackend()
    backend.fault = lambda request: replies.get(request.prompt.split()[0])
    (result,) = check(library, backend, "slides").checked
    assert (result.recall, result.false_rate, result.refused, len(result.hits)) == (1, 0, 1, 9)


def test_a_link_to_another_file_is_named_and_never_sent(library, tmp_path):
    (tmp_path / "key").write_text("TOP SECRET")
    (library / "linked").mkdir()
    (library / "linked/SKILL.md").symlink_to(tmp_path / "key")
    backend = ChoosingBackend()
    assert list(check(library, backend).failed) == ["linked"]
    assert "SECRET" not in str(backend.requests)


def test_many_near_misses_do_not_hide_missed_requests(library):
    missed, near = {f"miss{n}": True for n in range(3)}, {f"near{n}": False for n in range(50)}
    write_requests(library / "slides", **missed, **near)
    (result,) = check(library, ChoosingBackend(), "slides").checked
    assert (result.recall, result.false_rate, len(result.false_hits)) == (0.7, 0, 50) and result.misses(0.95)


def test_a_name_that_the_model_made_up_is_a_miss_and_no_rival(library):
    backend = ChoosingBackend()
    backend.fault = lambda request: invokes("nonesuch") if request.role == "trigger" else None
    summary = check(library, backend, "slides").summary
    assert (summary["recall"], summary["confused"]) == (0, [])


def test_a_provider_that_refuses_every_request_is_named_as_the_cause(library):
    backend = ChoosingBackend()
    backend.fault = lambda request: Reply("", Usage(), "refusal") if request.role == "trigger" else None
    with pytest.raises(AutoresearchError, match="refused every request"):
        check(library, backend, "slides")


def test_all_leaves_out_our_own_skill_and_one_with_no_instructions(library):
    add_skill(library, "autoresearch", "---\ndescription: Improves skills.\n---\n")
    add_skill(library, "empty", "---\ndescription: Nothing yet.\n---\n", "")
    report = check(library, ChoosingBackend())
    assert {each.name for each in report.checked} == {"notes", "slides", "taxes"}
    assert "no instructions" in report.failed["empty"] and "- autoresearch: " in report.listing.text


def test_all_names_a_skill_that_another_hides_and_tells_its_progress(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    users, projects = make_library(Path.home() / ".claude/skills"), tmp_path / ".claude/skills"
    for name in ("notes", "a", "b", "c"):
        add_skill(projects, name, "---\ndescription: Of the project.\n---\n")
    lines = []
    report = check_triggers(TriggerOptions(skill="", lang="ko"), tell=lines.append, backend=ChoosingBackend())
    assert report.hidden == {str(projects / "notes"): str(users / "notes")}
    assert "- notes: Helps with work." in report.listing.text and lines[1].startswith("6개 중 5개")
