"""Reasons to refuse an edit to a description before it is measured."""

import re
from collections.abc import Sequence

from autoresearch.core.patches import Refused
from autoresearch.mutator import Edit
from autoresearch.skill import description
from autoresearch.skill.guards import SHELL_ON_LOAD, Guards
from autoresearch.skill_loader import Version
from autoresearch.suite.suite import same_text

TAG = re.compile(r"<[^<>\s][^<>]*>")


class DescriptionGuards(Guards):
    def changed(self, version: Version, edit: Edit, earlier: Sequence[Edit]) -> Version:
        """The version with the edit in its description. Raises `Refused`."""
        head = description.edited(version.skill.head, edit.old_text, edit.new_text)
        old, new = description.read(version.skill.head), description.read(head)
        if same_text(old) == same_text(new):
            raise Refused("no_change")
        for reason, others in (("rejected", self.rejected), ("repeat", earlier)):
            if any(_gist(edit) == _gist(other) for other in others):
                raise Refused(reason)
        if not new:
            raise Refused("too_large")
        if len(new) > self._limit:
            raise Refused("size_limit")
        if self._quotes_input(edit.new_text):
            raise Refused("quotes_input")
        for reason, pattern in (("tag", TAG), ("shell_command", SHELL_ON_LOAD)):
            if set(pattern.findall(new)) - set(pattern.findall(old)):
                raise Refused(reason)
        return Version(version.skill._replace(head=head), version.files)


def _gist(edit: Edit) -> tuple[str, str]:
    return same_text(edit.old_text), same_text(edit.new_text)
