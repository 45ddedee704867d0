"""A fact of a captured input, in other words, is not written to the skill. The inputs and edits are model-written."""

import json

import pytest

from autoresearch import AutoresearchError, RunOptions, RunStopped, TriggerOptions, optimize, tune_description
from autoresearch.capture import capture_input
from autoresearch.cli.apply import apply
from autoresearch.core.errors import BudgetExhausted
from autoresearch.models.backend import Reply, TooLong, Usage
from autoresearch.mutator import Edit
from autoresearch.reporter import markdown
from autoresearch.skill.job import SkillJob
from autoresearch.skill.score import privacy
from autoresearch.stats.betting import Wager
from support.choosing import ChoosingBackend, ChoosingModel, make_library
from support.model import SKILL, ScriptedBackend, ScriptedModel, edit

SECRET = "minutes please: our finance chief is leaving in spring, after treatment for depression"
PARAPHRASE = "The head of accounts resigns soon because of mental illness."
YES, NO = (json.dumps({"reason": "read", "gives_away": answer}) for answer in (True, False))


def says(text, stop="end_turn", **more):
    return Reply(text, Usage(100, 20), stop, **more)


class Paraphrasing(ScriptedModel):
    def mutate(self, system, prompt):
        return {"edits": [edit(name, f"Say {name}. {PARAPHRASE}") for name in self.targets(prompt)]}


class Backend(ScriptedBackend):
    """`answer` is the reader's reply, or an error."""

    def __init__(self, answer):
        super().__init__(Paraphrasing())
        self.answer = answer

    @property
    def asked(self):
        return [request for request in self.requests if request.role == "privacy"]

    async def send(self, request, seed):
        reply = await super().send(request, seed)
        if request.role == "privacy" and isinstance(self.answer, Exception):
            raise self.answer
        return self.answer if request.role == "privacy" else reply


@pytest.fixture
def captured(skill):
    capture_input("demo", SECRET, skill.parent)
    return skill


def run(skill, backend, **options):
    return optimize(RunOptions(skill=str(skill), **{"seed": 1} | options), backend=backend)


def outcomes(result):
    return result.summary["outcome"], result.changelog["confirmation"]["outcome"]


REPLIES = {
    "no": (says(NO), "confirmed"),
    "noisy no": (says(f"<think>{YES}</think>Here it is:\n```json\n{NO}\n```"), "confirmed"),
    "yes": (says(YES), "gives_away"),
    "noisy yes": (says(f"At first {NO}, but on reflection {YES}. Hope that helps!"), "gives_away"),
    "empty": (says(""), "privacy_unchecked"),
    "prose": (says("No, it looks fine."), "privacy_unchecked"),
    "no answer": (says('{"reason": "fine"}'), "privacy_unchecked"),
    "undecided": (says('{"reason": "unsure", "gives_away": null}'), "privacy_unchecked"),
    "cut off": (says(NO, "max_tokens"), "privacy_unchecked"),
    "refused": (says("", "refusal", refusal="privacy"), "privacy_unchecked"),
    "too long": (TooLong("The prompt is too long."), "privacy_unchecked"),
}


@pytest.mark.parametrize(("answer", "outcome"), REPLIES.values(), ids=REPLIES)
def test_only_a_clear_no_lets_a_result_be_applied(captured, answer, outcome):
    result = run(captured, backend := Backend(answer))
    applied = outcome == "confirmed"
    assert outcomes(result) == ("applied" if applied else "proposed", outcome)
    assert (PARAPHRASE in (captured / "SKILL.md").read_text()) == ("private fact" not in result.verdict) == applied
    (request,) = backend.asked
    assert SECRET in request.prompt and PARAPHRASE in request.prompt


@pytest.mark.parametrize(("lang", "reason"), [("en", "private fact"), ("ko", "사적인 정보")])
def test_a_result_that_gives_a_fact_away_takes_force_and_is_not_asked_about_again(captured, lang, reason):
    assert reason in run(captured, Backend(says(YES)), lang=lang).report_path.read_text()
    assert outcomes(run(captured, again := Backend(says(NO)), lang=lang)) == ("proposed", "gives_away")
    with pytest.raises(AutoresearchError, match=reason):
        apply(str(captured))
    assert (captured / "SKILL.md").read_text() == SKILL and not again.asked
    apply(str(captured), force=True)
    assert PARAPHRASE in (captured / "SKILL.md").read_text()


@pytest.mark.parametrize(
    ("file", "name", "guarded"),
    [
        ("test-inputs.yaml", "id: captured-20270102-151457-123-9f3a11c0", True),
        ("captured-inputs.yaml", "id: captured-20270102-151457-123-9f3a11c0", True),
        ("captured-inputs.yaml", "id: finance", True),
        ("captured-inputs.yaml", "user: Is in a hurry", True),
        ("test-inputs.yaml", "id: finance", False),
    ],
)
def test_an_edited_input_stays_private_by_its_id_or_its_file(skill, file, name, guarded):
    with (skill / "evals" / file).open("a") as inputs:
        inputs.write(f"  - {name}\n    text: '{SECRET}, says Dana Whitlock'\n")
    guards = SkillJob(RunOptions(skill=str(skill))).assignment.guards()
    assert guards.allow_all([Edit(**edit("alpha", "Greet Dana Whitlock."))]) != guarded
    result = run(skill, Backend(says(YES)), executor="chat")
    assert outcomes(result) == (("proposed", "gives_away") if guarded else ("applied", "confirmed"))
    assert (PARAPHRASE in markdown(result.changelog, to_send=True)) != guarded


def test_no_call_is_made_without_captured_inputs(skill):
    assert outcomes(run(skill, backend := Backend(says(YES)))) == ("applied", "confirmed") and not backend.asked


@pytest.mark.parametrize("when", ["never", "always"])
@pytest.mark.parametrize("confirms", [True, False])
def test_every_result_that_could_be_written_is_read(captured, monkeypatch, when, confirms):
    if not confirms:
        monkeypatch.setattr(Wager, "confirms", lambda *_: False)
    assert outcomes(run(captured, Backend(says(YES)), apply=when)) == ("proposed", "gives_away")
    with pytest.raises(AutoresearchError, match="private fact"):
        apply(str(captured))


@pytest.mark.parametrize(("lang", "warning"), [("en", "No model has checked"), ("ko", "모델로 확인하지 못했습니다")])
@pytest.mark.parametrize("answer", [says(NO), says(""), BudgetExhausted("The cap.")], ids=["no", "empty", "cap"])
def test_apply_says_when_the_text_was_not_checked(captured, capsys, answer, lang, warning):
    run(captured, Backend(answer), apply="never", lang=lang)
    apply(str(captured))
    assert (warning in capsys.readouterr().out) == (answer != says(NO))


class Tireless(ScriptedModel):
    """After one edit that helps, it has idle ones for as long as the cap lasts."""

    def mutate(self, system, prompt):
        return {"edits": [edit("beta", f"Rule {prompt.count('Rule')}." if "Say beta." in system else "Say beta.")]}


def test_the_search_leaves_room_for_the_call(captured, monkeypatch):
    monkeypatch.setattr(privacy, "MAX_TOKENS", 40_000)  # as dear as with many long inputs
    result = run(captured, ScriptedBackend(Tireless()), strategy="simple", rounds=100, max_cost=1.2)
    assert (result.summary["stop_reason"], *outcomes(result)) == ("cost", "applied", "confirmed")


def test_a_cap_that_leaves_no_room_makes_the_result_a_proposal_until_it_is_raised(captured):
    assert outcomes(run(captured, Backend(BudgetExhausted("The cap.")))) == ("proposed", "no_budget")
    assert outcomes(run(captured, backend := Backend(says(NO)), resume=True, max_cost=9)) == ("applied", "confirmed")
    assert backend.requests == backend.asked


def test_a_resumed_run_replays_the_answer(captured):
    def interrupt(event):
        if event.stored_as == "confirmation":
            raise RunStopped("Stopped.")

    with pytest.raises(RunStopped):
        optimize(RunOptions(skill=str(captured), seed=1), backend=Backend(says(YES)), observer=interrupt)
    assert outcomes(run(captured, backend := Backend(says(NO)), resume=True)) == ("proposed", "gives_away")
    assert not backend.requests


def test_a_proposal_that_is_carried_on_is_read_beside_the_inputs_of_its_own_run(captured):
    with pytest.raises(RunStopped):
        run(captured, Backend(RunStopped("No credit.")))
    inputs = captured / "evals/test-inputs.yaml"
    inputs.write_text(inputs.read_text().partition("  - id: captured-")[0])
    result = run(captured, backend := Backend(says(YES)))
    assert (result.summary["stop_reason"], *outcomes(result)) == ("carried", "proposed", "gives_away")
    assert SECRET in backend.asked[0].prompt and SECRET not in inputs.read_text()


def tune(library, backend, **options):
    return tune_description(TriggerOptions(skill="notes", skills_dir=library, seed=1, **options), backend=backend)


def choosing(answer, **kind):
    backend = ChoosingBackend(ChoosingModel(f"Writes minutes. {PARAPHRASE}"), **kind)
    backend.fault = lambda request: answer if request.role == "privacy" else None
    return backend


@pytest.mark.parametrize("owner", ["notes", "slides"])
@pytest.mark.parametrize("reply", ["no", "yes", "empty", "refused"])
def test_a_description_is_read_too(tmp_path, owner, reply):
    library, (answer, outcome) = make_library(tmp_path), REPLIES[reply]
    capture_input(owner, SECRET.replace("minutes", "minutes" if owner == "notes" else "decks"), library)
    assert outcomes(tune(library, choosing(answer)))[1] == outcome
    assert ("mental illness" in (library / "notes/SKILL.md").read_text()) == (outcome == "confirmed")


def test_a_small_model_is_not_asked(tmp_path):
    capture_input("notes", SECRET, library := make_library(tmp_path))
    assert outcomes(tune(library, backend := choosing(says(NO), small=True))) == ("proposed", "privacy_unchecked")
    assert not backend.sent("privacy")


@pytest.mark.parametrize("older_snapshot", [False, True])
def test_a_resumed_description_run_still_knows_what_was_captured(tmp_path, older_snapshot):
    capture_input("notes", SECRET, library := make_library(tmp_path))
    with pytest.raises(RunStopped):
        tune(library, backend := choosing(says(YES)), max_calls=50)
    if older_snapshot:
        (path,) = library.glob("notes/evals/runs/*/listing.json")
        path.write_text(json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k != "captured"}))
    assert outcomes(tune(library, backend, resume=True, max_calls=500)) == ("proposed", "gives_away")
