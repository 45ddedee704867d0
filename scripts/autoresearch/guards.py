"""Reasons to refuse an edit before it costs a run."""

import re
from collections.abc import Sequence

from autoresearch.edits import Edit, Patch, Refused, apply, locate
from autoresearch.evals.suite import same_text
from autoresearch.skill_loader import Skill, plain

SHELL_ON_LOAD = re.compile(r"!`[^`]+`|(?:```|~~~)[ \t]*!.*?(?:```|~~~|\Z)", re.DOTALL)
QUOTE_BYTES = 48
SHORTEST_QUOTE_BYTES = 16
SAME_WORDS = 0.75


def size_limit(original: str) -> int:
    size = len(plain(original))
    return size + max(size // 2, 2000)


class Guards:
    def __init__(self, skill: Skill, limit: int, inputs: Sequence[str]) -> None:
        self._skill = skill
        self._limit = limit
        self._size = len(plain(skill.body))
        self._commands = set(SHELL_ON_LOAD.findall(plain(skill.body)))
        self._inputs = [same_text(text).encode() for text in inputs]
        self._all_inputs = b"\n".join(self._inputs)
        self._known = same_text(plain(skill.body)).encode()

    def admit(self, body: str, edit: Edit, earlier: Sequence[Edit]) -> Patch:
        """The edit's patch on `body`. Raises `Refused`."""
        patch = locate(body, edit)
        if any(_repeats(edit, other) for other in earlier):
            raise Refused("repeat")
        if _removed(body, [patch]) > max(self._size * 0.3, 200):
            raise Refused("too_large")
        if self._quotes_input(edit.new_text):
            raise Refused("quotes_input")
        self._check_whole(apply(body, [patch]))
        return patch

    def allow_together(self, patches: Sequence[Patch]) -> bool:
        """Whether the last of these patches on the original can join the others."""
        body = self._skill.body
        if any(patches[-1].overlaps(other) for other in patches[:-1]):
            return False
        try:
            self._check_whole(apply(body, patches))
        except Refused:
            return False
        return _removed(body, patches) <= max(self._size * 0.5, 400)

    def _check_whole(self, body: str) -> None:
        head = self._skill.head
        if Skill.of(self._skill.folder, head + body).head != head:
            raise Refused("frontmatter")
        text = plain(body)
        if "!" in text and not self._commands.issuperset(SHELL_ON_LOAD.findall(text)):
            raise Refused("shell_command")
        if len(plain(head)) + len(text) > self._limit:
            raise Refused("size_limit")

    def _quotes_input(self, text: str) -> bool:
        new = same_text(plain(text)).encode()
        whole = (entry for entry in self._inputs if len(entry) >= SHORTEST_QUOTE_BYTES and entry in new)
        windows = (new[start : start + QUOTE_BYTES] for start in range(len(new) - QUOTE_BYTES + 1))
        quotes = [*whole, *(window for window in windows if window in self._all_inputs)]
        return any(quote not in self._known for quote in quotes)


def _removed(body: str, patches: Sequence[Patch]) -> int:
    return sum(len(plain(body[patch.start : patch.end])) for patch in patches)


def _changed_words(edit: Edit) -> set[str]:
    old, new = (set(re.findall(r"\w+", plain(text).casefold())) for text in (edit.old_text, edit.new_text))
    return old ^ new


def _repeats(edit: Edit, other: Edit) -> bool:
    if same_text(edit.new_text) == same_text(other.new_text) and edit.old_text.split() == other.old_text.split():
        return True
    if edit.target_item != other.target_item:
        return False
    ours, theirs = _changed_words(edit), _changed_words(other)
    other_number = any(re.search(r"\d", word) for word in ours ^ theirs)  # a new limit is a new edit
    return bool(ours) and not other_number and len(ours & theirs) >= SAME_WORDS * len(ours | theirs)
