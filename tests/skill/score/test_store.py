import gc
import itertools
import json
import shutil
import stat
import time

import pytest

from autoresearch import RunOptions, RunStopped, optimize
from autoresearch.core.files import state_dir
from autoresearch.skill.score import store
from support.model import CHECKLIST, ScriptedBackend, ScriptedModel, make_skill
from support.scoring import calls_since, judged, score, teach
from support.server import Server, cli


class Counting(ScriptedModel):
    """No two outputs are the same, and no two sortings."""

    def __init__(self):
        self.numbers = itertools.count()
        self.stop_at = None

    def execute(self, system, prompt):
        number = next(self.numbers)
        if number == self.stop_at:
            raise RunStopped("The line went dead.")
        return f"{super().execute(system, prompt)} {number}"

    def sort(self, system, prompt):
        answer = super().sort(system, prompt)
        return answer | {"themes": [answer["themes"][0] | {"name": f"theme {next(self.numbers)}"}]}


def outputs(result):
    return [output["output"] for entry in result.inputs for output in entry.outputs]


def with_cases(skill):
    shutil.rmtree(skill / "evals")
    (skill / "evals").mkdir()
    cases = [{"prompt": f"Case {n}", "assertions": [f"Is kind {n}"]} for n in range(6)]
    (skill / "evals/evals.json").write_text(json.dumps(cases))


def test_the_command_pays_once_for_each_server(server, skill):
    first, second = (json.loads(cli("eval", skill, "--json").stdout) for _ in range(2))
    assert first["spent"] > 0 == second["spent"] and first["inputs"] == second["inputs"] and second["reused"] == 12
    for path in (state_dir() / "samples").glob("store*"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600 and stat.S_IMODE(path.parent.stat().st_mode) == 0o700
    with Server() as another:
        assert json.loads(cli("eval", skill, "--json", env=another.env).stdout)["reused"] == 0


def test_only_what_changed_is_paid_for(skill):
    backend = ScriptedBackend(Counting())

    def calls(**options):
        score(skill, backend, rejudge=0, **options)
        return calls_since(backend)

    assert calls() == {"sort": 1, "execute": 12, "judge": 12}
    (skill / "evals/checklist.yaml").write_text(CHECKLIST.replace("weight: 2", "weight: 3").replace("s: alpha", "s: x"))
    assert not calls()
    (skill / "evals/checklist.yaml").write_text(CHECKLIST.replace("have gamma", "say gamma"))
    score(skill, backend, rejudge=0)
    assert all("say gamma" in text and "have beta" not in text for text in judged(backend))
    assert calls_since(backend) == {"sort": 1, "judge": 12}
    inputs = skill / "evals/test-inputs.yaml"
    inputs.write_text(inputs.read_text().replace("number 3", "three").replace("id: n4", "id: renamed"))
    assert calls() == {"execute": 1, "judge": 1}
    assert calls(model_judge="claude-sonnet-4-6") == {"sort": 1, "judge": 12}
    assert calls(max_output_tokens=99)["execute"] == calls(model_execute="claude-haiku-4-5")["execute"] == 12
    assert calls(against=str(skill), repeats=2) == {"execute": 12, "judge": 12}
    (skill / "notes.md").write_text("A reference file")
    assert calls()["execute"] == 12
    teach(skill, "beta")
    assert calls()["execute"] == 12


def test_repeats_twins_and_second_verdicts_are_each_their_own(tmp_path):
    skill, backend = make_skill(tmp_path), ScriptedBackend(Counting())
    (skill / "evals/test-inputs.yaml").write_text("- Same\n- Same\n")
    once = outputs(score(skill, backend))
    assert calls_since(backend) == {"sort": 1, "execute": 2, "judge": 4}
    thrice = outputs(score(skill, backend, repeats=3, rejudge=0))
    assert len(set(thrice)) == 6 and set(once) < set(thrice) and calls_since(backend)["execute"] == 4
    fresh = outputs(score(skill, backend, fresh=True))
    assert not set(fresh) & set(thrice) and calls_since(backend) == {"sort": 1, "execute": 2, "judge": 4}
    assert outputs(score(skill, backend)) == fresh and not backend.requests


def test_a_stopped_eval_goes_on(skill):
    backend = ScriptedBackend(Counting())
    backend.model.stop_at = 8
    with pytest.raises(RunStopped):
        score(skill, backend, concurrency=1)
    assert len(score(skill, backend, rejudge=0).inputs) == 12
    assert calls_since(backend) == {"sort": 1, "execute": 12 + 1, "judge": 12}


def test_a_run_has_the_themes_of_eval_and_keeps_them_when_the_store_is_gone(skill):
    with_cases(skill)
    backend = ScriptedBackend(Counting())
    scored = score(skill, backend)
    calls_since(backend)
    backend.model.stop_at = 9
    options = {"skill": str(skill), "rounds": 1, "concurrency": 1}
    with pytest.raises(RunStopped):
        optimize(RunOptions(**options), backend=backend)
    gc.collect()
    shutil.rmtree(state_dir() / "samples")
    optimize(RunOptions(**options, resume=True), backend=backend)
    log = json.loads(next((skill / "evals").glob("changelog-*.json")).read_text())
    assert [item["id"] for item in log["items"]] == [scored.items[0].id] and not calls_since(backend)["sort"]
    assert not {entry["output"] for entry in log["baseline"]["inputs"]} & set(outputs(scored)), "a run's are fresh"
    for entry in log["baseline"]["inputs"]:
        assert store.open_store().get(entry["sample_id"])["output"]["answer"] == entry["output"]


def test_the_oldest_entries_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_BYTES", 400_000)
    kept = store.Store(tmp_path / "store.sqlite")
    for number in range(1000):
        kept.put({str(number): "x" * 3000})
    assert kept.get("999") and kept.get("950") and not kept.get("800")
    del kept
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 500_000
    later = time.time() + 31 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    assert not store.Store(tmp_path / "store.sqlite").get("999")


def test_a_damaged_store_starts_anew_and_an_unusable_one_only_costs_money(skill):
    path, backend = state_dir() / "samples/store.sqlite", ScriptedBackend()
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a database" * 100)
    assert [score(skill, backend).reused for _ in range(2)] == [0, 12]
    gc.collect()
    shutil.rmtree(path.parent)
    path.parent.write_text("a file in the folder's place")
    assert [score(skill, backend).reused for _ in range(2)] == [0, 0]
