import pytest

from autoresearch import Input, Item
from autoresearch.suite.suite import Suite


def held(texts):
    inputs = [text if isinstance(text, Input) else Input(id=f"n{n}", text=text) for n, text in enumerate(texts)]
    search, back = Suite(items=[Item(id="a", question="q")], inputs=inputs).split()
    assert not {entry.id for entry in search} & {entry.id for entry in back}
    return [entry.text for entry in back]


@pytest.mark.parametrize("count, least, most", [(3, 0, 0), (4, 1, 1), (6, 2, 2), (12, 3, 3), (16, 4, 4), (100, 20, 30)])
def test_about_a_quarter_is_held_back_whatever_the_texts(count, least, most):
    for seed in range(40):
        assert least <= len(held([f"요청 {seed} {n}" for n in range(count)])) <= most


def test_order_case_and_spacing_decide_nothing():
    texts = [f"A note on {n}" for n in range(16)]
    shouted = [text.upper().replace(" ", " \n") for text in reversed(texts)]
    assert [" ".join(text.split()) for text in held(shouted)] == [text.upper() for text in held(texts)]
    assert held(texts + shouted) == held(texts)


def test_a_new_input_moves_at_most_one_other_and_seldom_any():
    texts = [f"request {n}" for n in range(120)]
    sides = [set(held(texts[:count])) for count in range(4, 121)]
    moved = [
        len((after - {texts[n + 4]}) ^ before) for n, (before, after) in enumerate(zip(sides, sides[1:], strict=False))
    ]
    assert max(moved) == 1 and sum(moved) < len(moved) / 3


def test_an_input_that_was_chosen_for_failing_is_never_held_back_and_moves_no_other():
    texts = [f"request {n}" for n in range(8)]
    hard = [Input(id=f"h{n}", text=f"hard {n}", chosen_for_failing=True) for n in range(30)]
    assert held(texts + hard) == held(texts) and held(hard) == []


def test_one_prompt_with_other_files_is_another_input():
    assert len(held([Input(id=str(n), text="Sum it", files={"a.csv": str(n).encode()}) for n in range(8)])) == 2
