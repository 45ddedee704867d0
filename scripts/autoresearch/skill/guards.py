"""Reasons to refuse an edit before it costs a run."""

import re
from collections import Counter
from collections.abc import Sequence

from autoresearch.core.arguments import garbled_prices
from autoresearch.core.patches import Patch, Refused
from autoresearch.core.text import plain
from autoresearch.mutator import Edit
from autoresearch.skill.edits import edited, place
from autoresearch.skill.personal_details import PersonalDetails
from autoresearch.skill_loader import MAIN, Skill, Version
from autoresearch.suite.suite import same_text

SHELL_ON_LOAD = re.compile(r"!`[^`]+`|(?:```|~~~)[ \t]*!.*?(?:```|~~~|\Z)", re.DOTALL)
QUOTE_BYTES = 48
SHORTEST_QUOTE_BYTES = 16
SAME_WORDS = 0.75


def size_limit(original: str) -> int:
    size = len(plain(original))
    return size + max(size // 2, 2000)


def mentions(names: Sequence[str], text: str) -> Counter[str]:
    """Of these files or folders, each with the path that follows it."""
    text = plain(text)
    patterns = (rf"(?a)(?<![\w-]){re.escape(name)}(?![\w-])(?:/[\w./-]*\w)?" for name in names if name in text)
    return Counter(found for pattern in patterns for found in re.findall(pattern, text))


class Guards:
    def __init__(
        self,
        original: Version,
        limit: int,
        inputs: Sequence[str],
        editable: Sequence[str] = (),
        rejected: Sequence[Edit] = (),
        details: PersonalDetails | None = None,
        hidden: Sequence[str] = (),
    ) -> None:
        self._hidden = hidden
        """Names that would lead the agent's code to the expected answers."""
        self._details = details or PersonalDetails()
        self.rejected = rejected
        """Edits that the user has turned down."""
        self._editable = editable
        self._original = original
        self._limit = limit
        body = plain(original.skill.body)
        self._commands = set(SHELL_ON_LOAD.findall(body))
        self._prices = Counter(garbled_prices(body))
        self._known = same_text(body).encode()
        self.inputs = [same_text(text).encode() for text in inputs]
        """No edit may quote one of these."""

    def admit(self, version: Version, edit: Edit, earlier: Sequence[Edit]) -> Patch:
        """The edit's patch on `version`. Raises `Refused`."""
        if edit.file != MAIN and edit.file not in self._editable:
            raise Refused("other_file")
        patch = place(version, edit)
        if any(_repeats(edit, other) for other in self.rejected):
            raise Refused("rejected")
        if any(_repeats(edit, other) for other in earlier):
            raise Refused("repeat")
        if self._removes(version, [patch], 0.3, 200):
            raise Refused("too_large")
        if self._quotes_input(edit.new_text):
            raise Refused("quotes_input")
        self._check_whole(edited(version, [patch]))
        return patch

    def allow_all(self, edits: Sequence[Edit]) -> bool:
        try:
            patches = [self.admit(self._original, edit, []) for edit in edits]
        except Refused:
            return False
        return all(self.allow_together(patches[: end + 1]) for end in range(len(patches)))

    def allow_together(self, patches: Sequence[Patch]) -> bool:
        """Whether the last of these patches on the original can join the others."""
        if any(patches[-1].overlaps(other) for other in patches[:-1]):
            return False
        try:
            self._check_whole(edited(self._original, patches))
        except Refused:
            return False
        return not self._removes(self._original, patches, 0.5, 400)

    def _removes(self, version: Version, patches: Sequence[Patch], share: float, characters: int) -> bool:
        """Whether the patches take out of one file more than this share, and more than this many characters."""
        file = patches[-1].file
        removed = sum(len(plain(version.text(file)[each.start : each.end])) for each in patches if each.file == file)
        return removed > characters and removed > share * len(plain(self._original.text(file)))

    def _check_whole(self, version: Version) -> None:
        skill = version.skill
        if Skill.of(skill.folder, skill.text).head != skill.head:
            raise Refused("frontmatter")
        text = plain(skill.body)
        if "!" in text and not self._commands.issuperset(SHELL_ON_LOAD.findall(text)):
            raise Refused("shell_command")
        if "$" in text and Counter(garbled_prices(text)) - self._prices:
            raise Refused("garbled_price")
        for name in (MAIN, *self._editable) if self._hidden else ():
            if mentions(self._hidden, version.text(name)) - mentions(self._hidden, self._original.text(name)):
                raise Refused("names_evals")
        grown = (len(version.text(name)) > size_limit(self._original.text(name)) for name in self._editable)
        if len(plain(skill.head)) + len(text) > self._limit or any(grown):
            raise Refused("size_limit")

    def _quotes_input(self, text: str) -> bool:
        new = same_text(plain(text)).encode()
        everything = b"\n".join(self.inputs)
        whole = (entry for entry in self.inputs if len(entry) >= SHORTEST_QUOTE_BYTES and entry in new)
        windows = (new[start : start + QUOTE_BYTES] for start in range(len(new) - QUOTE_BYTES + 1))
        quotes = [*whole, *(window for window in windows if window in everything)]
        return any(quote not in self._known for quote in quotes) or self._details.are_in(text)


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
