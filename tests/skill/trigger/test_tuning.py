import json

import pytest

from autoresearch import AutoresearchError, RunStopped, TriggerOptions, check_triggers, tune_description
from autoresearch.capture import capture_input
from autoresearch.library.triggering import tune_all
from autoresearch.models.backend import Reply, Usage
from autoresearch.skill import applying
from autoresearch.skill_loader import load_skill
from support.choosing import ChoosingBackend, ChoosingModel, add_skill, invokes, make_library


def tune(library, backend=None, skill="notes", **options):
    options = TriggerOptions(skill=skill, skills_dir=library, **{"seed": 1} | options)
    return tune_description(options, backend=backend or ChoosingBackend())


def text(library):
    return (library / "notes/SKILL.md").read_bytes()


def reasons(result):
    return [entry["reason"] for entry in result.changelog["rounds"]]


@pytest.mark.parametrize("kind", [{}, {"has_tools": False}, {"small": True}], ids=str)
def test_a_confirmed_edit_changes_only_the_description_and_can_be_undone(library, kind):
    before = text(library)
    result = tune(library, ChoosingBackend(**kind))
    assert text(library) == before.replace(b"work.", b"work. Writes minutes.")
    summary = result.summary
    assert (summary["applied"], summary["recall"], summary["false_rate"], summary["before"]["recall"]) == (
        True,
        1,
        0,
        0,
    )
    assert [entry["file"] for entry in result.changelog["rounds"]] == ["description"]
    applying.undo(load_skill("notes", library))
    assert text(library) == before


def test_a_name_from_a_captured_request_stays_out_of_the_description(library):
    capture_input("notes", "Take the minutes of my call with Jane Roe", library)
    result = tune(library, ChoosingBackend(ChoosingModel("Writes minutes, as for Jane Roe.")))
    assert reasons(result)[0] == "refused_quotes_input" and b"Jane" not in text(library)


def test_a_proposal_can_be_applied_later_or_rejected_for_good(library):
    before = text(library)
    assert tune(library, apply="never").summary["recall"] == 0
    applying.reject(load_skill("notes", library))
    assert set(reasons(tune(library))) == {"refused_rejected"}
    tune(library, ChoosingBackend(ChoosingModel("For minutes.")), apply="never")
    assert text(library) == before
    applying.apply_proposal(load_skill("notes", library))
    assert text(library) == before.replace(b"work.", b"work. For minutes.")


def test_the_mutator_never_sees_a_request_of_the_confirmation(library):
    (library / "notes/evals").mkdir()
    rows = [{"query": f"minutes of my own meeting {n}!", "should_trigger": True} for n in range(12)]
    (library / "notes/evals/trigger-evals.json").write_text(json.dumps(rows))
    backend = ChoosingBackend()
    log = tune(library, backend).changelog
    unseen = {pair["input"] for pair in log["confirmation"]["inputs"]}
    assert log["confirmation"]["own"] and not unseen & {each["input"] for each in log["baseline"]["inputs"]}
    assert not [each for each in unseen for request in backend.sent("mutate") if f"{each} →" in request.prompt]
    assert not [request for request in backend.sent("write") if "Writes minutes" in str(request)]


@pytest.mark.parametrize("stolen", ["decks", "weather"])
def test_a_gain_that_takes_other_requests_is_reverted(library, stolen):
    before = text(library)
    result = tune(library, ChoosingBackend(ChoosingModel(f"Writes minutes and {stolen}.")))
    assert reasons(result)[0] == "fires_wrongly" and result.changelog["rounds"][0]["effect"]["gain"] > 0
    assert text(library) == before


def test_a_theft_that_shows_only_on_unseen_requests_is_not_applied(library):
    class Later(ChoosingModel):
        def choose(self, system, prompt):
            steals = "Writes minutes" in system and prompt.startswith("decks") and int(prompt.split()[-1]) >= 28
            return "notes" if steals else super().choose(system, prompt)

    before = text(library)
    result = tune(library, ChoosingBackend(Later()))
    assert (reasons(result), result.changelog["rounds"][0]["mean_score"]) == (["fires_wrongly"], 1)
    assert text(library) == before


@pytest.mark.parametrize(
    ("new", "reason"),
    [
        ("minutes " * 130, "refused_size_limit"),
        ("Use for <b>minutes</b>.", "refused_tag"),
        ("For minutes !`date`.", "refused_shell_command"),
        ("Such as minutes for case 3.", "refused_quotes_input"),
        (" ", "refused_no_change"),
        ("Is useful.", "no_gain"),
    ],
)
def test_a_bad_edit_changes_nothing(library, new, reason):
    before, result = text(library), tune(library, ChoosingBackend(ChoosingModel(new)))
    assert (reasons(result)[0], result.changelog["stop_reason"], text(library)) == (reason, "plateau", before)


def test_an_edit_does_not_push_another_description_out_of_the_list(library):
    assert reasons(tune(library, list_characters=75))[0] == "refused_size_limit"


def test_a_good_description_costs_only_the_baseline(library):
    backend = ChoosingBackend()
    assert tune(library, backend, "slides").changelog["stop_reason"] == "target"
    assert (len(backend.sent("trigger")), backend.sent("mutate")) == (28, [])


def test_refused_requests_are_not_misses(library):
    backend = ChoosingBackend()
    backend.fault = lambda request: Reply("", Usage(), "refusal") if request.prompt == "decks for case 1" else None
    log = tune(library, backend, "slides").changelog
    assert (log["initial_score"], len(log["baseline"]["inputs"])) == (1, 27)


@pytest.mark.parametrize("stop_after", [10, 45, 70])
def test_a_stopped_run_resumes_on_its_snapshot_and_buys_nothing_twice(library, tmp_path, stop_after):
    whole, backend = ChoosingBackend(), ChoosingBackend()
    tune(make_library(tmp_path / "other"), whole)

    def fault(request):
        if len(backend.sent("trigger")) > stop_after:
            backend.requests.pop()
            raise RunStopped("No credit.")

    backend.fault = fault
    with pytest.raises(RunStopped):
        tune(library, backend)
    add_skill(library, "late", "---\ndescription: minutes\n---\n")
    backend.fault = lambda request: None
    assert tune(library, backend, resume=True).summary["applied"]
    assert len(backend.sent("trigger")) == len(whole.sent("trigger"))


def test_a_cap_that_is_too_small_stops_the_run_until_it_is_raised(library):
    backend = ChoosingBackend()
    with pytest.raises(RunStopped, match="about 500 are needed"):
        tune(library, backend, max_calls=50)
    assert len(backend.requests) <= 50
    assert tune(library, backend, resume=True, max_calls=500).summary["applied"]


def test_a_target_that_was_reached_by_a_reverted_edit_is_not_met(library):
    backend = ChoosingBackend()

    def fires_on_new_near_misses(request):
        is_new = request.role == "trigger" and int(request.prompt.split()[-1]) >= 28
        return invokes("notes") if is_new and "Writes minutes" in request.system[0] else None

    backend.fault = fires_on_new_near_misses
    result = tune(library, backend)
    assert (result.changelog["stop_reason"], reasons(result)) == ("target", ["fires_wrongly"])
    assert "no edit was shown to help" in result.verdict


def test_a_skill_that_the_model_may_not_choose_is_refused(library):
    add_skill(library, "manual", "---\ndescription: x\ndisable-model-invocation: true\n---\n")
    with pytest.raises(AutoresearchError, match="disable-model-invocation"):
        tune(library, skill="manual")


@pytest.mark.parametrize(("calls", "tuned"), [(1000, ["notes"]), (100, [])])
def test_all_tunes_only_the_weak_under_one_cap(library, calls, tuned):
    backend, options = ChoosingBackend(), TriggerOptions(skill="", skills_dir=library, max_calls=calls)
    report = check_triggers(options, backend=backend)
    tune_all(report, options, backend=backend)
    assert (list(report.tuned), report.waiting) == (tuned, [] if tuned else ["notes"])
    assert report.calls == len(backend.requests) <= calls
    assert (b"minutes.\r\n" in text(library)) == bool(tuned)


def test_many_requests_of_neighbours_do_not_hide_a_gain(library):
    (library / "slides/evals").mkdir()
    rows = [{"query": f"decks of my own {n}", "should_trigger": True} for n in range(120)]
    (library / "slides/evals/trigger-evals.json").write_text(json.dumps(rows))
    assert tune(library).summary["applied"]


def test_a_later_run_goes_on_with_a_proposal_that_is_still_open(library):
    class Weak(ChoosingModel):
        def choose(self, system, prompt):
            return super().choose(system, prompt) if prompt[-1] in "036" else None

    backend = ChoosingBackend(Weak())

    def fault(request):
        if list((library / "notes/evals/runs").glob("*/evidence.json")):
            raise RunStopped("No credit.")

    backend.fault = fault
    with pytest.raises(RunStopped):
        tune(library, backend, rounds=1)
    backend.fault = lambda request: None
    second = tune(library, backend, seed=2).changelog
    assert (second["stop_reason"], second["applied"], len(backend.sent("mutate"))) == ("carried", True, 1)
    assert second["confirmation"]["earlier_pairs"] >= 8


def test_a_description_that_another_field_depends_on_is_refused_before_any_call(library):
    add_skill(library, "twin", "---\ndescription: &text Helps.\nsummary: *text\n---\n")
    backend = ChoosingBackend()
    with pytest.raises(AutoresearchError, match="without changing another field"):
        tune(library, backend, "twin")
    assert not backend.requests
