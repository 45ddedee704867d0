import numpy as np
import pytest
from scipy.special import expit

from benchmarks import compare, tables
from benchmarks.fitting.fit import Outputs, fit
from benchmarks.fitting.fitted import Fitted
from benchmarks.worlds import FITTED_SKILLS, FittedTruth, World


def test_the_fit_finds_planted_effects():
    rng = np.random.default_rng(0)
    has, inputs = rng.random((3000, 4)) < 0.5, rng.integers(60, size=3000)
    logits = -1 + has @ [2, 2, -1, 0] - 1.5 * (has[:, 0] & has[:, 1]) + rng.normal(0, 1.5, 60)[inputs]
    versions = ["+".join(map(str, np.flatnonzero(row))) or "original" for row in has]
    passed = (rng.random(3000) < expit(logits))[:, None].astype(int)
    world = fit(Outputs(versions, inputs, passed, [0, 0, 0, 0], np.ones(1)))
    assert np.ravel(world.edits) == pytest.approx([2, 2, -1, 0], abs=0.45)
    assert [*world.pairs["0+1"], *world.pairs["2+3"], *world.input_sd] == pytest.approx([-1.5, 0, 1.5], abs=0.45)


@pytest.mark.parametrize("skill", FITTED_SKILLS)
def test_a_committed_world_is_the_fit_to_its_verdicts(skill):
    again, committed = fit(Outputs.of(skill)), Fitted.of(skill)
    for field in ("original", "input_sd", "pasted", "targets", "edits"):
        assert np.allclose(getattr(again, field), getattr(committed, field), atol=0.011)
    assert np.allclose(list(again.pairs.values()), list(committed.pairs.values()), atol=0.011)


def test_edits_come_in_the_order_written_and_later_ones_only_restate_them():
    fitted = Fitted(
        weights=[1, 1],
        original=[0, 0],
        input_sd=[1, 1],
        pasted=[0, 0],
        targets=[0, 0],
        edits=[[2, -1], [-1, 0]],
        pairs={"0+1": [0.5, 0]},
    )
    truth = FittedTruth(World(items=2), 0, fitted)

    def logits(*edits):
        return truth.logits(frozenset(edits), False).tolist()

    assert logits((0, 0)) == [2, -1] and logits((0, 1)) == [-1, 0]
    assert logits((0, 0), (0, 1)) == logits((0, 0), (0, 1), (0, 2), (1, 0)) == [1.5, -1]
    assert logits((0, 2)) in fitted.edits
    assert truth.helpful([(0, 0), (0, 1), (0, 2), (1, 0)]) == 1


def test_the_pasted_checklist_scores_in_a_fitted_world_what_it_did_on_the_real_model():
    outputs = Outputs.of("visit-reminder")
    measured = outputs.score(np.array(outputs.versions) == "pasted")
    [point] = compare.trial(tables.PASTED, "fitted: visit-reminder", 0, 6)
    assert point["true"] == pytest.approx(measured, abs=0.03) and point["true"] != point["start"]
