"""The expected texts are what Claude Code 2.1.358 sent for the same skill and request."""

import pytest

from autoresearch.core.arguments import fill_in, garbled_prices

KEPT = r"$1.00 $2,500 $10 $01 $0.99 US$1 R$1 $1K $9 $ARGUMENTS[9] $whom $who[0] \$x"


@pytest.mark.parametrize(
    ("body", "request_", "expected"),
    [
        (KEPT, "a b c", KEPT),
        ("$1. $1,50 $1개 $1/mo USD$1 $$1 $ARGUMENTS[01]", "a b", "b. b,50 b개 b/mo USDb $b b"),
        (r"\$1 \$1.00 \$who \$ARGUMENTS \\$1 \\\$1", "a b", r"$1 $1.00 $who $ARGUMENTS \\b \\\$1"),
        ("$who님 $who-x [$what]", "a", "a님 a-x []"),
        ("[$ARGUMENTS] $0 [$who]", "", "[] $0 []"),
        ("$ARGUMENTS|$1|$2", 'one "two words" $0', 'one "two words" $0|two words|$0'),
        ("$0|$1|$2|$3", """a\\ b "" c"d e"f 'g h'""", "a b||cd ef|g h"),
        ("$0|$1|$2", '"a b" it\'s C:\\x', "a b|it's|C:\\x"),
    ],
)
def test_arguments_are_filled_in_as_claude_code_does(body, request_, expected):
    assert fill_in(body, request_, ["who", "what"]) == expected


def test_prices_are_told_from_arguments():
    assert garbled_prices("It is $5.\nIt costs $1.\nOr $1.00, or $2,500.") == ["$5", "$1", "$1.00", "$2,500"]
    assert not garbled_prices("Move $0 from $1 to $2.\nIt costs \\$5, US$5 or $20.\n`awk '{print $7}'`")
