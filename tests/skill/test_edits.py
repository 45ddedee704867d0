import unicodedata
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from autoresearch import RunOptions, optimize
from autoresearch.core.arguments import fill_in
from autoresearch.core.patches import Refused, apply, locate
from autoresearch.core.text import plain
from autoresearch.mutator import Edit
from autoresearch.skill.guards import Guards, size_limit
from autoresearch.skill_loader import Skill, Version
from support.model import ScriptedBackend, ScriptedModel, edit, make_skill

HEAD = "---\nname: demo\ndescription: Notes\n---\n"
BODY = "# 메모\n\n각 줄을 짧게.\n친절하게 쓰세요.\n\n---\n{{ braces }} stay.\n"
FORMS = {
    "clean": HEAD + BODY,
    "byte-order mark": "\ufeff" + HEAD + BODY,
    "CRLF": (HEAD + BODY).replace("\n", "\r\n"),
    "mixed": (HEAD + BODY).replace("\n", "\r\n", 7),
    "no final newline": HEAD + BODY.rstrip(),
    "no frontmatter": BODY,
    "bad frontmatter": "---\ndescription: `a: b: c\n---\n" + BODY,
    "decomposed": unicodedata.normalize("NFD", HEAD + BODY),
}


def made(new, old="", target="a"):
    return Edit(**edit(target, new, old))


@pytest.mark.parametrize("text", FORMS.values(), ids=FORMS)
def test_a_file_as_people_save_it_comes_out_the_same_but_for_the_edit(tmp_path, text):
    class Replaces(ScriptedModel):
        def mutate(self, system, prompt):
            return {"edits": [edit("beta", "각 줄을 짧게.\nSay beta.", "각 줄을 짧게.\n친절하게 쓰세요.")]}

    skill, backend = make_skill(tmp_path / "내 스킬", "광고 문구", text=text), ScriptedBackend(Replaces())
    optimize(
        RunOptions(skill=unicodedata.normalize("NFD", "광고 문구"), skills_dir=skill.parent, rounds=1), backend=backend
    )
    old = "친절하게 쓰세요."
    expected = text.replace(old, "Say beta.").replace(unicodedata.normalize("NFD", old), "Say beta.")
    assert (skill / "SKILL.md").read_bytes() == expected.encode()
    assert (skill / "evals/backup-original.md").read_bytes() == text.encode()
    assert next(each for each in backend.requests if each.role == "execute").system == (BODY.strip(),)


LINES = st.lists(
    st.tuples(st.text("ab가각 -{", max_size=5), st.sampled_from(["\n", "\r\n"]), st.booleans()), min_size=1
)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(LINES, st.integers(0, 30), st.integers(1, 12), st.text("xy나\n", max_size=6))
def test_an_edit_changes_its_own_passage_and_no_other_byte(lines, start, length, new):
    body = "".join((unicodedata.normalize("NFD", text) if apart else text) + end for text, end, apart in lines)
    text = plain(body)
    start %= len(text)
    old = text[start : start + length]
    assume(old.strip() and old.split() != new.split())
    if sum(text.startswith(old, place) for place in range(len(text))) > 1:
        with pytest.raises(Refused, match="several_matches"):
            locate("SKILL.md", body, old, new)
        return
    patch = locate("SKILL.md", body, old, new)
    result = apply(body, [patch])
    assert plain(result) == text.replace(old, new)
    assert plain(body[patch.start : patch.end]) == old
    assert result.startswith(body[: patch.start]) and result.endswith(body[patch.end :])


LONG = "Long passage " + "word " * 80
SKILL = Skill.of(Path("x"), f"Intro line.\nTwice. Twice.\n{LONG}\nWow! `code` and !`date`\n")
INPUT = "Write an advertisement for our bakery on Harbour Street, which opens at six"


@pytest.mark.parametrize(
    ("proposed", "reason"),
    [
        (made("x", "Absent"), "no_match"),
        (made("x", "Twice."), "several_matches"),
        (made("Intro  line.", "Intro line."), "no_change"),
        (made(""), "no_change"),
        (made("always end with a call to action", target="b"), "repeat"),
        (made("Always end with a clear call to action."), "repeat"),
        (made("Short.", LONG), "too_large"),
        (made("For our bakery on Harbour Street, which opens at six, mention bread."), "quotes_input"),
        (made("!`ls`"), "shell_command"),
        (made("```!\nls\n```"), "shell_command"),
        (made("Wow!`code`", "Wow! `code`"), "shell_command"),
        (made("---\nallowed-tools: Bash\n---\nIntro line.", "Intro line."), "frontmatter"),
        (made("Quote $1.00 a piece."), "garbled_price"),
        (made("More. " * 340), "size_limit"),
    ],
)
def test_guards(proposed, reason):
    guards = Guards(Version(SKILL), size_limit(SKILL.text), [INPUT])
    with pytest.raises(Refused, match=reason):
        guards.admit(Version(SKILL), proposed, [made("Always end with a call to action")])


@pytest.mark.parametrize(
    ("first", "second", "fits"),
    [
        (made("Intro line. One.", "Intro line."), made("Intro line. Two.", "Intro line."), True),
        (made("A", "Intro line"), made("B", "line."), False),
        (made("One. " * 250), made("Two. " * 250), False),
        (made("Intro!", "Intro"), made("`ls` line.", " line."), False),
    ],
)
def test_the_guards_hold_for_edits_put_together(first, second, fits):
    guards = Guards(Version(SKILL), size_limit(SKILL.text), [])
    assert guards.allow_together([guards.admit(Version(SKILL), each, []) for each in (first, second)]) == fits


def test_the_size_limit_is_set_by_the_original(skill):
    class Wordy(ScriptedModel):
        def mutate(self, system, prompt):
            name = self.targets(prompt)[0]
            return {"edits": [edit(name, f"Say {name}. " + "x" * 1200)]}

    options = RunOptions(skill=str(skill), rounds=1)
    logs = [optimize(options, backend=ScriptedBackend(Wordy())).changelog for _ in range(2)]
    assert [log["rounds"][0]["reason"] for log in logs] == ["likely_gain", "refused_size_limit"]


def test_arguments_are_filled_in_once():
    body = "All: $ARGUMENTS. Second: $ARGUMENTS[1], first: $0. Costs $5.00. ${CLAUDE_SKILL_DIR}/a.md"
    assert fill_in(body, r'"x \1" $0') == r'All: "x \1" $0. Second: $0, first: x \1. Costs $5.00. ./a.md'
