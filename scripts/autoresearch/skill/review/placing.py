"""Work out what applying some or all of a proposal's edits would write, on the files as they are now."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from autoresearch.core import patches
from autoresearch.core.events import Json
from autoresearch.core.patches import Patch, Refused
from autoresearch.core.text import plain
from autoresearch.skill import description
from autoresearch.skill.review.changes import Change, Changes, live_text
from autoresearch.skill.review.proposals import Proposal
from autoresearch.skill_loader import MAIN, Skill

DESCRIPTION = "description"
"""The `file` of a round that edits the description in the frontmatter."""


@dataclass(frozen=True)
class Placement:
    changes: Changes
    """Of the files that would be written."""
    placed: list[int]
    """The rounds asked for whose edits the files would have, those that they have already included."""
    misfits: list[int]
    """The rounds asked for whose passage has changed."""
    as_tested: bool
    """The files would read as the proposal does."""


def placement(proposal: Proposal, only: list[int] | None = None) -> Placement:
    """Of these edits, or of all that have not been rejected."""
    wanted = set(only) if only is not None else proposal.edits.keys() - set(proposal.rejected)
    changes, misfits, as_tested = {}, set(), True
    for name, proposed in proposal.changes.items():
        live = live_text(proposal.skill, name)
        if live is None:
            misfits |= wanted & _edits_of(proposal, name).keys()
            as_tested = False
            continue
        text, left_out = _with_edits(proposal, name, live, wanted)
        changes |= {name: Change(live, text)} if text != live else {}
        misfits |= left_out
        as_tested &= text == proposed.after
    return Placement(changes, sorted(wanted - misfits), sorted(misfits), as_tested)


def standing(run_folder: Path) -> Literal["none", "waiting", "partly_fits", "no_longer_fits", "dismissed", "applied"]:
    """What `apply` would find. `none` is for a run without a proposal."""
    skill = Skill(run_folder.parents[2], "", "")
    proposal = Proposal(skill, run_folder)
    if not proposal.log.get("proposal"):
        return "none"
    if proposal.log.get("dismissed"):
        return "dismissed"
    found = placement(proposal)
    if proposal.writes or not (found.changes or found.misfits):
        return "applied"
    return "waiting" if not found.misfits else "partly_fits" if found.changes else "no_longer_fits"


def _edits_of(proposal: Proposal, name: str) -> dict[int, Json]:
    parts = (MAIN, DESCRIPTION) if name == MAIN else (name,)
    return {number: edit for number, edit in proposal.edits.items() if edit["file"] in parts}


def _with_edits(proposal: Proposal, name: str, live: str, wanted: set[int]) -> tuple[str, set[int]]:
    """A file's text with the wanted edits, and those of them that do not fit."""
    edits, (before, after) = _edits_of(proposal, name), proposal.changes[name]
    before = before or ""
    # The simple search makes each edit on the result of the last. The pooled one makes them all on the original.
    in_turn = proposal.log["options"].get("strategy") == "simple"

    def build(text: str, numbers: Iterable[int]) -> tuple[str, set[int]]:
        chosen = [edits[number] for number in sorted(edits.keys() & set(numbers))]
        if text == before and len(chosen) == len(edits):
            return after, set()
        misfits = set()
        for batch in [[edit] for edit in chosen] if in_turn else [chosen]:
            for part in dict.fromkeys(edit["file"] for edit in batch):
                text, left_out = _edit_part(part, text, before, [edit for edit in batch if edit["file"] == part])
                misfits |= left_out
        return text, misfits

    # A file that has only edits of this proposal is built anew, so that the order of applying does not matter.
    for present in ([], edits, proposal.applied):
        if live == (build(before, present)[0] if present else before):
            return build(before, {*present, *wanted})
    return build(live, wanted - {number for number, edit in edits.items() if _is_in(edit, live, before)})


def _edit_part(part: str, text: str, tested: str, edits: list[Json]) -> tuple[str, set[int]]:
    """`text` is a whole file, and `tested` is that file as the run found it."""
    now, then = _part_of(part, text), _part_of(part, tested)
    found: dict[int, Patch] = {}
    for edit in edits:
        old = edit["old_text"] if edit["old_text"].strip() else ""
        with suppress(Refused):
            patch = patches.locate(part, now, old, edit["new_text"])
            if _same_words(old, now, then) and not any(patch.overlaps(other) for other in found.values()):
                found[edit["round_num"]] = patch
    numbers = {edit["round_num"] for edit in edits}
    try:
        return _with_part(part, text, patches.apply(now, found.values())) if found else text, numbers - found.keys()
    except Refused:
        return text, numbers


def _part_of(part: str, text: str) -> str:
    skill = Skill.of(Path(), text)
    return skill.body if part == MAIN else description.read(skill.head) if part == DESCRIPTION else text


def _with_part(part: str, text: str, new: str) -> str:
    skill = Skill.of(Path(), text)
    if part == DESCRIPTION:
        return description.replaced(skill.head, new) + skill.body
    if part == MAIN and Skill.of(Path(), skill.head + new).head != skill.head:
        raise Refused("frontmatter")
    return skill.head + new if part == MAIN else new


def _same_words(passage: str, now: str, then: str) -> bool:
    """False if a word that the passage starts or ends in has changed: "at most 10" is also found in "at most 100"."""
    whole = re.compile(r"(?<!\w)\w*" * passage[:1].isalnum() + re.escape(plain(passage)) + r"\w*" * passage[-1:].isalnum())
    was, is_now = (whole.search(plain(text)) for text in (then, now))
    return not (was and is_now) or was[0] == is_now[0]


def _is_in(edit: Json, live: str, tested: str) -> bool:
    """Whether a file that has been edited by hand has this edit already."""
    old, new = (plain(edit[field]).strip() for field in ("old_text", "new_text"))
    now, then = (plain(_part_of(edit["file"], text)) for text in (live, tested))
    if new in old:  # it only takes text out
        return old in then and old not in now and new in now
    added = new.removeprefix(old).strip() if new.startswith(old) else new.removesuffix(old).strip()
    return now.count(added) > then.count(added) and (old in new or old not in now)
