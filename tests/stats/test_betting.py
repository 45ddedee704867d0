"""Seeded simulations of the test's error rates and coverage, with the looks that a confirmation takes."""

import random

import pytest

from autoresearch.stats.betting import FIRST_STAKE, MOST_PAIRS, Wager
from autoresearch.stats.losses import chance_of_losses, mean_fell

RUNS = 600


def items(count, before, after):
    return lambda rng: sum((rng.random() < after) - (rng.random() < before) for _ in range(count)) / count


def skewed(share, gain, loss):
    return lambda rng: gain if rng.random() < share else -loss


def confirmation(wager, draw, rng, differences=None):
    differences = [] if differences is None else differences
    end = len(differences) + MOST_PAIRS
    while not wager.confirms(differences) and (count := wager.next_pairs(differences, end - len(differences))):
        differences += [draw(rng) for _ in range(count)]
    return differences


def runs(draw, variance=0.045):
    rng, wager = random.Random(0), Wager(FIRST_STAKE, 0.12, variance)
    return wager, [confirmation(wager, draw, rng) for _ in range(RUNS)]


NO_GAIN = {
    "symmetric": items(8, 0.7, 0.7),
    "skewed": skewed(0.8, 0.125, 0.5),
    "rare ruin": skewed(1 / 1.1, 0.1, 1),
    "all or nothing": items(1, 0.5, 0.5),
}


@pytest.mark.parametrize("draw", NO_GAIN.values(), ids=NO_GAIN)
def test_no_gain_is_confirmed_in_at_most_one_run_in_twenty(draw):
    wager, results = runs(draw)
    assert sum(map(wager.confirms, results)) <= 0.05 * RUNS


def test_a_gain_of_a_tenth_is_confirmed_in_four_runs_of_five():
    wager, results = runs(items(8, 0.7, 0.8))
    assert sum(map(wager.confirms, results)) >= 0.8 * RUNS


@pytest.mark.parametrize(
    ("draw", "gain"),
    [(NO_GAIN["skewed"], 0), (NO_GAIN["rare ruin"], 0), (items(8, 0.7, 0.8), 0.1), (items(1, 0.3, 0.7), 0.4)],
)
def test_the_interval_holds_the_true_gain_and_agrees_with_the_test(draw, gain):
    wager, results = runs(draw)
    intervals = [wager.interval(differences) for differences in results[:300]]
    assert sum(low <= gain <= high for low, high in intervals) >= 0.95 * len(intervals)
    assert [low > 0 for low, _ in intervals] == [wager.confirms(differences) for differences in results[:300]]


def nights(draw, rng, count):
    """Each night goes on with a promising proposal, or else tests a new one."""
    wager, differences, proposals = Wager(FIRST_STAKE, 0.08, 0.045), [], 1
    for _ in range(count):
        if wager.confirms(confirmation(wager, draw, rng, differences)):
            return True
        if not wager.promising(differences, 4 * MOST_PAIRS - len(differences)):
            wager = Wager(wager.next_stake(differences, proposals), 0.08, 0.045)
            differences, proposals = [], proposals + 1
    return False


def test_thirty_nights_change_at_most_one_skill_in_twenty_for_nothing():
    rng = random.Random(0)
    assert sum(nights(NO_GAIN["skewed"], rng, 30) for _ in range(RUNS)) <= 0.05 * RUNS


def test_a_small_gain_is_confirmed_more_often_as_nights_add_up():
    rng = random.Random(0)
    one, three = (sum(nights(items(8, 0.7, 0.745), rng, count) for _ in range(200)) for count in (1, 3))
    assert three > one + 20


def test_losses():
    assert (chance_of_losses([-1, -1, -1, 0]), chance_of_losses([1, 0])) == (0.125, 1)
    assert mean_fell([-0.125, 0, 0] * 3) and not mean_fell([-0.125] + [0] * 8)
