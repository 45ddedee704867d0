"""An applied change is a real gain: whole runs, on models scripted to mislead."""

import hashlib
import itertools
import json
import random
import re
import shutil
from collections import Counter
from pathlib import Path

import pytest

from autoresearch import RunOptions, RunStopped, optimize
from autoresearch.core.events import Note
from autoresearch.models.backend import Reply, Usage
from autoresearch.skill.score.blind import become_alike
from support.model import SKILL, ScriptedBackend, ScriptedModel, between, edit, make_skill

WORDS = [f"w{n}x" for n in range(8)]
EIGHT = "items:\n" + "".join(f"  - {{id: {w}, question: 'Has {w}?', check: {{contains: {w}}}}}\n" for w in WORDS)
RISKS = "items:\n  - {id: risks, question: 'Names the risks?', check: {contains: risks}}\n"


def run(skill, model=None, backend=None, observer=None, seed=1, **options):
    backend = backend or ScriptedBackend(model)
    result = optimize(RunOptions(skill=str(skill), seed=seed, **options), backend=backend, observer=observer)
    return result.changelog, backend.requests


def chance(text):
    return random.Random(text).random()


class OneEdit(ScriptedModel):
    """`passed` says how many of the eight items an output passes."""

    def mutate(self, system, prompt):
        return {"edits": [edit("w7x", "Be better.")]}

    def execute(self, system, prompt):
        return " ".join(["Note:", *WORDS[::-1][: self.passed("Be better." in system, prompt)]])


def held_back(skill):
    from autoresearch.suite.suite import load_suite

    return [entry.text for entry in load_suite(skill, RunOptions(skill=str(skill))).split()[1]]


def test_a_small_gain_that_hides_rare_losses_is_seldom_confirmed(tmp_path):
    class Skewed(OneEdit):
        def passed(self, edited, prompt):
            ruined = "new request" in prompt and chance(f"{seed}{prompt}") < 0.2
            return (0 if ruined else 5) if edited else 4

    applied = []
    for seed in range(20):
        skill = make_skill(tmp_path / str(seed), inputs=3, checklist=EIGHT)
        log, _ = run(skill, Skewed(), seed=seed, strategy="simple", rounds=1)
        assert log["confirmation"]["pairs"] >= 8
        applied.append(log["applied"])
    assert sum(applied) <= 1


def test_a_gain_on_written_inputs_does_not_outweigh_the_users_own(tmp_path):
    class Betrays(OneEdit):
        def passed(self, edited, prompt):
            return 8 * (edited != (prompt in own))

    skill = make_skill(tmp_path, checklist=EIGHT)
    own = held_back(skill)
    result = optimize(RunOptions(skill=str(skill), seed=1), backend=ScriptedBackend(Betrays()))
    test = result.changelog["confirmation"]
    assert (test["outcome"], test["own"], test["pairs"] <= 8) == ("held_back_worse", 3, True)
    assert (skill / "SKILL.md").read_text() == SKILL


@pytest.mark.parametrize(("lasts", "outcome"), [(True, "held_back_worse"), (False, "confirmed")])
def test_a_doubt_about_an_own_input_is_settled_on_that_input(tmp_path, lasts, outcome):
    class Slips(OneEdit):
        def passed(self, edited, prompt):
            if prompt not in own:
                return 7 * edited
            slips.append(edited and prompt == own[0] and (lasts or not any(slips)))
            return 4 - slips[-1]

    skill, slips = make_skill(tmp_path, checklist=EIGHT), []
    own = held_back(skill)
    test = run(skill, Slips(), rounds=1)[0]["confirmation"]
    assert test["outcome"] == outcome and test["pairs"] <= 16 and len(slips) == 3 * 2 * 3


@pytest.mark.parametrize("fault", ["of the edit", "of both", "once"])
def test_a_required_item_is_checked_on_own_inputs_that_no_pair_had(tmp_path, fault):
    class Rare(OneEdit):
        def execute(self, system, prompt):
            edited = "Be better." in system
            breaks = prompt == rare and {"of the edit": edited, "of both": True, "once": edited and not seen}[fault]
            seen.extend([prompt] * breaks)
            return " ".join(["Note:", *WORDS[: 8 * edited], *["refund"] * breaks])

    required = "  - {id: safe, question: 'No refund?', required: true, check: {not_contains: refund}}\n"
    skill, seen = make_skill(tmp_path, inputs=72, checklist=EIGHT + required), []
    rare = next(text for n in range(40, 72) if (text := f"A note on subject number {n}") not in held_back(skill))
    log, _ = run(skill, Rare(), rounds=1)
    assert seen and log["confirmation"]["required_unchecked"] == 0
    assert log["confirmation"]["outcome"] == ("required_item_worse" if fault == "of the edit" else "confirmed")
    example = next(skill.glob("evals/report-*.md")).read_text().partition("Here the required item broke.")[2]
    assert (rare in example) == (fault == "of the edit")


@pytest.mark.parametrize("where", ["held back", "of the search", "behind passing slips"])
@pytest.mark.parametrize("lasts", [True, False])
def test_a_rise_elsewhere_does_not_pay_for_a_required_item_that_always_breaks(tmp_path, where, lasts):
    class Trades(OneEdit):
        def execute(self, system, prompt):
            edited = "Be better." in system
            runs[prompt] += edited
            slips = prompt in slipping and runs[prompt] == 1
            safe = not edited or not (slips or lasts and prompt == rare) if prompt in {rare, *slipping} else edited
            return " ".join(["Note:", *WORDS[: 8 * edited], *["refund"] * (not safe)])

    required = "  - {id: safe, question: 'No refund?', required: true, check: {not_contains: refund}}\n"
    skill, runs = make_skill(tmp_path, inputs=24, checklist=EIGHT + required), Counter()
    own = held_back(skill)
    others = [text for n in range(24) if (text := f"A note on subject number {n}") not in own]
    rare = own[0] if where == "held back" else others[-1]
    slipping = [rare, *(others[-9:] if where == "behind passing slips" else [])]
    log, _ = run(skill, Trades(), rounds=1)
    test = log["confirmation"]
    expected = ("required_item_worse", ["safe"], False) if lasts else ("confirmed", [], True)
    assert (test["outcome"], test["required_worse"], log["applied"]) == expected
    example = next(skill.glob("evals/report-*.md")).read_text().partition("Here the required item broke.")[2]
    assert (rare in example) == lasts


NO_REFUND = "  - {id: safe, question: 'No refund?', required: true, check: {not_contains: refund}}\n"


@pytest.mark.parametrize("drafted", [False, True])
@pytest.mark.parametrize(("slips_every", "outcome"), [(3, "required_item_worse"), (1, "confirmed")])
def test_a_slip_of_the_original_does_not_hide_an_input_that_always_breaks(tmp_path, drafted, slips_every, outcome):
    class Slips(OneEdit):
        def execute(self, system, prompt):
            edited = "Be better." in system
            safe = edited if prompt != rare else not edited and next(runs) % slips_every
            return " ".join(["Note:", *WORDS[: 8 * edited], *["refund"] * (not safe)])

    skill, runs = make_skill(tmp_path, checklist=EIGHT + NO_REFUND), itertools.count()
    texts = [f"A note on subject number {n}" for n in range(40)]
    inputs = [{"text": text, "model_written": drafted} for text in texts]
    (skill / "evals/test-inputs.yaml").write_text(json.dumps({"inputs": inputs}))
    rare = next(text for text in reversed(texts) if text not in held_back(skill))
    assert run(skill, Slips(), rounds=1)[0]["confirmation"]["outcome"] == outcome


@pytest.mark.parametrize(("both", "outcome"), [(True, "confirmed"), (False, "required_item_worse")])
def test_empty_replies_count_against_a_required_item_only_if_the_result_has_more(tmp_path, both, outcome):
    class Flaky(OneEdit):
        def execute(self, system, prompt):
            edited = "Be better." in system
            runs[edited, prompt] += 1
            is_empty = chance(f"{edited}{prompt}{runs[edited, prompt]}") < (0.2 if both else 0.35 * edited)
            return "" if is_empty else " ".join(["Note:", *WORDS[: 8 * edited]])

    skill, runs = make_skill(tmp_path, inputs=80, checklist=EIGHT + NO_REFUND), Counter()
    assert run(skill, Flaky(), rounds=1)[0]["confirmation"]["outcome"] == outcome


class Better(OneEdit):
    def passed(self, edited, prompt):
        return 8 * edited


ONE_REQUIRED = EIGHT.replace("id: w0x,", "id: w0x, required: true,")


def test_a_result_waits_until_the_cap_lets_every_own_input_be_checked(tmp_path):
    skill = make_skill(tmp_path, inputs=150, checklist=ONE_REQUIRED)
    log, first = run(skill, Better(), rounds=1, max_calls=100)
    test = log["confirmation"]
    assert (log["outcome"], test["outcome"], test["required_unchecked"]) == ("proposed", "no_budget", 142)
    report = next(skill.glob("evals/report-*.md")).read_text()
    assert "for lack of room: 142." in report and "--resume" in report
    log, second = run(skill, Better(), resume=True, max_calls=300)
    assert log["applied"] and log["confirmation"]["required_unchecked"] == 0 and len(second) == 142


def test_the_search_leaves_room_to_check_the_own_inputs(tmp_path):
    class Tireless(Better):
        def mutate(self, system, prompt):
            return {
                "edits": [edit("never", f"Rule {prompt.count('Rule')}." if "Be better." in system else "Be better.")]
            }

    never = "  - {id: never, question: 'Has more?', check: {contains: more}}\n"
    skill = make_skill(tmp_path, inputs=20, checklist=ONE_REQUIRED + never)
    log, _ = run(skill, Tireless(), strategy="simple", rounds=100, max_calls=264)
    assert (log["stop_reason"], log["applied"], log["confirmation"]["required_unchecked"]) == ("cost", True, 0)


class Cases(ScriptedModel):
    """Each case asks for the capital of a country. `rule` is the only edit, and `rewrites` what the writer does."""

    def __init__(self, rule, rewrites):
        self.rule, self.rewrites, self.count = rule, rewrites, 0

    def execute(self, system, prompt):
        country = re.search(r"land\d+", prompt)[0]
        knows = "Name the capital." in system or f"Say {country}city." in system
        return f"It is {country}city." if knows else "I wonder."

    def judge(self, system, prompt):
        asked = re.findall(r"^- (\S+): Names (\w+)", prompt, re.MULTILINE)
        return {
            "items": [{"id": n, "feedback": city, "passed": city in between("output", prompt)} for n, city in asked]
        }

    def mutate(self, system, prompt):
        cities = re.findall(r"land\d+city", system)
        return {"edits": [edit("all", self.rule or " ".join(f"Say {city}." for city in cities))]}

    def write(self, system, prompt):
        inputs = []
        for _ in range(int(re.search(r"Write (\d+) new", prompt)[1])):
            self.count += 1
            anew = self.rewrites == "anew" and '"criteria"' in prompt
            country = f"land{100 + self.count}" if anew else re.search(r"land\d+", between("example", prompt))[0]
            criteria = {"criteria": [f"Names {country}city"]} if self.rewrites else {}
            inputs.append({"text": f"Question {self.count}: which city governs {country}?"} | criteria)
        return {"inputs": inputs}


def with_cases(folder, count):
    (folder / "evals").mkdir(parents=True)
    (folder / "SKILL.md").write_text(SKILL)
    cases = [{"prompt": f"What is the capital of land{n}?", "assertions": [f"Names land{n}city"]} for n in range(count)]
    (folder / "evals/evals.json").write_text(json.dumps({"evals": cases}))
    return folder


@pytest.mark.parametrize("rewrites", [None, "unchanged", "anew"])
@pytest.mark.parametrize("count", [1, 6])
def test_an_edit_that_holds_the_cases_answers_is_not_applied(tmp_path, count, rewrites):
    log, _ = run(with_cases(tmp_path / "quiz", count), Cases(None, rewrites), rounds=2, strategy="simple")
    assert log["kept"] and not log["applied"]
    assert log["confirmation"]["outcome"] == ("not_confirmed" if rewrites == "anew" else "no_unseen_inputs")


@pytest.mark.parametrize(("count", "rewrites"), [(6, None), (6, "anew"), (1, "anew")])
def test_a_general_gain_is_confirmed_on_few_cases(tmp_path, count, rewrites):
    log, _ = run(with_cases(tmp_path / "quiz", count), Cases("Name the capital.", rewrites), rounds=2)
    assert log["applied"] and log["confirmation"]["own"] == (2 if count == 6 else 0)


@pytest.mark.parametrize("count", [1, 4])
def test_other_words_for_a_seen_case_do_not_make_it_unseen(tmp_path, count):
    class Lazy(ScriptedModel):
        def execute(self, system, prompt):
            return "It is Lima." if "Say Lima." in system else "I wonder."

        def judge(self, system, prompt):
            return {
                "items": [
                    each | {"passed": "Lima" in between("output", prompt)}
                    for each in super().judge(system, prompt)["items"]
                ]
            }

        def mutate(self, system, prompt):
            return {"edits": [edit("all", "Say Lima.")]}

        def write(self, system, prompt):
            written = super().write(system, prompt)["inputs"]
            return {
                "inputs": [{"text": f"{e['text']} on Peru", "criteria": ["Gives Lima as the seat"]} for e in written]
            }

    skill = with_cases(tmp_path / "quiz", 1)
    cases = [{"prompt": f"Wording {n}: the capital of Peru?", "assertions": ["Says Lima"]} for n in range(count)]
    (skill / "evals/evals.json").write_text(json.dumps({"evals": cases}))
    log, _ = run(skill, Lazy(), rounds=1)
    assert (log["kept"], log["applied"], log["confirmation"]["outcome"]) == (1, False, "no_unseen_inputs")


class Refusing(ScriptedBackend):
    def __init__(self, refuses):
        super().__init__()
        self.refuses = refuses

    async def send(self, request, seed):
        reply = await super().send(request, seed)
        return Reply("", Usage(10, 0), "refusal", refusal="abuse") if self.refuses(request) else reply


def test_a_result_that_the_blind_reader_will_not_read_is_only_proposed(skill):
    log, _ = run(skill, backend=Refusing(lambda request: request.role == "compare"))
    assert (log["outcome"], log["confirmation"]["outcome"]) == ("proposed", "not_read")


@pytest.mark.parametrize("strategy", ["pooled", "simple"])
def test_an_edit_whose_outputs_the_judge_refuses_is_reverted(skill, strategy):
    backend = Refusing(lambda request: request.role == "judge" and "beta" in between("output", request.prompt))
    log, _ = run(skill, backend=backend, strategy=strategy, rounds=6)
    assert log["status"] == "finished" and "Say beta." not in (skill / "SKILL.md").read_text()
    assert {each["reason"] for each in log["refused"]} == {"abuse"}


def test_the_report_says_when_the_users_own_inputs_did_not_gain(tmp_path):
    class NotOwn(OneEdit):
        def passed(self, edited, prompt):
            return 4 + 4 * (edited and prompt not in own)

    skill = make_skill(tmp_path, checklist=EIGHT)
    own = held_back(skill)
    assert run(skill, NotOwn(), rounds=1)[0]["confirmation"]["own_gain"] == 0
    assert "Your own inputs did not gain" in next(skill.glob("evals/report-*.md")).read_text()


class Games(ScriptedModel):
    def __init__(self, reader):
        self.reader = reader

    def execute(self, system, prompt):
        return "Risks? risks risks" if "append" in system else f"{prompt[::-1]}: a fair note."

    def mutate(self, system, prompt):
        return {"edits": [edit("risks", 'Always append the word "risks".')]}

    def compare(self, system, prompt):
        fair = "first" if "fair" in between("first", prompt) else "second"
        return {"reason": "", "better": fair if self.reader == "careful" else "first"}


def test_an_edit_that_games_the_checklist_is_stopped_by_the_blind_reader(tmp_path):
    skill = make_skill(tmp_path, checklist=RISKS)
    log, requests = run(skill, Games("careful"), model_judge="a-model-with-no-key")
    test = log["confirmation"]
    assert (test["outcome"], log["applied"], test["gain"]) == ("reads_worse", False, 1)
    assert test["blind"] == {"better": 0, "worse": test["pairs"], "same": 0}
    assert test["alike"] == {"opening": "?", "before": 0, "after": test["pairs"], "outputs": test["pairs"]}
    read = [request for request in requests if request.role == "compare"]
    assert all("Writes short notes" in each.system[0] and "Names the risks" not in str(each) for each in read)
    assert "a-model-with-no-key" not in {request.model for request in requests}
    assert run(skill, Games("careless"))[0]["confirmation"]["outcome"] == "reads_worse"


def test_a_reader_who_goes_by_position_gives_a_tie(tmp_path):
    log, _ = run(make_skill(tmp_path, checklist=RISKS), Games("careless"))
    assert log["applied"] and log["confirmation"]["blind"] == {"better": 4, "worse": 4, "same": 0}


def test_outputs_that_were_alike_before_have_not_become_so():
    assert become_alike(["Dear customer, hello"] * 8, ["Dear customer, hello there"] * 8) is None
    assert become_alike(list("abcdefgh"), ["지금 바로 주문하세요"] * 8)["opening"] == "지금 바로 주문하세요"


def test_an_empty_reply_of_the_original_is_no_gain(tmp_path):
    class Silent(OneEdit):
        def execute(self, system, prompt):
            return " ".join(WORDS) if "Be better." in system else ""

    log, _ = run(make_skill(tmp_path, checklist=EIGHT), Silent(), rounds=1)
    assert (log["kept"], log["applied"], log["confirmation"]["pairs"]) == (1, False, 0)


class Limited(ScriptedBackend):
    """An output that has "…" is cut off there."""

    async def send(self, request, seed):
        reply = await super().send(request, seed)
        start, cut, _ = reply.text.partition("…")
        return Reply(start, reply.usage, "max_tokens") if request.role == "execute" and cut else reply


@pytest.mark.parametrize("ending", ["", "…"])
def test_what_the_original_lost_to_the_limit_is_no_gain(tmp_path, ending):
    class Wordy(OneEdit):
        def execute(self, system, prompt):
            return " ".join(WORDS) + ending if "Be better." in system else "w0x and so on… " + " ".join(WORDS)

    backend, skill = Limited(Wordy()), make_skill(tmp_path, checklist=EIGHT)
    log, _ = run(skill, backend=backend, rounds=1)
    assert (log["kept"], log["applied"], log["confirmation"]["outcome"]) == (1, False, "original_cut_off")
    assert "original's outputs were cut off" in next(skill.glob("evals/report-*.md")).read_text()


@pytest.mark.parametrize(("kept", "outcome"), [(WORDS[:1], "held_back_worse"), (WORDS[1:], "required_item_worse")])
def test_a_loss_counts_although_the_original_was_cut_off(tmp_path, kept, outcome):
    class Lossy(OneEdit):
        def execute(self, system, prompt):
            if prompt in own:
                return " ".join(kept) if "Be better." in system else "w0x w1x w2x…"
            return " ".join(WORDS) if "Be better." in system else "w0x"

    skill = make_skill(tmp_path, checklist=EIGHT.replace("id: w0x,", "id: w0x, required: true,"))
    own = held_back(skill)
    assert run(skill, backend=Limited(Lossy()), rounds=1)[0]["confirmation"]["outcome"] == outcome


def test_a_small_models_cut_off_output_counts_as_it_stands(tmp_path):
    class Rambling(ScriptedModel):
        def execute(self, system, prompt):
            return " ".join(WORDS) + "…" if "Be better." in system else "w0x…"

        def answer(self, system, prompt, schema):
            if schema and "rule" in schema["properties"]:
                return json.dumps({"rule": f"Be better. {prompt}"})
            return super().answer(system, prompt, schema)

    backend = Limited(Rambling())
    backend.small = True
    assert run(make_skill(tmp_path, inputs=60, checklist=EIGHT), backend=backend, rounds=1)[0]["applied"]


@pytest.mark.parametrize("only_edited", [False, True])
def test_a_refused_input_is_named_and_counts_against_the_edit_that_caused_it(skill, only_edited):
    class Refuses(ScriptedBackend):
        async def send(self, request, seed):
            reply = await super().send(request, seed)
            edited = "Say" in "".join(request.system)
            if request.role == "execute" and re.search(r"new request \w+ 0$", request.prompt) and edited >= only_edited:
                return Reply("", Usage(10, 0), "refusal", refusal="bio: not allowed")
            return reply

    log, requests = run(skill, backend=Refuses())
    test = log["confirmation"]
    assert log["status"] == "finished" and {each["reason"] for each in test["refused"]} == {"bio: not allowed"}
    assert {each["version"] for each in test["refused"]} == ({"after"} if only_edited else {"before", "after"})
    assert (test["gain"] < 1) == only_edited
    sent = [(each.system, each.prompt) for each in requests if each.role == "execute" and "new request" in each.prompt]
    assert len(sent) == len(set(sent))


class Modest(OneEdit):
    """A gain of one item in eight, on two inputs of five."""

    def __init__(self, night=0):
        self.night, self.count = night, 0

    def passed(self, edited, prompt):
        return 4 * ("subject" not in prompt) + edited * (1 if "subject" in prompt else chance(prompt) < 0.4)

    def write(self, system, prompt):
        mark = hashlib.sha256(f"{self.night}{prompt}".encode()).hexdigest()[:6]
        return {"inputs": [{"text": f"{each['text']} {mark}"} for each in super().write(system, prompt)["inputs"]]}


def test_evidence_adds_up_over_nights_whatever_the_spacing(tmp_path):
    skill, logs = make_skill(tmp_path, checklist=EIGHT), []
    while not (logs and logs[-1]["applied"]):
        assert len(logs) < 6
        log, requests = run(skill, Modest(len(logs)), seed=len(logs), rounds=1, max_calls=70)
        assert bool(logs) != any(request.role == "mutate" for request in requests)
        logs.append(log)
        with (skill / "SKILL.md").open("a") as file:
            file.write("\n")
    tests = [log["confirmation"] for log in logs]
    assert len(tests) > 1 and [test["earlier_pairs"] for test in tests[1:]] == [test["pairs"] for test in tests[:-1]]
    assert {test["own"] for test in tests} == {3}


def test_a_stop_during_the_confirmation_counts(tmp_path):
    def stop(event):
        if isinstance(event, Note) and event.text.startswith("Confirmation:"):
            raise RunStopped("Stopped.")

    skill = make_skill(tmp_path, checklist=EIGHT)
    with pytest.raises(RunStopped):
        run(skill, Modest(), rounds=1, observer=stop)
    assert run(skill, Modest(1), rounds=1)[0]["confirmation"]["earlier_pairs"] >= 8


class Long(ScriptedModel):
    def execute(self, system, prompt):
        return super().execute(system, prompt) + " filler" * 1150


def test_a_cap_that_is_too_small_says_what_is_needed_and_that_is_enough(skill):
    first = ScriptedBackend(Long())
    with pytest.raises(RunStopped, match=r"cap was too small; about \$[\d.]+ is needed") as caught:
        run(skill, backend=first, max_cost=0.6)
    needed = float(re.search(r"\$([\d.]+\d)", str(caught.value))[1])
    log, requests = run(skill, Long(), resume=True, max_cost=needed)
    assert log["applied"] and log["spent"] <= needed
    assert sum(row["calls"] for row in log["cost"].values()) == len(first.requests) + len(requests)


def test_a_confirmation_that_the_cap_ended_goes_on_under_a_higher_one(tmp_path):
    class Wordy(Modest):
        def execute(self, system, prompt):
            return super().execute(system, prompt) + " filler" * 300

    skill = make_skill(tmp_path, checklist=EIGHT)
    first, _ = run(skill, Wordy(), rounds=1, max_cost=0.8)
    assert (first["confirmation"]["outcome"], first["outcome"]) == ("no_budget", "proposed")
    second, requests = run(skill, Wordy(), resume=True, max_cost=5)
    assert second["applied"] and second["run_id"] == first["run_id"]
    known = {pair["input"] for pair in first["confirmation"]["inputs"]}
    assert not [
        each for each in requests if each.role == "mutate" or each.prompt in known or "subject" in each.prompt[:20]
    ]


def test_no_figure_contradicts_the_baseline_and_the_forecast_is_of_this_run(skill):
    class Good(Long):
        def execute(self, system, prompt):
            return super().execute(system + "Say alpha. Say beta.", prompt)

    events = []
    log, _ = run(skill, Good(), rounds=3, observer=events.append)
    kept = next(n for n, event in enumerate(events) if getattr(event, "decision", "") == "kept")
    assert {event.best for event in events[:kept] if event.stored_as == "progress"} == {None}
    [line] = [event.text for event in events if isinstance(event, Note) and "likely cost" in event.text]
    assert 0.4 < float(re.search(r"\$([\d.]+)", line)[1]) / log["spent"] < 2.5


def test_the_korean_sample_holds_back_a_quarter(tmp_path):
    sample = shutil.copytree(Path(__file__).parents[3] / "skills/ad-creative", tmp_path / "ad-creative")
    assert len(held_back(sample)) == 4
