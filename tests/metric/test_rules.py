"""The pure parts: parsing, noise, moves and scope."""

import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoresearch.core.templating import say
from autoresearch.metric.attempt import STATUS_OF
from autoresearch.metric.measure.parsing import count_tests, read_metrics
from autoresearch.metric.pi.history import Iteration
from autoresearch.metric.propose import moves
from autoresearch.metric.workspace.scope import Scope
from autoresearch.stats import noise
from benchmarks.metric_noise import BENCHMARKS, exact, normal, simulate

seeded = settings(derandomize=True, deadline=None, database=None)
names = st.text("abz_µ.0한", min_size=1, max_size=8).map("m{}".format)
numbers = st.floats(-1e100, 1e100)


@seeded
@given(
    names,
    numbers,
    numbers,
    st.booleans(),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.text().filter(lambda t: "m" not in t),
)
def test_the_last_value_is_read_exactly_among_any_other_output(name, early, late, pi_form, end, junk):
    form = "METRIC {}={!r}" if pi_form else "{}:   {!r}"
    output = end.join([junk, form.format(name, early), junk, form.format(name, late), junk])
    assert read_metrics(output, name)[name] == late


@seeded
@given(st.lists(st.sampled_from(["METRIC ", "m", "=", ":", " ", "\n", "1", "e", "999", ".", "-", "nan", "inf", ","])))
def test_any_output_gives_a_finite_number_or_none(parts):
    assert all(value is None or abs(value) < float("inf") for value in read_metrics("".join(parts), "m").values())


@pytest.mark.parametrize(
    ("output", "value"),
    [
        ("step 9/10\rm:   1.012345", 1.012345),
        ("\ufeff\x1b[32mMETRIC m=12\x1b[0m", 12),
        ("m: 12.5 ms", 12.5),
        ("m: 97%", 97),
        ("m: 1.5 ± 0.2", 1.5),
        ("METRIC m=2\nm: 3", 2),
        ("METRIC m=1\nMETRIC m=NaN", None),
        ("m: 1,234", None),
        ("m: 1 234", None),
        ("m: 1e999", None),
        ("m: 0x1F", None),
        ("m: 1m30s", None),
        ("m: 1\nm: 00:01:30", None),
    ],
)
def test_lines(output, value):
    assert read_metrics(output, "m") == {"m": value}


def test_names_that_look_alike_are_alike():
    assert read_metrics(unicodedata.normalize("NFD", "METRIC 시간_μs=3"), "시간_µs") == {"시간_µs": 3}


@pytest.mark.parametrize("name", BENCHMARKS)
def test_whole_runs_of_useless_edits_rarely_keep_one_and_a_real_gain_is_usually_kept(name):
    idle = simulate(BENCHMARKS[name], gain=0, count=300)
    assert idle.kept <= 0.05 and idle.reported <= 0.01
    assert simulate(BENCHMARKS[name], gain=0.15, count=300).kept >= 0.9


def test_without_noise_the_least_gain_is_kept():
    assert simulate(exact, gain=0.001, count=5)[:2] == (1, 1)


def test_less_code_is_kept_for_a_tie_and_not_for_a_loss():
    assert simulate(normal, gain=0, count=200, less_code=True).kept > 0.6
    assert simulate(normal, gain=-0.15, count=200, less_code=True).kept < 0.01
    assert noise.screen(noise.Noise(((0.1,) * 3,)), 0.0999, 1, less_code=True) == "worse"
    assert moves.has_less_code("--- a\n+++ b\n-x = 1\n-y = 2\n+x = 3") and not moves.has_less_code("-# why\n-\n")


def history(*reasons, move="switch", gain=1):
    return [Iteration(run=1, outcome=STATUS_OF[reason], reason=reason, move=move, gain=gain) for reason in reasons]


@pytest.mark.parametrize(
    ("rounds", "scale", "move"),
    [
        (history(), "auto", "switch"),
        (history("better", "agent_failed"), "auto", "follow"),
        (history("worse"), "auto", "reverse"),
        (history("worse", move="reverse"), "auto", "switch"),
        (history("no_gain"), "auto", "switch"),
        (history("no_gain", "no_gain"), "auto", "simplify"),
        (history(*["worse"] * 5), "arch", "escalate"),
        (history(*["worse"] * 5), "params", "switch"),
        (history("better", gain=100) + history(*["better"] * 9), "auto", "escalate"),
    ],
)
def test_moves(rounds, scale, move):
    assert moves.choose(rounds, scale, attended=False).name == move


def test_a_stall_counts_within_a_run():
    rounds = history(*["worse"] * 10)
    assert moves.stop_reason(rounds, 1, 0, "params", attended=False) == "handed_back"
    assert moves.stop_reason(rounds, 11, 0, "params", attended=False) is None


def test_every_reason_has_its_words():
    assert all(say("ko", f"metric_reason_{reason}") != say("en", f"metric_reason_{reason}") for reason in STATUS_OF)


@pytest.mark.parametrize(
    ("patterns", "commands", "allowed"),
    [
        (["src/**"], "python src/bench.py; mypy src", {"src/a.py", "src/한.py"}),
        (["src"], "python -m src.bench", {"src/a.py", "src/한.py"}),
        (["*.py", "!src/a.py"], "sh -c 'python src/bench.py'", {"train.py", "src/한.py"}),
        (["train.py"], "python train.py", {"train.py"}),
        (["tests/**"], "pytest", {"tests/test_a.py"}),
    ],
)
def test_what_a_scope_allows(patterns, commands, allowed):
    files = ["train.py", "src/a.py", "src/bench.py", unicodedata.normalize("NFD", "src/한.py"), "tests/test_a.py"]
    scope = Scope.guarding(".", patterns, [], commands, True, files)
    assert {unicodedata.normalize("NFC", path) for path in files if scope.allows(path)} == allowed


@pytest.mark.parametrize(
    ("output", "count"),
    [
        ("1 passed, 2 skipped in 0.05s", 2),
        ("Tests:       3 skipped, 1 passed, 4 total", 3),
        ("OK (skipped=4)", 4),
        ("Tests run: 9, Failures: 0, Errors: 0, Skipped: 5", 5),
        ("ℹ pass 1\nℹ skipped 6\n", 6),
        ("--- SKIP: TestA (0.00s)\n    --- SKIP: TestB/c (0.00s)", 2),
        ("loaded 90 rows and skipped 10\n12 skipped rows", 0),
    ],
)
def test_skipped_tests_are_counted(output, count):
    assert count_tests(output)[1] == count
